//! Why a request to a provider failed, in words that say what to do next.

use std::time::Duration;

use serde_json::Value;

use crate::auth::Auth;
use crate::wire::{items, text};
use crate::{Model, SelectError, http};

/// The longest excerpt of a server's error that is shown.
const DETAIL_CHARS: usize = 500;

// Few servers give these failures a code of their own, so their words are all there is to go by.
const SPENT: &[&str] = &[
    "insufficient_quota",
    "credit balance",
    "billing_error",
    "usage_limit",
    "usage limits",
    "usage_not_included",
    "quota_exceeded",
    "perday",
];
const OVERFLOW: &[&str] = &[
    "context_length",
    "context length",
    "context window",
    "context_window",
    "context size",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "input token count",
    "prompt token count",
    "maximum prompt length",
    "reduce the length of the messages",
];
const BAD_KEY: &[&str] = &["api_key_invalid", "api key not valid", "api key expired"];
const NO_SUCH_MODEL: &[&str] =
    &["model_not_found", "model_not_supported", "not a valid model", "model is not supported"];
const STALE: &[&str] = &["signature", "encrypted_content", "encrypted content", "prefix_mismatch"];
const BLIND: &[&str] = &["image", "vision", "multimodal", "multi-modal"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The request is larger than the model takes. Compaction can mend it.
    ContextOverflow,
    /// The key or sign-in was refused.
    Unauthorized,
    UnknownModel,
    /// The account's credit or quota is spent.
    Quota,
    /// Signed or encrypted reasoning was refused. The request can succeed without it.
    StaleReasoning,
    /// The request's images were refused. It can succeed without them.
    NoVision,
    /// The same request may succeed later.
    Transient,
    /// What the user asked for cannot be done as it was asked.
    Invalid,
    Other,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    pub(crate) kind: ErrorKind,
    pub(crate) retry_after: Option<Duration>,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self { message, kind, retry_after: None }
    }

    pub(crate) fn fatal(message: String) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    pub(crate) fn invalid(message: String) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn transient(message: String) -> Self {
        Self::new(ErrorKind::Transient, message)
    }

    pub(crate) fn advise(mut self, advice: &str) -> Self {
        self.message = format!("{} {advice}", self.message);
        self
    }

    pub(crate) fn transport(model: &Model, error: &reqwest::Error) -> Self {
        let origin = model.base_url.origin().ascii_serialization();
        let (name, cause) = (&model.provider, http::cause(error));
        let unreachable = format!("Could not reach {name} at {origin}: {cause}.");
        if error.is_builder() {
            Self::fatal(format!("The key or a header of {name} cannot be sent: {cause}."))
        } else if !error.is_connect() {
            Self::transient(format!("The connection to {origin} failed: {cause}."))
        } else if cause.contains("certificate") {
            Self::fatal(unreachable).advise(
                "Add its issuer to the system's certificates, or on Linux name it in SSL_CERT_FILE.",
            )
        } else if model.route.profile.is_none() || http::is_loopback(&model.base_url) {
            Self::fatal(unreachable)
                .advise("Check that it is running and that its baseUrl is right.")
        } else {
            Self::transient(unreachable).advise("Check the network, and HTTPS_PROXY if it is set.")
        }
    }

    pub(crate) fn status(model: &Model, status: u16, body: &str) -> Self {
        let json = serde_json::from_str(body).unwrap_or(Value::Null);
        // Google wraps the error of a streaming call in a list.
        let json = json.get(0).unwrap_or(&json);
        let said = excerpt(detail(json).unwrap_or(body));
        let error =
            Self::classify(model, status, body, format!("{model} answered HTTP {status}{said}."));
        let mut delays = items(&json["error"]["details"]).iter().map(|it| text(&it["retryDelay"]));
        Self { retry_after: delays.find_map(|it| http::seconds(it.strip_suffix('s')?)), ..error }
    }

    /// The error that an event reports, inside a stream that began with HTTP 200.
    pub(crate) fn in_stream(model: &Model, event: &Value) -> Option<Self> {
        let error =
            [&event["error"], &event["response"]["error"]].into_iter().find(|it| !it.is_null());
        let failed = matches!(text(&event["type"]), "error" | "response.failed");
        let error =
            error.or(failed.then(|| event.get("response").map_or(event, |it| &it["error"])))?;
        let names = [text(&error["type"]), text(&error["code"])];
        let our_fault = names.iter().any(|it| it.starts_with("invalid") || it.ends_with("policy"));
        let status = error["code"].as_u64().and_then(|it| u16::try_from(it).ok());
        let status = status.unwrap_or(if our_fault { 400 } else { 500 });
        let said = excerpt(error.as_str().or(detail(error)).unwrap_or_default());
        Some(Self::classify(
            model,
            status,
            &error.to_string(),
            format!("{model} reported an error{said}."),
        ))
    }

    fn classify(model: &Model, status: u16, body: &str, message: String) -> Self {
        let body = body.to_lowercase();
        let says = |words: &[&str]| words.iter().any(|it| body.contains(it));
        let name = &model.provider;
        let (kind, advice) = match status {
            _ if status == 402 || says(SPENT) => (
                ErrorKind::Quota,
                "Check the account's credit and limits, or choose another model.".into(),
            ),
            _ if matches!(status, 401 | 403) || says(BAD_KEY) => {
                (ErrorKind::Unauthorized, key_advice(model))
            }
            _ if status == 413 || status != 429 && says(OVERFLOW) => {
                (ErrorKind::ContextOverflow, "The conversation is too long for this model.".into())
            }
            400 if says(STALE) => return Self::new(ErrorKind::StaleReasoning, message),
            400 | 404 | 422 | 500
                if model.facts.vision.is_none() && says(BLIND) && !says(NO_SUCH_MODEL) =>
            {
                return Self::new(ErrorKind::NoVision, message);
            }
            _ if status == 404 || says(NO_SUCH_MODEL) => (
                ErrorKind::UnknownModel,
                format!(
                    "Check the model's id and the baseUrl. `tenon models --refresh {name}` lists the models."
                ),
            ),
            300..400 => {
                (ErrorKind::Other, "Set the baseUrl to the address that it redirects to.".into())
            }
            408 | 409 | 429 | 500.. => return Self::transient(message),
            _ => return Self::fatal(message),
        };
        Self::new(kind, message).advise(&advice)
    }
}

impl From<SelectError> for Error {
    fn from(error: SelectError) -> Self {
        Self::invalid(format!("That cannot be done: {error}."))
    }
}

fn key_advice(model: &Model) -> String {
    let login = format!("`tenon auth login {}`", model.provider);
    let source = model.route.source.as_deref().unwrap_or_default();
    match model.route.auth {
        Auth::None => format!("Check the API key. None is set: save one with {login}."),
        Auth::Key(_) | Auth::Bearer(_) => format!("Check the API key. It comes from {source}."),
        Auth::SignedIn => format!("Sign in again with {login}."),
        Auth::CodexCli(_) => "Run `codex login`.".into(),
        Auth::GitHubCli(_) => "Run `gh auth login` with an account that has Copilot.".into(),
        Auth::Google(_) => {
            "Check the project, and run `gcloud auth application-default login`.".into()
        }
    }
}

pub(crate) fn detail(body: &Value) -> Option<&str> {
    let places = [
        &body["error"]["message"],
        &body["error_description"],
        &body["error"],
        &body["message"],
        &body["detail"],
    ];
    places.into_iter().find_map(Value::as_str)
}

/// A server's words, fit to follow ours on one line.
pub(crate) fn excerpt(words: &str) -> String {
    let words = words.trim().trim_end_matches('.').chars().take(DETAIL_CHARS);
    let words: String = words.map(|it| if it.is_control() { ' ' } else { it }).collect();
    if words.is_empty() { words } else { format!(": {words}") }
}
