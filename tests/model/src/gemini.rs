//! The rules and the stream of Gemini 3.

use serde_json::{Value, json};

use crate::request::sequence;
use crate::step::{Ending, event, pieces};
use crate::{Request, Step, ensure, is_name, items, only_fields, sign};

pub fn check(request: &Request) -> Result<(), String> {
    let body = &*request.body;
    only_fields(body, &["systemInstruction", "contents", "tools", "generationConfig"])?;
    for tool in items(&body["tools"][0]["functionDeclarations"]) {
        only_fields(tool, &["name", "description", "parametersJsonSchema"])?;
        ensure(is_name(&tool["name"]), "a bad tool")?;
    }
    let mut open = Vec::new();
    for (at, content) in request.messages().iter().enumerate() {
        let parts = items(&content["parts"]);
        let with = |field: &'static str| parts.iter().filter(move |it| it[field].is_object());
        ensure(!parts.is_empty(), "a content has no parts")?;
        let answered: Vec<_> =
            with("functionResponse").map(|it| &it["functionResponse"]["name"]).collect();
        ensure(answered == open, "the responses do not match the calls before them")?;
        open = with("functionCall").map(|it| &it["functionCall"]["name"]).collect();
        if let Some(signature) = with("functionCall").next().map(|it| &it["thoughtSignature"]) {
            let is_valid = *signature == sign(sequence(body, at))
                || signature == "skip_thought_signature_validator";
            ensure(is_valid, "a call lacks its thought signature")?;
        }
    }
    ensure(
        open.is_empty() && request.messages().last().is_some_and(|it| it["role"] == "user"),
        "a user ends",
    )
}

/// The events of the content, and those that close the reply.
pub fn stream(step: &Step, request: &Request) -> (Vec<String>, Vec<String>) {
    let mut parts: Vec<_> =
        pieces(&step.thinking).map(|it| json!({ "text": it, "thought": true })).collect();
    parts.extend(pieces(&step.text).map(|it| json!({ "text": it })));
    for (at, call) in step.calls.iter().enumerate() {
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or(json!({}));
        let mut part = json!({ "functionCall": { "name": call.name, "args": arguments } });
        if at == 0 {
            part["thoughtSignature"] = sign(sequence(&request.body, usize::MAX)).into();
        }
        parts.push(part);
    }
    let chunk = |part| {
        event(json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }] }))
    };
    let reason = if step.ending == Ending::Length { "MAX_TOKENS" } else { "STOP" };
    let usage = json!({ "promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 7 });
    let closing = json!({ "candidates": [{ "finishReason": reason }], "usageMetadata": usage });
    (parts.into_iter().map(chunk).collect(), vec![event(closing)])
}
