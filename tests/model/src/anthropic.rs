//! The rules and the stream of Anthropic Messages.

use serde_json::{Value, json};

use crate::request::sequence;
use crate::step::{Ending, event, pieces};
use crate::{Request, Step, ensure, is_name, items, only_fields};

const FIELDS: &[&str] =
    &["model", "max_tokens", "messages", "stream", "system", "tools", "thinking", "output_config"];

pub fn check(request: &Request) -> Result<(), String> {
    let body = &*request.body;
    only_fields(body, FIELDS)?;
    ensure(request.headers.contains_key("anthropic-version"), "anthropic-version is required")?;
    let max_tokens = body["max_tokens"].as_u64().ok_or("max_tokens is required")?;
    if let Some(budget) = body["thinking"]["budget_tokens"].as_u64() {
        ensure((1024..max_tokens).contains(&budget), "the thinking budget is out of range")?;
    }
    for tool in
        items(&body["tools"]).iter().filter(|it| it["name"] != "web_search" || it["type"].is_null())
    {
        only_fields(tool, &["name", "description", "input_schema", "cache_control"])?;
        ensure(is_name(&tool["name"]) && tool["input_schema"]["type"] == "object", "a bad tool")?;
    }

    let messages = items(&body["messages"]);
    let from_user = |it: Option<&Value>| it.is_some_and(|it| it["role"] == "user");
    ensure(from_user(messages.first()) && from_user(messages.last()), "a user starts and ends")?;
    let blocks = messages.iter().flat_map(|it| items(&it["content"])).chain(items(&body["system"]));
    ensure(
        blocks.filter(|it| it["cache_control"].is_object()).count() <= 4,
        "too many cache marks",
    )?;

    let (mut open, mut used): (Vec<&Value>, Vec<&Value>) = Default::default();
    for (at, message) in messages.iter().enumerate() {
        let blocks = items(&message["content"]);
        ensure(!blocks.is_empty(), "a message is empty")?;
        let results = blocks.iter().take_while(|it| it["type"] == "tool_result").count();
        for result in &blocks[..results] {
            let call = open.iter().position(|id| **id == result["tool_use_id"]);
            open.remove(call.ok_or("a tool_result answers no open call")?);
            ensure(result["is_error"] != true || result["content"] != "", "an error is empty")?;
        }
        ensure(open.is_empty(), "a tool_use has no tool_result at the start of the next message")?;
        for block in &blocks[results..] {
            match block["type"].as_str().unwrap_or_default() {
                "text" => {
                    let text = block["text"].as_str().unwrap_or_default();
                    ensure(!text.trim().is_empty(), "a text block is blank")?;
                }
                "thinking" => {
                    let expected = sign(body, at, block["thinking"].as_str().unwrap_or_default());
                    ensure(block["signature"] == expected, "a thinking signature is invalid")?;
                }
                "image" => ensure(
                    block["source"]["data"].as_str().is_some_and(|it| it.len() <= 5 << 20),
                    "a bad image",
                )?,
                "tool_use" => {
                    ensure(is_name(&block["id"]) && !used.contains(&&block["id"]), "a bad id")?;
                    ensure(is_name(&block["name"]), "a tool_use has a bad name")?;
                    ensure(block["input"].is_object(), "a tool's input must be an object")?;
                    open.push(&block["id"]);
                    used.push(&block["id"]);
                }
                other => return Err(format!("a {other} block is out of place")),
            }
        }
    }
    Ok(())
}

/// A signature covers the thinking and all that came before its message.
fn sign(body: &Value, message: usize, thinking: &str) -> String {
    crate::sign((sequence(body, message), thinking))
}

/// The events of the content, and those that close the reply.
pub fn stream(step: &Step, request: &Request) -> (Vec<String>, Vec<String>) {
    let deltas = |kind: &str, field: &str, text: &str| -> Vec<Value> {
        pieces(text).map(|piece| json!({ "type": kind, field: piece })).collect()
    };
    let mut blocks = Vec::new();
    if !step.thinking.is_empty() {
        let mut deltas = deltas("thinking_delta", "thinking", &step.thinking);
        let signature = sign(&request.body, usize::MAX, &step.thinking);
        deltas.push(json!({ "type": "signature_delta", "signature": signature }));
        blocks.push((json!({ "type": "thinking", "thinking": "", "signature": "" }), deltas));
    }
    if !step.text.is_empty() {
        blocks.push((
            json!({ "type": "text", "text": "" }),
            deltas("text_delta", "text", &step.text),
        ));
    }
    for call in &step.calls {
        let start = json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": {} });
        blocks.push((start, deltas("input_json_delta", "partial_json", &call.arguments)));
    }

    let usage = json!({ "input_tokens": 40, "output_tokens": 1, "cache_read_input_tokens": 60 });
    let message = json!({ "id": format!("msg_{}", request.messages().len()), "type": "message", "model": request.body["model"], "role": "assistant", "content": [], "usage": usage });
    let mut events =
        vec![json!({ "type": "message_start", "message": message }), json!({ "type": "ping" })];
    for (index, (start, deltas)) in blocks.into_iter().enumerate() {
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": start }));
        let delta =
            |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta });
        events.extend(deltas.into_iter().map(delta));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let reason = match step.ending {
        Ending::Length => "max_tokens",
        _ if step.calls.is_empty() => "end_turn",
        _ => "tool_use",
    };
    let closing = [
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": { "output_tokens": 7 } }),
        json!({ "type": "message_stop" }),
    ];
    (events.into_iter().map(event).collect(), closing.map(event).into())
}
