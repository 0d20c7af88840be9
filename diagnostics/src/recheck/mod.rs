//! Brings one project's cached diagnostics up to date with some changed files.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tenon_watch::Change;

use crate::compiler::Program;
use crate::kind::Kind;
use crate::{Diagnostic, Result};

pub type FileSet = HashSet<PathBuf>;

/// A new one checks everything. One whose update has failed is thrown away.
#[derive(Default)]
pub struct Recheck {
    options: Option<Arc<Value>>,
    files: Arc<FileSet>,
    diagnostics: HashMap<PathBuf, Vec<Diagnostic>>,
}

impl Recheck {
    /// `changed` holds every file of the root whose text differs since the last update, in this
    /// program or not, and `program.view` gives the texts. Updates are never cancelled.
    ///
    /// Returns the files whose diagnostics may differ.
    pub async fn update(
        &mut self,
        program: &Program<'_>,
        changed: &BTreeMap<PathBuf, Change>,
    ) -> Result<Vec<PathBuf>> {
        let matters = |(path, change): (&PathBuf, &Change)| {
            *change == Change::Created
                || self.files.contains(path)
                || Kind::of(path) == Some(Kind::Json)
        };
        if self.options.as_ref() == Some(&program.options) && !changed.iter().any(matters) {
            return Ok(Vec::new());
        }
        let files = program.files().await?;
        let mut found = program.config_diagnostics().await?;
        let mut rest = &files[..];
        while !rest.is_empty() {
            let checked = program.check_some(rest).await?;
            rest = &rest[checked.len()..];
            found.extend(checked.into_iter().flatten());
        }
        found.extend(program.global_diagnostics().await?);

        let mut touched: Vec<_> = self.diagnostics.drain().map(|(path, _)| path).collect();
        for diagnostic in found {
            self.diagnostics.entry(diagnostic.path.clone()).or_default().push(diagnostic);
        }
        touched.extend(self.diagnostics.keys().cloned());
        let files = FileSet::from_iter(files);
        if *self.files != files {
            self.files = Arc::new(files);
        }
        self.options = Some(program.options.clone());
        Ok(touched)
    }

    /// Every file in the program. It is the same `Arc` for as long as they are the same files.
    pub fn files(&self) -> &Arc<FileSet> {
        &self.files
    }

    /// A file's diagnostics, in any order. One that has no file is under the configuration's path.
    pub fn diagnostics(&self, path: &Path) -> &[Diagnostic] {
        self.diagnostics.get(path).map_or(&[], Vec::as_slice)
    }

    /// The files that have diagnostics.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.diagnostics.keys()
    }

    /// Whether every diagnostic comes from a check of all files, with no reasoning about edits.
    pub fn is_audited(&self) -> bool {
        self.options.is_some()
    }
}
