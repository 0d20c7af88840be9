//! Where models are served: the endpoints in the settings, and providers found in the environment.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

/// A server that speaks one of the supported wire formats.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Endpoint {
    /// The address that the API's paths are added to, such as `http://127.0.0.1:8080/v1`.
    pub base_url: String,
    #[serde(default)]
    pub api: Api,
    /// The ids of the models to offer. Others can still be named.
    #[serde(default)]
    pub models: Vec<String>,
    /// The environment variable that holds the key.
    pub api_key_env: Option<String>,
    /// The key itself, if it is not in the environment.
    pub api_key: Option<String>,
    /// The most tokens that one reply may have.
    pub max_output_tokens: Option<u32>,
}

/// The wire format of an endpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Api {
    /// OpenAI Chat Completions.
    #[default]
    Chat,
    /// Anthropic Messages.
    Anthropic,
}

struct Provider {
    name: &'static str,
    api: Api,
    base_url: &'static str,
    base_url_env: &'static str,
    key_env: &'static str,
    /// The first is the default.
    models: &'static [&'static str],
}

const PROVIDERS: &[Provider] = &[
    Provider {
        name: "anthropic",
        api: Api::Anthropic,
        base_url: "https://api.anthropic.com",
        base_url_env: "ANTHROPIC_BASE_URL",
        key_env: "ANTHROPIC_API_KEY",
        models: &["claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5"],
    },
    Provider {
        name: "openai",
        api: Api::Chat,
        base_url: "https://api.openai.com/v1",
        base_url_env: "OPENAI_BASE_URL",
        key_env: "OPENAI_API_KEY",
        models: &["gpt-5.4", "gpt-5.4-mini"],
    },
];

/// Keys of providers that Tenon has no adapter for, which a command has no use for either.
const OTHER_KEYS: &[&str] =
    &["ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENROUTER_API_KEY"];

#[derive(Debug, thiserror::Error)]
pub enum SelectError {
    #[error("no model is set up")]
    NoModel,
    #[error("the model `{0}` should be written as provider/model, such as local/qwen3")]
    Malformed(String),
    #[error("the model `{model}` needs the environment variable {variable}, which is not set")]
    NoKey { model: String, variable: String },
    #[error("there is no provider or endpoint named `{name}`; those set up are: {known}")]
    Unknown { name: String, known: String },
    #[error("the baseUrl of endpoint `{name}` is not an http or https address: {url}")]
    BadUrl { name: String, url: String },
}

/// Every endpoint that is set up: those of the settings first, then providers with a key.
pub struct Endpoints(Vec<(String, Endpoint)>);

impl Endpoints {
    pub fn new(configured: &BTreeMap<String, Endpoint>) -> Self {
        let found = PROVIDERS
            .iter()
            .filter(|it| !configured.contains_key(it.name) && variable(it.key_env).is_some())
            .map(|it| {
                let endpoint = Endpoint {
                    base_url: variable(it.base_url_env).unwrap_or_else(|| it.base_url.into()),
                    api: it.api,
                    models: it.models.iter().map(ToString::to_string).collect(),
                    api_key_env: Some(it.key_env.into()),
                    api_key: None,
                    max_output_tokens: None,
                };
                (it.name.to_owned(), endpoint)
            });
        Self(configured.clone().into_iter().chain(found).collect())
    }

    /// The models on offer, as `provider/model`.
    pub fn models(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|(name, it)| it.models.iter().map(move |id| format!("{name}/{id}")))
    }

    /// The model called `provider/model`, or with no name the first on offer.
    pub fn select(&self, wanted: Option<&str>) -> Result<Model, SelectError> {
        let full = wanted.map(str::to_owned).or_else(|| self.models().next());
        let full = full.ok_or(SelectError::NoModel)?;
        let Some((name, id)) = full.split_once('/').filter(|(_, id)| !id.is_empty()) else {
            return Err(SelectError::Malformed(full));
        };
        let no_key = |variable: &str| SelectError::NoKey {
            model: full.clone(),
            variable: variable.to_owned(),
        };
        let Some((_, endpoint)) = self.0.iter().find(|(it, _)| it == name) else {
            return Err(match PROVIDERS.iter().find(|it| it.name == name) {
                Some(provider) => no_key(provider.key_env),
                None if self.0.is_empty() => SelectError::NoModel,
                None => SelectError::Unknown {
                    name: name.to_owned(),
                    known: self.0.iter().map(|it| it.0.as_str()).collect::<Vec<_>>().join(", "),
                },
            });
        };
        let base_url = Url::parse(&endpoint.base_url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| SelectError::BadUrl {
                name: name.to_owned(),
                url: endpoint.base_url.clone(),
            })?;
        let key = match (&endpoint.api_key, &endpoint.api_key_env) {
            (Some(key), _) => Some(key.trim().to_owned()),
            (None, Some(name)) => Some(variable(name).ok_or_else(|| no_key(name))?),
            (None, None) => None,
        };
        Ok(Model {
            provider: name.to_owned(),
            id: id.to_owned(),
            api: endpoint.api,
            base_url,
            key,
            max_output_tokens: endpoint.max_output_tokens,
        })
    }

    /// The environment variables that hold keys.
    pub fn key_variables(&self) -> Vec<String> {
        let usual = PROVIDERS.iter().map(|it| it.key_env).chain(OTHER_KEYS.iter().copied());
        let named = self.0.iter().filter_map(|(_, it)| it.api_key_env.as_deref());
        usual.chain(named).map(str::to_owned).collect()
    }

    /// Every key that this process knows.
    pub fn keys(&self) -> Vec<String> {
        let written = self.0.iter().filter_map(|(_, it)| it.api_key.clone());
        self.key_variables().iter().filter_map(|name| variable(name)).chain(written).collect()
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

/// A model together with the way to reach it. It displays as `provider/model`.
#[derive(Clone)]
pub struct Model {
    pub provider: String,
    pub id: String,
    pub base_url: Url,
    pub(crate) api: Api,
    pub(crate) key: Option<String>,
    pub(crate) max_output_tokens: Option<u32>,
}

impl Model {
    /// The base address with `segments` added to its path.
    pub(crate) fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base_url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.id)
    }
}
