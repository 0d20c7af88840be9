//! The model's view of a log: a summary of what was compacted, and the entries after that.

use std::sync::Arc;

use tenon_models::{Block, Message, ToolCall};

use crate::log::{Body, Entry, Note, ToolStatus};

/// On the low side for prose and about right for code, so that estimates err towards too many.
pub const BYTES_PER_TOKEN: u64 = 3;
const IMAGE_TOKENS: u64 = 1600;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub summary: Option<&'a str>,
    pub entries: &'a [Arc<Entry>],
    /// Replies up to this entry were written for another prompt, so their signatures are void.
    pub replay_after: i64,
}

impl<'a> Context<'a> {
    /// Within an epoch, a longer log only adds to these.
    pub fn messages(self) -> Vec<Message<'a>> {
        let text = Message::User;
        let mut messages = Vec::from_iter(self.summary.map(text));
        for entry in self.entries {
            match &entry.body {
                Body::User(message) => {
                    messages.extend(message.excerpts.iter().map(|it| text(&it.text)));
                    messages.extend(Some(text(&message.text)).filter(|_| !message.text.is_empty()));
                    messages.extend(message.images.iter().map(Message::Image));
                }
                Body::Note(note) => messages.push(text(&note.text)),
                Body::Assistant(reply) => {
                    messages.push(Message::Assistant {
                        blocks: &reply.blocks,
                        replay: entry.id > self.replay_after,
                    });
                }
                Body::ToolResult(result) => {
                    let is_error = result.status != ToolStatus::Ok;
                    messages.push(Message::ToolResult {
                        call_id: &result.call_id,
                        output: &result.output,
                        is_error,
                    });
                    messages.extend(result.images.iter().map(Message::Image));
                }
                _ => {}
            }
        }
        messages
    }

    pub fn tokens(self) -> u64 {
        let summary = self.summary.map_or(0, str::len) as u64 / BYTES_PER_TOKEN;
        summary + self.entries.iter().map(|entry| tokens(&entry.body)).sum::<u64>()
    }

    pub fn calls(self) -> impl Iterator<Item = &'a ToolCall> {
        let replies = self.entries.iter().filter_map(|entry| match &entry.body {
            Body::Assistant(reply) => Some(reply),
            _ => None,
        });
        replies.flat_map(|reply| reply.calls())
    }

    /// Latest first.
    pub fn notes(self) -> impl Iterator<Item = &'a Note> {
        self.entries.iter().rev().filter_map(|entry| match &entry.body {
            Body::Note(note) => Some(note),
            _ => None,
        })
    }
}

/// An estimate of what `body` adds to a request.
pub fn tokens(body: &Body) -> u64 {
    let block = |block: &Block| match block {
        Block::Text { text, .. } | Block::Thinking { text, .. } => text.len(),
        Block::ToolCall(call) => call.name.len() + call.arguments.len(),
    };
    let (bytes, images) = match body {
        Body::User(it) => (
            it.text.len() + it.excerpts.iter().map(|it| it.text.len()).sum::<usize>(),
            it.images.len(),
        ),
        Body::Note(note) => (note.text.len(), 0),
        Body::Assistant(reply) => (reply.blocks.iter().map(block).sum(), 0),
        Body::ToolResult(result) => (result.output.len(), result.images.len()),
        _ => (0, 0),
    };
    (bytes as u64).div_ceil(BYTES_PER_TOKEN) + images as u64 * IMAGE_TOKENS
}
