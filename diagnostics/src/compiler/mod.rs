//! One running compiler, behind an interface that is the same for every TypeScript version.
//!
//! A compiler reads the disk, except for the *overlays* that it has been shown. It does not watch
//! the disk: it is told what changed.

pub mod engine;
mod fetch;
mod handshake;
pub mod install;
mod native;
mod npmrc;
mod process;
mod program;
mod rpc;
mod tsserver;
mod wire;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tenon_watch::Change;

use self::handshake::Legend;
pub use self::handshake::capabilities;
use self::install::Install;
use self::native::Native;
use self::process::Process;
pub use self::program::{Program, Texts};
use self::rpc::Connection;
use crate::text::to_uri;
use crate::{Diagnostic, Result, kind};

/// Text that stands in for a file on disk.
pub struct Overlay {
    pub text: Arc<str>,
    /// If not, it only keeps an open file current, and is not worth opening one for.
    pub required: bool,
}

pub type Overlays = HashMap<PathBuf, Overlay>;

/// One version of all the files.
pub trait View: Sync {
    /// How it differs from the disk.
    fn overlays(&self) -> Overlays;
    fn text(&self, path: &Path) -> Option<Arc<str>>;
}

pub struct Compiler {
    pub install: Install,
    /// Why this is not the compiler that the project asked for.
    pub note: Option<String>,
    /// A folder that it can read, which goes when it ends.
    pub scratch: PathBuf,
    lsp: Connection,
    /// `None` for `tsserver`, which is reached through `lsp`.
    native: Option<Native>,
    legend: Legend,
    shown: Mutex<Shown>,
    process: Process,
}

#[derive(Default)]
struct Shown {
    texts: HashMap<PathBuf, Arc<str>>,
    /// Counts the texts and settings that the compiler has been sent.
    revision: u64,
    /// The editor's settings, if they have changed since the projects were last loaded.
    fresh_settings: Option<Value>,
    has_projects: bool,
}

impl Compiler {
    pub fn is_alive(&self) -> bool {
        !self.lsp.is_closed()
    }

    /// Whether it has been asked to load the root's projects. One that was restarted has not.
    pub fn has_projects(&self) -> bool {
        self.shown.lock().has_projects
    }

    pub async fn stop(&self) {
        self.lsp.close();
        self.process.ended().await;
    }

    /// Passes an LSP request on, to be answered for `view`.
    pub async fn request(&self, view: &dyn View, method: &str, params: &Value) -> Result<Value> {
        let answer = {
            let _shown = self.show(view);
            self.lsp.request(method, params)
        };
        let mut result = answer.await?;
        if method.starts_with("textDocument/semanticTokens") {
            self.legend.translate(&mut result);
        }
        Ok(result)
    }

    /// All that the editor shows for a file: errors, and hints too.
    pub async fn file_diagnostics(&self, view: &dyn View, path: &Path) -> Result<Vec<Diagnostic>> {
        match self.native {
            Some(_) => native::file_diagnostics(self, view, path).await,
            None => tsserver::file_diagnostics(self, view, path).await,
        }
    }

    /// Makes `configs` the loaded projects and brings them up to date with `view`. Earlier programs
    /// must not be used again.
    pub async fn load<'a>(
        &'a self,
        view: &'a dyn View,
        configs: &[PathBuf],
    ) -> Result<Vec<Program<'a>>> {
        let loaded = match &self.native {
            Some(native) => native::load(self, native, view, configs).await?,
            None => tsserver::load(self, view, configs).await?,
        };
        self.shown.lock().has_projects = true;
        let programs = configs.iter().cloned().zip(loaded).map(|(config, (handle, options))| {
            Program { compiler: self, view, config, handle, options, texts: Texts::new() }
        });
        Ok(programs.collect())
    }

    pub fn disk_changed(&self, changes: &BTreeMap<PathBuf, Change>) {
        match self.native {
            Some(_) => native::disk_changed(&self.lsp, changes),
            None => tsserver::disk_changed(&self.lsp, changes),
        }
    }

    pub fn settings_changed(&self, editor_settings: &Value) {
        let mut shown = self.shown.lock();
        shown.revision += 1;
        shown.fresh_settings = Some(editor_settings.clone());
        self.send_settings(editor_settings);
    }

    fn send_settings(&self, editor_settings: &Value) {
        let settings = handshake::settings(editor_settings);
        self.lsp.notify("workspace/didChangeConfiguration", &json!({ "settings": settings }));
    }

    /// Sends what it takes for the compiler to see `view`, which it does until the guard drops.
    fn show(&self, view: &dyn View) -> MutexGuard<'_, Shown> {
        let mut shown = self.shown.lock();
        let Shown { texts, revision, .. } = &mut *shown;
        let overlays = view.overlays();
        for (path, _) in texts.extract_if(|path, _| !overlays.contains_key(path)) {
            *revision += 1;
            self.send_text(&path, None, true, *revision);
        }
        for (path, Overlay { text, required }) in overlays {
            let old = texts.get(&path);
            if old.map_or(required, |old| !Arc::ptr_eq(old, &text) && *old != text) {
                *revision += 1;
                self.send_text(&path, Some(&text), old.is_some(), *revision);
                texts.insert(path, text);
            }
        }
        shown
    }

    fn send_text(&self, path: &Path, text: Option<&str>, is_open: bool, version: u64) {
        let (uri, language) = (to_uri(path), kind::language(path));
        if self.native.is_none() && language == "json" {
            return tsserver::overlay_json(&self.lsp, path, text);
        }
        let (method, params) = match text {
            None => ("textDocument/didClose", json!({ "textDocument": { "uri": uri } })),
            Some(text) if is_open => (
                "textDocument/didChange",
                json!({
                    "textDocument": { "uri": uri, "version": version },
                    "contentChanges": [{ "text": text }],
                }),
            ),
            Some(text) => (
                "textDocument/didOpen",
                json!({ "textDocument": {
                    "uri": uri, "languageId": language, "version": version, "text": text,
                } }),
            ),
        };
        self.lsp.notify(method, &params);
    }
}

impl Drop for Compiler {
    fn drop(&mut self) {
        self.lsp.close();
    }
}
