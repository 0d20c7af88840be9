//! Applies the agent's edits to open buffers, so that unsaved work survives and undo works.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde_json::json;
use tenon_agent::language::{Applied, Buffer, Editor};
use tower_lsp_server::ls_types::ApplyWorkspaceEditParams;
use tower_lsp_server::ls_types::request::{ApplyWorkspaceEdit, Request};
use tower_lsp_server::{Client, jsonrpc};

use super::abilities::Abilities;
use super::documents::Documents;
use super::edits;
use super::protocol::{ApplyEdit, ApplyEditParams};

/// How long an editor may take to answer, and then to report the buffer's new text.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long a refusal waits for the keystroke that probably caused it.
const KEYSTROKE: Duration = Duration::from_secs(1);

pub struct Buffers {
    pub client: Client,
    pub documents: Arc<Documents>,
    pub abilities: Arc<OnceLock<Abilities>>,
}

#[async_trait]
impl Editor for Buffers {
    fn buffer(&self, path: &Path) -> Option<Buffer> {
        self.documents.get(path).map(|document| document.buffer)
    }

    fn saved_since(&self, path: &Path, time: Instant) -> bool {
        self.documents.saved_since(path, time)
    }

    async fn apply(&self, path: &Path, buffer: &Buffer, text: &str) -> Result<Applied, String> {
        let Some(document) =
            self.documents.get(path).filter(|it| it.buffer.version == buffer.version)
        else {
            return Ok(Applied::Stale);
        };
        let Abilities { saves, takes_edits, checks_versions, .. } =
            self.abilities.get().copied().unwrap_or_default();
        let (uri, version) = (document.uri, buffer.version);
        let edits = edits::between(&buffer.text, text);

        let reached = if saves {
            self.ask::<ApplyEdit>(ApplyEditParams { uri, version, edits }).await?.version
        } else if takes_edits {
            let edit = match checks_versions {
                true => json!({
                    "documentChanges": [{ "textDocument": { "uri": uri, "version": version }, "edits": edits }],
                }),
                false => json!({ "changes": { uri.as_str(): edits } }),
            };
            let edit = serde_json::from_value(edit).map_err(|error| error.to_string())?;
            let params = ApplyWorkspaceEditParams { label: Some("Tenon".into()), edit };
            self.ask::<ApplyWorkspaceEdit>(params).await?.applied.then_some(version + 1)
        } else if buffer.modified {
            return Err(
                "it has unsaved changes in an editor that takes no edits; the user must save it"
                    .into(),
            );
        } else {
            return Ok(Applied::UseDisk);
        };

        let Some(reached) = reached else {
            let typed = self.documents.when(path, |now| now.version != version);
            let typed = tokio::time::timeout(KEYSTROKE, typed).await;
            return typed.map(|_| Applied::Stale).map_err(|_| "the editor refused the edit".into());
        };
        let synced = self
            .documents
            .when(path, |now| now.version >= reached && (saves || reads_as(now, text)));
        match tokio::time::timeout(if saves { PATIENCE } else { 3 * KEYSTROKE }, synced).await {
            Ok(_) if saves => {
                if self.buffer(path).is_some_and(|now| now.version == reached) {
                    self.documents.set_modified(path, false);
                }
                Ok(Applied::Saved)
            }
            Ok(now) if now.as_ref().is_none_or(|it| !it.modified) => Ok(Applied::Saved),
            Ok(_) => Ok(Applied::Unsaved),
            Err(_) => Err("its buffer does not show the edit, perhaps because the user typed in it. Read it again".into()),
        }
    }
}

/// An editor may give the text its own line endings, and a last one.
fn reads_as(buffer: &Buffer, text: &str) -> bool {
    buffer.text.lines().eq(text.lines())
}

impl Buffers {
    async fn ask<R: Request + 'static>(&self, params: R::Params) -> Result<R::Result, String> {
        // In a task of its own, because the client expects every request to wait for its answer.
        let client = self.client.clone();
        let request = tokio::spawn(async move { client.send_request::<R>(params).await });
        match tokio::time::timeout(PATIENCE, request).await {
            Ok(Ok(answer)) => answer
                .map_err(|error: jsonrpc::Error| format!("the editor says: {}", error.message)),
            _ => Err("the editor did not answer".into()),
        }
    }
}
