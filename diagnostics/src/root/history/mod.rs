//! Cuts the changes to a root's files into versions, each with one author.
//!
//! Checks lag behind the files. So that a version is checked as it was, each later change *pins*
//! the earlier text in all the versions that still wait.

mod record;
mod version;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tenon_watch::Change;

use self::version::Pending;
pub use self::version::{Claim, Delta, Edits, Job, Step, Version};
use super::State;
use crate::kind::{self, Kind};
use crate::project::Layout;
use crate::text;

/// `None` if there is no such file.
pub type Text = Option<Arc<str>>;

pub struct History {
    /// What is on disk, for the files that somebody has needed.
    disk: HashMap<PathBuf, Known>,
    /// The buffers that win over the disk in the newest version.
    unsaved: HashMap<PathBuf, Arc<str>>,
    /// The files that the last walk found, by which a rescan knows new ones.
    listing: HashSet<PathBuf>,
    /// Counts the times that the watcher was asked.
    epoch: u64,
    /// News for the compilers that did not make a version.
    untold: BTreeMap<PathBuf, Change>,
    claims: Vec<Weak<Mutex<Claim>>>,
    /// Files that are checked even if no configuration includes them.
    subjects: HashSet<PathBuf>,
    tip: Arc<Version>,
    /// The version that is being checked.
    running: Option<Pending>,
    waiting: VecDeque<Pending>,
    /// The number of the newest version that somebody has asked for.
    wanted: u64,
    has_runner: bool,
}

struct Known {
    text: Text,
    /// The epoch in which it was read. It may have been newer than its version unless the watcher,
    /// asked in a later epoch, was silent about it.
    read_in: u64,
}

impl Default for History {
    fn default() -> Self {
        let tip = Version::new(1);
        Self {
            disk: HashMap::new(),
            unsaved: HashMap::new(),
            listing: HashSet::new(),
            epoch: 1,
            untold: BTreeMap::new(),
            claims: Vec::new(),
            subjects: HashSet::new(),
            running: None,
            waiting: [Pending::new(&tip, Delta::default())].into(),
            tip,
            wanted: 0,
            has_runner: false,
        }
    }
}

impl History {
    pub fn tip(&self) -> Arc<Version> {
        self.tip.clone()
    }

    /// A file's text in the newest version.
    pub fn newest_text(&mut self, path: &Path) -> Text {
        if let Some(text) = self.unsaved.get(path) {
            return Some(text.clone());
        }
        if let Some(known) = self.disk.get(path) {
            return known.text.clone();
        }
        let text = text::read(path);
        if !kind::is_library(path) {
            self.disk.insert(path.into(), Known { text: text.clone(), read_in: self.epoch });
        }
        text
    }

    /// The earlier texts of the files that have changed since the version that is being checked.
    pub fn pins(&self) -> impl Iterator<Item = (&PathBuf, &Text)> {
        self.running.iter().flat_map(|running| &running.pins)
    }

    pub fn pin(&self, path: &Path) -> Option<&Text> {
        self.running.as_ref()?.pins.get(path)
    }

    /// The files whose changes may have leaked into the version that is being checked.
    pub fn blurred(&self) -> BTreeMap<PathBuf, Change> {
        self.running.as_ref().map(|running| running.blurred.clone()).unwrap_or_default()
    }

    pub fn unsaved(&self) -> &HashMap<PathBuf, Arc<str>> {
        &self.unsaved
    }

    pub fn set_listing(&mut self, layout: &Layout) {
        self.listing = layout.files.iter().cloned().collect();
    }

    pub fn add_claim(&mut self, claim: &Arc<Mutex<Claim>>) {
        self.claims.retain(|claim| claim.strong_count() > 0);
        self.claims.push(Arc::downgrade(claim));
    }

    pub fn saved_by_user(&self, path: &Path) {
        for claim in self.claims.iter().filter_map(Weak::upgrade) {
            claim.lock().disown(path);
        }
    }

    pub fn subjects(&self) -> &HashSet<PathBuf> {
        &self.subjects
    }

    /// The newest version, or a further one if the newest leaves `subjects` out or could not be
    /// checked. `state` is that of the latest round.
    pub fn prepare(&mut self, subjects: &[PathBuf], state: &State) -> Arc<Version> {
        let mut is_lacking = self.tip.state().is_some_and(|state| state.is_worth_retrying());
        for path in subjects.iter().filter(|path| crate::is_source(path)) {
            if !state.coverage.covers(path) && !kind::is_library(path) {
                let is_new = self.subjects.insert(path.clone());
                is_lacking |= is_new && self.newest_text(path).is_some() && self.is_tip_taken();
            }
        }
        if is_lacking {
            self.push(Delta::default());
        }
        self.tip()
    }

    /// Makes sure of a further round, in which a compiler that was restarted loads its projects.
    pub fn reload(&mut self) {
        if self.is_tip_taken() && self.tip.is_loaded() {
            self.push(Delta::default());
        }
    }

    /// Adds a version for which the compilers start anew.
    pub fn renew(&mut self) {
        self.push(Delta { packages: true, ..Delta::default() });
    }

    /// Adds a version in which every file is checked, whatever is cached.
    pub fn audit(&mut self) -> Arc<Version> {
        self.push(Delta { audit: true, ..Delta::default() });
        self.tip()
    }

    /// The files that were read and that the watcher may not follow.
    pub fn known(&self) -> Vec<PathBuf> {
        self.disk.keys().cloned().collect()
    }

    pub fn has_begun(&self) -> bool {
        self.wanted > 0
    }

    /// Asks for `version` to be checked, and says whether a runner must be started for it.
    pub fn want(&mut self, version: &Version) -> bool {
        self.wanted = self.wanted.max(version.number);
        self.is_work_wanted() && !std::mem::replace(&mut self.has_runner, true)
    }

    /// The next version to check. After `None`, the runner must end.
    pub fn next_job(&mut self) -> Option<Job> {
        self.skip_unheld();
        self.has_runner = self.is_work_wanted();
        let has_runner = self.has_runner;
        let mut pending = self.waiting.pop_front_if(|_| has_runner)?;
        let delta = std::mem::take(&mut pending.delta);
        let job = Job { version: pending.version.clone(), delta };
        self.running = Some(pending);
        Some(job)
    }

    pub fn finish_job(&mut self) {
        self.running = None;
    }

    fn is_work_wanted(&self) -> bool {
        self.waiting.front().is_some_and(|pending| pending.number <= self.wanted)
    }

    fn is_tip_taken(&self) -> bool {
        self.waiting.is_empty()
    }

    fn push(&mut self, delta: Delta) {
        let mut earlier = Delta { disk: std::mem::take(&mut self.untold), ..Delta::default() };
        earlier.absorb(delta);
        self.tip = Version::new(self.tip.number + 1);
        self.waiting.push_back(Pending::new(&self.tip, earlier));
        self.skip_unheld();
    }

    /// Folds each version that nobody holds into the one after it.
    fn skip_unheld(&mut self) {
        let mut skipped = Delta::default();
        self.waiting.retain_mut(|pending| {
            skipped.absorb(std::mem::take(&mut pending.delta));
            let is_held = pending.version.strong_count() > 0;
            if is_held {
                pending.delta = std::mem::take(&mut skipped);
            }
            is_held
        });
    }
}

/// Whether a change to this entry of `node_modules` may change what imports resolve to.
fn is_package(path: &Path) -> bool {
    let mut inside = path.iter().skip_while(|part| *part != "node_modules").skip(1);
    let Some(name) = inside.next().and_then(|name| name.to_str()) else { return true };
    // Build tools keep their caches in hidden folders there.
    !name.starts_with('.') || matches!(name, ".pnpm" | ".prisma" | ".package-lock.json")
}

fn matters(path: &Path) -> bool {
    if kind::in_node_modules(path) { is_package(path) } else { Kind::of(path).is_some() }
}
