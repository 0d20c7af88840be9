//! Lets the embedding program decide how, and whether, a compiler runs.

use std::ffi::OsString;
use std::path::PathBuf;

use async_trait::async_trait;
use serde::Serialize;
use tokio::process::Command;

/// Whose code a compiler is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Tenon fetched it and checked its hash.
    Pinned,
    /// It comes from the project's `node_modules`, so it may do anything.
    Project,
}

/// A compiler that is about to start. It needs no network, and ends when its stdin closes.
#[derive(Clone, Debug)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// Variables that it needs on top of a basic environment.
    pub env: Vec<(OsString, OsString)>,
    /// The top of the workspace.
    pub cwd: PathBuf,
    pub origin: Origin,
    /// The folders that it must be able to read.
    pub readable: Vec<PathBuf>,
    /// The one folder that it writes, at the same path for both sides: it makes a socket there.
    pub scratch: PathBuf,
}

#[async_trait]
pub trait Launcher: Send + Sync {
    /// The command that runs `launch`, or why it may not run. The caller sets up stdio.
    async fn command(&self, launch: &Launch) -> Result<Command, String>;
}
