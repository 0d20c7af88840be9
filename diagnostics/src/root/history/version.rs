//! A version of all the files, what leads to it, and whose work it is.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use tenon_watch::Change;
use tokio::sync::SetOnce;

use super::Text;
use crate::root::{Coverage, State};

/// A version that nobody holds may be skipped.
pub struct Version {
    pub(super) number: u64,
    coverage: SetOnce<Coverage>,
    state: SetOnce<Arc<State>>,
}

impl Version {
    pub(super) fn new(number: u64) -> Arc<Self> {
        Arc::new(Self { number, coverage: SetOnce::new(), state: SetOnce::new() })
    }

    /// Waits until the compilers have read it, after which the disk may change freely.
    pub async fn loaded(&self) -> &Coverage {
        let at_load = self.coverage.wait().await;
        self.state().map_or(at_load, |state| &state.coverage)
    }

    pub(super) fn is_loaded(&self) -> bool {
        self.coverage.initialized()
    }

    pub async fn checked(&self) -> Arc<State> {
        self.state.wait().await.clone()
    }

    pub fn state(&self) -> Option<&Arc<State>> {
        self.state.get()
    }

    pub fn set_loaded(&self, coverage: Coverage) {
        self.coverage.set(coverage).ok();
    }

    pub fn set_checked(&self, state: Arc<State>) {
        self.set_loaded(state.coverage.clone());
        self.state.set(state).ok();
    }
}

/// How a version differs from the one that was checked before it.
#[derive(Default)]
pub struct Delta {
    /// What the compilers must be told about the disk.
    pub disk: BTreeMap<PathBuf, Change>,
    /// The files whose text differs, with unsaved buffers in place.
    pub changed: BTreeMap<PathBuf, Change>,
    /// Those of them whose earlier text is not known for certain.
    pub unsure: HashSet<PathBuf>,
    /// Installed packages changed, and the compiler may be among them.
    pub packages: bool,
    pub audit: bool,
}

impl Delta {
    pub(super) fn absorb(&mut self, later: Self) {
        for (ours, theirs) in [(&mut self.disk, later.disk), (&mut self.changed, later.changed)] {
            theirs.into_iter().for_each(|(path, change)| follow_with(ours, path, change));
        }
        self.unsure.extend(later.unsure);
        self.packages |= later.packages;
        self.audit |= later.audit;
    }
}

/// Adds a later change. That a file came or went is never forgotten for a mere edit.
pub(super) fn follow_with(changes: &mut BTreeMap<PathBuf, Change>, path: PathBuf, later: Change) {
    let known = changes.entry(path).or_insert(later);
    *known = match (*known, later) {
        (Change::Created | Change::Removed, Change::Changed) => Change::Created,
        _ => later,
    };
}

/// A version that has not been checked to the end.
pub(super) struct Pending {
    pub version: Weak<Version>,
    pub number: u64,
    pub delta: Delta,
    pub pins: HashMap<PathBuf, Text>,
    /// Later changes that a pin cannot hide from a compiler.
    pub blurred: BTreeMap<PathBuf, Change>,
}

impl Pending {
    pub fn new(version: &Arc<Version>, delta: Delta) -> Self {
        let (pins, blurred) = Default::default();
        Self { version: Arc::downgrade(version), number: version.number, delta, pins, blurred }
    }
}

pub struct Job {
    pub version: Weak<Version>,
    pub delta: Delta,
}

/// The text of each changed file before and after, where it is known.
pub type Edits = BTreeMap<PathBuf, (Text, Text)>;

/// Changes by one author, with nobody else's between them.
#[derive(Clone)]
pub struct Step {
    pub from: Arc<Version>,
    pub to: Arc<Version>,
    pub edits: Edits,
}

impl Step {
    /// Adds `step` to a list, as a part of the last one if it follows that directly.
    pub fn append(steps: &mut Vec<Self>, step: Self) {
        match steps.last_mut().filter(|last| Arc::ptr_eq(&last.to, &step.from)) {
            None => steps.push(step),
            Some(last) => {
                last.to = step.to;
                for (path, (before, after)) in step.edits {
                    last.edits.entry(path).or_insert((before, None)).1 = after;
                }
            }
        }
    }
}

/// An author's claim to the changes that happen while it works.
#[derive(Default)]
pub struct Claim {
    scope: Scope,
    pub steps: Vec<Step>,
}

#[derive(Default)]
enum Scope {
    #[default]
    Nothing,
    Files(HashSet<PathBuf>),
    /// Whatever changes on disk, but for the files that the user saved.
    Disk(HashSet<PathBuf>),
}

impl Claim {
    pub fn open(&mut self, paths: Option<&[PathBuf]>) {
        self.scope = match paths {
            Some(paths) => Scope::Files(paths.iter().cloned().collect()),
            None => Scope::Disk(HashSet::new()),
        };
    }

    pub fn close(&mut self) {
        self.scope = Scope::Nothing;
    }

    pub(super) fn disown(&mut self, path: &Path) {
        if let Scope::Disk(saved) = &mut self.scope {
            saved.insert(path.into());
        }
    }

    pub(super) fn is_broad(&self) -> bool {
        matches!(self.scope, Scope::Disk(_))
    }

    pub(super) fn takes(&self, path: &Path, is_in_buffer: bool) -> bool {
        match &self.scope {
            Scope::Nothing => false,
            Scope::Files(files) => files.contains(path),
            Scope::Disk(saved) => !is_in_buffer && !saved.contains(path),
        }
    }
}
