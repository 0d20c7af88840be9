//! Puts a conversation in the order that every provider accepts.

use std::borrow::Cow;

use crate::{Block, Image, Message};

pub enum Turn<'a> {
    /// The results of the reply before it, which are never apart.
    Results(Vec<Outcome<'a>>),
    User {
        text: Cow<'a, str>,
        images: Vec<&'a Image>,
    },
    Assistant {
        blocks: &'a [Block],
        replay: bool,
    },
}

pub struct Outcome<'a> {
    pub call_id: &'a str,
    pub name: &'a str,
    pub output: &'a str,
    pub is_error: bool,
}

/// Not every format takes an image in a tool's result, so those follow the results as the user's.
pub fn arrange<'a>(messages: &[Message<'a>], sees: bool) -> Vec<Turn<'a>> {
    let mut turns = Vec::new();
    // The last reply's blocks, and the place after it.
    let mut reply: (&[Block], usize) = (&[], 0);
    // The call whose images come next, until a turn is opened for them.
    let mut source = None;
    for message in messages {
        match *message {
            Message::User(text) => {
                source = None;
                turns.push(Turn::User { text: text.into(), images: Vec::new() });
            }
            Message::Assistant { blocks, replay } => {
                let speaks = |block: &Block| match block {
                    Block::Text { text, .. } => !text.trim().is_empty(),
                    Block::Thinking { .. } => false,
                    Block::ToolCall(_) => true,
                };
                // Providers refuse a reply that is empty or holds nothing but thinking.
                if blocks.iter().any(speaks) {
                    turns.push(Turn::Assistant { blocks, replay });
                    reply = (blocks, turns.len());
                }
            }
            Message::ToolResult { call_id, output, is_error } => {
                source = Some(call_id);
                let name = reply.0.iter().find_map(|block| match block {
                    Block::ToolCall(call) if call.id == call_id => Some(call.name.as_str()),
                    _ => None,
                });
                let outcome = Outcome { call_id, name: name.unwrap_or_default(), output, is_error };
                match turns.get_mut(reply.1) {
                    Some(Turn::Results(results)) => results.push(outcome),
                    _ => turns.insert(reply.1, Turn::Results(vec![outcome])),
                }
            }
            Message::Image(image) => {
                if source.is_some() || !matches!(turns.last(), Some(Turn::User { .. })) {
                    let label =
                        source.take().map(|id| format!("The result of call {id} includes:"));
                    turns.push(Turn::User {
                        text: label.unwrap_or_default().into(),
                        images: Vec::new(),
                    });
                }
                match turns.last_mut() {
                    Some(Turn::User { images, .. }) if sees => images.push(image),
                    Some(Turn::User { text, .. }) => {
                        *text.to_mut() += &format!("\n[Image {}, which you cannot see]", image.id);
                    }
                    _ => {}
                }
            }
        }
    }
    turns.retain(|it| !matches!(it, Turn::User { text, images } if text.trim().is_empty() && images.is_empty()));
    turns
}
