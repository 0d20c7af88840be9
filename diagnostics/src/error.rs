//! Why a question about TypeScript has no answer.

/// Each message is a sentence fragment that a user or a model can act on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// No compiler could be found, fetched or started.
    #[error("{0}")]
    Unavailable(String),
    #[error("the TypeScript compiler stopped unexpectedly")]
    Crashed,
    /// The compiler answered with a JSON-RPC error.
    #[error("{message}")]
    Compiler { code: i64, message: String },
    /// The question itself is at fault: no such file, no such symbol.
    #[error("{0}")]
    Invalid(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        let message = format!("the TypeScript compiler gave an unexpected answer: {error}");
        Self::Compiler { code: -32603, message }
    }
}
