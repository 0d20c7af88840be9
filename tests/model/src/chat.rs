//! The rules and the stream of Chat Completions.

use serde_json::{Value, json};

use crate::step::{Ending, event, pieces};
use crate::{Request, Step, ensure, is_name, items, only_fields};

const FIELDS: &[&str] = &[
    "model",
    "messages",
    "stream",
    "stream_options",
    "tools",
    "reasoning_effort",
    "max_completion_tokens",
];

pub fn check(request: &Request) -> Result<(), String> {
    let body = &*request.body;
    only_fields(body, FIELDS)?;
    ensure(body["model"].is_string() && body["stream"] == true, "model and stream are required")?;
    ensure(body["tools"] != json!([]), "tools may not be empty")?;
    for tool in items(&body["tools"]) {
        ensure(tool["type"] == "function" && is_name(&tool["function"]["name"]), "a bad tool")?;
        ensure(tool["function"]["parameters"]["type"] == "object", "parameters must be an object")?;
    }
    let messages = items(&body["messages"]);
    let mut open: Vec<&Value> = Vec::new();
    for message in messages {
        let calls = items(&message["tool_calls"]);
        ensure(
            message["content"].is_string()
                || (message["role"] == "user" && message["content"].is_array())
                || !calls.is_empty(),
            "a message has no content",
        )?;
        if message["role"] == "tool" {
            let at = open.iter().position(|id| **id == message["tool_call_id"]);
            open.remove(at.ok_or("a tool message answers no open call")?);
            continue;
        }
        ensure(open.is_empty(), "a tool call has no result")?;
        ensure(message["tool_calls"] != json!([]), "tool_calls may not be empty")?;
        for call in calls {
            let id = call["id"].as_str().unwrap_or_default();
            ensure((1..=40).contains(&id.len()), "a call id must have 1 to 40 characters")?;
            ensure(!open.contains(&&call["id"]), "two calls have one id")?;
            ensure(is_name(&call["function"]["name"]), "a call has a bad name")?;
            let arguments = call["function"]["arguments"].as_str().unwrap_or_default();
            ensure(serde_json::from_str::<Value>(arguments).is_ok(), "arguments must be JSON")?;
            open.push(&call["id"]);
        }
    }
    ensure(open.is_empty(), "a tool call has no result")?;
    ensure(messages.last().is_some_and(|it| it["role"] != "assistant"), "nothing to answer")
}

/// The events of the content, and those that close the reply.
pub fn stream(step: &Step) -> (Vec<String>, Vec<String>) {
    let chunk = |delta: Value| event(json!({ "choices": [{ "index": 0, "delta": delta }] }));
    let mut events = vec![chunk(json!({ "role": "assistant", "content": "" }))];
    events.extend(pieces(&step.thinking).map(|it| chunk(json!({ "reasoning_content": it }))));
    events.extend(pieces(&step.text).map(|it| chunk(json!({ "content": it }))));
    for (index, call) in step.calls.iter().enumerate() {
        let function = json!({ "name": call.name, "arguments": "" });
        let start =
            json!({ "index": index, "id": call.id, "type": "function", "function": function });
        let rest = pieces(&call.arguments)
            .map(|it| json!({ "index": index, "function": { "arguments": it } }));
        events
            .extend([start].into_iter().chain(rest).map(|it| chunk(json!({ "tool_calls": [it] }))));
    }
    let reason = match step.ending {
        Ending::Length => "length",
        _ if step.calls.is_empty() => "stop",
        _ => "tool_calls",
    };
    let usage = json!({
        "prompt_tokens": 100,
        "completion_tokens": 7,
        "prompt_tokens_details": { "cached_tokens": 60 },
    });
    let closing = vec![
        event(json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] })),
        event(json!({ "choices": [], "usage": usage })),
        "data: [DONE]\n\n".into(),
    ];
    (events, closing)
}
