//! Feeds the index from inotify, on Linux.
//!
//! The kernel queues an event before the call that caused it returns. Reading what is queued is
//! therefore a barrier in itself, and no marker file is needed.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{self, PipeReader, PipeWriter};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

use crate::journal::Journal;
use crate::tree::{Tree, Watches};

/// The background reader rests between batches, so that a busy log file cannot keep it spinning.
const REST: Duration = Duration::from_millis(5);

pub struct Watcher {
    queue: Arc<Queue>,
    /// Closing this ends the background reader.
    _alive: PipeWriter,
}

struct Queue {
    fd: Arc<OwnedFd>,
    tree: Mutex<Tree<Descriptors>>,
}

struct Descriptors {
    fd: Arc<OwnedFd>,
    root: PathBuf,
    folders: HashMap<i32, PathBuf>,
    numbers: HashMap<PathBuf, i32>,
}

impl Watcher {
    pub fn start(root: &Path, journal: Arc<Journal>) -> io::Result<Self> {
        let fd = Arc::new(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?);
        let descriptors = Descriptors {
            fd: fd.clone(),
            root: root.to_owned(),
            folders: HashMap::new(),
            numbers: HashMap::new(),
        };
        let queue = Arc::new(Queue { fd, tree: Mutex::new(Tree::new(root, descriptors, journal)) });
        let (closed, alive) = io::pipe()?;
        let background = queue.clone();
        thread::Builder::new().name("watch".into()).spawn(move || background.follow(&closed))?;
        Ok(Self { queue, _alive: alive })
    }

    pub fn catch_up(&self) -> bool {
        self.queue.drain()
    }
}

impl Queue {
    fn follow(&self, closed: &PipeReader) {
        loop {
            let mut fds =
                [PollFd::new(closed, PollFlags::IN), PollFd::new(&self.fd, PollFlags::IN)];
            if poll(&mut fds, None).is_ok() && !fds[0].revents().is_empty() {
                return;
            }
            self.drain();
            thread::sleep(REST);
        }
    }

    fn drain(&self) -> bool {
        const HEADER: u64 = 16;
        let mut tree = self.tree.lock();
        // Stop after what is queued now, or a steady writer would hold the barrier up for ever.
        let mut budget = rustix::io::ioctl_fionread(&self.fd).unwrap_or(u64::MAX) / HEADER;
        let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
        let mut reader = inotify::Reader::new(&self.fd, &mut buffer);
        while budget > 0 || !reader.is_buffer_empty() {
            let Ok(event) = reader.next() else { break };
            budget = budget.saturating_sub(1);
            apply(&mut tree, &event);
        }
        tree.ensure_indexed()
    }
}

fn apply(tree: &mut Tree<Descriptors>, event: &inotify::Event) {
    let flags = event.events();
    if flags.intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT) {
        return tree.reset();
    }
    let Some(folder) = tree.watches.folders.get(&event.wd()) else { return };
    if let Some(name) = event.file_name() {
        let path = folder.join(OsStr::from_bytes(name.to_bytes()));
        let in_place = ReadFlags::MODIFY | ReadFlags::ATTRIB | ReadFlags::CLOSE_WRITE;
        tree.look_at(&path, !flags.intersects(in_place));
    } else if folder.as_os_str().is_empty() && !flags.contains(ReadFlags::ATTRIB) {
        tree.reset();
    }
}

impl Watches for Descriptors {
    fn add(&mut self, folder: &Path) -> io::Result<()> {
        // Writes through a memory map show only as CLOSE_WRITE.
        let flags = WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE
            | WatchFlags::MODIFY
            | WatchFlags::ATTRIB
            | WatchFlags::CLOSE_WRITE
            | WatchFlags::MOVE_SELF
            | WatchFlags::DELETE_SELF
            | WatchFlags::ONLYDIR
            | WatchFlags::DONT_FOLLOW
            | WatchFlags::EXCL_UNLINK;
        let number = inotify::add_watch(&self.fd, self.root.join(folder), flags)?;
        // A folder that has moved keeps its number, which now belongs to its new name alone.
        if let Some(old_name) = self.folders.insert(number, folder.to_owned()) {
            self.numbers.remove(&old_name);
        }
        self.numbers.insert(folder.to_owned(), number);
        Ok(())
    }

    fn remove(&mut self, folder: &Path) {
        if let Some(number) = self.numbers.remove(folder) {
            self.folders.remove(&number);
            // The kernel has already dropped the watch of a folder that was deleted.
            let _ = inotify::remove_watch(&self.fd, number);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;
    use crate::Change;

    #[test]
    fn an_overflowing_queue_asks_for_one_rescan() {
        let root = tempfile::tempdir().unwrap();
        let journal = Arc::new(Journal::default());
        let watcher = Watcher::start(root.path(), journal.clone()).unwrap();
        assert!(watcher.catch_up());
        let id = journal.subscribe();

        let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
        let stalled = watcher.queue.tree.lock();
        // Two files in turn, because the kernel merges an event with an equal one before it.
        let mut files = ["a", "b"].map(|name| fs::File::create(root.path().join(name)).unwrap());
        for n in 0..limit.trim().parse::<usize>().unwrap() {
            files[n % 2].write_all(b"x").unwrap();
        }
        fs::create_dir(root.path().join("missed")).unwrap();
        drop(stalled);
        assert!(watcher.catch_up());
        assert_eq!(journal.take(id), None);

        fs::write(root.path().join("missed/a"), "").unwrap();
        assert!(watcher.catch_up());
        assert_eq!(journal.take(id), Some(vec![("missed/a".into(), Change::Created)]));
    }
}
