//! The editor's open documents. Their text lives in the workspace, where compiler and agent see it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use parking_lot::{Mutex, RwLock};
use tenon_agent::language::Buffer;
use tenon_agent::{Home, UnsavedMarks};
use tenon_diagnostics::{TextChange, Workspace};
use tokio::sync::Notify;
use tower_lsp_server::ls_types::Uri;

pub struct Document {
    /// As the editor spells it.
    pub uri: Uri,
    pub buffer: Buffer,
}

/// By real path.
pub struct Documents {
    workspace: Workspace,
    uris: RwLock<HashMap<PathBuf, Uri>>,
    saved: Mutex<HashMap<PathBuf, Instant>>,
    changed: Notify,
    marks: UnsavedMarks,
}

impl Documents {
    pub fn new(workspace: Workspace, home: Home) -> Self {
        Self {
            workspace,
            uris: RwLock::default(),
            saved: Mutex::default(),
            changed: Notify::new(),
            marks: UnsavedMarks::new(home),
        }
    }

    pub fn get(&self, path: &Path) -> Option<Document> {
        let tenon_diagnostics::Buffer { text, version, modified } = self.workspace.buffer(path)?;
        Some(Document {
            uri: self.uris.read().get(path)?.clone(),
            buffer: Buffer { text, version, modified },
        })
    }

    pub fn open(&self, path: PathBuf, uri: Uri, version: i32, text: &str) {
        self.workspace.open(&path, text, version);
        self.mark(&path);
        self.uris.write().insert(path, uri);
    }

    pub fn change(&self, path: &Path, version: i32, changes: &[TextChange]) {
        self.workspace.change(path, changes, version);
        self.mark(path);
        self.changed.notify_waiters();
    }

    pub fn set_modified(&self, path: &Path, modified: bool) {
        self.workspace.set_modified(path, modified);
        self.mark(path);
    }

    pub fn save(&self, path: &Path) {
        self.workspace.saved(path);
        self.mark(path);
        self.saved.lock().insert(path.to_owned(), Instant::now());
    }

    pub fn saved_since(&self, path: &Path, time: Instant) -> bool {
        self.saved.lock().get(path).is_some_and(|saved| *saved >= time)
    }

    pub fn close(&self, path: &Path) {
        self.uris.write().remove(path);
        self.workspace.close(path);
        self.mark(path);
        self.changed.notify_waiters();
    }

    fn mark(&self, path: &Path) {
        self.marks.set(path, self.workspace.buffer(path).is_some_and(|it| it.modified));
    }

    /// The buffer once `is_ready` holds for it, or `None` if it is closed first.
    pub async fn when(&self, path: &Path, is_ready: impl Fn(&Buffer) -> bool) -> Option<Buffer> {
        loop {
            let changed = self.changed.notified();
            let buffer = self.get(path)?.buffer;
            if is_ready(&buffer) {
                return Some(buffer);
            }
            changed.await;
        }
    }
}
