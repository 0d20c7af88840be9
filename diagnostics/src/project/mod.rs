//! One TypeScript project: a configuration, its files and their errors.

mod blind;
pub mod bounds;
mod layout;
mod loose;
mod set;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tenon_watch::Change;

pub use self::blind::BlindSpots;
pub use self::layout::Layout;
use self::loose::Loose;
pub use self::set::Projects;
use crate::compiler::{Compiler, Program, View};
use crate::kind::folder;
use crate::recheck::{FileSet, Recheck};
use crate::{Diagnostic, Error, Result, Severity};

#[derive(PartialEq)]
enum Source {
    Config(PathBuf),
    Loose(Loose),
}

pub struct Project {
    pub dir: PathBuf,
    pub blind: BlindSpots,
    /// Of the compiler that last checked it.
    pub version: Option<String>,
    source: Source,
    /// Why that compiler is not the project's own.
    compiler_note: Option<String>,
    options: Arc<Value>,
    /// `None` until it is loaded.
    files: Option<Arc<FileSet>>,
    recheck: Recheck,
    failure: Option<String>,
    /// The files whose errors may differ since the last round.
    touched: Vec<PathBuf>,
    /// Which files it judges, or which errors it hides, may differ since the last round.
    is_reshaped: bool,
}

impl Project {
    fn new(source: Source) -> Self {
        let dir = match &source {
            Source::Config(config) => folder(config).to_owned(),
            Source::Loose(loose) => loose.dir.clone(),
        };
        Self {
            blind: BlindSpots::of(&dir),
            dir,
            version: None,
            source,
            compiler_note: None,
            options: Arc::default(),
            files: None,
            recheck: Recheck::default(),
            failure: None,
            touched: Vec::new(),
            is_reshaped: true,
        }
    }

    /// The configuration file for `compiler` to load.
    pub fn config(&self, compiler: &Compiler) -> Result<PathBuf> {
        match &self.source {
            Source::Config(config) => Ok(config.clone()),
            Source::Loose(loose) => loose.write_config(compiler),
        }
    }

    pub fn files(&self) -> &Arc<FileSet> {
        self.files.as_ref().unwrap_or(self.recheck.files())
    }

    pub fn is_unloaded(&self) -> bool {
        self.files.is_none() && self.blind.refusal.is_none()
    }

    pub fn set_loaded(&mut self, files: Vec<PathBuf>) {
        self.files = Some(Arc::new(files.into_iter().collect()));
    }

    pub fn is_audited(&self) -> bool {
        self.recheck.is_audited()
    }

    /// Why it is not checked, and whether another try may succeed.
    pub fn gap(&self) -> Option<(&str, bool)> {
        let refusal = self.blind.refusal.map(|reason| (reason, false));
        refusal.or(self.failure.as_deref().map(|reason| (reason, true)))
    }

    /// Drops all that is cached, so that the next update checks every file.
    pub fn forget(&mut self) {
        self.recheck = Recheck::default();
        self.is_reshaped = true;
    }

    pub fn fail(&mut self, error: &Error) {
        self.forget();
        self.failure = Some(error.to_string().trim_end_matches('.').into());
    }

    pub fn foresee(&mut self, view: &dyn View, changed: &BTreeMap<PathBuf, Change>) {
        self.recheck.foresee(view, changed);
    }

    pub async fn update(
        &mut self,
        compiler: &Compiler,
        program: &Program<'_>,
        changed: &BTreeMap<PathBuf, Change>,
    ) -> Result<()> {
        let touched = self.recheck.update(program, changed).await?;
        let files = self.recheck.files();
        self.is_reshaped |= !Arc::ptr_eq(self.files(), files);
        self.files = Some(files.clone());
        if !touched.is_empty() {
            self.is_reshaped |= self.blind.observe(self.recheck.all());
        }
        self.touched.extend(touched);
        self.failure = None;
        self.options = program.options.clone();
        self.version = Some(compiler.install.version.clone());
        self.compiler_note.clone_from(&compiler.note);
        Ok(())
    }

    fn errors_in(&self, path: &Path) -> impl Iterator<Item = &Diagnostic> {
        let is_judged = match &self.source {
            Source::Config(_) => true,
            Source::Loose(loose) => loose.files.contains(path),
        };
        self.recheck.diagnostics(path).filter(move |found| {
            is_judged && found.severity == Severity::Error && !self.blind.hides(found)
        })
    }

    fn is_configured(&self) -> bool {
        matches!(self.source, Source::Config(_))
    }
}
