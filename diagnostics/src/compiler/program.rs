//! The questions that can be asked about one loaded project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::native::Native;
use super::{Compiler, Overlays, View, tsserver, wire};
use crate::{Diagnostic, Error, Result};

pub type Texts = HashMap<PathBuf, Arc<str>>;

/// A project as of the last [`Compiler::load`].
pub struct Program<'a> {
    pub(super) compiler: &'a Compiler,
    pub view: &'a dyn View,
    pub config: PathBuf,
    /// What the compiler calls it.
    pub(super) handle: Value,
    /// The effective `compilerOptions`, with paths absolute and enumerations as numbers.
    pub options: Arc<Value>,
    /// What stands in for some of the view's files, if this is a variant.
    pub(super) texts: Texts,
}

impl Program<'_> {
    pub fn has_variants(&self) -> bool {
        self.compiler.native.as_ref().is_none_or(Native::has_variants)
    }

    /// This program with other texts for some files. Nobody else sees them.
    pub async fn variant(&self, texts: Texts) -> Result<Self> {
        let handle = match &self.compiler.native {
            Some(native) if !texts.is_empty() => native.variant(self, &texts).await?,
            _ => self.handle.clone(),
        };
        Ok(Self {
            config: self.config.clone(),
            options: self.options.clone(),
            handle,
            texts,
            ..*self
        })
    }

    /// Each file's declaration output, or `None` where that has errors.
    pub async fn declarations(&self, files: &[PathBuf]) -> Result<Vec<Option<String>>> {
        match &self.compiler.native {
            Some(native) => native.declarations(self, files).await,
            None => tsserver::declarations(self, files).await,
        }
    }

    /// Every file in it, those of `node_modules` and the standard library too.
    pub async fn files(&self) -> Result<Vec<PathBuf>> {
        match &self.compiler.native {
            Some(native) => native.files(self).await,
            None => tsserver::files(self).await,
        }
    }

    /// The syntactic and semantic diagnostics of each of `files`, in order.
    pub async fn check(&self, files: &[PathBuf]) -> Result<Vec<Vec<Diagnostic>>> {
        let mut checked = Vec::new();
        while checked.len() < files.len() {
            checked.extend(self.check_some(&files[checked.len()..]).await?);
        }
        Ok(checked)
    }

    /// Checks the first of `files`: at least one, and so few that nobody waits long behind them.
    async fn check_some(&self, files: &[PathBuf]) -> Result<Vec<Vec<Diagnostic>>> {
        let checked = match &self.compiler.native {
            Some(native) => native.check_some(self, files).await?,
            None => tsserver::check_some(self, files).await?,
        };
        if checked.is_empty() {
            return Err(Error::Unavailable("the compiler checked no file".into()));
        }
        let mut places = wire::Places::new(self, &self.config);
        Ok(checked.into_iter().map(|found| places.convert(found)).collect())
    }

    /// The diagnostics of the configuration and of the program's make-up. They are cheap.
    pub async fn config_diagnostics(&self) -> Result<Vec<Diagnostic>> {
        let found = match &self.compiler.native {
            Some(native) => native.config_diagnostics(self).await?,
            None => tsserver::project_diagnostics(self, "config").await?,
        };
        Ok(wire::Places::new(self, &self.config).convert(found))
    }

    /// Missing global types and the like. The native compiler checks every file to find them.
    pub async fn global_diagnostics(&self) -> Result<Vec<Diagnostic>> {
        let found = match &self.compiler.native {
            Some(native) => native.diagnostics(self, "getGlobalDiagnostics", None).await?,
            None => tsserver::project_diagnostics(self, "global").await?,
        };
        Ok(wire::Places::new(self, &self.config).convert(found))
    }
}

impl View for Program<'_> {
    fn overlays(&self) -> Overlays {
        self.view.overlays()
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.texts.get(path).cloned().or_else(|| self.view.text(path))
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        if let Some(native) = self.compiler.native.as_ref().filter(|_| !self.texts.is_empty()) {
            native.release(&self.handle["snapshot"]);
        }
    }
}
