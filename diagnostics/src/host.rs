//! The embedding program as the rest of the crate sees it: its configuration and its events.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::buffers::Buffers;
use crate::{Diagnostic, Launcher};

pub struct Config {
    /// Where fetched compilers are kept. Several processes may share it.
    pub cache_dir: PathBuf,
    pub launcher: Arc<dyn Launcher>,
}

#[derive(Debug)]
pub enum Event {
    /// The errors of a file, open or not, have changed. This is all of them, without hints.
    Diagnostics { path: PathBuf, diagnostics: Vec<Diagnostic> },
    /// Changes under `root` have been checked, so `Workspace::check` now costs nothing.
    Checked { root: PathBuf },
    /// Slow work goes on. The first event with an `id` begins it and `done` ends it.
    Progress { id: u64, title: String, percent: Option<u32>, done: bool },
    /// Something that the user should know, such as what is not checked.
    Note(String),
    /// A compiler asks the editor for something: `workspace/applyEdit`.
    Request { method: String, params: Value, reply: oneshot::Sender<Value> },
}

/// What the editor said about itself.
#[derive(Clone, Default)]
pub(crate) struct Editor {
    pub capabilities: Value,
    pub settings: Value,
}

pub(crate) struct Host {
    pub config: Config,
    pub editor: Mutex<Editor>,
    pub buffers: Buffers,
    /// Cancelled at shutdown.
    pub stopped: CancellationToken,
    subscriber: Mutex<Option<mpsc::UnboundedSender<Event>>>,
    next_id: AtomicU64,
}

impl Host {
    pub fn new(config: Config) -> Self {
        let (editor, buffers, stopped, subscriber) = Default::default();
        Self { config, editor, buffers, stopped, subscriber, next_id: AtomicU64::new(1) }
    }

    pub fn subscribe(&self) -> mpsc::UnboundedReceiver<Event> {
        let (sender, receiver) = mpsc::unbounded_channel();
        *self.subscriber.lock() = Some(sender);
        receiver
    }

    pub fn has_subscriber(&self) -> bool {
        self.subscriber.lock().is_some()
    }

    /// Builds the event only if somebody listens.
    pub fn emit(&self, event: impl FnOnce() -> Event) {
        if let Some(subscriber) = &*self.subscriber.lock() {
            subscriber.send(event()).ok();
        }
    }

    pub fn new_id(&self) -> u64 {
        self.next_id.fetch_add(1, Ordering::Relaxed)
    }

    pub fn progress(self: &Arc<Self>, title: String) -> Progress {
        let progress = Progress { host: self.clone(), id: self.new_id(), title, percent: None };
        progress.emit(false);
        progress
    }
}

/// Slow work, which ends when this is dropped.
pub(crate) struct Progress {
    host: Arc<Host>,
    id: u64,
    title: String,
    percent: Option<u32>,
}

impl Progress {
    pub fn advance(&mut self, done: u64, total: u64) {
        let percent = Some((done * 20 / total.max(1) * 5).min(100) as u32);
        if std::mem::replace(&mut self.percent, percent) != percent {
            self.emit(false);
        }
    }

    fn emit(&self, done: bool) {
        let Self { id, percent, .. } = *self;
        self.host.emit(|| Event::Progress { id, title: self.title.clone(), percent, done });
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.emit(true);
    }
}
