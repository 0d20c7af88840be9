//! The one stream of numbered events that every client is a view of.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use ts_rs::TS;

use crate::approval::Approval;
use crate::log::Entry;
use crate::session::Overview;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Event {
    /// Counts up by one over all sessions of this process.
    pub seq: u64,
    pub session: String,
    #[serde(flatten)]
    pub update: Update,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Update {
    /// The session's title, model, status or archiving changed.
    Session {
        info: SessionInfo,
    },
    /// Something in the session's overview changed.
    Overview {
        overview: Overview,
    },
    /// The log grew. If the entry's parent is not the last entry, those after the parent are gone.
    Entry {
        entry: Arc<Entry>,
    },
    /// The log went on along a branch that clients do not have. Open the session again.
    Reset,
    /// More of the reply that is being written.
    Text {
        text: String,
    },
    Thinking {
        text: String,
    },
    /// The reply so far is void, and the request will be sent again.
    Retry {
        attempt: u32,
        delay_ms: u64,
        reason: String,
    },
    /// What the turn is waiting for, when that is neither the model nor a tool.
    Activity {
        text: Option<String>,
    },
    /// For a call that is running already, it has a better title.
    ToolStarted {
        call_id: String,
        title: String,
    },
    ToolOutput {
        call_id: String,
        text: String,
    },
    ApprovalRequested {
        approval: Approval,
    },
    ApprovalResolved {
        id: String,
    },
    /// A remark for the user that is not kept.
    Notice {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SessionInfo {
    pub id: String,
    pub root: PathBuf,
    /// Whether it is a main chat. In a list, its root may then be `MAIN`.
    pub main: bool,
    /// The CLI engine that backs it.
    pub engine: Option<String>,
    /// Empty until the first message.
    pub title: String,
    pub model: Option<String>,
    pub status: Status,
    pub archived: bool,
    pub created: i64,
    pub updated: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Idle,
    Running,
    /// An approval waits for its answer.
    Waiting,
    /// Another process is running a turn.
    Elsewhere,
    /// A crash or a reload cut the last turn off. It can be resumed.
    Interrupted,
}

#[derive(Default)]
pub(crate) struct Hub(Mutex<(u64, Vec<mpsc::UnboundedSender<Event>>)>);

impl Hub {
    pub fn subscribe(&self) -> mpsc::UnboundedReceiver<Event> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.0.lock().1.push(sender);
        receiver
    }

    pub fn publish(&self, session: &str, update: Update) {
        let (seq, subscribers) = &mut *self.0.lock();
        *seq += 1;
        let event = Event { seq: *seq, session: session.to_owned(), update };
        subscribers.retain(|subscriber| subscriber.send(event.clone()).is_ok());
    }

    pub fn seq(&self) -> u64 {
        self.0.lock().0
    }
}
