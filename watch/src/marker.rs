//! Feeds the index from the `notify` crate, where there is no inotify.
//!
//! Events arrive late there. To catch up, this writes a marker file outside the project and waits
//! for its event, which comes down the same stream as the project's.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{fs, io};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::{Condvar, Mutex};
use tempfile::TempDir;

use crate::journal::Journal;
use crate::tree::{Tree, Watches};

/// A marker that takes longer than this counts as lost, and the answer is a rescan.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Watcher {
    state: Arc<State>,
    markers: TempDir,
    written: AtomicU64,
    _stream: RecommendedWatcher,
}

struct State {
    tree: Mutex<Tree<Recursive>>,
    last_marker: Mutex<u64>,
    marker_seen: Condvar,
}

/// One recursive watch covers every folder.
struct Recursive;

impl Watches for Recursive {
    fn add(&mut self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn remove(&mut self, _: &Path) {}
}

impl Watcher {
    pub fn start(root: &Path, journal: Arc<Journal>) -> io::Result<Self> {
        let markers = tempfile::Builder::new().prefix("tenon-watch-").tempdir()?;
        let marker_folder = markers.path().canonicalize()?;
        let state = Arc::new(State {
            tree: Mutex::new(Tree::new(root, Recursive, journal)),
            last_marker: Mutex::new(0),
            marker_seen: Condvar::new(),
        });
        let handler = {
            let (state, root, markers) = (state.clone(), root.to_owned(), marker_folder.clone());
            move |event: notify::Result<Event>| match event {
                Ok(event) if !event.need_rescan() => state.apply(&event, &root, &markers),
                _ => state.tree.lock().reset(),
            }
        };
        let mut stream = notify::recommended_watcher(handler).map_err(io::Error::other)?;
        for folder in [root, &marker_folder] {
            stream.watch(folder, RecursiveMode::Recursive).map_err(io::Error::other)?;
        }
        Ok(Self { state, markers, written: AtomicU64::new(0), _stream: stream })
    }

    pub fn catch_up(&self) -> bool {
        let caught_up = self.pass_marker();
        // Windows has a stream for each watched folder, so a marker proves nothing about the root.
        self.state.tree.lock().ensure_indexed() && caught_up && !cfg!(windows)
    }

    fn pass_marker(&self) -> bool {
        let mut last = self.state.last_marker.lock();
        let number = self.written.fetch_add(1, Ordering::Relaxed) + 1;
        let marker = self.markers.path().join(number.to_string());
        if fs::write(&marker, "").is_ok() {
            self.state.marker_seen.wait_while_for(&mut last, |last| *last < number, PATIENCE);
            let _ = fs::remove_file(marker);
        }
        *last >= number
    }
}

impl State {
    fn apply(&self, event: &Event, root: &Path, markers: &Path) {
        let replaced = match event.kind {
            EventKind::Access(_) => return,
            EventKind::Modify(kind) => matches!(kind, ModifyKind::Name(_)),
            _ => true,
        };
        for path in &event.paths {
            if let Ok(name) = path.strip_prefix(markers) {
                let mut last = self.last_marker.lock();
                *last = name.to_string_lossy().parse().unwrap_or(0).max(*last);
                self.marker_seen.notify_all();
            } else if path == root && replaced {
                self.tree.lock().reset();
            } else if let Ok(path) = path.strip_prefix(root) {
                self.tree.lock().look_at(path, replaced);
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::Change;

    #[test]
    fn the_marker_waits_for_earlier_events() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let journal = Arc::new(Journal::default());
        let watcher = Watcher::start(&root, journal.clone()).unwrap();
        assert!(watcher.catch_up());
        let id = journal.subscribe();
        for n in 0..50 {
            fs::write(root.join(n.to_string()), "x").unwrap();
            assert!(watcher.catch_up());
            assert_eq!(journal.take(id), Some(vec![(n.to_string().into(), Change::Created)]));
        }
    }
}
