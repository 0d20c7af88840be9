//! Says exactly which files under a folder have changed since it was last asked, without a timer.
//!
//! A process has one watcher for each root, shared by any number of [`Cursor`]s. It reports files
//! and symlinks, git-ignored ones too, and follows no symlink. It stays out of `.git` and out of
//! the packages in `node_modules`: there it reports the folder itself and each package as a whole.

#[cfg(target_os = "linux")]
mod inotify;
mod journal;
#[cfg(any(test, not(target_os = "linux")))]
mod marker;
mod tree;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::spawn_blocking;

#[cfg(target_os = "linux")]
use crate::inotify::Watcher;
use crate::journal::Journal;
#[cfg(not(target_os = "linux"))]
use crate::marker::Watcher;

/// How long [`Cursor::changed`] waits on a root that cannot be watched.
const BLIND_WAIT: Duration = Duration::from_secs(2);

/// What happened to one path, all told, since the cursor last asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Created,
    /// It was written, replaced or given other permissions. Its bytes may be the same.
    Changed,
    /// It is gone. This includes a file that was made and removed again.
    Removed,
}

/// The answer to [`Cursor::changes`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Changes {
    /// Every path that changed, under the root as the cursor's owner spelled it.
    Paths(BTreeMap<PathBuf, Change>),
    /// Anything may have changed: events were lost, or the root cannot be watched.
    Rescan,
}

/// One reader's place in the changes under a root. The watcher stops with its last cursor.
pub struct Cursor {
    root: PathBuf,
    shared: Arc<Shared>,
    id: u64,
}

struct Shared {
    root: PathBuf,
    journal: Arc<Journal>,
    watcher: OnceLock<Option<Watcher>>,
}

impl Cursor {
    /// Starts at the present. Open a cursor before reading the files that it is to keep current.
    pub async fn open(root: &Path) -> Self {
        let shared = Shared::of(root);
        shared.catch_up().await;
        Self { root: root.to_owned(), id: shared.journal.subscribe(), shared }
    }

    /// Returns every change that was complete when it was called and has not been returned before.
    /// Nothing is lost if the future is dropped.
    pub async fn changes(&mut self) -> Changes {
        let complete = self.shared.catch_up().await;
        match self.shared.journal.take(self.id) {
            Some(paths) if complete => Changes::Paths(
                paths.into_iter().map(|(path, change)| (self.root.join(path), change)).collect(),
            ),
            _ => Changes::Rescan,
        }
    }

    /// Waits until [`changes`](Self::changes) has something to say, and consumes nothing.
    pub async fn changed(&self) {
        if !self.shared.catch_up().await {
            return tokio::time::sleep(BLIND_WAIT).await;
        }
        self.shared.journal.wait(self.id).await;
    }

    /// The git-ignored folders that are too large to watch. Changes inside them are not reported.
    pub fn unwatched(&self) -> Vec<PathBuf> {
        self.shared.journal.unwatched().iter().map(|folder| self.root.join(folder)).collect()
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        self.shared.journal.unsubscribe(self.id);
    }
}

impl Shared {
    fn of(root: &Path) -> Arc<Self> {
        static ROOTS: LazyLock<Mutex<HashMap<PathBuf, Weak<Shared>>>> =
            LazyLock::new(Mutex::default);

        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let mut roots = ROOTS.lock();
        roots.retain(|_, shared| shared.strong_count() > 0);
        roots.get(&root).and_then(Weak::upgrade).unwrap_or_else(|| {
            let shared = Arc::new(Self { root, journal: Arc::default(), watcher: OnceLock::new() });
            roots.insert(shared.root.clone(), Arc::downgrade(&shared));
            shared
        })
    }

    /// Brings the journal up to the present, and says whether that could be done.
    async fn catch_up(self: &Arc<Self>) -> bool {
        let shared = self.clone();
        let work = move || {
            let Self { root, journal, watcher } = &*shared;
            let start = || {
                Watcher::start(root, journal.clone())
                    .inspect_err(|error| tracing::warn!("cannot watch {}: {error}", root.display()))
                    .ok()
            };
            watcher.get_or_init(start).as_ref().is_some_and(Watcher::catch_up)
        };
        spawn_blocking(work).await.unwrap_or(false)
    }
}
