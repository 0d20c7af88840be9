//! All the projects of a root, and which of them judges a file.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_watch::Change;

use super::layout::{MAX_ENTRIES, MAX_PROJECTS};
use super::loose::{Base, Loose};
use super::{Layout, Project, Source};
use crate::Diagnostic;
use crate::compiler::View;
use crate::diagnostic::{counted, some_of};
use crate::kind::{self, Kind, folder};

#[derive(Default)]
pub struct Projects {
    dir: PathBuf,
    pub list: Vec<Project>,
    /// The TypeScript files that the last walk found.
    pub sources: Arc<Vec<PathBuf>>,
    layout: Layout,
    /// A project has gone since the last round.
    is_reshaped: bool,
}

impl Projects {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, ..Self::default() }
    }

    pub fn is_outdated_by(&self, changed: &BTreeMap<PathBuf, Change>) -> bool {
        changed.iter().any(|(path, change)| match Kind::of(path) {
            Some(Kind::Config) => true,
            Some(Kind::Json) => self.layout.configs.contains(path),
            Some(Kind::Component) => *change != Change::Changed,
            Some(Kind::TypeScript) => *change != Change::Changed && self.layout.configs.is_empty(),
            _ => false,
        })
    }

    /// Keeps the projects that are still there, unless they are to begin `afresh`.
    pub fn lay_out(&mut self, layout: Layout, afresh: bool) {
        let sources = layout.files.iter().filter(|path| Kind::of(path) == Some(Kind::TypeScript));
        self.sources = Arc::new(sources.cloned().collect());
        if afresh {
            self.list.clear();
            self.is_reshaped = true;
        }
        self.replace(layout.configs.iter().cloned().map(Source::Config).collect(), true);
        self.layout = layout;
        if self.layout.configs.is_empty() && !self.list.iter().any(|it| !it.is_configured()) {
            self.set_loose(self.sources.iter().cloned().collect());
        }
    }

    /// Makes projects for the files that are to be checked though no configuration includes them:
    /// `subjects`, and all TypeScript if there is no configuration. Says whether any is new.
    pub fn gather_loose(&mut self, subjects: &HashSet<PathBuf>, view: &dyn View) -> bool {
        let is_loose = |path: &&PathBuf| {
            let is_claimed = self.list.iter().filter(|it| it.is_configured()).any(|project| {
                project.files().contains(*path)
                    || (project.gap().is_some() && path.starts_with(&project.dir))
            });
            let is_checkable = |text: Arc<str>| {
                Kind::of(path) == Some(Kind::TypeScript) || text.contains("@ts-check")
            };
            !is_claimed
                && !self.beyond().any(|(dir, _)| path.starts_with(dir))
                && view.text(path).is_some_and(is_checkable)
        };
        let mut files: BTreeSet<_> = subjects.iter().filter(is_loose).cloned().collect();
        if self.layout.configs.is_empty() {
            files.extend(self.sources.iter().cloned());
        }
        self.set_loose(files);
        self.list.iter().any(|project| project.is_unloaded() && project.gap().is_none())
    }

    fn set_loose(&mut self, files: BTreeSet<PathBuf>) {
        let mut groups = BTreeMap::<PathBuf, Loose>::new();
        for path in files {
            let around = self.list.iter().filter(|project| {
                project.is_configured()
                    && path.starts_with(&project.dir)
                    && !project.files().is_empty()
            });
            let base = around.max_by_key(|it| (it.dir.as_os_str().len(), it.files().len()));
            let package = folder(&path).ancestors().find(|dir| self.layout.packages.contains(*dir));
            let dir = base.map(|base| base.dir.as_path()).or(package).unwrap_or(&self.dir);
            let loose = groups.entry(dir.into()).or_insert_with(|| Loose {
                dir: dir.into(),
                base: base.and_then(Base::of),
                files: BTreeSet::new(),
            });
            loose.files.insert(path);
        }
        self.replace(groups.into_values().map(Source::Loose).collect(), false);
    }

    /// Makes `sources` the configured projects, or else the loose ones.
    fn replace(&mut self, mut sources: Vec<Source>, configured: bool) {
        let count = self.list.len();
        self.list.retain(|it| it.is_configured() != configured || sources.contains(&it.source));
        self.is_reshaped |= self.list.len() != count;
        sources.retain(|source| self.list.iter().all(|project| project.source != *source));
        self.list.extend(sources.into_iter().map(Project::new));
    }

    /// The files whose errors may differ since this was last asked, and whether all others that
    /// had errors may too.
    pub fn take_touched(&mut self) -> (HashSet<PathBuf>, bool) {
        let mut is_total = std::mem::take(&mut self.is_reshaped);
        let mut paths = HashSet::new();
        for project in &mut self.list {
            is_total |= std::mem::take(&mut project.is_reshaped);
            paths.extend(project.touched.drain(..));
        }
        if is_total {
            paths.extend(
                self.list
                    .iter()
                    .flat_map(|project| project.recheck.all())
                    .map(|it| it.path.clone()),
            );
        }
        (paths, is_total)
    }

    /// What all the projects that hold a file say about it. A configuration that takes in the
    /// folders of others, as a shared base at the top does, leaves their files to them.
    pub fn errors_in(&self, path: &Path) -> Vec<Diagnostic> {
        let is_overruled = |outer: &Project| {
            self.list.iter().any(|inner| {
                inner.dir != outer.dir
                    && inner.is_configured()
                    && inner.dir.starts_with(&outer.dir)
                    && path.starts_with(&inner.dir)
                    && !kind::in_node_modules(path)
                    && (inner.files().contains(path) || inner.blind.refusal.is_some())
            })
        };
        let judges = self
            .list
            .iter()
            .filter(|project| project.errors_in(path).next().is_some() && !is_overruled(project));
        let mut errors: Vec<_> = judges.flat_map(|it| it.errors_in(path)).cloned().collect();
        errors.sort();
        errors.dedup_by(|a, b| (a.range, a.code, &a.message) == (b.range, b.code, &b.message));
        errors
    }

    /// The folders of the projects that are too many to load.
    pub fn beyond(&self) -> impl Iterator<Item = (&Path, String)> {
        self.layout.beyond.iter().map(|config| {
            let advice = "start Tenon in a folder with fewer";
            (folder(config), format!("at most {MAX_PROJECTS} projects are loaded; {advice}"))
        })
    }

    pub fn notes(&self) -> Vec<String> {
        let mut notes = BTreeSet::new();
        let checked = || self.list.iter().filter(|project| project.gap().is_none());
        notes.extend(checked().filter_map(|project| project.compiler_note.clone()));
        notes.extend(checked().filter_map(|project| project.blind.version_note()));
        let mut uninstalled: Vec<_> = checked().filter_map(|it| it.blind.uninstalled()).collect();
        uninstalled.sort();
        uninstalled.dedup();
        if !uninstalled.is_empty() {
            notes.insert(format!(
                "The dependencies of {} are not in node_modules. Until they are installed, code \
                 that uses them is not checked, and errors that come of their absence are left out.",
                some_of(&uninstalled, &self.dir)
            ));
        }
        for (extension, count) in &self.layout.components {
            notes.insert(format!(
                "Not checked: {} and what other files import from there. Plain TypeScript cannot \
                 read such files; use the framework's own checker.",
                counted(*count, &format!(".{extension} file"))
            ));
        }
        if self.layout.is_cut {
            notes.insert(format!(
                "The search for projects stopped after {MAX_ENTRIES} files; any others are not checked."
            ));
        }
        notes.into_iter().collect()
    }
}
