//! The errors of all files in one version, and what was left unchecked.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Diagnostic;
use crate::diagnostic::some_of;
use crate::recheck::FileSet;

pub struct FileErrors {
    /// The text that they are about.
    pub text: Arc<str>,
    /// Sorted, and never empty.
    pub errors: Vec<Diagnostic>,
}

/// The files of each program that was loaded.
#[derive(Clone, Default)]
pub struct Coverage(pub Vec<Arc<FileSet>>);

impl Coverage {
    pub fn covers(&self, path: &Path) -> bool {
        self.0.iter().any(|files| files.contains(path))
    }
}

/// A project that was not checked.
#[derive(Clone)]
pub struct Gap {
    pub dir: PathBuf,
    pub reason: String,
    /// Another try may succeed.
    pub is_failure: bool,
}

#[derive(Clone, Default)]
pub struct State {
    /// A round that changes no error shares this with the one before, and else the entries that it
    /// did not change. A project that fails keeps its last errors, so that none counts as fixed.
    pub files: Arc<HashMap<Arc<Path>, Arc<FileErrors>>>,
    pub total: usize,
    pub coverage: Coverage,
    pub gaps: Vec<Gap>,
    pub notes: Vec<String>,
    /// The versions of TypeScript that judged it.
    pub compilers: Vec<String>,
    /// The TypeScript files that the last walk found.
    pub sources: Arc<Vec<PathBuf>>,
    /// Those of them that are gone in this version, whatever is on disk by now.
    pub removed: Arc<FileSet>,
    /// No error in it comes from a cache that an edit could have spoiled.
    pub is_audited: bool,
    /// The compiler may have seen some later change.
    pub is_blurred: bool,
}

impl State {
    pub fn errors_in(&self, path: &Path) -> &[Diagnostic] {
        self.files.get(path).map_or(&[], |file| &file.errors)
    }

    /// The files whose errors, or the text that those are about, may differ.
    pub fn differences(&self, other: &Self) -> Vec<Arc<Path>> {
        if Arc::ptr_eq(&self.files, &other.files) {
            return Vec::new();
        }
        let ours = self.files.iter().filter(|(path, file)| {
            other.files.get(*path).is_none_or(|theirs| !Arc::ptr_eq(file, theirs))
        });
        let theirs = other.files.iter().filter(|(path, _)| !self.files.contains_key(*path));
        let mut paths: Vec<_> = ours.chain(theirs).map(|(path, _)| path.clone()).collect();
        paths.sort();
        paths
    }

    /// Sets a file's errors, and says whether they differ in more than their wording.
    pub fn set(&mut self, path: &Path, errors: Vec<Diagnostic>, text: Arc<str>) -> bool {
        let known = self.errors_in(path);
        let is_same = known
            .iter()
            .map(|it| (it.range, it.code))
            .eq(errors.iter().map(|it| (it.range, it.code)));
        if known == errors && self.files.get(path).is_none_or(|file| file.text == text) {
            return false;
        }
        let files = Arc::make_mut(&mut self.files);
        self.total += errors.len();
        let earlier = match errors.is_empty() {
            true => files.remove(path),
            false => files.insert(path.into(), Arc::new(FileErrors { text, errors })),
        };
        self.total -= earlier.map_or(0, |file| file.errors.len());
        !is_same
    }

    /// Why a file was not checked, if its project was not.
    pub fn gap_at(&self, path: &Path) -> Option<&Gap> {
        let around = self.gaps.iter().filter(|gap| path.starts_with(&gap.dir));
        around.max_by_key(|gap| gap.dir.as_os_str().len()).filter(|_| !self.coverage.covers(path))
    }

    pub fn is_worth_retrying(&self) -> bool {
        self.gaps.iter().any(|gap| gap.is_failure)
    }

    /// The notes, after one for each reason that left projects unchecked.
    pub fn all_notes(&self, root: &Path) -> Vec<String> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for gap in &self.gaps {
            places.entry(&gap.reason).or_default().push(gap.dir.as_path());
        }
        let gaps = places.into_iter().map(|(reason, mut dirs)| {
            dirs.sort();
            dirs.dedup();
            match dirs[..] {
                [dir] if root.starts_with(dir) => format!("Not checked: {reason}."),
                _ => format!("Not checked in {}: {reason}.", some_of(&dirs, root)),
            }
        });
        gaps.chain(self.notes.iter().cloned()).collect()
    }

    /// This state, as the outcome of a round that could check nothing.
    pub fn failed(&self, dir: &Path, reason: &str) -> Self {
        let gap = Gap { dir: dir.into(), reason: reason.into(), is_failure: true };
        Self { gaps: vec![gap], coverage: Coverage::default(), ..self.clone() }
    }
}
