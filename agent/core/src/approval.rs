//! Questions that wait for the user's answer.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::log::FileDiff;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    pub id: String,
    /// The tool call that waits for it.
    pub call_id: Option<String>,
    /// The question in one line.
    pub question: String,
    pub subject: Subject,
    /// Why it deserves a second look, such as that a command is destructive.
    pub warning: Option<String>,
    /// Whether a yes lets the agent out of a sandbox that is otherwise on.
    pub leaves_sandbox: bool,
    /// The label of the `allow` answer, such as "Run". It is empty where there is no such answer.
    pub allow: String,
    /// The label of the `reject` answer.
    pub reject: String,
    /// The label of the `always` answer, if that is on offer.
    pub always: Option<String>,
    /// Further answers. One is given as a `reply`.
    pub choices: Vec<String>,
}

/// Exactly what is being approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Subject {
    Command {
        command: String,
        sandboxed: bool,
    },
    Edit {
        diffs: Vec<FileDiff>,
    },
    Read {
        path: PathBuf,
    },
    /// A host, a port or a socket that a sandboxed command wants to reach.
    Network {
        destination: String,
    },
    /// What a project's own settings ask for.
    Trust {
        claims: Vec<String>,
    },
    /// The model's question. `reply` answers it, with one of the choices or any other text.
    Question,
    /// A plan, in Markdown. A rejection with a reason has it revised.
    Plan {
        path: PathBuf,
        text: String,
    },
    /// Files that going back would put as they were.
    Restore {
        diffs: Vec<FileDiff>,
    },
    /// A call of an MCP server's tool, with its arguments as JSON.
    Tool {
        name: String,
        arguments: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "decision", rename_all = "camelCase")]
pub enum Answer {
    Allow,
    /// Allow it, and remember that in the settings.
    Always,
    /// The answer to a question.
    Reply {
        text: String,
    },
    Reject {
        /// Passed on to the model.
        #[serde(default)]
        #[ts(optional)]
        reason: Option<String>,
    },
}

impl Approval {
    /// Each answer that is on offer, with its label.
    pub fn answers(&self) -> Vec<(String, Answer)> {
        let allow = (!self.allow.is_empty()).then(|| (self.allow.clone(), Answer::Allow));
        let always = self.always.clone().map(|it| (it, Answer::Always));
        let choices =
            self.choices.iter().map(|it| (it.clone(), Answer::Reply { text: it.clone() }));
        let reject = (self.reject.clone(), Answer::Reject { reason: None });
        allow.into_iter().chain(always).chain(choices).chain([reject]).collect()
    }

    pub(crate) fn new(call_id: Option<&str>, question: &str, subject: Subject) -> Self {
        let (allow, reject) = match subject {
            Subject::Command { .. } | Subject::Tool { .. } => ("Run", "Reject"),
            Subject::Edit { .. } => ("Apply", "Reject"),
            Subject::Read { .. } | Subject::Network { .. } => ("Allow", "Reject"),
            Subject::Trust { .. } => ("Trust", "Not now"),
            Subject::Question => ("", "Skip"),
            Subject::Plan { .. } => ("Approve", "Reject"),
            Subject::Restore { .. } => ("Restore files", "Keep files"),
        };
        Self {
            allow: allow.into(),
            reject: reject.into(),
            id: uuid::Uuid::new_v4().to_string(),
            call_id: call_id.map(str::to_owned),
            question: question.into(),
            subject,
            warning: None,
            leaves_sandbox: false,
            always: None,
            choices: Vec::new(),
        }
    }
}
