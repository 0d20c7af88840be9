//! An index of the names under a root, which turns "look at this path" into exact changes.
//!
//! The system reports a moved folder as one event; only the index knows what was in it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;

use crate::Change;
use crate::journal::Journal;

/// Limits are in files. A folder counts as several, because the system allows only so many watches.
const FOLDER_COST: usize = 10;
const MAX_TOTAL: usize = 600_000;
const MAX_IGNORED_FOLDER: usize = 30_000;
const MAX_IGNORED_TOTAL: usize = 150_000;

/// Asks the system for events about one folder's entries. Paths are relative to the root.
pub trait Watches {
    fn add(&mut self, folder: &Path) -> io::Result<()>;
    fn remove(&mut self, folder: &Path);
}

pub struct Tree<W> {
    root: PathBuf,
    pub watches: W,
    journal: Arc<Journal>,
    /// Paths sort by component, so a folder is followed by everything beneath it.
    folders: BTreeMap<PathBuf, Folder>,
    total: usize,
    ignored_total: usize,
    ignored_sizes: HashMap<Arc<Path>, usize>,
    /// The root has proved too large, for these limits or the system's.
    given_up: bool,
}

#[derive(Default)]
struct Folder {
    /// The entries that are not descended into.
    leaves: HashSet<OsString>,
    rules: Option<Box<Gitignore>>,
    /// The outermost git-ignored folder that this one is, or is in.
    ignored_by: Option<Arc<Path>>,
}

impl<W: Watches> Tree<W> {
    pub fn new(root: &Path, watches: W, journal: Arc<Journal>) -> Self {
        Self {
            root: root.to_owned(),
            watches,
            journal,
            folders: BTreeMap::new(),
            total: 0,
            ignored_total: 0,
            ignored_sizes: HashMap::new(),
            given_up: false,
        }
    }

    /// Indexes the root unless that is done, and says whether its changes are being seen.
    pub fn ensure_indexed(&mut self) -> bool {
        if self.folders.is_empty() && !self.given_up {
            self.journal.lose_track();
            self.scan(Path::new(""));
        }
        !self.folders.is_empty()
    }

    /// Forgets everything, after events were lost or the root itself went away.
    pub fn reset(&mut self) {
        self.journal.lose_track();
        self.forget(Path::new(""), false);
    }

    /// Compares one path with the disk. `replaced` says that it may have been made, moved or
    /// removed, so that a folder of that name may be another folder now.
    pub fn look_at(&mut self, path: &Path, replaced: bool) {
        let Some((parent, name)) = path.parent().zip(path.file_name()) else { return };
        if name == ".git" || !self.folders.contains_key(parent) {
            return;
        }
        let on_disk = self.root.join(path).symlink_metadata().ok();
        let is_folder = on_disk.as_ref().is_some_and(|metadata| metadata.is_dir());
        let known = self.folders.contains_key(path) || self.journal.unwatched().contains(path);
        if known && is_folder && !replaced {
            return;
        }
        if known {
            self.forget(path, true);
        }
        let descend = is_folder && !is_package(path);
        self.set_leaf(parent, name, on_disk.is_some() && !descend);
        if descend {
            self.scan(path);
        }
        self.keep_within_limits(parent);
    }

    fn set_leaf(&mut self, parent: &Path, name: &OsStr, present: bool) {
        let Some(folder) = self.folders.get_mut(parent) else { return };
        if name == ".gitignore" {
            folder.rules = Some(Box::new(Gitignore::new(self.root.join(parent).join(name)).0));
        }
        let (change, cost) = match present {
            true if folder.leaves.insert(name.to_owned()) => (Change::Created, 1),
            true => (Change::Changed, 0),
            false if folder.leaves.remove(name) => (Change::Removed, -1),
            false => return,
        };
        let ignored_by = folder.ignored_by.clone();
        self.count(ignored_by, cost);
        self.journal.record(&parent.join(name), change);
    }

    fn scan(&mut self, top: &Path) {
        let mut queue = vec![top.to_owned()];
        while let Some(path) = queue.pop() {
            if path.parent().is_some_and(|parent| !self.folders.contains_key(parent)) {
                continue;
            }
            match self.scan_folder(&path, &mut queue) {
                Ok(()) => self.keep_within_limits(&path),
                // It has gone or is closed to us. Its parent reports it if that changes.
                Err(error) if is_unreachable(&error) => self.watches.remove(&path),
                Err(error) => return self.give_up(&error.to_string()),
            }
        }
    }

    fn scan_folder(&mut self, path: &Path, queue: &mut Vec<PathBuf>) -> io::Result<()> {
        // Watch first: an entry made meanwhile is then listed, reported, or both.
        self.watches.add(path)?;
        let entries = self.root.join(path).read_dir()?;
        let ignored_by = self.ignored_by(path);
        self.count(ignored_by.clone(), FOLDER_COST as isize);
        self.folders.insert(path.to_owned(), Folder { ignored_by, ..Folder::default() });
        if path.ends_with("node_modules") {
            self.journal.record(path, Change::Created);
        }
        for entry in entries.flatten().take(MAX_TOTAL) {
            let name = entry.file_name();
            if name == ".git" {
                continue;
            }
            let child = path.join(&name);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_package(&child) {
                queue.push(child);
            } else {
                self.set_leaf(path, &name, true);
            }
        }
        Ok(())
    }

    fn ignored_by(&self, path: &Path) -> Option<Arc<Path>> {
        // Installed packages must stay watched however many there are.
        if path.iter().any(|name| name == "node_modules") {
            return None;
        }
        if let Some(outer) = &self.folders.get(path.parent()?)?.ignored_by {
            return Some(outer.clone());
        }
        let absolute = self.root.join(path);
        path.ancestors()
            .filter_map(|ancestor| self.folders.get(ancestor)?.rules.as_ref())
            .map(|rules| rules.matched(&absolute, true))
            .find(|verdict| !verdict.is_none())?
            .is_ignore()
            .then(|| path.into())
    }

    /// Drops a folder and all beneath it from the index.
    fn forget(&mut self, top: &Path, report: bool) {
        let beneath = self.folders.range(top.to_owned()..).map(|(path, _)| path);
        let paths: Vec<_> = beneath.take_while(|path| path.starts_with(top)).cloned().collect();
        for path in paths {
            let Some(folder) = self.folders.remove(&path) else { continue };
            self.watches.remove(&path);
            self.count(folder.ignored_by, -((FOLDER_COST + folder.leaves.len()) as isize));
            if report {
                let itself = path.ends_with("node_modules").then(|| path.clone());
                for gone in folder.leaves.iter().map(|name| path.join(name)).chain(itself) {
                    self.journal.record(&gone, Change::Removed);
                }
            }
        }
        self.journal.unwatched().retain(|folder| !folder.starts_with(top));
    }

    fn count(&mut self, ignored_by: Option<Arc<Path>>, cost: isize) {
        self.total = self.total.saturating_add_signed(cost);
        let Some(top) = ignored_by else { return };
        self.ignored_total = self.ignored_total.saturating_add_signed(cost);
        let size = self.ignored_sizes.remove(&top).unwrap_or(0).saturating_add_signed(cost);
        if size > 0 {
            self.ignored_sizes.insert(top, size);
        }
    }

    fn keep_within_limits(&mut self, grown: &Path) {
        if let Some(top) = self.folders.get(grown).and_then(|folder| folder.ignored_by.clone())
            && let Some((parent, name)) = top.parent().zip(top.file_name())
            && (self.ignored_sizes.get(&top) > Some(&MAX_IGNORED_FOLDER)
                || self.ignored_total > MAX_IGNORED_TOTAL)
        {
            self.forget(&top, false);
            self.journal.unwatched().insert(top.to_path_buf());
            self.set_leaf(parent, name, true);
        }
        if self.total > MAX_TOTAL {
            self.give_up("it holds too many files");
        }
    }

    fn give_up(&mut self, why: &str) {
        tracing::warn!("cannot watch {}: {why}", self.root.display());
        self.given_up = true;
        self.reset();
    }
}

/// Whether this is `node_modules/name` or `node_modules/@scope/name`.
fn is_package(path: &Path) -> bool {
    let is_scope = |name: &OsStr| name.as_encoded_bytes().starts_with(b"@");
    let mut names = path.iter().rev();
    match (names.next(), names.next(), names.next()) {
        (Some(name), Some(parent), _) if parent == "node_modules" => !is_scope(name),
        (_, Some(parent), Some(above)) => above == "node_modules" && is_scope(parent),
        _ => false,
    }
}

fn is_unreachable(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied | InvalidFilename)
}
