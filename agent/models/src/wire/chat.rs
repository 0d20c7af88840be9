//! OpenAI Chat Completions, as OpenAI and the many compatible servers speak it.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{Decoder, cut_off, effort, text};
use crate::{Block, Error, Message, Model, Progress, Reply, Request, Stop, ToolCall, Usage};

/// Servers disagree on the name of this field, and some need it back under the name they used.
const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning"];

pub fn post(http: &reqwest::Client, model: &Model, request: &Request<'_>) -> RequestBuilder {
    let system = json!({ "role": "system", "content": request.system });
    let messages = [system].into_iter().chain(request.messages.iter().filter_map(message));
    let mut body = json!({
        "model": model.id,
        "stream": true,
        "stream_options": { "include_usage": true },
    });
    body["messages"] = messages.collect();
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|it| json!({ "type": "function", "function": it }));
        body["tools"] = tools.collect();
    }
    if let Some(effort) = effort(request.thinking) {
        body["reasoning_effort"] = effort.into();
    }
    if let Some(limit) = model.max_output_tokens {
        body["max_completion_tokens"] = limit.into();
    }
    let post = http.post(model.url(&["chat", "completions"])).json(&body);
    match &model.key {
        Some(key) => post.bearer_auth(key),
        None => post,
    }
}

fn message(message: &Message<'_>) -> Option<Value> {
    match *message {
        Message::User(text) => Some(json!({ "role": "user", "content": text })),
        Message::ToolResult { call_id, output, .. } => {
            Some(json!({ "role": "tool", "tool_call_id": call_id, "content": output }))
        }
        Message::Assistant { blocks, replay } => assistant(blocks, replay),
    }
}

fn assistant(blocks: &[Block], replay: bool) -> Option<Value> {
    let mut message = json!({ "role": "assistant" });
    let mut content = String::new();
    let mut calls = Vec::new();
    for block in blocks {
        match block {
            Block::Text { text } => content += text,
            Block::Thinking { text, provider: Some(Value::String(field)) } if replay => {
                message[field] = text.as_str().into();
            }
            Block::Thinking { .. } => {}
            Block::ToolCall(call) => calls.push(json!({
                "id": call.id,
                "type": "function",
                "function": { "name": call.name, "arguments": Value::from(call.input()).to_string() },
            })),
        }
    }
    if content.is_empty() && calls.is_empty() {
        return None;
    }
    message["content"] = Some(content).filter(|it| !it.is_empty()).into();
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    Some(message)
}

#[derive(Default)]
pub struct Stream {
    reasoning: Option<(&'static str, String)>,
    text: String,
    /// Each call with the index that the server gave it.
    calls: Vec<(Option<u64>, ToolCall)>,
    stop: Option<Stop>,
    usage: Usage,
}

impl Stream {
    /// Some servers leave the index out or always send 0, so an id decides where there is one.
    fn call_piece(&mut self, piece: &Value) {
        let (index, id) = (piece["index"].as_u64(), text(&piece["id"]));
        let (name, arguments) = (text(&piece["function"]["name"]), &piece["function"]["arguments"]);
        let known = self.calls.iter().rposition(|(at, call)| {
            let same_index = index.is_none() || *at == index;
            // With neither an id nor an index, only a name can announce the next call.
            let announces = index.is_none() && !name.is_empty();
            same_index && if id.is_empty() { !announces } else { call.id == id }
        });
        let at = known.unwrap_or_else(|| {
            self.calls.push((index, ToolCall { id: id.to_owned(), ..ToolCall::default() }));
            self.calls.len() - 1
        });
        let call = &mut self.calls[at].1;
        if call.name.is_empty() {
            call.name = name.to_owned();
        }
        match arguments {
            Value::Object(_) => call.arguments = arguments.to_string(),
            _ => call.arguments += text(arguments),
        }
    }
}

impl Decoder for Stream {
    fn feed(&mut self, event: &Value, progress: &mut dyn FnMut(Progress<'_>)) {
        let choice = &event["choices"][0];
        let delta = &choice["delta"];
        if let Some(field) = REASONING_FIELDS.into_iter().find(|it| !text(&delta[it]).is_empty()) {
            self.reasoning.get_or_insert((field, String::new())).1 += text(&delta[field]);
            progress(Progress::Thinking(text(&delta[field])));
        }
        for piece in [text(&delta["content"]), text(&delta["refusal"])] {
            if !piece.is_empty() {
                self.text += piece;
                progress(Progress::Text(piece));
            }
        }
        for piece in delta["tool_calls"].as_array().into_iter().flatten() {
            self.call_piece(piece);
        }
        match text(&choice["finish_reason"]) {
            "" => {}
            "length" => self.stop = Some(Stop::Length),
            "content_filter" => self.stop = Some(Stop::Refused),
            _ => self.stop = Some(Stop::Complete),
        }
        let usage = &event["usage"];
        if let Some(prompt) = usage["prompt_tokens"].as_u64() {
            let cache_read = usage["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or(0);
            self.usage = Usage {
                input: prompt.saturating_sub(cache_read),
                output: usage["completion_tokens"].as_u64().unwrap_or(0),
                cache_read,
                cache_write: 0,
            };
        }
    }

    fn finish(self: Box<Self>, closed: bool) -> Result<Reply, Error> {
        let stop = self.stop.or(closed.then_some(Stop::Complete)).ok_or_else(cut_off)?;
        let thinking = self
            .reasoning
            .map(|(field, text)| Block::Thinking { text, provider: Some(field.into()) });
        let text = Some(self.text).filter(|it| !it.is_empty()).map(|text| Block::Text { text });
        let calls = self.calls.into_iter().map(|(_, call)| Block::ToolCall(call));
        let blocks = thinking.into_iter().chain(text).chain(calls).collect();
        Ok(Reply { blocks, stop, usage: self.usage })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn calls(pieces: Value) -> Vec<(String, String)> {
        let mut stream = Box::<Stream>::default();
        for piece in pieces.as_array().unwrap() {
            let event = json!({ "choices": [{ "delta": { "tool_calls": [piece] } }] });
            stream.feed(&event, &mut |_| {});
        }
        let reply = stream.finish(true).unwrap();
        reply.calls().map(|it| (it.name.clone(), it.arguments.clone())).collect()
    }

    #[test]
    fn calls_are_told_apart_however_the_server_marks_them() {
        let start = |name| json!({ "name": name, "arguments": "{" });
        let end = json!({ "arguments": "}" });
        let streams = [
            json!([
                { "index": 0, "id": "1", "function": start("a") },
                { "index": 1, "id": "2", "function": start("b") },
                { "index": 0, "function": end }, { "index": 1, "function": end },
            ]),
            json!([
                { "index": 0, "id": "1", "function": start("a") }, { "index": 0, "function": end },
                { "index": 0, "id": "2", "function": start("b") }, { "index": 0, "function": end },
            ]),
            json!([
                { "id": "1", "function": start("a") }, { "id": "1", "function": end },
                { "id": "2", "function": start("b") }, { "function": end },
            ]),
            json!([
                { "index": 0, "id": "same", "function": start("a") }, { "index": 0, "function": end },
                { "index": 1, "id": "same", "function": start("b") }, { "index": 1, "function": end },
            ]),
            json!([
                { "function": start("a") }, { "function": end },
                { "function": { "name": "b", "arguments": {} } },
            ]),
        ];
        for stream in streams {
            let expected = [("a".into(), "{}".into()), ("b".into(), "{}".into())];
            assert_eq!(calls(stream.clone()), expected, "{stream}");
        }
    }
}
