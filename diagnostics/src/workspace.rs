//! The crate's front door: finds the root that a path belongs to, and serves the editor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::join_all;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::mpsc;

use crate::buffers::EditorView;
use crate::host::Host;
use crate::kind::folder;
use crate::project::{BlindSpots, bounds};
use crate::root::Root;
use crate::{Config, Diagnostic, Error, Event, Ledger, Result, is_source};

/// All the compilers and projects of one process. Clones share them.
#[derive(Clone)]
pub struct Workspace {
    pub(crate) host: Arc<Host>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    roots: Vec<Arc<Root>>,
    /// The file that the editor last opened or asked about.
    latest: Option<PathBuf>,
}

impl Workspace {
    pub fn new(config: Config) -> Self {
        Self { host: Arc::new(Host::new(config)), shared: Arc::default() }
    }

    /// Replaces any earlier subscriber. Subscribe before anything is loaded.
    pub fn subscribe(&self) -> mpsc::UnboundedReceiver<Event> {
        self.host.subscribe()
    }

    /// The editor's LSP `ClientCapabilities`, for compilers that start from now on.
    pub fn set_capabilities(&self, capabilities: Value) {
        self.host.editor.lock().capabilities = capabilities;
    }

    /// The editor's `typescript` and `javascript` settings, as VS Code spells them.
    pub fn set_settings(&self, settings: Value) {
        self.host.editor.lock().settings = settings.clone();
        for compiler in self.roots().iter().flat_map(|root| root.engines.running()) {
            compiler.settings_changed(&settings);
        }
    }

    /// Says that the projects under `dir` belong together. Nothing is loaded yet.
    pub fn add_folder(&self, dir: &Path) {
        self.root_of_folder(dir);
    }

    /// Lets go of the folder's compilers, and takes back its errors.
    pub fn remove_folder(&self, dir: &Path) {
        self.shared.lock().roots.retain(|root| {
            let is_inside = root.dir.starts_with(dir);
            if is_inside {
                root.retract();
            }
            !is_inside
        });
    }

    /// Loads and checks the projects around a TypeScript or JavaScript file in the background.
    pub fn warm(&self, path: &Path) {
        if is_source(path) {
            self.shared.lock().latest = Some(path.into());
            self.root_of_file(path).warm();
        }
    }

    /// Starts every compiler anew, as when the [`Launcher`](crate::Launcher) has changed its mind.
    pub fn restart(&self) {
        self.roots().iter().for_each(|root| root.restart());
    }

    /// Stops every compiler for good, and waits until they have ended.
    pub async fn shutdown(&self) {
        self.host.stopped.cancel();
        join_all(self.roots().iter().map(|root| root.engines.retire())).await;
    }

    /// Begins an account of one author's changes, such as an agent's in one turn.
    pub fn ledger(&self, dir: &Path) -> Ledger {
        Ledger::new(self.root_of_folder(dir), dir.into())
    }

    /// Passes an LSP request to the compiler of `path`. A request that names no file, such as
    /// `completionItem/resolve`, goes where the last one went. Dropping the future cancels it.
    pub async fn request(&self, path: Option<&Path>, method: &str, params: Value) -> Result<Value> {
        let subject = {
            let mut shared = self.shared.lock();
            if let Some(path) = path {
                shared.latest = Some(path.into());
            }
            shared.latest.clone()
        };
        let Some(subject) = subject else { return Ok(Value::Null) };
        let root = self.root_of_file(&subject);
        let view = EditorView { buffers: &self.host.buffers, top: &root.top, subject: &subject };
        match root.compiler(&subject).await?.request(&view, method, &params).await {
            Err(Error::Crashed) => {
                root.compiler(&subject).await?.request(&view, method, &params).await
            }
            answer => answer,
        }
    }

    /// What the editor shows in a buffer as it is now: errors, and hints too.
    pub async fn file_diagnostics(&self, path: &Path) -> Result<Vec<Diagnostic>> {
        let root = self.root_of_file(path);
        if !is_source(path) {
            return Ok(root.state().errors_in(path).to_vec());
        }
        let mut blind = BlindSpots::of(folder(path));
        if blind.refusal.is_some() {
            return Ok(Vec::new());
        }
        let view = EditorView { buffers: &self.host.buffers, top: &root.top, subject: path };
        let mut found = match root.compiler(path).await?.file_diagnostics(&view, path).await {
            Err(Error::Crashed) => root.compiler(path).await?.file_diagnostics(&view, path).await?,
            found => found?,
        };
        blind.observe(found.iter());
        found.retain(|diagnostic| !blind.hides(diagnostic));
        Ok(found)
    }

    pub(crate) fn roots(&self) -> Vec<Arc<Root>> {
        self.shared.lock().roots.clone()
    }

    /// The root of a whole repository of packages, since a change in one can break the others.
    pub(crate) fn root_of_folder(&self, dir: &Path) -> Arc<Root> {
        self.root(&bounds::top(dir), Path::to_owned)
    }

    pub(crate) fn root_of_file(&self, path: &Path) -> Arc<Root> {
        self.root(folder(path), |dir| bounds::top(&bounds::package(dir)))
    }

    /// The root that holds `dir`, or else a new one at `place(dir)`.
    pub(crate) fn root(&self, dir: &Path, place: impl FnOnce(&Path) -> PathBuf) -> Arc<Root> {
        let roots = &mut self.shared.lock().roots;
        let holding = roots.iter().find(|root| dir.starts_with(&root.dir));
        if let Some(root) = holding.or_else(|| roots.iter().find(|root| root.uses_library(dir))) {
            return root.clone();
        }
        let root = Root::new(self.host.clone(), place(dir));
        roots.retain(|inner| !inner.dir.starts_with(&root.dir));
        roots.push(root.clone());
        root
    }
}
