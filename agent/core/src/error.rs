//! What makes a request fail or ends a turn. What the model should read is a tool's error instead.

use std::path::PathBuf;

use tenon_models::{ErrorKind, SelectError};

use crate::settings::SettingsError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Bad settings in {0}")]
    Settings(#[from] SettingsError),
    #[error(
        "No model is set up. Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, sign in \
         with `tenon auth login PROVIDER`, or name any OpenAI-compatible server in {}:\n\n  {}",
        .0.display(),
        r#"{ "endpoints": { "local": { "baseUrl": "http://127.0.0.1:8080/v1", "models": ["my-model"] } } }"#
    )]
    NoModel(PathBuf),
    #[error("Cannot choose a model: {0}.")]
    Select(SelectError),
    /// The request itself is wrong.
    #[error("{0}")]
    Invalid(String),
    #[error("A turn is running in this session. Wait for it, or abort it.")]
    Busy,
    #[error("Another Tenon process is running a turn in this session.")]
    Elsewhere,
    #[error("{name} is not logged in. Log in from a terminal, and send your message again.")]
    SignedOut { name: String, command: Option<String> },
    #[error(transparent)]
    Model(#[from] tenon_models::Error),
    #[error(transparent)]
    Store(#[from] tenon_store::Error),
    #[error("{0}.")]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Failed(String),
    #[error("The turn was aborted.")]
    Aborted,
}

impl Error {
    /// Whether the user can mend it by changing the request or the settings.
    pub fn is_usage(&self) -> bool {
        match self {
            Self::Model(error) => error.kind() == ErrorKind::Invalid,
            _ => matches!(
                self,
                Self::Settings(_) | Self::NoModel(_) | Self::Select(_) | Self::Invalid(_)
            ),
        }
    }
}
