//! The entries of a session's log. The model's context and every client's view derive from them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_checkpoint::Record;
use tenon_models::{Image, Reply, ToolSpec, Usage};
use ts_rs::TS;

use crate::language::Verdict;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Entry {
    pub id: i64,
    pub parent: Option<i64>,
    /// Milliseconds since 1970.
    pub time: i64,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Body {
    Epoch(Epoch),
    /// The user's message. It opens a turn, or steers the one that is running.
    User(UserMessage),
    /// Something that Tenon tells the model.
    Note(Note),
    Assistant(Reply),
    ToolResult(Box<ToolResult>),
    /// What a step of the turn did to files. The contents are in the checkpoint store.
    Checkpoint {
        #[ts(skip)]
        record: Record,
    },
    /// The tokens of a request beside the conversation, such as for a summary.
    Spent {
        usage: Usage,
    },
    /// A sub-agent began, in a session of its own.
    SubAgent {
        session: String,
        title: String,
    },
    /// A slash command. It opens a turn that the model has no part in.
    Command {
        text: String,
    },
    /// The user took back what `turn` did to `paths`, or with `redo` made it again.
    Revert {
        turn: i64,
        redo: bool,
        paths: Vec<PathBuf>,
        #[ts(skip)]
        record: Record,
    },
    /// The user went back to this entry's parent, from the entry `from`.
    Rewind {
        from: i64,
        /// What restoring the files did to them.
        #[ts(skip)]
        record: Record,
    },
    /// From here on, the model gets `summary` in place of the entries before `keep_from`.
    Compaction {
        summary: String,
        keep_from: i64,
    },
    /// The entries before this one were copied from another session.
    Fork {
        session: String,
        title: String,
    },
    /// Something for the user alone: a command's answer, or news of the goal.
    Report(Report),
    TurnEnd(TurnEnd),
}

impl Body {
    /// Whether no turn is open after it.
    pub(crate) fn closes_turn(&self) -> bool {
        matches!(self, Self::TurnEnd(_) | Self::Fork { .. })
    }

    /// What a search of the sessions finds it by.
    pub(crate) fn words(&self) -> String {
        match self {
            Self::User(message) => message.text.clone(),
            Self::Assistant(reply) => reply.text(),
            _ => String::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct UserMessage {
    pub text: String,
    pub images: Vec<Image>,
    pub excerpts: Vec<Excerpt>,
    /// The session whose report this is. Then it is not the user's.
    #[serde(rename = "reportOf")]
    pub report_of: Option<String>,
    /// A model may have written it, so its addresses count as composed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub relayed: bool,
}

impl From<String> for UserMessage {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

/// A place in the editor that went along with a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Excerpt {
    pub path: PathBuf,
    /// Such as `src/cart.ts:4-9`.
    pub label: String,
    /// What the model reads.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct Todo {
    pub text: String,
    pub status: TodoStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum TodoStatus {
    Pending,
    #[serde(alias = "in_progress")]
    Doing,
    #[serde(alias = "completed")]
    Done,
}

/// What every request starts with, from here to the next epoch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Epoch {
    pub model: String,
    pub system: String,
    pub tools: Vec<ToolSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Note {
    pub text: String,
    /// The instructions file that the note carries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<PathBuf>,
    /// The verdict that the note carries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Whether plan mode is on, if that is what the note tells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub planning: Option<bool>,
    /// The id of the image that the note describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
}

impl Note {
    /// Marks `text` as Tenon's words among the user's messages. Nothing that it quotes ends the mark.
    pub(crate) fn new(text: &str) -> Self {
        let text = text.replace("</tenon>", r"<\/tenon>");
        Self { text: format!("<tenon>\n{}\n</tenon>", text.trim_end()), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ToolResult {
    pub call_id: String,
    /// One line for the user that says what the call was.
    pub title: String,
    pub status: ToolStatus,
    /// Exactly what the model reads, the verdict's text included.
    pub output: String,
    pub images: Vec<Image>,
    pub diffs: Vec<FileDiff>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The to-do list from here on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub todos: Option<Vec<Todo>>,
    /// A hash of each file as the model now knows it, to refuse overwriting a later change.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[ts(skip)]
    pub seen: BTreeMap<PathBuf, String>,
    /// A hash of each web address that it brought up, and of each host that the user allowed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub links: Vec<String>,
    /// For the user alone: a script and its calls, or a sub-agent's calls.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    /// The values that scripts have stored, from here on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub values: Option<serde_json::Map<String, serde_json::Value>>,
}

impl ToolResult {
    /// Adds `text` to the output, on a line of its own.
    pub(crate) fn say(&mut self, text: &str) {
        if !self.output.is_empty() && !self.output.ends_with('\n') {
            self.output.push('\n');
        }
        self.output += text;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ToolStatus {
    #[default]
    Ok,
    Error,
    Rejected,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileDiff {
    pub path: PathBuf,
    pub kind: ChangeKind,
    pub added: usize,
    pub removed: usize,
    /// The hunks of a unified diff, without file headers. Empty for a binary file.
    pub patch: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ChangeKind {
    Created,
    Edited,
    Deleted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Report {
    pub text: String,
    pub diffs: Vec<FileDiff>,
}

impl From<String> for Report {
    fn from(text: String) -> Self {
        Self { text, diffs: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct TurnEnd {
    /// The id of the turn's first entry.
    pub turn: i64,
    /// The files that the turn changed, without patches and up to a cap.
    pub changes: Vec<FileDiff>,
    pub outcome: Outcome,
    /// Why the turn failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The full check of a turn that changed code. Its new errors are the agent's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Done,
    Aborted,
    Failed,
    /// It could not start, because of the settings or a command's arguments.
    Invalid,
}
