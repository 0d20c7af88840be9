//! A request as the model received it, readable in the same way in both formats.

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
    pub fn system(&self) -> &str {
        let body = &self.body;
        body["system"][0]["text"].as_str().or(body["messages"][0]["content"].as_str()).unwrap_or("")
    }

    pub fn tools(&self) -> Vec<&str> {
        let tools = items(&self.body["tools"]).iter();
        tools.filter_map(|it| it["name"].as_str().or(it["function"]["name"].as_str())).collect()
    }

    /// The tool results and user texts that came after the model's last reply, in order.
    pub fn news(&self) -> Vec<&str> {
        let messages = items(&self.body["messages"]);
        let known = |it: &Value| it["role"] == "assistant" || it["role"] == "system";
        let fresh = &messages[messages.iter().rposition(known).map_or(0, |at| at + 1)..];
        let parts = fresh.iter().flat_map(|message| match &message["content"] {
            Value::Array(blocks) => blocks.iter().collect(),
            _ => vec![message],
        });
        parts.filter_map(|it| it["content"].as_str().or(it["text"].as_str())).collect()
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
    let mut pieces = vec![body["model"].clone(), body["tools"].clone()];
    pieces.extend(items(&body["system"]).iter().map(bare));
    for message in items(&body["messages"]).iter().take(messages) {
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
