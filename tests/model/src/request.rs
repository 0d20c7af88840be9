//! A request as the model received it, readable in the same way in every format.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

use crate::items;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Arc<Value>,
    pub bytes: usize,
    /// When its last byte had arrived.
    pub at: Instant,
}

impl Request {
    pub(crate) fn is_gemini(&self) -> bool {
        self.path.ends_with(":streamGenerateContent?alt=sse")
    }

    pub(crate) fn messages(&self) -> &[Value] {
        conversation(&self.body)
    }

    pub fn system(&self) -> &str {
        let places = [
            "/system/0/text",
            "/systemInstruction/parts/0/text",
            "/messages/0/content",
            "/input/0/content",
        ];
        places.iter().find_map(|it| self.body.pointer(it)?.as_str()).unwrap_or("")
    }

    pub fn tools(&self) -> Vec<&str> {
        let tools = &self.body["tools"];
        let tools = items(tools[0].get("functionDeclarations").unwrap_or(tools)).iter();
        tools.filter_map(|it| it["name"].as_str().or(it["function"]["name"].as_str())).collect()
    }

    /// The tool results and user texts that came after the model's last reply, in order.
    pub fn news(&self) -> Vec<&str> {
        let messages = self.messages();
        let is_news = |it: &Value| {
            it["role"] == "user" || it["role"] == "tool" || it["type"] == "function_call_output"
        };
        // Claude Code may add a system message after a result.
        let messages = match messages {
            [before @ .., last] if last["role"] == "system" => before,
            all => all,
        };
        let fresh =
            &messages[messages.iter().rposition(|it| !is_news(it)).map_or(0, |at| at + 1)..];
        let parts = fresh.iter().flat_map(|message| {
            match message.get("parts").unwrap_or(&message["content"]) {
                Value::Array(blocks) => blocks.iter().collect(),
                _ => vec![message],
            }
        });
        let places = [
            "/content",
            "/text",
            "/output",
            "/functionResponse/response/output",
            "/functionResponse/response/error",
        ];
        parts.filter_map(|part| places.iter().find_map(|it| part.pointer(it)?.as_str())).collect()
    }

    /// The last of [`Request::news`].
    pub fn last(&self) -> &str {
        self.news().pop().unwrap_or("")
    }

    /// Whether this request starts with all of `earlier`, cache markers aside.
    pub fn extends(&self, earlier: &Request) -> bool {
        let all = |it: &Request| sequence(&it.body, usize::MAX);
        all(self).starts_with(&all(earlier))
    }
}

/// What the model reads of the first `messages` messages, piece by piece, without cache markers.
pub(crate) fn sequence(body: &Value, messages: usize) -> Vec<Value> {
    let bare = |piece: &Value| {
        let mut piece = piece.clone();
        piece.as_object_mut().map(|it| it.shift_remove("cache_control"));
        piece
    };
    let mut pieces =
        vec![body["model"].clone(), body["tools"].clone(), body["systemInstruction"].clone()];
    pieces.extend(items(&body["system"]).iter().map(bare));
    for message in conversation(body).iter().take(messages) {
        match &message["content"] {
            Value::Array(blocks) => {
                pieces.push(message["role"].clone());
                pieces.extend(blocks.iter().map(bare));
            }
            _ => pieces.push(message.clone()),
        }
    }
    pieces
}

fn conversation(body: &Value) -> &[Value] {
    ["messages", "input", "contents"].iter().find_map(|it| body.get(it)).map_or(&[], items)
}
