//! Talks to language models: one vocabulary for conversations, a thin adapter for each wire
//! format, and what is known about each provider, its models and its sign-in.

mod auth;
mod catalogue;
mod client;
mod config;
mod draw;
mod endpoints;
mod error;
mod http;
mod image;
mod message;
mod model;
mod route;
mod search;
mod thinking;
mod vendor;
mod wire;

pub use auth::{Callback, SignIn, SignInMethod, SignInPrompt};
pub use catalogue::{Facts, LongPrice, Price};
pub use client::{Client, Progress};
pub use config::{Api, Endpoint, ProviderSettings};
pub use draw::Drawing;
pub use endpoints::{Endpoints, ProviderInfo, SelectError};
pub use error::{Error, ErrorKind};
pub use image::{Image, ImageError};
pub use message::{Block, Message, Reply, Request, Stop, ToolCall, ToolSpec, Usage};
pub use model::{Model, ModelInfo};
pub use search::{Findings, Source};
pub use thinking::Thinking;
pub use vendor::Vendor;
pub use wire::{items, text};
