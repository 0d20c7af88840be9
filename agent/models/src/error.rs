//! Why a request to a model failed, in words that say what to do next.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use crate::Model;

/// The longest excerpt of a server's error that is shown.
const DETAIL_CHARS: usize = 500;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    /// Whether the same request may succeed later.
    pub(crate) transient: bool,
    pub(crate) retry_after: Option<Duration>,
}

impl Error {
    pub(crate) fn fatal(message: String) -> Self {
        Self { message, transient: false, retry_after: None }
    }

    pub(crate) fn transient(message: String) -> Self {
        Self { message, transient: true, retry_after: None }
    }

    pub(crate) fn transport(model: &Model, error: &reqwest::Error) -> Self {
        let origin = model.base_url.origin().ascii_serialization();
        let mut cause: &dyn std::error::Error = error;
        while let Some(source) = cause.source() {
            cause = source;
        }
        if error.is_connect() || error.is_builder() {
            Self::fatal(format!(
                "Could not reach {} at {origin}: {cause}. Check that it is running and that its baseUrl is right.",
                model.provider
            ))
        } else {
            Self::transient(format!("The connection to {origin} failed: {cause}."))
        }
    }

    pub(crate) fn status(model: &Model, status: StatusCode, body: &str) -> Self {
        let json = serde_json::from_str(body).unwrap_or(Value::Null);
        let spent = json["error"]["code"] == "insufficient_quota";
        let advice = match status.as_u16() {
            401 | 403 => " Check the API key.",
            404 => " Check the model's id and the endpoint's baseUrl.",
            300..400 => " Set the endpoint's baseUrl to the address that it redirects to.",
            code if code == 402 || spent => " Check the account's credit.",
            _ => "",
        };
        let detail = match detail(&json).unwrap_or(body).trim().trim_end_matches('.') {
            "" => String::new(),
            text => format!(": {}", text.chars().take(DETAIL_CHARS).collect::<String>()),
        };
        Self {
            message: format!("{model} answered HTTP {}{detail}.{advice}", status.as_u16()),
            transient: !spent && matches!(status.as_u16(), 408 | 409 | 429 | 500..),
            retry_after: None,
        }
    }

    /// An error event inside a stream that began with HTTP 200.
    pub(crate) fn in_stream(event: &Value) -> Self {
        let detail = detail(event).unwrap_or("no reason was given");
        let detail: String = detail.chars().take(DETAIL_CHARS).collect();
        let error = &event["error"];
        let our_fault = error["type"] == "invalid_request_error" || error["code"] == 400;
        Self {
            message: format!("The model's server reported an error: {detail}"),
            transient: !our_fault,
            retry_after: None,
        }
    }
}

fn detail(body: &Value) -> Option<&str> {
    [&body["error"]["message"], &body["error"], &body["message"]]
        .into_iter()
        .find_map(Value::as_str)
}
