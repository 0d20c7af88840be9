//! What the settings can say about endpoints and providers.

use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::Facts;

/// A server that speaks one of the supported wire formats.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Endpoint {
    /// The address that the API's paths are added to, such as `http://127.0.0.1:8080/v1`.
    pub base_url: String,
    #[serde(default)]
    pub api: Api,
    /// The models to offer, each as an id or with its facts. Others can still be named.
    #[serde(default, deserialize_with = "listed")]
    #[schemars(with = "Vec<Listed>")]
    pub models: Vec<Facts>,
    /// The environment variable that holds the key.
    pub api_key_env: Option<String>,
    /// The key itself, if it is neither in the environment nor saved with `tenon auth`.
    pub api_key: Option<String>,
    /// More headers for every request.
    #[serde(default)]
    pub headers: std::collections::BTreeMap<String, String>,
    /// The most tokens that one reply may have.
    pub max_output_tokens: Option<u32>,
    /// How long the server may stay silent before the request is tried again.
    pub timeout_seconds: Option<std::num::NonZeroU32>,
}

/// Adjustments to a built-in provider.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProviderSettings {
    /// Another address for the provider's API, such as a gateway's. It gets the provider's key.
    pub base_url: Option<String>,
    /// Models to offer first, each as an id or with facts that override the catalogue's.
    #[serde(deserialize_with = "listed")]
    #[schemars(with = "Vec<Listed>")]
    pub models: Vec<Facts>,
    /// How long the provider may stay silent before the request is tried again.
    pub timeout_seconds: Option<std::num::NonZeroU32>,
    /// Where to sign in, such as `https://example.ghe.com` for GitHub Enterprise.
    pub auth_url: Option<String>,
    /// GitHub Copilot: the client id of a GitHub app with the device flow turned on.
    pub client_id: Option<String>,
    /// Vertex AI: the Google Cloud project. The default is `GOOGLE_CLOUD_PROJECT`.
    pub project: Option<String>,
    /// Vertex AI: the region. The default is `GOOGLE_CLOUD_LOCATION`, or else `global`.
    pub location: Option<String>,
}

/// The wire format of an endpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Api {
    /// OpenAI Chat Completions.
    #[default]
    Chat,
    /// OpenAI Responses.
    Responses,
    /// Anthropic Messages.
    Anthropic,
    /// Google Gemini.
    Gemini,
}

/// A model's id, or its id with facts about it.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Listed {
    Id(String),
    Facts(Facts),
}

/// An untagged enum would hide which field of a model is wrong.
fn listed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Facts>, D::Error> {
    let read = |entry| match entry {
        Value::String(id) => Ok(Listed::Id(id)),
        entry => serde_json::from_value(entry).map(Listed::Facts).map_err(D::Error::custom),
    };
    let facts = |listed| match listed {
        Listed::Id(id) => Facts { id, ..Facts::default() },
        Listed::Facts(facts) => facts,
    };
    Vec::<Value>::deserialize(deserializer)?.into_iter().map(|it| read(it).map(facts)).collect()
}
