//! What the agent needs from a language service and from the editor. The server supplies both.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What the agent's changes did to the whole project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    pub status: VerdictStatus,
    /// The verdict in words, as the model reads it.
    pub text: String,
    pub new: usize,
    pub fixed: usize,
    pub older: usize,
    /// The new errors, up to a cap.
    pub errors: Vec<Problem>,
    /// The older errors in the files that were touched, up to a cap. The model gets only their count.
    pub older_here: Vec<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum VerdictStatus {
    Checked,
    /// The verdict follows at a later step.
    StillChecking,
    NotChecked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Problem {
    pub path: PathBuf,
    /// From 1.
    pub line: u32,
    /// From 1, in UTF-16 units.
    pub column: u32,
    pub severity: String,
    /// Such as `TS2554`.
    pub code: String,
    pub message: String,
}

/// A name in a file. Models count columns badly, so there is at most a line.
pub struct Symbol<'a> {
    pub path: &'a Path,
    pub name: &'a str,
    pub line: Option<u32>,
}

/// One file's part in a rename.
pub struct Rewrite {
    pub path: PathBuf,
    /// The text that the rename was worked out for.
    pub before: String,
    pub after: String,
}

pub struct Refactoring {
    pub rewrites: Vec<Rewrite>,
    /// What was not searched.
    pub notes: Vec<String>,
}

/// Answers and errors are text for the model, with paths relative to `root`.
#[async_trait]
pub trait Language: Send + Sync {
    /// Gets ready, in the background, for changes near `path`.
    fn warm(&self, path: &Path);
    /// What the project must be trusted with before it can be checked, in the words to show.
    async fn untrusted(&self, root: &Path) -> Vec<String>;
    fn trust_changed(&self);
    fn ledger(&self, root: &Path) -> Box<dyn Ledger>;
    async fn diagnostics(&self, root: &Path, path: &Path) -> Result<String, String>;
    /// The errors that the file has now.
    async fn errors(&self, path: &Path) -> Result<Vec<Problem>, String>;
    async fn definition(&self, root: &Path, symbol: Symbol<'_>) -> Result<String, String>;
    async fn references(&self, root: &Path, symbol: Symbol<'_>) -> Result<String, String>;
    async fn rename(
        &self,
        root: &Path,
        symbol: Symbol<'_>,
        to: &str,
    ) -> Result<Refactoring, String>;
    /// The imports to rewrite when a file moves, by the paths before the move.
    async fn move_file(&self, root: &Path, from: &Path, to: &Path) -> Result<Refactoring, String>;
    fn outline(&self, path: &Path, text: &str) -> Result<String, String>;
}

/// One turn's account of the changes that are the agent's own. `None` for paths means that a
/// command runs, which may touch anything.
#[async_trait]
pub trait Ledger: Send {
    async fn before_change(&mut self, paths: Option<&[PathBuf]>);
    async fn after_change(&mut self, paths: Option<&[PathBuf]>);
    /// Gives the next verdict a head start.
    fn start_check(&self);
    /// The effect of all changes since the last verdict, or `None` if there is nothing to tell.
    async fn verdict(&mut self, deadline: Duration) -> Option<Verdict>;
    /// A full check, whose new errors are all that remain of the agent's making.
    async fn finish(&mut self, deadline: Duration) -> Option<Verdict>;
}

/// A file that is open in the editor.
#[derive(Clone)]
pub struct Buffer {
    /// Without a BOM.
    pub text: Arc<str>,
    pub version: i32,
    /// Whether it has changes that are not saved.
    pub modified: bool,
}

/// How an editor took an edit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Applied {
    Saved,
    /// A plain LSP client cannot be asked to save.
    Unsaved,
    /// The buffer is no longer at that version, and nothing was changed.
    Stale,
    /// The editor takes no edits, and the buffer has nothing to lose.
    UseDisk,
}

#[async_trait]
pub trait Editor: Send + Sync {
    fn buffer(&self, path: &Path) -> Option<Buffer>;
    /// Brings [`Editor::buffer`] up to date, for an editor that has to be asked.
    async fn look_at(&self, _path: &Path) {}

    /// Whether the user has saved `path` since `time`.
    fn saved_since(&self, path: &Path, time: Instant) -> bool;
    /// Turns `buffer` into `text`. On success [`Editor::buffer`] already shows the result.
    async fn apply(&self, path: &Path, buffer: &Buffer, text: &str) -> Result<Applied, String>;
}
