//! Starts and calls MCP servers, over stdio and streamable HTTP. Errors are words for a person.

mod config;
mod connect;
mod oauth;
mod serve;
mod server;

pub use config::{Config, Surroundings, expand};
pub use oauth::SignIn;
pub use serve::{Asked, Offer};
pub use server::{Outcome, Server, State, Tool};

fn words(error: impl std::fmt::Display) -> String {
    error.to_string()
}
