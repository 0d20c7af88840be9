//! Anthropic Messages.

use std::collections::BTreeMap;

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{Decoder, cut_off, effort, text};
use crate::{
    Block, Error, Message, Model, Progress, Reply, Request, Stop, Thinking, ToolCall, Usage,
};

const MAX_TOKENS: u32 = 32_000;
/// The API accepts no smaller thinking budget.
const MIN_BUDGET: u32 = 1024;
/// Marks in the ids of Claude models that take a thinking budget. Later ones think adaptively.
const BUDGET_MODELS: &[&str] = &["claude-3", "-4-0", "-4-1", "-4-2025", "-4-5"];

pub fn post(http: &reqwest::Client, model: &Model, request: &Request<'_>) -> RequestBuilder {
    let cached = json!({ "type": "ephemeral" });
    let max_tokens = model.max_output_tokens.unwrap_or(MAX_TOKENS);
    let mut body = json!({
        "model": model.id,
        "max_tokens": max_tokens,
        "stream": true,
        "system": [{ "type": "text", "text": request.system, "cache_control": cached }],
    });
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(
            |it| json!({ "name": it.name, "description": it.description, "input_schema": it.parameters }),
        );
        body["tools"] = tools.collect();
    }
    let mut turns = turns(&request.messages);
    if let Some(last) = turns.last_mut().and_then(|(_, content)| content.last_mut()) {
        last["cache_control"] = cached;
    }
    let turns = turns.into_iter().map(|(role, content)| {
        Value::from_iter([("role", Value::from(role)), ("content", content.into())])
    });
    body["messages"] = turns.collect();
    think(&mut body, &model.id, request.thinking, max_tokens);

    // The vendor's own base address has no version in it; compatible servers often show one.
    let versioned = model.base_url.path().trim_end_matches('/').ends_with("/v1");
    let url = model.url(if versioned { &["messages"] } else { &["v1", "messages"] });
    let post = http.post(url).header("anthropic-version", "2023-06-01").json(&body);
    match &model.key {
        Some(key) => post.header("x-api-key", key),
        None => post,
    }
}

fn think(body: &mut Value, id: &str, thinking: Thinking, max_tokens: u32) {
    let adaptive = id.contains("claude") && !BUDGET_MODELS.iter().any(|mark| id.contains(mark));
    if adaptive && thinking != Thinking::Off {
        body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
        if let Some(effort) = effort(thinking) {
            body["output_config"] = json!({ "effort": effort });
        }
        return;
    }
    let budget = match thinking {
        Thinking::Auto | Thinking::Off => return,
        Thinking::Low => max_tokens / 8,
        Thinking::Medium => max_tokens / 4,
        Thinking::High => max_tokens / 2,
    };
    if max_tokens > MIN_BUDGET {
        body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget.max(MIN_BUDGET) });
    }
}

/// Neighbours of one role share a turn, since all results of one reply must come in one message.
fn turns(messages: &[Message<'_>]) -> Vec<(&'static str, Vec<Value>)> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in messages {
        let (role, content) = match *message {
            Message::User(text) => ("user", vec![json!({ "type": "text", "text": text })]),
            Message::ToolResult { call_id, output, is_error } => {
                let result = json!({
                    "type": "tool_result",
                    "tool_use_id": fit_id(call_id),
                    "content": output,
                    "is_error": is_error,
                });
                ("user", vec![result])
            }
            Message::Assistant { blocks, replay } => {
                ("assistant", blocks.iter().filter_map(|it| block(it, replay)).collect())
            }
        };
        // The API refuses a message that is empty or holds nothing but thinking.
        if content.iter().all(|it| text(&it["type"]).ends_with("thinking")) {
            continue;
        }
        match turns.last_mut() {
            Some((last, blocks)) if *last == role => blocks.extend(content),
            _ => turns.push((role, content)),
        }
    }
    turns
}

fn block(block: &Block, replay: bool) -> Option<Value> {
    match block {
        Block::Text { text } if text.trim().is_empty() => None,
        Block::Text { text } => Some(json!({ "type": "text", "text": text })),
        Block::Thinking { text, provider } => {
            let mut block = provider.clone().filter(|it| replay && it.is_object())?;
            if block["type"] == "thinking" {
                block["thinking"] = text.as_str().into();
            }
            Some(block)
        }
        Block::ToolCall(call) => Some(
            json!({ "type": "tool_use", "id": fit_id(&call.id), "name": call.name, "input": call.input() }),
        ),
    }
}

/// Other providers' call ids may hold characters that this API refuses.
fn fit_id(id: &str) -> String {
    id.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_")
}

#[derive(Default)]
pub struct Stream {
    blocks: BTreeMap<u64, Block>,
    stop: Option<Stop>,
    usage: Usage,
}

impl Stream {
    fn start(&mut self, index: u64, start: &Value) {
        let block = match text(&start["type"]) {
            "text" => Block::Text { text: String::new() },
            "thinking" => Block::Thinking { text: String::new(), provider: None },
            "redacted_thinking" => {
                Block::Thinking { text: String::new(), provider: Some(start.clone()) }
            }
            "tool_use" => Block::ToolCall(ToolCall {
                id: text(&start["id"]).to_owned(),
                name: text(&start["name"]).to_owned(),
                arguments: String::new(),
            }),
            _ => return,
        };
        self.blocks.insert(index, block);
    }

    /// Adds a delta, or the first content of a block: both name their fields alike.
    fn extend(&mut self, index: u64, piece: &Value, progress: &mut dyn FnMut(Progress<'_>)) {
        match self.blocks.get_mut(&index) {
            Some(Block::Text { text: all }) if !text(&piece["text"]).is_empty() => {
                *all += text(&piece["text"]);
                progress(Progress::Text(text(&piece["text"])));
            }
            Some(Block::Thinking { text: all, provider }) => {
                if !text(&piece["thinking"]).is_empty() {
                    *all += text(&piece["thinking"]);
                    progress(Progress::Thinking(text(&piece["thinking"])));
                }
                if !text(&piece["signature"]).is_empty() {
                    *provider =
                        Some(json!({ "type": "thinking", "signature": piece["signature"] }));
                }
            }
            Some(Block::ToolCall(call)) => call.arguments += text(&piece["partial_json"]),
            _ => {}
        }
    }

    /// Counts are running totals, and an event may leave some out.
    fn count(&mut self, usage: &Value) {
        for (field, total) in [
            ("input_tokens", &mut self.usage.input),
            ("output_tokens", &mut self.usage.output),
            ("cache_read_input_tokens", &mut self.usage.cache_read),
            ("cache_creation_input_tokens", &mut self.usage.cache_write),
        ] {
            *total = usage[field].as_u64().unwrap_or(*total);
        }
    }
}

impl Decoder for Stream {
    fn feed(&mut self, event: &Value, progress: &mut dyn FnMut(Progress<'_>)) {
        let index = event["index"].as_u64().unwrap_or(0);
        match text(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => {
                self.start(index, &event["content_block"]);
                self.extend(index, &event["content_block"], progress);
            }
            "content_block_delta" => self.extend(index, &event["delta"], progress),
            "message_delta" => {
                self.count(&event["usage"]);
                self.stop = match text(&event["delta"]["stop_reason"]) {
                    "" => self.stop,
                    "max_tokens" | "model_context_window_exceeded" => Some(Stop::Length),
                    "refusal" => Some(Stop::Refused),
                    _ => Some(Stop::Complete),
                };
            }
            _ => {}
        }
    }

    fn finish(self: Box<Self>, _closed: bool) -> Result<Reply, Error> {
        let stop = self.stop.ok_or_else(cut_off)?;
        Ok(Reply { blocks: self.blocks.into_values().collect(), stop, usage: self.usage })
    }
}
