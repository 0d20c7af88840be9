//! Talks to language models: one vocabulary for conversations, and a thin adapter for each wire format.

mod client;
mod endpoint;
mod error;
mod message;
mod wire;

pub use client::{Client, Progress};
pub use endpoint::{Api, Endpoint, Endpoints, Model, SelectError};
pub use error::Error;
pub use message::{Block, Message, Reply, Request, Stop, Thinking, ToolCall, ToolSpec, Usage};
