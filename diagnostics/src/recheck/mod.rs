//! Brings one project's cached diagnostics up to date with some changed files.

mod narrow;
mod places;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tenon_impact::{Graph, Options};
use tenon_watch::Change;
use tokio::task::JoinHandle;

use crate::compiler::{Program, Texts, View};
use crate::kind::{self, Kind, folder};
use crate::{Diagnostic, Result, text};

pub type FileSet = HashSet<PathBuf>;
type ByFile = HashMap<PathBuf, Vec<Diagnostic>>;
type Changed = BTreeMap<PathBuf, Change>;

/// Errors about an import, which depend on files that are not in the program.
const UNRESOLVED: &[u32] = &[2307, 2732, 2792, 2834, 2835, 2882, 6142, 6263, 7016];

/// A new one checks everything. One whose update has failed is thrown away.
#[derive(Default)]
pub struct Recheck {
    options: Option<Arc<Value>>,
    files: Arc<FileSet>,
    /// What checking each file gave.
    found: ByFile,
    /// The diagnostics of the configuration and of the program's make-up.
    of_config: Vec<Diagnostic>,
    global: Vec<Diagnostic>,
    /// The graph while it parses: the baseline or an edit, as the compiler reads the same.
    building: Option<JoinHandle<Graph>>,
    graph: Option<Graph>,
    is_audited: bool,
}

impl Recheck {
    /// Starts to parse the texts of the next [`update`](Self::update) in the background.
    pub fn foresee(&mut self, view: &dyn View, changed: &Changed) {
        let Some(mut graph) = self.graph.take() else { return };
        let own = changed.keys().filter(|path| graph.text(path).is_some());
        let texts: Texts = own.filter_map(|path| Some((path.clone(), view.text(path)?))).collect();
        if texts.is_empty() {
            self.graph = Some(graph);
            return;
        }
        self.building = Some(tokio::task::spawn_blocking(move || {
            texts.into_iter().for_each(|(path, text)| graph.foresee(&path, text));
            graph
        }));
    }

    /// `changed` holds every file of the root whose text differs since the last update, in this
    /// program or not, and `program.view` gives the texts. Updates are never cancelled.
    ///
    /// Returns the files whose diagnostics may differ.
    pub async fn update(
        &mut self,
        program: &Program<'_>,
        changed: &Changed,
    ) -> Result<Vec<PathBuf>> {
        let is_new = self.options.as_ref() != Some(&program.options) || self.is_upset_by(changed);
        let is_listing_stale = changed.iter().any(|(path, change)| {
            *change != Change::Changed
                || (Kind::of(path) == Some(Kind::Json) && !self.files.contains(path))
        });
        if !is_new && !is_listing_stale && !changed.keys().any(|path| self.files.contains(path)) {
            return Ok(Vec::new());
        }
        let mut touched: Vec<_> = self.about_project().map(|it| it.path.clone()).collect();
        if let Some(building) = self.building.take().filter(|_| !is_new) {
            self.graph = building.await.ok();
        }
        let mut graph = self.graph.take().filter(|_| !is_new);
        let narrowed = match &mut graph {
            Some(graph) => self.narrow(graph, program, changed, is_listing_stale).await?,
            None => None,
        };
        self.is_audited = narrowed.is_none();
        self.graph = graph;
        match narrowed {
            Some(paths) => touched.extend(paths),
            None => touched.extend(self.check_all(program).await?),
        }
        touched.extend(self.about_project().map(|it| it.path.clone()));
        self.options = Some(program.options.clone());
        Ok(touched)
    }

    /// Whether imports may resolve differently in a way that the program's files do not show.
    fn is_upset_by(&self, changed: &Changed) -> bool {
        let has_unresolved =
            || self.found.values().flatten().any(|it| UNRESOLVED.contains(&it.code));
        changed.iter().any(|(path, change)| {
            let is_stranger = !self.files.contains(path);
            Kind::of(path) == Some(Kind::Config)
                || kind::in_node_modules(path)
                || (is_stranger && *change == Change::Removed)
                || (is_stranger
                    && *change == Change::Created
                    && Kind::of(path) != Some(Kind::TypeScript)
                    && has_unresolved())
        })
    }

    async fn check_all(&mut self, program: &Program<'_>) -> Result<Vec<PathBuf>> {
        let files = program.files().await?;
        if self.graph.is_none() {
            self.building = build_graph(program, &files);
        }
        self.of_config = program.config_diagnostics().await?;
        let checked = program.check(&files).await?;
        self.global = program.global_diagnostics().await?;
        let mut touched: Vec<_> = self.found.drain().map(|(path, _)| path).collect();
        for (file, mut found) in files.iter().zip(checked) {
            self.global.extend(found.extract_if(.., |it| it.path != *file));
            self.found.extend((!found.is_empty()).then(|| (file.clone(), found)));
        }
        self.global.sort();
        self.global.dedup();
        touched.extend(self.found.keys().cloned());
        self.set_files(files);
        Ok(touched)
    }

    fn set_files(&mut self, files: Vec<PathBuf>) {
        let files = FileSet::from_iter(files);
        if *self.files != files {
            self.files = Arc::new(files);
        }
    }

    /// Every file in the program. It is the same `Arc` for as long as they are the same files.
    pub fn files(&self) -> &Arc<FileSet> {
        &self.files
    }

    /// A file's diagnostics, in any order. One that has no file is under the configuration's path.
    pub fn diagnostics(&self, path: &Path) -> impl Iterator<Item = &Diagnostic> {
        self.found
            .get(path)
            .into_iter()
            .flatten()
            .chain(self.about_project().filter(move |it| it.path == path))
    }

    pub fn all(&self) -> impl Iterator<Item = &Diagnostic> + Clone {
        self.found.values().flatten().chain(self.about_project())
    }

    fn about_project(&self) -> impl Iterator<Item = &Diagnostic> + Clone {
        self.of_config.iter().chain(&self.global)
    }

    /// Whether every diagnostic comes from a check of all files, with no reasoning about edits.
    pub fn is_audited(&self) -> bool {
        self.is_audited
    }
}

fn build_graph(program: &Program<'_>, files: &[PathBuf]) -> Option<JoinHandle<Graph>> {
    let options = Options::new(folder(&program.config), &program.options).ok()?;
    let own = files.iter().filter(|path| !kind::is_library(path));
    let texts: Texts =
        own.filter_map(|path| Some((path.clone(), program.view.text(path)?))).collect();
    let files = files.to_vec();
    let read = move |path: &Path| texts.get(path).cloned().or_else(|| text::read(path));
    Some(tokio::task::spawn_blocking(move || Graph::new(options, &files, read)))
}
