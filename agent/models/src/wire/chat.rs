//! OpenAI Chat Completions, as the many compatible servers speak it.

use serde_json::{Map, Value, json};

use super::{Call, Decoder, Prompt, Turn, cut_off, fit_id, items, object, text, usage};
use crate::{Block, Error, Model, Progress, Reply, Stop, ToolCall, Usage, Vendor};

/// Servers disagree on the name of this field, and some need it back under the name they used.
const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_text"];
/// Signed reasoning: OpenRouter's list of pieces, Copilot's token, and Google's field on a call.
const DETAILS: &str = "reasoning_details";
const OPAQUE: &str = "reasoning_opaque";
const EXTRA: &str = "extra_content";

pub(super) fn call(model: &Model, prompt: &Prompt<'_>) -> Call {
    let mut messages = vec![json!({ "role": "system", "content": prompt.system })];
    for turn in &prompt.turns {
        match turn {
            Turn::User { text, images } if images.is_empty() => {
                messages.push(json!({ "role": "user", "content": text }));
            }
            Turn::User { text, images } => {
                let text = (!text.is_empty()).then(|| json!({ "type": "text", "text": text }));
                let images = images.iter().map(|it| json!({ "type": "image_url", "image_url": { "url": it.data_url() } }));
                let content = text.into_iter().chain(images).collect();
                messages.push(object([("role", "user".into()), ("content", content)]));
            }
            Turn::Results(results) => messages.extend(results.iter().map(
                |it| json!({ "role": "tool", "tool_call_id": wire_id(model, it.call_id), "content": it.output }),
            )),
            Turn::Assistant { blocks, replay } => messages.push(assistant(model, blocks, *replay)),
        }
    }
    let mut body = json!({
        "model": model.id,
        "stream": true,
        "stream_options": { "include_usage": true },
    });
    body["messages"] = messages.into();
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(|it| json!({ "type": "function", "function": it }));
        body["tools"] = tools.collect();
    }
    let routed =
        model.is_from(Vendor::OpenRouter) || model.base_url.domain() == Some("openrouter.ai");
    match prompt.thinking.effort() {
        Some(effort) if routed => body["reasoning"] = json!({ "effort": effort }),
        Some(effort) => body["reasoning_effort"] = effort.into(),
        None => {}
    }
    // Claude is the one family there that caches only when it is asked to.
    if routed && model.id.contains("anthropic/") {
        body["cache_control"] = json!({ "type": "ephemeral" });
    }
    if let Some(limit) = model.output_limit {
        body["max_completion_tokens"] = limit.into();
    }
    let url = model.url(&["chat", "completions"]);
    Call { url, headers: Vec::new(), body, decoder: Box::<Stream>::default() }
}

/// Ids go back as they came, since some models read them, unless a gateway passes them to Claude.
fn wire_id(model: &Model, id: &str) -> String {
    if model.id.contains("claude") { fit_id(id) } else { id.to_owned() }
}

fn assistant(model: &Model, blocks: &[Block], replay: bool) -> Value {
    let mut message = json!({ "role": "assistant" });
    let mut content = String::new();
    let mut calls = Vec::new();
    for block in blocks {
        match block {
            Block::Text { text, .. } => content += text,
            Block::Thinking { text, provider: Some(provider) } if replay => {
                if let Some(field) = provider["field"].as_str() {
                    message[field] = text.as_str().into();
                }
                for signed in [DETAILS, OPAQUE].into_iter().filter(|it| !provider[it].is_null()) {
                    message[signed] = provider[signed].clone();
                }
            }
            Block::Thinking { .. } => {}
            Block::ToolCall(call) => {
                let function = json!({ "name": call.name, "arguments": Value::from(call.input()).to_string() });
                let mut item = json!({ "id": wire_id(model, &call.id), "type": "function", "function": function });
                if let Some(extra) =
                    call.provider.as_ref().and_then(|it| it.get(EXTRA)).filter(|_| replay)
                {
                    item[EXTRA] = extra.clone();
                }
                calls.push(item);
            }
        }
    }
    message["content"] = Some(content).filter(|it| !it.is_empty()).into();
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    message
}

#[derive(Default)]
struct Stream {
    reasoning: String,
    /// What must go back with the reasoning.
    provider: Map<String, Value>,
    details: Vec<Value>,
    text: String,
    /// Each call with the index that the server gave it.
    calls: Vec<(Option<u64>, ToolCall)>,
    stop: Option<Stop>,
    usage: Usage,
}

impl Stream {
    /// A signature covers the whole text of a detail, so its pieces are joined again.
    fn detail(&mut self, piece: &Map<String, Value>) {
        let same = |it: &&mut Value| {
            ["type", "index"].iter().all(|key| it.get(key) == piece.get(*key))
                && !piece.contains_key("data")
        };
        let Some(last) = self.details.last_mut().filter(same) else {
            return self.details.push(piece.clone().into());
        };
        for (key, value) in piece {
            match (key.as_str(), &mut last[key]) {
                ("text" | "summary", Value::String(all)) => *all += text(value),
                (_, known) if !value.is_null() && value != "" => *known = value.clone(),
                _ => {}
            }
        }
    }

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
        if let Some(extra) = piece.get(EXTRA).filter(|it| !it.is_null()) {
            call.provider = Some(json!({ EXTRA: extra }));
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
            self.provider.entry("field").or_insert(field.into());
            self.reasoning += text(&delta[field]);
            progress(Progress::Thinking(text(&delta[field])));
        }
        items(&delta[DETAILS]).iter().filter_map(Value::as_object).for_each(|it| self.detail(it));
        if !text(&delta[OPAQUE]).is_empty() {
            self.provider.insert(OPAQUE.into(), delta[OPAQUE].clone());
        }
        for piece in [text(&delta["content"]), text(&delta["refusal"])] {
            if !piece.is_empty() {
                self.text += piece;
                progress(Progress::Text(piece));
            }
        }
        for piece in items(&delta["tool_calls"]) {
            self.call_piece(piece);
        }
        match text(&choice["finish_reason"]) {
            "" => {}
            "length" => self.stop = Some(Stop::Length),
            "content_filter" => self.stop = Some(Stop::Refused),
            _ => self.stop = Some(Stop::Complete),
        }
        let counts = &event["usage"];
        if counts["prompt_tokens"].is_u64() {
            self.usage = usage(
                &counts["prompt_tokens"],
                &counts["completion_tokens"],
                &counts["prompt_tokens_details"],
            );
            self.usage.cost = counts["cost"].as_f64();
        }
    }

    fn finish(mut self: Box<Self>, closed: bool) -> Result<Reply, Error> {
        let stop = self.stop.or(closed.then_some(Stop::Complete)).ok_or_else(cut_off)?;
        if !self.details.is_empty() {
            self.provider.insert(DETAILS.into(), std::mem::take(&mut self.details).into());
        }
        let (text, provider) = (self.reasoning, self.provider);
        let thinking = (!provider.is_empty())
            .then(|| Block::Thinking { text, provider: Some(provider.into()) });
        let text =
            (!self.text.is_empty()).then_some(Block::Text { text: self.text, provider: None });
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
