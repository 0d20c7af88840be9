//! The client's buffers. ACP reports none, so a file is asked for whenever a tool is about to use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Instant;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::json;
use tenon_acp::Peer;
use tenon_agent::Session;
use tenon_agent::language::{Applied, Buffer, Editor};
use tenon_diagnostics::Workspace;

const MAX_BYTES: u64 = 4 << 20;

pub struct ClientFiles {
    peer: Peer,
    workspace: Workspace,
    /// Whether the client reads files, and writes them.
    abilities: OnceLock<(bool, bool)>,
    /// The session to ask in, for each root.
    sessions: Mutex<HashMap<PathBuf, String>>,
    /// The files that differed from the disk when they were last asked for.
    unsaved: Mutex<HashMap<PathBuf, Buffer>>,
    versions: AtomicI32,
}

impl ClientFiles {
    pub fn new(peer: Peer, workspace: Workspace) -> Self {
        let (abilities, sessions, unsaved, versions) = Default::default();
        Self { peer, workspace, abilities, sessions, unsaved, versions }
    }

    pub fn set_abilities(&self, reads: bool, writes: bool) {
        self.abilities.set((reads, writes)).ok();
    }

    pub fn serve(&self, session: &Session) {
        self.sessions.lock().insert(session.root().into(), session.id.clone());
    }

    /// Between turns, what is known of the buffers goes stale.
    pub fn forget(&self) {
        self.unsaved.lock().drain().for_each(|(path, _)| self.workspace.close(&path));
    }

    fn session_of(&self, path: &Path) -> Option<String> {
        path.ancestors().find_map(|it| self.sessions.lock().get(it).cloned())
    }

    async fn unsaved_text(&self, path: &Path) -> Option<String> {
        let session =
            self.session_of(path).filter(|_| self.abilities.get().is_some_and(|it| it.0))?;
        let disk = String::from_utf8(tenon_agent::read_regular(path, MAX_BYTES).ok()?).ok()?;
        let answer = self
            .peer
            .request("fs/read_text_file", json!({ "sessionId": session, "path": path }))
            .await
            .ok()?;
        let [text, disk] =
            [answer["content"].as_str()?, &disk].map(|it| it.trim_start_matches('\u{feff}'));
        text.lines().ne(disk.lines()).then(|| text.into())
    }
}

#[async_trait]
impl Editor for ClientFiles {
    fn buffer(&self, path: &Path) -> Option<Buffer> {
        self.unsaved.lock().get(path).cloned()
    }

    async fn look_at(&self, path: &Path) {
        match self.unsaved_text(path).await {
            Some(text) if self.buffer(path).is_some_and(|it| *it.text == text) => {}
            Some(text) => {
                let version = self.versions.fetch_add(1, Ordering::Relaxed);
                self.workspace.open(path, &text, version);
                self.unsaved
                    .lock()
                    .insert(path.into(), Buffer { text: text.into(), version, modified: true });
            }
            None => {
                self.unsaved.lock().remove(path).iter().for_each(|_| self.workspace.close(path))
            }
        }
    }

    fn saved_since(&self, _: &Path, _: Instant) -> bool {
        false
    }

    async fn apply(&self, path: &Path, buffer: &Buffer, text: &str) -> Result<Applied, String> {
        if !self.abilities.get().is_some_and(|it| it.1) {
            return Err("it has unsaved changes in an editor that takes no edits".into());
        }
        self.look_at(path).await;
        if self.buffer(path).is_none_or(|it| it.version != buffer.version) {
            return Ok(Applied::Stale);
        }
        let params = json!({ "sessionId": self.session_of(path), "path": path, "content": text });
        self.peer
            .request("fs/write_text_file", params)
            .await
            .map_err(|it| format!("the editor says: {}", it.message))?;
        self.look_at(path).await;
        Ok(if self.buffer(path).is_some() { Applied::Unsaved } else { Applied::Saved })
    }
}
