//! The built-in providers.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Api, SignInMethod};

/// A built-in provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
pub enum Vendor {
    #[serde(rename = "anthropic")]
    Anthropic,
    #[serde(rename = "openai")]
    OpenAi,
    #[serde(rename = "openai-codex")]
    Codex,
    #[serde(rename = "google")]
    Google,
    #[serde(rename = "github-copilot")]
    Copilot,
    #[serde(rename = "openrouter")]
    OpenRouter,
    #[serde(rename = "google-vertex")]
    Vertex,
}

pub(crate) struct Profile {
    pub vendor: Vendor,
    pub id: &'static str,
    pub name: &'static str,
    pub api: Api,
    pub base_url: &'static str,
    pub base_url_variable: Option<&'static str>,
    pub key_variables: &'static [&'static str],
    pub methods: &'static [SignInMethod],
}

/// Sent as a bearer token, which gateways in front of Anthropic expect.
pub(crate) const ANTHROPIC_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";

/// In the order in which one becomes the default.
pub(crate) static PROFILES: [Profile; 7] = [
    Profile {
        vendor: Vendor::Anthropic,
        id: "anthropic",
        name: "Anthropic",
        api: Api::Anthropic,
        base_url: "https://api.anthropic.com",
        base_url_variable: Some("ANTHROPIC_BASE_URL"),
        key_variables: &["ANTHROPIC_API_KEY", ANTHROPIC_TOKEN],
        methods: &[SignInMethod::Key],
    },
    Profile {
        vendor: Vendor::OpenAi,
        id: "openai",
        name: "OpenAI",
        api: Api::Responses,
        base_url: "https://api.openai.com/v1",
        base_url_variable: Some("OPENAI_BASE_URL"),
        key_variables: &["OPENAI_API_KEY"],
        methods: &[SignInMethod::Key],
    },
    Profile {
        vendor: Vendor::Codex,
        id: "openai-codex",
        name: "OpenAI Codex",
        api: Api::Responses,
        base_url: "https://api.openai.com/v1",
        base_url_variable: None,
        key_variables: &[],
        methods: &[SignInMethod::Browser, SignInMethod::Cli],
    },
    Profile {
        vendor: Vendor::Google,
        id: "google",
        name: "Google Gemini",
        api: Api::Gemini,
        base_url: "https://generativelanguage.googleapis.com",
        base_url_variable: Some("GOOGLE_GEMINI_BASE_URL"),
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        methods: &[SignInMethod::Key],
    },
    Profile {
        vendor: Vendor::Copilot,
        id: "github-copilot",
        name: "GitHub Copilot",
        api: Api::Chat,
        base_url: "https://api.githubcopilot.com",
        base_url_variable: None,
        key_variables: &["COPILOT_GITHUB_TOKEN"],
        methods: &[SignInMethod::Device, SignInMethod::Cli, SignInMethod::Key],
    },
    Profile {
        vendor: Vendor::OpenRouter,
        id: "openrouter",
        name: "OpenRouter",
        api: Api::Chat,
        base_url: "https://openrouter.ai/api/v1",
        base_url_variable: None,
        key_variables: &["OPENROUTER_API_KEY"],
        methods: &[SignInMethod::Key],
    },
    Profile {
        vendor: Vendor::Vertex,
        id: "google-vertex",
        name: "Vertex AI",
        api: Api::Gemini,
        base_url: "https://aiplatform.googleapis.com",
        base_url_variable: Some("GOOGLE_VERTEX_BASE_URL"),
        key_variables: &[],
        methods: &[],
    },
];
