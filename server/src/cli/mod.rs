//! The commands that a terminal or a script runs.

pub mod auth;
pub mod check;
pub mod devices;
pub mod doctor;
pub mod mcp;
pub mod prompt;
mod render;
pub mod run;
pub mod sessions;
pub mod terminal;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use tenon_agent::language::{Applied, Buffer, Editor};
use tenon_agent::settings::Overrides;
use tenon_agent::{Agent, Error, Home};

use crate::typescript::TypeScript;

/// The exit code for a failure, and for errors that remain.
pub const FAILED: u8 = 1;
/// The exit code for bad arguments or settings.
pub const USAGE: u8 = 2;

/// A terminal has no buffers.
struct NoEditor;

#[async_trait::async_trait]
impl Editor for NoEditor {
    fn buffer(&self, _: &Path) -> Option<Buffer> {
        None
    }

    fn saved_since(&self, _: &Path, _: Instant) -> bool {
        false
    }

    async fn apply(&self, _: &Path, _: &Buffer, _: &str) -> Result<Applied, String> {
        Ok(Applied::Stale)
    }
}

fn agent(home: Home, overrides: Overrides) -> Result<(Arc<Agent>, Arc<TypeScript>), Error> {
    let typescript = Arc::new(TypeScript::new(&home, overrides.trust));
    let agent = Agent::new(home, overrides, typescript.clone(), Arc::new(NoEditor))?;
    if let Some(warning) = agent.warning() {
        eprintln!("{warning}");
    }
    Ok((agent, typescript))
}

/// The root that `--main`, or else `-C`, names.
fn root(is_main: bool, dir: &Path) -> std::path::PathBuf {
    if is_main { tenon_agent::MAIN.into() } else { Path::new(".").join(dir) }
}

/// Reads an argument as the settings would spell it.
fn choice<T: serde::de::DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.to_lowercase().into())
}

/// Resolves at each Ctrl+C, and at a request to terminate.
struct Interrupts {
    #[cfg(unix)]
    signals: [tokio::signal::unix::Signal; 2],
}

impl Interrupts {
    #[cfg(unix)]
    fn new() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { signals: [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?] })
    }

    #[cfg(unix)]
    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.signals;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }

    #[cfg(not(unix))]
    fn new() -> std::io::Result<Self> {
        Ok(Self {})
    }

    #[cfg(not(unix))]
    async fn next(&mut self) {
        let _ = tokio::signal::ctrl_c().await;
    }
}
