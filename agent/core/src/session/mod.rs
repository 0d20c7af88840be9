//! One conversation: its log, its live state, and the events that tell clients of both.

mod asking;
mod context;
mod draft;
mod driver;
mod export;
mod family;
mod history;
mod live;
mod overview;
mod properties;
mod queue;
mod standing;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tenon_store::{EntryRow, NewEntry, SessionRow, Store};
use tokio::sync::oneshot;
use ts_rs::TS;

pub use context::{BYTES_PER_TOKEN, Context, tokens};
pub use draft::{Attachment, Draft};
pub use driver::Sent;
pub use export::{Format, Transcript, fenced, markdown};
pub use history::{History, changes};
pub use live::Live;
pub use overview::{Overview, SandboxMode};
pub use queue::Due;
pub use standing::{Goal, Tally};

use crate::agent::Services;
use crate::approval::Answer;
use crate::event::{SessionInfo, Status, Update};
use crate::log::{Body, Entry, Report};
use crate::project::Project;
use crate::settings::{Loaded, Settings};
use crate::{Agent, Error, shell};

/// After this long without a turn, an engine's process is ended. The next turn resumes it.
const ENGINE_REST: std::time::Duration = std::time::Duration::from_secs(600);

/// A session as of event `seq`. A client goes on from there with the events that have a higher number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Snapshot {
    pub seq: u64,
    pub info: SessionInfo,
    pub overview: Overview,
    pub entries: Vec<Arc<Entry>>,
    pub live: Live,
}

pub struct Session {
    pub id: String,
    pub(crate) services: Arc<Services>,
    pub(crate) project: Arc<Project>,
    pub(crate) jobs: shell::Jobs,
    /// Present for a sub-agent.
    pub(crate) parent: Option<family::Parent>,
    /// Whether this process has run a turn in it.
    pub(crate) has_started: AtomicBool,
    /// No client shows it, so nobody can answer its questions.
    pub(crate) is_unlisted: bool,
    /// Its engine's process, between turns.
    pub(crate) connection: Mutex<Option<crate::engine::Connection>>,
    pub(crate) guests: Mutex<crate::mcp::Guests>,
    state: Mutex<State>,
}

/// Events are published while this is locked, so that a snapshot and its number agree.
struct State {
    row: SessionRow,
    history: History,
    live: Live,
    /// What clients were last told.
    info: SessionInfo,
    overview: Overview,
    driver: Option<driver::Driver>,
    waiting: HashMap<String, oneshot::Sender<Answer>>,
    /// The process is exiting, and the log takes nothing more from it.
    closed: bool,
}

impl Session {
    pub(crate) fn load(
        services: Arc<Services>,
        project: Arc<Project>,
        row: SessionRow,
    ) -> Result<Self, Error> {
        let state = State {
            history: entries_after(&services.store, &row, None)?.into_iter().collect(),
            overview: Overview::default(),
            info: SessionInfo {
                root: project.root.clone(),
                ..info(&row, resting_status(&services.store, &row))
            },
            live: Live::default(),
            driver: None,
            waiting: HashMap::new(),
            closed: false,
            row,
        };
        let id = state.row.id.clone();
        Ok(Self {
            id,
            services,
            project,
            jobs: shell::Jobs::default(),
            parent: None,
            has_started: false.into(),
            is_unlisted: false,
            connection: Mutex::default(),
            guests: Mutex::default(),
            state: Mutex::new(state),
        })
    }

    pub fn root(&self) -> &Path {
        &self.project.root
    }

    pub fn info(&self) -> SessionInfo {
        self.state.lock().info.clone()
    }

    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        let mut state = self.state.lock();
        self.catch_up(&mut state)?;
        Ok(Snapshot {
            overview: state.overview.clone(),
            seq: self.services.hub.seq(),
            info: state.info.clone(),
            entries: state.history.entries().to_vec(),
            live: state.live.clone(),
        })
    }

    pub(crate) fn settings(&self) -> Result<Settings, Error> {
        Ok(self.loaded()?.settings)
    }

    /// The main chat has no MCP servers, and may read the registered projects.
    pub(crate) fn loaded(&self) -> Result<Loaded, Error> {
        let mut loaded = self.services.settings(self.root())?;
        loaded.settings.mcp_servers.extend(self.guests.lock().clone());
        if self.project.is_main {
            loaded.settings.mcp_servers.clear();
            loaded
                .settings
                .sandbox
                .readable
                .extend(self.services.store.projects()?.into_iter().map(Into::into));
        }
        Ok(loaded)
    }

    pub(crate) fn agent(&self) -> Result<Arc<Agent>, Error> {
        self.services.agent.upgrade().ok_or(Error::Aborted)
    }

    pub(crate) fn history(&self) -> History {
        self.state.lock().history.clone()
    }

    pub(crate) fn emit(&self, update: Update) {
        let update = self.services.secrets.read().scrub(update);
        self.publish(&mut self.state.lock(), update);
    }

    pub(crate) fn notice(&self, text: String) {
        self.emit(Update::Notice { text });
    }

    /// Only the driver of a turn may call this.
    pub(crate) fn append(&self, body: Body) -> Result<(), Error> {
        let mut state = self.state.lock();
        let changes_overview =
            !matches!(body, Body::Checkpoint { .. } | Body::Note(_) | Body::Epoch(_));
        let changes_overview =
            changes_overview && !matches!(&body, Body::ToolResult(it) if it.todos.is_none());
        self.record(&mut state, body)?;
        if changes_overview {
            self.announce(&mut state);
        }
        Ok(())
    }

    /// Like [`Session::append`], but the conversation goes on from `parent`.
    pub(crate) fn append_after(&self, parent: Option<i64>, body: Body) -> Result<(), Error> {
        self.record_with(&mut self.state.lock(), body, |entry| entry.parent = Some(parent))
            .map(drop)
    }

    /// Tells the user something at once: in the log if this process drives it, and else in passing.
    pub(crate) fn report(&self, report: Report) -> Result<(), Error> {
        let mut state = self.state.lock();
        if state.driver.is_some() {
            return self.record(&mut state, Body::Report(report));
        }
        self.publish(&mut state, Update::Notice { text: report.text });
        Ok(())
    }

    pub(crate) fn refresh(&self) -> Result<(), Error> {
        self.connection.lock().take_if(|it| it.used.elapsed() > ENGINE_REST);
        self.catch_up(&mut self.state.lock())
    }

    fn record(&self, state: &mut State, body: Body) -> Result<(), Error> {
        self.record_with(state, body, |_| {}).map(drop)
    }

    /// Says whether the store took the entry.
    fn record_with(
        &self,
        state: &mut State,
        body: Body,
        adjust: impl FnOnce(&mut NewEntry),
    ) -> Result<bool, Error> {
        if state.closed {
            return Err(Error::Aborted);
        }
        let body = self.services.secrets.read().scrub(body);
        let json =
            serde_json::to_string(&body).map_err(|error| Error::Failed(error.to_string()))?;
        let in_turn = !body.closes_turn();
        let mut entry =
            NewEntry { body: json, in_turn, words: body.words(), ..NewEntry::default() };
        adjust(&mut entry);
        let Some(EntryRow { id, parent, time, .. }) =
            self.services.store.append(&self.id, entry)?
        else {
            return Ok(false);
        };
        (state.row.head, state.row.updated, state.row.in_turn) = (Some(id), time, in_turn);
        self.take_in(state, vec![Arc::new(Entry { id, parent, time, body })]).map(|()| true)
    }

    /// Adds `entries`, which lead to the head of `state.row`.
    fn take_in(&self, state: &mut State, entries: Vec<Arc<Entry>>) -> Result<(), Error> {
        if entries
            .first()
            .and_then(|it| it.parent)
            .is_some_and(|id| state.history.position(id).is_none())
        {
            state.history =
                entries_after(&self.services.store, &state.row, None)?.into_iter().collect();
            self.publish(state, Update::Reset);
            return Ok(());
        }
        for entry in entries {
            state.history.push(entry.clone());
            self.publish(state, Update::Entry { entry });
        }
        Ok(())
    }

    fn publish(&self, state: &mut State, update: Update) {
        state.live.apply(&update);
        match &self.parent {
            Some(parent) => parent.hear(update),
            None => self.services.hub.publish(&self.id, update),
        }
    }

    /// Takes in what another process has changed.
    fn catch_up(&self, state: &mut State) -> Result<(), Error> {
        self.reload(state)?;
        self.announce(state);
        Ok(())
    }

    fn reload(&self, state: &mut State) -> Result<(), Error> {
        let store = &self.services.store;
        let Some(row) = store.session(&self.id)?.filter(|row| *row != state.row) else {
            return Ok(());
        };
        let entries = entries_after(store, &row, state.row.head)?;
        state.row = row;
        self.take_in(state, entries)
    }

    /// Tells clients if the session's overview or summary has changed.
    fn announce(&self, state: &mut State) {
        let overview = self.overview(state);
        if overview != state.overview {
            state.overview = overview.clone();
            self.publish(state, Update::Overview { overview });
        }
        let status = match &state.driver {
            _ if !state.live.approvals.is_empty() => Status::Waiting,
            Some(_) => Status::Running,
            None => resting_status(&self.services.store, &state.row),
        };
        // A running session's time changes with every entry, which is no news.
        let updated = if status == state.info.status && state.driver.is_some() {
            state.info.updated
        } else {
            state.row.updated
        };
        let info = SessionInfo { updated, root: self.root().into(), ..info(&state.row, status) };
        if info != state.info {
            state.info = info.clone();
            self.publish(state, Update::Session { info });
        }
    }
}

pub fn info(row: &SessionRow, status: Status) -> SessionInfo {
    SessionInfo {
        id: row.id.clone(),
        root: row.root.clone().into(),
        main: row.root == crate::MAIN,
        engine: row.engine.clone(),
        title: row.title.clone(),
        model: row.model.clone(),
        status,
        archived: row.archived,
        created: row.created,
        updated: row.updated,
    }
}

/// The status of a session that this process is not driving.
pub fn resting_status(store: &Store, row: &SessionRow) -> Status {
    // The turn may have ended between reading the row and looking at the lock.
    let has_moved =
        || store.session(&row.id).is_ok_and(|now| now.is_some_and(|it| it.head != row.head));
    match row.in_turn {
        false => Status::Idle,
        true if store.is_locked(&row.id) || has_moved() => Status::Elsewhere,
        true => Status::Interrupted,
    }
}

fn entries_after(
    store: &Store,
    row: &SessionRow,
    known: Option<i64>,
) -> Result<Vec<Arc<Entry>>, Error> {
    let Some(head) = row.head else { return Ok(Vec::new()) };
    let entries = store.branch(&row.id, head, known)?.into_iter().map(
        |EntryRow { id, parent, time, body }| {
            let body = serde_json::from_str(&body).map_err(unreadable(&row.id))?;
            Ok(Arc::new(Entry { id, parent, time, body }))
        },
    );
    entries.collect()
}

fn unreadable(session: &str) -> impl Fn(serde_json::Error) -> Error {
    move |error| Error::Failed(format!("Session {session} cannot be read: {error}."))
}
