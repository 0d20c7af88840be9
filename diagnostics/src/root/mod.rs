//! A watched folder with its projects and compilers. It checks versions one after another.

mod engines;
mod history;
mod round;
mod state;
mod view;

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use tenon_watch::{Changes, Cursor};
use tokio::sync::{Notify, OnceCell};
use tokio_util::sync::CancellationToken;

use self::engines::Engines;
pub use self::history::{Claim, Edits, History, Step, Version};
use self::round::Checker;
pub use self::state::{Coverage, FileErrors, State};
pub use self::view::VersionView;
use crate::compiler::Compiler;
use crate::host::Host;
use crate::kind::{self, Kind, folder};
use crate::project::bounds;
use crate::{Event, Result};

/// The background waits for this long a pause in typing or writing, but not for ever. No answer
/// depends on it: whoever asks takes in all changes at once.
const PAUSE: Duration = Duration::from_millis(80);
const MAX_PAUSES: usize = 12;

pub struct Root {
    pub host: Arc<Host>,
    /// Holds the projects that are checked.
    pub dir: PathBuf,
    /// The folder that is watched: `dir`, or the repository of packages around it.
    pub top: PathBuf,
    pub engines: Engines,
    pub history: Mutex<History>,
    cursor: OnceCell<tokio::sync::Mutex<Cursor>>,
    checker: tokio::sync::Mutex<Checker>,
    state: Mutex<Arc<State>>,
    is_warm: AtomicBool,
    woken: Arc<Notify>,
    dropped: CancellationToken,
}

impl Root {
    pub fn new(host: Arc<Host>, dir: PathBuf) -> Arc<Self> {
        let top = bounds::top(&dir);
        Arc::new(Self {
            engines: Engines::new(host.clone(), top.clone()),
            history: Mutex::default(),
            cursor: OnceCell::new(),
            checker: tokio::sync::Mutex::default(),
            state: Mutex::default(),
            is_warm: AtomicBool::new(false),
            woken: Arc::default(),
            dropped: host.stopped.child_token(),
            host,
            dir,
            top,
        })
    }

    /// The outcome of the latest round.
    pub fn state(&self) -> Arc<State> {
        self.state.lock().clone()
    }

    pub fn sees(&self, path: &Path) -> bool {
        path.starts_with(&self.top) || self.state().coverage.covers(path)
    }

    /// Whether `dir` holds libraries for this root, so that a file in it needs no root of its own.
    pub fn uses_library(&self, dir: &Path) -> bool {
        let owner: PathBuf = dir.iter().take_while(|part| *part != "node_modules").collect();
        (kind::in_node_modules(dir) && self.dir.starts_with(owner))
            || dir.starts_with(&self.host.config.cache_dir)
    }

    /// The compiler that answers for a file.
    pub async fn compiler(self: &Arc<Self>, path: &Path) -> Result<Arc<Compiler>> {
        // It must not read a file before changes to that file are seen.
        self.cursor().await;
        self.warm();
        let is_own = path.starts_with(&self.top) && !kind::in_node_modules(path);
        let engine = match is_own {
            true => self.engines.for_dir(folder(path)),
            false => self.engines.for_library(path, &self.dir),
        };
        engine.compiler().await
    }

    /// Takes the baseline in the background, and keeps it current for a subscriber.
    pub fn warm(self: &Arc<Self>) {
        if !self.is_warm.swap(true, Ordering::Relaxed) {
            let follow = follow(Arc::downgrade(self), self.top.clone(), self.woken.clone());
            tokio::spawn(self.dropped.clone().run_until_cancelled_owned(follow));
        }
    }

    pub fn wake(&self) {
        self.woken.notify_one();
    }

    pub fn restart(&self) {
        self.history.lock().renew();
        self.wake();
    }

    pub fn saved_by_user(&self, path: &Path) {
        self.history.lock().saved_by_user(path);
    }

    /// Tells the subscriber that no file has errors any more.
    pub fn retract(&self) {
        for path in self.state().files.keys() {
            self.host.emit(|| Event::Diagnostics { path: path.to_path_buf(), diagnostics: vec![] });
        }
    }

    /// Takes in every change so far, and returns the version that has them all. `suspects` are
    /// looked at even if the watcher is silent about them.
    pub async fn capture(&self, suspects: &[PathBuf]) -> Arc<Version> {
        let mut cursor = self.cursor().await.lock().await;
        let epoch = self.history.lock().begin_epoch();
        let changes = cursor.changes().await;
        let unsaved = {
            let buffers = self.host.buffers.lock();
            let unsaved = buffers.iter().filter(|(path, buffer)| {
                buffer.modified && Kind::of(path).is_some() && self.sees(path)
            });
            unsaved.map(|(path, buffer)| (path.clone(), buffer.text.clone())).collect()
        };
        let mut history = self.history.lock();
        let mut events = match changes {
            Changes::Paths(paths) => paths,
            Changes::Rescan => history.rescan(&self.dir),
        };
        for (path, change) in history.differing(suspects.iter()) {
            events.entry(path).or_insert(change);
        }
        history.record(epoch, events, unsaved);
        history.tip()
    }

    /// The version of this moment, with its check under way. `subjects` are checked from now on
    /// even if no configuration includes them.
    pub async fn current(self: &Arc<Self>, subjects: &[PathBuf]) -> Arc<Version> {
        self.capture(subjects).await;
        let version = self.history.lock().prepare(subjects, &self.state());
        self.start(&version);
        version
    }

    /// Has `version` checked, after the earlier versions that somebody still holds.
    pub fn start(self: &Arc<Self>, version: &Version) {
        self.warm();
        if self.history.lock().want(version) {
            tokio::spawn(self.clone().run_rounds());
        }
    }

    async fn run_rounds(self: Arc<Self>) {
        let mut checker = self.checker.lock().await;
        loop {
            let Some(job) = self.history.lock().next_job() else { return };
            let version = job.version.clone();
            let round = AssertUnwindSafe(checker.round(&self, job)).catch_unwind().await;
            let state = round.unwrap_or_else(|_| {
                *checker = Checker::default();
                self.state().failed(&self.dir, "Tenon hit a bug while checking")
            });
            let state = Arc::new(state);
            let earlier = std::mem::replace(&mut *self.state.lock(), state.clone());
            self.history.lock().finish_job();
            if let Some(version) = version.upgrade() {
                version.set_checked(state.clone());
            }
            self.publish(&earlier, &state);
        }
    }

    fn publish(&self, earlier: &State, state: &State) {
        if !self.host.has_subscriber() {
            return;
        }
        for path in state.differences(earlier) {
            let errors = state.errors_in(&path);
            if errors != earlier.errors_in(&path) {
                let (path, diagnostics) = (path.to_path_buf(), errors.to_vec());
                self.host.emit(|| Event::Diagnostics { path, diagnostics });
            }
        }
        let known = earlier.all_notes(&self.dir);
        for note in state.all_notes(&self.dir).into_iter().filter(|note| !known.contains(note)) {
            self.host.emit(|| Event::Note(note));
        }
        self.host.emit(|| Event::Checked { root: self.dir.clone() });
    }

    async fn cursor(&self) -> &tokio::sync::Mutex<Cursor> {
        self.cursor.get_or_init(|| Cursor::open(&self.top).map(tokio::sync::Mutex::new)).await
    }
}

impl Drop for Root {
    fn drop(&mut self) {
        self.dropped.cancel();
    }
}

/// Checks the root now, and then after each change for as long as somebody listens.
async fn follow(root: Weak<Root>, top: PathBuf, woken: Arc<Notify>) {
    let mut alarm = Cursor::open(&top).await;
    while let Some(root) = root.upgrade() {
        let has_subscriber = root.host.has_subscriber();
        if !has_subscriber && root.history.lock().has_begun() {
            return;
        }
        let version = root.capture(&[]).await;
        root.start(&version);
        drop(root);
        version.checked().await;
        drop(version);
        if !has_subscriber {
            return;
        }
        stirred(&mut alarm, &woken).await;
        for _ in 0..MAX_PAUSES {
            if tokio::time::timeout(PAUSE, stirred(&mut alarm, &woken)).await.is_err() {
                break;
            }
            tokio::time::sleep(PAUSE).await;
        }
    }
}

async fn stirred(alarm: &mut Cursor, woken: &Notify) {
    tokio::select! {
        () = alarm.changed() => drop(alarm.changes().await),
        () = woken.notified() => {}
    }
}
