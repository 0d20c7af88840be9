//! Google Gemini, at Google and on Vertex AI.

use serde_json::{Value, json};

use super::{Call, Decoder, Prompt, Turn, cut_off, fit_id, items, number, object, text};
use crate::{Block, Error, Model, Progress, Reply, Stop, Thinking, ToolCall, Usage};

const SIGNATURE: &str = "thoughtSignature";
/// Google's stand-in for the signature of a call that another model made.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub(super) fn call(model: &Model, prompt: &Prompt<'_>) -> Call {
    // Before Gemini 3, thinking is a budget, and calls have no ids and need no signature.
    let early = ["gemini-1", "gemini-2"].iter().any(|it| model.id.contains(it));
    let mut body = json!({ "systemInstruction": { "parts": [{ "text": prompt.system }] } });
    body["contents"] = prompt.turns.iter().map(|it| content(it, early)).collect();
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(
            |it| json!({ "name": it.name, "description": it.description, "parametersJsonSchema": it.parameters }),
        );
        body["tools"] = vec![object([("functionDeclarations", tools.collect())])].into();
    }
    let known_to_think = model.facts.thinking.as_ref().is_some_and(|it| !it.is_empty());
    let thinking = match prompt.thinking {
        Thinking::Auto => known_to_think.then(|| json!({ "includeThoughts": true })),
        Thinking::Off => Some(json!({ "thinkingBudget": 0 })),
        level if early => {
            Some(json!({ "includeThoughts": true, "thinkingBudget": level.budget() }))
        }
        level => Some(
            json!({ "includeThoughts": true, "thinkingLevel": level.effort().map(str::to_uppercase) }),
        ),
    };
    if let Some(thinking) = thinking {
        body["generationConfig"]["thinkingConfig"] = thinking;
    }
    if let Some(limit) = model.output_limit {
        body["generationConfig"]["maxOutputTokens"] = limit.into();
    }
    let method = "streamGenerateContent";
    let mut url = (model.vertex_url("google", method)).unwrap_or_else(|| {
        model.versioned_url("v1beta", &["models", &format!("{}:{method}", model.id)])
    });
    url.query_pairs_mut().append_pair("alt", "sse");
    Call { url, headers: Vec::new(), body, decoder: Box::<Stream>::default() }
}

fn content(turn: &Turn<'_>, early: bool) -> Value {
    let with_id = |mut value: Value, id: &str| {
        if !early {
            value["id"] = fit_id(id).into();
        }
        value
    };
    let (role, parts): (_, Vec<_>) = match turn {
        Turn::User { text, images } => {
            let text = (!text.is_empty()).then(|| json!({ "text": text }));
            let images = images
                .iter()
                .map(|it| json!({ "inlineData": { "mimeType": it.media_type, "data": it.data } }));
            ("user", text.into_iter().chain(images).collect())
        }
        Turn::Results(results) => {
            let results = results.iter().map(|it| {
                let key = if it.is_error { "error" } else { "output" };
                let response = json!({ "name": it.name, "response": { key: it.output } });
                object([("functionResponse", with_id(response, it.call_id))])
            });
            ("user", results.collect())
        }
        Turn::Assistant { blocks, replay } => {
            let parts = blocks.iter().filter_map(|block| {
                let (mut part, provider) = match block {
                    Block::Text { text, provider } => (json!({ "text": text }), provider),
                    Block::Thinking { text, provider } => {
                        (json!({ "text": text, "thought": true }), provider)
                    }
                    Block::ToolCall(call) => {
                        let function =
                            with_id(json!({ "name": call.name, "args": call.input() }), &call.id);
                        (object([("functionCall", function)]), &call.provider)
                    }
                };
                match provider.as_ref().and_then(|it| it.get(SIGNATURE)).filter(|_| *replay) {
                    Some(signature) => part[SIGNATURE] = signature.clone(),
                    None if part["thought"] == true || part["text"] == "" => return None,
                    None => {}
                }
                Some(part)
            });
            let mut parts: Vec<_> = parts.collect();
            let first_call = parts.iter_mut().find(|it| it.get("functionCall").is_some());
            if let Some(part) = first_call.filter(|it| !early && it.get(SIGNATURE).is_none()) {
                part[SIGNATURE] = UNSIGNED.into();
            }
            ("model", parts)
        }
    };
    object([("role", role.into()), ("parts", parts.into())])
}

#[derive(Default)]
struct Stream {
    blocks: Vec<Block>,
    reason: String,
    usage: Usage,
}

impl Stream {
    /// Text joins the text before it, but never across a signature, which must stay on its part.
    fn add(&mut self, part: &Value, progress: &mut dyn FnMut(Progress<'_>)) {
        let signed = part.get(SIGNATURE).map(|it| json!({ SIGNATURE: it }));
        if let Some(call) = part.get("functionCall") {
            return self.blocks.push(Block::ToolCall(ToolCall {
                id: call["id"].as_str().map_or_else(new_id, str::to_owned),
                name: text(&call["name"]).to_owned(),
                arguments: call.get("args").map_or("{}".into(), Value::to_string),
                provider: signed,
            }));
        }
        let (piece, thought) = (text(&part["text"]), part["thought"] == true);
        if !piece.is_empty() {
            progress(if thought { Progress::Thinking(piece) } else { Progress::Text(piece) });
        }
        match (self.blocks.last_mut(), thought) {
            (Some(Block::Thinking { text, provider: provider @ None }), true)
            | (Some(Block::Text { text, provider: provider @ None }), false) => {
                *text += piece;
                *provider = signed;
            }
            _ if piece.is_empty() && signed.is_none() => {}
            (_, true) => self.blocks.push(Block::Thinking { text: piece.into(), provider: signed }),
            (_, false) => self.blocks.push(Block::Text { text: piece.into(), provider: signed }),
        }
    }
}

fn new_id() -> String {
    format!("call_{:016x}", rand::random::<u64>())
}

impl Decoder for Stream {
    fn feed(&mut self, event: &Value, progress: &mut dyn FnMut(Progress<'_>)) {
        let candidate = &event["candidates"][0];
        items(&candidate["content"]["parts"]).iter().for_each(|it| self.add(it, progress));
        if let Some(reason) = candidate["finishReason"].as_str() {
            self.reason = reason.into();
        } else if event["promptFeedback"]["blockReason"].is_string() {
            self.reason = "BLOCKED".into();
        }
        let counts = &event["usageMetadata"];
        if let Some(prompt) = counts["promptTokenCount"].as_u64() {
            let cache_read = number(&counts["cachedContentTokenCount"]);
            let output = number(&counts["candidatesTokenCount"])
                .saturating_add(number(&counts["thoughtsTokenCount"]));
            self.usage = Usage {
                input: prompt.saturating_sub(cache_read),
                output,
                cache_read,
                ..Usage::default()
            };
        }
    }

    fn finish(self: Box<Self>, _closed: bool) -> Result<Reply, Error> {
        let stop = match self.reason.as_str() {
            "" => return Err(cut_off()),
            "STOP" => Stop::Complete,
            "MAX_TOKENS" | "CONTINUATION" => Stop::Length,
            // The model slipped, and seldom does so twice.
            reason
            @ ("MALFORMED_FUNCTION_CALL" | "MALFORMED_RESPONSE" | "UNEXPECTED_TOOL_CALL") => {
                return Err(Error::transient(format!("The reply was not usable: {reason}.")));
            }
            _ => Stop::Refused,
        };
        Ok(Reply { blocks: self.blocks, stop, usage: self.usage })
    }
}
