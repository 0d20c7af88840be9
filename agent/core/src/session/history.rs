//! A session's log from its start to its head, and the questions that are answered by reading it.

use std::path::Path;
use std::sync::Arc;

use tenon_checkpoint::Record;
use tenon_models::{ToolCall, Usage};

use super::context::{self, Context};
use crate::log::{Body, Entry, Epoch, Todo};

/// What every step needs is kept up as entries arrive, so a step costs no more in a long session.
#[derive(Clone, Default)]
pub struct History {
    entries: Arc<Vec<Arc<Entry>>>,
    epoch: Option<usize>,
    compaction: Option<usize>,
    pub todos: Arc<[Todo]>,
    /// All requests added up.
    pub spent: Usage,
    /// The size of the next request: the last count of the provider's, and an estimate of the rest.
    pub context_tokens: u64,
}

impl History {
    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = &Body> {
        self.entries.iter().map(|entry| &entry.body)
    }

    pub fn head(&self) -> Option<i64> {
        self.entries.last().map(|entry| entry.id)
    }

    pub fn position(&self, id: i64) -> Option<usize> {
        self.entries.binary_search_by_key(&id, |entry| entry.id).ok()
    }

    /// Adds an entry after its parent, which must be here.
    pub fn push(&mut self, entry: Arc<Entry>) {
        if entry.parent != self.head() {
            let kept = entry.parent.and_then(|id| self.position(id)).map_or(0, |at| at + 1);
            *self = self.entries[..kept].iter().cloned().collect();
        }
        let at = self.entries.len();
        Arc::make_mut(&mut self.entries).push(entry.clone());
        self.context_tokens += context::tokens(&entry.body);
        match &entry.body {
            Body::Epoch(_) => self.epoch = Some(at),
            Body::Compaction { .. } => {
                self.compaction = Some(at);
                self.context_tokens = self.context().tokens();
            }
            Body::Assistant(reply) => {
                let Usage { input, output, cache_read, cache_write, .. } = reply.usage;
                if input + cache_read + cache_write > 0 {
                    self.context_tokens = input + output + cache_read + cache_write;
                }
                self.spent += reply.usage;
            }
            Body::Spent { usage } => self.spent += *usage,
            Body::ToolResult(result) => {
                result.todos.iter().for_each(|it| self.todos = it[..].into())
            }
            _ => {}
        }
    }

    pub fn epoch(&self) -> Option<&Epoch> {
        match &self.entries[self.epoch?].body {
            Body::Epoch(epoch) => Some(epoch),
            _ => None,
        }
    }

    /// The part of the log that the model is sent.
    pub fn context(&self) -> Context<'_> {
        let (summary, keep_from) = match self.compaction.map(|at| &self.entries[at].body) {
            Some(Body::Compaction { summary, keep_from }) => (Some(summary.as_str()), *keep_from),
            _ => (None, 0),
        };
        Context {
            summary,
            entries: &self.entries[self.entries.partition_point(|entry| entry.id < keep_from)..],
            replay_after: self.epoch.max(self.compaction).map_or(0, |at| self.entries[at].id),
        }
    }

    /// The calls of the last reply that have no result. No provider accepts such a history.
    pub fn unanswered(&self) -> Vec<ToolCall> {
        let mut answered = Vec::new();
        for entry in self.open_turn().iter().rev() {
            match &entry.body {
                Body::ToolResult(result) => answered.push(&result.call_id),
                Body::Assistant(reply) => {
                    return reply
                        .calls()
                        .filter(|it| !answered.contains(&&it.id))
                        .cloned()
                        .collect();
                }
                _ => {}
            }
        }
        Vec::new()
    }

    /// The hash of `path` as the model last knew it.
    pub fn seen(&self, path: &Path) -> Option<&str> {
        self.bodies().rev().find_map(|body| match body {
            Body::ToolResult(result) => result.seen.get(path).map(String::as_str),
            _ => None,
        })
    }

    /// Each turn's entries, latest turn first.
    pub fn turns(&self) -> impl Iterator<Item = &[Arc<Entry>]> {
        self.entries.split_inclusive(|entry| entry.body.closes_turn()).rev()
    }

    pub fn open_turn(&self) -> &[Arc<Entry>] {
        self.entries.rsplit(|entry| entry.body.closes_turn()).next().unwrap_or_default()
    }
}

impl FromIterator<Arc<Entry>> for History {
    fn from_iter<I: IntoIterator<Item = Arc<Entry>>>(entries: I) -> Self {
        let mut history = Self::default();
        entries.into_iter().for_each(|entry| history.push(entry));
        history
    }
}

/// What the agent did to files in `entries`.
pub fn changes(entries: &[Arc<Entry>]) -> Record {
    Record::merge(entries.iter().filter_map(|entry| match &entry.body {
        Body::Checkpoint { record } => Some(record),
        _ => None,
    }))
}
