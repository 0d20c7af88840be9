//! What a conversation is made of, whichever provider carries it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::{Image, Thinking};

/// Everything that a model sees for one reply.
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: Vec<Message<'a>>,
    pub thinking: Thinking,
}

impl<'a> Request<'a> {
    /// A question that stands alone, for work on the side of a conversation.
    pub fn question(system: &'a str, text: &'a str) -> Self {
        Self { system, tools: &[], messages: vec![Message::User(text)], thinking: Thinking::Auto }
    }

    pub fn images(&self) -> impl Iterator<Item = &'a Image> {
        self.messages.iter().filter_map(|message| match message {
            Message::Image(image) => Some(*image),
            _ => None,
        })
    }
}

#[derive(Clone, Copy)]
pub enum Message<'a> {
    User(&'a str),
    /// An image that belongs to the user's message or the tool result before it.
    Image(&'a Image),
    Assistant {
        blocks: &'a [Block],
        /// Whether this model wrote the blocks under this system prompt and these tools. Only
        /// then is their provider data valid.
        replay: bool,
    },
    ToolResult {
        call_id: &'a str,
        output: &'a str,
        is_error: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema of the arguments.
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Reply {
    pub blocks: Vec<Block>,
    pub stop: Stop,
    pub usage: Usage,
}

impl Reply {
    /// What the model said, without its thinking.
    pub fn text(&self) -> String {
        let pieces = self.blocks.iter().filter_map(|block| match block {
            Block::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        pieces.collect()
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.blocks.iter().filter_map(|block| match block {
            Block::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}

/// A part of a reply. `provider` is what the provider needs back with it, such as a signature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Block {
    Text {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(skip)]
        provider: Option<Value>,
    },
    Thinking {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(skip)]
        provider: Option<Value>,
    },
    ToolCall(ToolCall),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// The JSON text as the model wrote it, which may not parse.
    pub arguments: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub provider: Option<Value>,
}

impl ToolCall {
    /// The arguments in a form that providers accept back: they refuse anything but an object.
    pub(crate) fn input(&self) -> Map<String, Value> {
        serde_json::from_str(&self.arguments).unwrap_or_default()
    }
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Stop {
    #[default]
    Complete,
    /// It reached the output limit or filled the context window.
    Length,
    Refused,
    /// The user or a failure cut it off.
    Interrupted,
}

/// Token counts of one request. `input` leaves out what the cache counts cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// In US dollars, where the model's price is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cost: Option<f64>,
}

impl Usage {
    /// All the tokens that the model read.
    pub fn prompt(&self) -> u64 {
        self.input.saturating_add(self.cache_read).saturating_add(self.cache_write)
    }
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cache_read = self.cache_read.saturating_add(more.cache_read);
        self.cache_write = self.cache_write.saturating_add(more.cache_write);
        self.cost = self.cost.into_iter().chain(more.cost).reduce(|a, b| a + b);
    }
}
