//! The rules and the stream of OpenAI Responses, with nothing stored.

use serde_json::{Value, json};

use crate::request::sequence;
use crate::step::{Ending, event, pieces};
use crate::{Request, Step, ensure, is_name, items, only_fields, sign};

const FIELDS: &[&str] = &[
    "model",
    "input",
    "stream",
    "store",
    "tools",
    "include",
    "reasoning",
    "prompt_cache_key",
    "max_output_tokens",
];

pub fn check(request: &Request) -> Result<(), String> {
    let (body, input) = (&*request.body, request.messages());
    only_fields(body, FIELDS)?;
    ensure(body["store"] == false, "this account stores nothing")?;
    ensure(
        body["prompt_cache_key"].as_str().is_none_or(|it| it.len() <= 64),
        "the cache key is too long",
    )?;
    for tool in items(&body["tools"]).iter().filter(|it| it["type"] != "web_search") {
        ensure(is_name(&tool["name"]) && tool["parameters"]["type"] == "object", "a bad tool")?;
        ensure(tool["strict"] == false, "a strict tool must require every property")?;
    }
    let mut open = Vec::new();
    for (at, item) in input.iter().enumerate() {
        match item["type"].as_str() {
            Some("reasoning") => {
                ensure(
                    item["encrypted_content"] == sign(sequence(body, at)),
                    "the encrypted content is invalid",
                )?;
                ensure(
                    input.get(at + 1).is_some_and(|it| it["id"].is_string()),
                    "reasoning lacks the item after it",
                )?;
            }
            Some("function_call") => {
                ensure(is_name(&item["call_id"]) && item["arguments"].is_string(), "a bad call")?;
                open.push(&item["call_id"]);
            }
            Some("function_call_output") => {
                open.remove(
                    open.iter()
                        .position(|it| **it == item["call_id"])
                        .ok_or("an output answers no call")?,
                );
            }
            _ => ensure(item["role"].is_string() && open.is_empty(), "a call has no output")?,
        }
    }
    ensure(open.is_empty(), "a call has no output")
}

/// The events of the content, and those that close the reply.
pub fn stream(step: &Step, request: &Request) -> (Vec<String>, Vec<String>) {
    let deltas =
        |kind: &'static str, text| pieces(text).map(move |it| json!({ "type": kind, "delta": it }));
    let done = |item: Value| json!({ "type": "response.output_item.done", "item": item });
    let mut events = vec![json!({ "type": "response.created" })];
    if !step.thinking.is_empty() {
        events.extend(deltas("response.reasoning_summary_text.delta", &step.thinking));
        let mut item = json!({ "type": "reasoning", "id": "rs_1", "summary": [{ "type": "summary_text", "text": step.thinking }] });
        if request.body["include"][0] == "reasoning.encrypted_content" {
            item["encrypted_content"] = sign(sequence(&request.body, usize::MAX)).into();
        }
        events.push(done(item));
    }
    if !step.text.is_empty() {
        let item = json!({ "type": "message", "id": "msg_1", "role": "assistant", "content": [] });
        events.push(json!({ "type": "response.output_item.added", "item": item }));
        events.extend(deltas("response.output_text.delta", &step.text));
        events.push(done(json!({ "type": "message", "id": "msg_1", "role": "assistant", "content": [{ "type": "output_text", "text": step.text }] })));
    }
    events.extend(step.calls.iter().map(|it| {
        let mut item = json!({ "type": "function_call", "id": "fc_1", "call_id": it.id, "name": it.name, "arguments": it.arguments });
        if let Some((namespace, name)) = it.name.split_once('.') {
            (item["namespace"], item["name"]) = (namespace.into(), name.into());
        }
        done(item)
    }));
    let usage = json!({ "input_tokens": 100, "output_tokens": 7, "total_tokens": 107, "input_tokens_details": { "cached_tokens": 60 } });
    let closing = match step.ending {
        Ending::Length => json!({
            "type": "response.incomplete",
            "response": { "usage": usage, "incomplete_details": { "reason": "max_output_tokens" } },
        }),
        _ => {
            json!({ "type": "response.completed", "response": { "id": "resp_1", "usage": usage } })
        }
    };
    (events.into_iter().map(event).collect(), vec![event(closing)])
}
