//! The wire formats. Each turns a request into JSON, and a stream of JSON events into a reply.

mod anthropic;
mod chat;
mod gemini;
mod responses;
mod schema;
mod turns;

use reqwest::RequestBuilder;
use serde_json::Value;
use url::Url;

use crate::auth::{Auth, Grant};
use crate::{
    Api, Error, Message, Model, Progress, Reply, Request, Thinking, ToolSpec, Usage, Vendor,
};
use turns::Turn;

pub trait Decoder: Send {
    fn feed(&mut self, event: &Value, progress: &mut dyn FnMut(Progress<'_>));

    /// `closed` says that the stream ended with an explicit end marker.
    fn finish(self: Box<Self>, closed: bool) -> Result<Reply, Error>;
}

/// A request with all that the formats have in common worked out.
struct Prompt<'a> {
    system: &'a str,
    tools: Vec<ToolSpec>,
    turns: Vec<Turn<'a>>,
    /// A level that the model has.
    thinking: Thinking,
}

/// A request in one format, and the reader of its reply.
pub struct Call {
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: Value,
    pub decoder: Box<dyn Decoder>,
}

/// Unless the model `sees`, each image is replaced by a line that names it.
pub fn prepare(model: &Model, request: &Request<'_>, sees: bool) -> Call {
    let prompt = Prompt {
        system: request.system,
        tools: schema::portable_tools(request.tools),
        turns: turns::arrange(&request.messages, sees),
        thinking: model.thinking(request.thinking),
    };
    let mut call = match model.api {
        Api::Chat => chat::call(model, &prompt),
        Api::Responses => responses::call(model, &prompt),
        Api::Anthropic => anthropic::call(model, &prompt),
        Api::Gemini => gemini::call(model, &prompt),
    };
    if model.is_from(Vendor::Copilot) {
        // Copilot counts the requests that a person starts, not the steps that follow.
        let mut news =
            request.messages.iter().rev().take_while(|it| !matches!(it, Message::Assistant { .. }));
        let follows = news.any(|it| matches!(it, Message::ToolResult { .. }));
        call.headers.push(("x-initiator", if follows { "agent" } else { "user" }.into()));
        call.headers.push(("openai-intent", "conversation-edits".into()));
        if sees && request.images().next().is_some() {
            call.headers.push(("copilot-vision-request", "true".into()));
        }
    }
    call
}

/// Adds the headers that every request to the model's provider carries.
pub fn authorize(
    mut request: RequestBuilder,
    model: &Model,
    grant: Option<&Grant>,
) -> RequestBuilder {
    if model.api == Api::Anthropic && !model.is_from(Vendor::Vertex) {
        request = request.header("anthropic-version", "2023-06-01");
    }
    if model.is_from(Vendor::Codex) {
        request = request.header("originator", "tenon");
    }
    for (name, value) in &model.route.headers {
        request = request.header(name, value);
    }
    let Some(Grant { token, account }) = grant else { return request };
    if let Some((name, value)) = account {
        request = request.header(*name, value);
    }
    let is_key = matches!(model.route.auth, Auth::Key(_)) && !model.is_from(Vendor::Copilot);
    match model.api {
        Api::Anthropic if is_key => request.header("x-api-key", token),
        Api::Gemini if is_key => request.header("x-goog-api-key", token),
        _ => request.bearer_auth(token),
    }
}

/// An object that takes its values over. `json!` would copy a whole conversation.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::from_iter(fields)
}

/// The string, or an empty one for any other value.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The array, or an empty one for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

/// Token counts in OpenAI's way, where the prompt's includes what `details` says was cached.
fn usage(prompt: &Value, output: &Value, details: &Value) -> Usage {
    let (cache_read, cache_write) =
        (number(&details["cached_tokens"]), number(&details["cache_write_tokens"]));
    let input = number(prompt).saturating_sub(cache_read).saturating_sub(cache_write);
    Usage { input, output: number(output), cache_read, cache_write, cost: None }
}

/// Other providers' call ids may hold characters that this one refuses.
fn fit_id(id: &str) -> String {
    id.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_")
}

fn cut_off() -> Error {
    Error::transient("The reply ended before it was complete.".into())
}
