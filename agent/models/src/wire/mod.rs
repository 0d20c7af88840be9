//! The wire formats. Each turns a request into JSON, and a stream of JSON events into a reply.

mod anthropic;
mod chat;

use reqwest::RequestBuilder;
use serde_json::Value;

use crate::{Api, Error, Model, Progress, Reply, Request, Thinking};

pub trait Decoder: Send {
    fn feed(&mut self, event: &Value, progress: &mut dyn FnMut(Progress<'_>));

    /// `closed` says that the stream ended with an explicit end marker.
    fn finish(self: Box<Self>, closed: bool) -> Result<Reply, Error>;
}

pub fn prepare(
    http: &reqwest::Client,
    model: &Model,
    request: &Request<'_>,
) -> (RequestBuilder, Box<dyn Decoder>) {
    match model.api {
        Api::Chat => (chat::post(http, model, request), Box::<chat::Stream>::default()),
        Api::Anthropic => {
            (anthropic::post(http, model, request), Box::<anthropic::Stream>::default())
        }
    }
}

/// The level's name, which both formats share.
fn effort(thinking: Thinking) -> Option<&'static str> {
    match thinking {
        Thinking::Auto | Thinking::Off => None,
        Thinking::Low => Some("low"),
        Thinking::Medium => Some("medium"),
        Thinking::High => Some("high"),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn cut_off() -> Error {
    Error::transient("The reply ended before it was complete.".into())
}
