//! OpenAI Responses, with nothing stored on the server: reasoning travels encrypted.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Call, Decoder, Prompt, Turn, cut_off, fit_id, items, object, text, usage};
use crate::{Block, Error, Model, Progress, Reply, Stop, Thinking, ToolCall, Usage, Vendor};

pub(super) fn call(model: &Model, prompt: &Prompt<'_>) -> Call {
    // Recent models put `instructions` after the input, where no cache can reach them.
    let mut input = vec![json!({ "role": "developer", "content": prompt.system })];
    for turn in &prompt.turns {
        match turn {
            Turn::User { text, images } => {
                let text = (!text.is_empty()).then(|| json!({ "type": "input_text", "text": text }));
                let images = images.iter().map(|it| json!({ "type": "input_image", "detail": "auto", "image_url": it.data_url() }));
                let content = text.into_iter().chain(images).collect();
                input.push(object([("role", "user".into()), ("content", content)]));
            }
            Turn::Results(results) => input.extend(results.iter().map(
                |it| json!({ "type": "function_call_output", "call_id": fit_id(it.call_id), "output": it.output }),
            )),
            Turn::Assistant { blocks, replay } => {
                // Reasoning is refused unless the item that it led to follows it.
                let end = blocks.iter().rposition(|it| !matches!(it, Block::Thinking { .. }));
                input.extend(blocks[..end.map_or(0, |at| at + 1)].iter().filter_map(|it| item(it, *replay)));
            }
        }
    }
    // Requests that start alike go to the machine that has their start cached.
    let key =
        format!("{:.32x}", Sha256::digest(Value::from(&input[..input.len().min(2)]).to_string()));
    let mut body =
        json!({ "model": model.id, "stream": true, "store": false, "prompt_cache_key": key });
    body["input"] = input.into();
    if !prompt.tools.is_empty() {
        // Strict is the default here, and would make every optional argument a required one.
        let tools = prompt.tools.iter().map(|it| {
            json!({
                "type": "function",
                "name": it.name,
                "description": it.description,
                "parameters": it.parameters,
                "strict": false,
            })
        });
        body["tools"] = tools.collect();
    }
    let known_to_think = model.facts.thinking.as_ref().map(|it| !it.is_empty());
    if known_to_think != Some(false) {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    if let Some(effort) = prompt.thinking.effort() {
        body["reasoning"]["effort"] = effort.into();
    }
    if prompt.thinking > Thinking::Off
        || prompt.thinking == Thinking::Auto && known_to_think == Some(true)
    {
        body["reasoning"]["summary"] = "auto".into();
    }
    let mut headers = Vec::new();
    if model.is_from(Vendor::Codex) {
        headers.push(("session-id", key));
    } else if let Some(limit) = model.output_limit {
        body["max_output_tokens"] = limit.into();
    }
    Call { url: model.url(&["responses"]), headers, body, decoder: Box::<Stream>::default() }
}

/// An item's own id ties it to its reasoning, so it goes back only when the reasoning does.
fn item(block: &Block, replay: bool) -> Option<Value> {
    let (mut item, provider) = match block {
        Block::Thinking { provider, .. } => {
            return provider.clone().filter(|it| replay && it["encrypted_content"].is_string());
        }
        Block::Text { text, provider } => {
            let content = json!([{ "type": "output_text", "text": text, "annotations": [] }]);
            (json!({ "type": "message", "role": "assistant", "content": content }), provider)
        }
        Block::ToolCall(call) => {
            let (id, arguments) = (fit_id(&call.id), Value::from(call.input()).to_string());
            let item = json!({ "type": "function_call", "call_id": id, "name": call.name, "arguments": arguments });
            (item, &call.provider)
        }
    };
    item["status"] = "completed".into();
    for (key, value) in provider.iter().filter(|_| replay).filter_map(Value::as_object).flatten() {
        item[key] = value.clone();
    }
    Some(item)
}

/// Deltas are only shown. The reply is made of the finished items, which need no index.
#[derive(Default)]
struct Stream {
    blocks: Vec<Block>,
    /// The text of a message that has not finished.
    unfinished: String,
    refused: bool,
    stop: Option<Stop>,
    usage: Usage,
}

impl Stream {
    fn add(&mut self, item: &Value) {
        let keep = |keys: &[&str]| {
            let fields = keys.iter().filter(|it| !item[it].is_null());
            Some(fields.map(|it| (*it, item[it].clone())).collect())
        };
        let block = match text(&item["type"]) {
            "reasoning" => {
                let parts = items(&item["summary"]).iter().chain(items(&item["content"]));
                Block::Thinking {
                    text: parts.map(|it| text(&it["text"])).collect::<Vec<_>>().join("\n\n"),
                    provider: keep(&["type", "id", "summary", "content", "encrypted_content"]),
                }
            }
            "message" => {
                self.unfinished.clear();
                let parts = items(&item["content"]);
                self.refused |= parts.iter().any(|it| it["type"] == "refusal");
                let text =
                    parts.iter().flat_map(|it| [text(&it["text"]), text(&it["refusal"])]).collect();
                Block::Text { text, provider: keep(&["id", "phase"]) }
            }
            "function_call" => Block::ToolCall(ToolCall {
                id: text(&item["call_id"]).to_owned(),
                name: text(&item["name"]).to_owned(),
                arguments: text(&item["arguments"]).to_owned(),
                provider: keep(&["id"]),
            }),
            _ => return,
        };
        self.blocks.push(block);
    }
}

impl Decoder for Stream {
    fn feed(&mut self, event: &Value, progress: &mut dyn FnMut(Progress<'_>)) {
        let delta = text(&event["delta"]);
        match text(&event["type"]).trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => {
                self.unfinished += delta;
                progress(Progress::Text(delta));
            }
            "reasoning_summary_text.delta" | "reasoning_text.delta" => {
                progress(Progress::Thinking(delta))
            }
            "reasoning_summary_part.added" if event["summary_index"].as_u64() > Some(0) => {
                progress(Progress::Thinking("\n\n"));
            }
            "output_item.done" => self.add(&event["item"]),
            "completed" | "incomplete" | "done" => {
                let response = &event["response"];
                if self.blocks.is_empty() {
                    items(&response["output"]).iter().for_each(|it| self.add(it));
                }
                let counts = &response["usage"];
                self.usage = usage(
                    &counts["input_tokens"],
                    &counts["output_tokens"],
                    &counts["input_tokens_details"],
                );
                self.stop = Some(match text(&response["incomplete_details"]["reason"]) {
                    "" if !self.refused => Stop::Complete,
                    "" | "content_filter" => Stop::Refused,
                    _ => Stop::Length,
                });
            }
            _ => {}
        }
    }

    fn finish(mut self: Box<Self>, _closed: bool) -> Result<Reply, Error> {
        let stop = self.stop.ok_or_else(cut_off)?;
        if !self.unfinished.is_empty() {
            self.blocks.push(Block::Text { text: self.unfinished, provider: None });
        }
        Ok(Reply { blocks: self.blocks, stop, usage: self.usage })
    }
}
