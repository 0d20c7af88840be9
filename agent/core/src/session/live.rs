//! The part of a session that is not in its log yet. It changes through events and in no other way.

use serde::{Deserialize, Serialize};
use tenon_models::{Block, Reply, Stop, ToolCall};
use ts_rs::TS;

use crate::approval::Approval;
use crate::event::Update;
use crate::log::Body;
use crate::{Error, Session};

/// How much of a running tool's output a client gets when it joins late.
const OUTPUT_TAIL: usize = 16 << 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Live {
    /// The reply that is being written.
    pub text: String,
    pub thinking: String,
    pub activity: Option<String>,
    pub tools: Vec<RunningTool>,
    pub approvals: Vec<Approval>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunningTool {
    pub call_id: String,
    pub title: String,
    /// The end of its output so far.
    pub output: String,
}

impl Live {
    pub fn apply(&mut self, update: &Update) {
        match update {
            Update::Text { text } => self.text += text,
            Update::Thinking { text } => self.thinking += text,
            Update::Retry { .. } => self.clear_reply(),
            Update::Activity { text } => self.activity.clone_from(text),
            Update::ToolStarted { call_id, title } => {
                match self.tools.iter_mut().find(|it| it.call_id == *call_id) {
                    Some(tool) => tool.title.clone_from(title),
                    None => self.tools.push(RunningTool {
                        call_id: call_id.clone(),
                        title: title.clone(),
                        output: String::new(),
                    }),
                }
            }
            Update::ToolOutput { call_id, text } => {
                if let Some(tool) = self.tools.iter_mut().find(|it| it.call_id == *call_id) {
                    tool.output += text;
                    let excess = tool.output.len().saturating_sub(OUTPUT_TAIL);
                    tool.output.drain(..tool.output.ceil_char_boundary(excess));
                }
            }
            Update::ApprovalRequested { approval } => self.approvals.push(approval.clone()),
            Update::ApprovalResolved { id } => self.approvals.retain(|it| it.id != *id),
            Update::Entry { entry } => match &entry.body {
                Body::Assistant(_) => self.clear_reply(),
                Body::ToolResult(result) => self.tools.retain(|it| it.call_id != result.call_id),
                Body::TurnEnd(_) => {
                    *self =
                        Self { approvals: std::mem::take(&mut self.approvals), ..Self::default() }
                }
                _ => {}
            },
            Update::Session { .. }
            | Update::Overview { .. }
            | Update::Reset
            | Update::Notice { .. } => {}
        }
    }

    /// The reply so far.
    fn blocks(self) -> Vec<Block> {
        let thinking = (!self.thinking.is_empty())
            .then_some(Block::Thinking { text: self.thinking, provider: None });
        let text =
            (!self.text.is_empty()).then_some(Block::Text { text: self.text, provider: None });
        thinking.into_iter().chain(text).collect()
    }

    fn clear_reply(&mut self) {
        self.text.clear();
        self.thinking.clear();
    }
}

impl Session {
    /// Puts what has been streamed into the log, and `call` after it.
    pub(crate) fn log_streamed(&self, call: Option<ToolCall>, stop: Stop) -> Result<(), Error> {
        let mut blocks = self.state.lock().live.clone().blocks();
        blocks.extend(call.map(Block::ToolCall));
        if blocks.is_empty() {
            return Ok(());
        }
        self.append(Body::Assistant(Reply { blocks, stop, ..Reply::default() }))
    }
}
