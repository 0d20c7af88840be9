//! Holds the changes that each cursor has yet to ask for, in bounded memory.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;

use crate::Change;

/// A cursor that falls further behind than this many paths is told to rescan.
const MAX_PENDING: usize = 50_000;

#[derive(Default)]
pub struct Journal {
    cursors: Mutex<Cursors>,
    unwatched: Mutex<BTreeSet<PathBuf>>,
    news: Notify,
}

#[derive(Default)]
struct Cursors {
    next_id: u64,
    /// A cursor that must rescan has `None`.
    pending: HashMap<u64, Option<HashMap<PathBuf, Presence>>>,
}

/// Whether a path was there when the cursor last asked, and whether it is now.
struct Presence {
    before: bool,
    now: bool,
}

impl Journal {
    pub fn subscribe(&self) -> u64 {
        let mut cursors = self.cursors.lock();
        let id = cursors.next_id;
        cursors.next_id += 1;
        cursors.pending.insert(id, Some(HashMap::new()));
        id
    }

    pub fn unsubscribe(&self, id: u64) {
        self.cursors.lock().pending.remove(&id);
    }

    pub fn record(&self, path: &Path, change: Change) {
        let (before, now) = (change != Change::Created, change != Change::Removed);
        for pending in self.cursors.lock().pending.values_mut() {
            let Some(paths) = pending else { continue };
            paths.entry(path.to_owned()).or_insert(Presence { before, now }).now = now;
            if paths.len() > MAX_PENDING {
                *pending = None;
            }
        }
        self.news.notify_waiters();
    }

    /// Tells every cursor to rescan.
    pub fn lose_track(&self) {
        self.cursors.lock().pending.values_mut().for_each(|pending| *pending = None);
        self.news.notify_waiters();
    }

    /// Empties a cursor's backlog. `None` means that it must rescan.
    pub fn take(&self, id: u64) -> Option<Vec<(PathBuf, Change)>> {
        let paths = self.cursors.lock().pending.insert(id, Some(HashMap::new()))??;
        let change = |presence| match presence {
            Presence { now: false, .. } => Change::Removed,
            Presence { before: false, .. } => Change::Created,
            Presence { .. } => Change::Changed,
        };
        Some(paths.into_iter().map(|(path, presence)| (path, change(presence))).collect())
    }

    pub async fn wait(&self, id: u64) {
        loop {
            let news = self.news.notified();
            if !matches!(self.cursors.lock().pending.get(&id), Some(Some(paths)) if paths.is_empty())
            {
                return;
            }
            news.await;
        }
    }

    pub fn unwatched(&self) -> MutexGuard<'_, BTreeSet<PathBuf>> {
        self.unwatched.lock()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_that_never_asks_is_bounded_and_then_recovers() {
        let journal = Journal::default();
        let id = journal.subscribe();
        for n in 0..=MAX_PENDING {
            journal.record(Path::new(&n.to_string()), Change::Created);
        }
        assert_eq!(journal.take(id), None);
        journal.record(Path::new("a"), Change::Changed);
        assert_eq!(journal.take(id), Some(vec![("a".into(), Change::Changed)]));
    }
}
