//! Anthropic Messages.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Call, Decoder, Prompt, Turn, cut_off, fit_id, object, text};
use crate::{Block, Error, Model, Progress, Reply, Stop, Thinking, ToolCall, Usage};

/// The limit on a reply when the model's own is not known, and the most that is asked for.
const USUAL_TOKENS: u32 = 32_000;
const MOST_TOKENS: u32 = 64_000;
/// The API accepts no smaller thinking budget.
const MIN_BUDGET: u32 = 1024;
/// Marks in the ids of Claude models that take a thinking budget. Later ones think adaptively.
const BUDGET_MODELS: &[&str] = &["claude-3", "-4-0", "-4-1", "-4-2025", "-4-5", "-4.5"];

pub(super) fn call(model: &Model, prompt: &Prompt<'_>) -> Call {
    let cached = json!({ "type": "ephemeral" });
    let most = model.facts.max_output_tokens.map_or(USUAL_TOKENS, |it| it.min(MOST_TOKENS));
    let max_tokens = model.output_limit.unwrap_or(most);
    let vertex = model.vertex_url("anthropic", "streamRawPredict");
    let mut body = match vertex {
        Some(_) => json!({ "anthropic_version": "vertex-2023-10-16" }),
        None => json!({ "model": model.id }),
    };
    body["max_tokens"] = max_tokens.into();
    body["stream"] = true.into();
    body["system"] = json!([{ "type": "text", "text": prompt.system, "cache_control": cached }]);
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(
            |it| json!({ "name": it.name, "description": it.description, "input_schema": it.parameters }),
        );
        body["tools"] = tools.collect();
    }
    let mut messages = messages(&prompt.turns);
    // The cache is searched only 20 blocks back from a mark, so the last request's end keeps its own.
    for (_, content) in messages.iter_mut().rev().filter(|it| it.0 == "user").take(2) {
        if let Some(last) = content.last_mut() {
            last["cache_control"] = cached.clone();
        }
    }
    let message = |(role, content): (&str, Vec<Value>)| {
        object([("role", role.into()), ("content", content.into())])
    };
    body["messages"] = messages.into_iter().map(message).collect();
    think(&mut body, &model.id, prompt.thinking, max_tokens);

    let url = vertex.unwrap_or_else(|| model.versioned_url("v1", &["messages"]));
    Call { url, headers: Vec::new(), body, decoder: Box::<Stream>::default() }
}

fn think(body: &mut Value, id: &str, thinking: Thinking, max_tokens: u32) {
    let adaptive = id.contains("claude") && !BUDGET_MODELS.iter().any(|mark| id.contains(mark));
    if thinking == Thinking::Off {
        body["thinking"] = json!({ "type": "disabled" });
    } else if adaptive {
        body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
        if let Some(effort) = thinking.effort() {
            body["output_config"] = json!({ "effort": effort });
        }
    } else if let Some(budget) = thinking.budget().filter(|_| max_tokens > MIN_BUDGET) {
        let budget = budget.min(max_tokens / 2).max(MIN_BUDGET);
        body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget });
    }
}

/// Neighbours of one role share a message.
fn messages(turns: &[Turn<'_>]) -> Vec<(&'static str, Vec<Value>)> {
    let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
    for turn in turns {
        let (role, content): (_, Vec<_>) = match turn {
            Turn::User { text, images } => {
                let images = images.iter().map(|it| {
                    let source =
                        json!({ "type": "base64", "media_type": it.media_type, "data": it.data });
                    object([("type", "image".into()), ("source", source)])
                });
                ("user", text_block(text).into_iter().chain(images).collect())
            }
            Turn::Results(results) => {
                let results = results.iter().map(|it| {
                    json!({
                        "type": "tool_result",
                        "tool_use_id": fit_id(it.call_id),
                        "content": it.output,
                        "is_error": it.is_error,
                    })
                });
                ("user", results.collect())
            }
            Turn::Assistant { blocks, replay } => {
                ("assistant", blocks.iter().filter_map(|it| block(it, *replay)).collect())
            }
        };
        match messages.last_mut() {
            Some((last, blocks)) if *last == role => blocks.extend(content),
            _ => messages.push((role, content)),
        }
    }
    messages
}

fn text_block(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({ "type": "text", "text": text }))
}

fn block(block: &Block, replay: bool) -> Option<Value> {
    match block {
        Block::Text { text, .. } => text_block(text),
        Block::Thinking { text, provider } => {
            let signed =
                |it: &Value| matches!(it["type"].as_str(), Some("thinking" | "redacted_thinking"));
            let mut block = provider.clone().filter(|it| replay && signed(it))?;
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

#[derive(Default)]
struct Stream {
    blocks: BTreeMap<u64, Block>,
    stop: Option<Stop>,
    usage: Usage,
}

impl Stream {
    fn start(&mut self, index: u64, start: &Value) {
        let block = match text(&start["type"]) {
            "text" => Block::Text { text: String::new(), provider: None },
            "thinking" => Block::Thinking { text: String::new(), provider: None },
            "redacted_thinking" => {
                Block::Thinking { text: String::new(), provider: Some(start.clone()) }
            }
            "tool_use" => Block::ToolCall(ToolCall {
                id: text(&start["id"]).to_owned(),
                name: text(&start["name"]).to_owned(),
                ..ToolCall::default()
            }),
            _ => return,
        };
        self.blocks.insert(index, block);
    }

    /// Adds a delta, or the first content of a block: both name their fields alike.
    fn extend(&mut self, index: u64, piece: &Value, progress: &mut dyn FnMut(Progress<'_>)) {
        match self.blocks.get_mut(&index) {
            Some(Block::Text { text: all, .. }) if !text(&piece["text"]).is_empty() => {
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
