//! Runs compilers read-only and with no network. Where that cannot be done, a project's own needs trust.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use parking_lot::Mutex;
use tenon_agent::Home;
use tenon_agent::settings::{self, Overrides};
use tenon_diagnostics::{Launch, Launcher, Origin};
use tenon_sandbox::{Confinement, Program};
use tokio::process::Command;

pub const CLAIM: &str = "Run the project's own TypeScript compiler, with no sandbox";

/// All that a compiler inherits, so that no key reaches it.
const INHERITED: &[&str] = &["HOME", "LANG", "PATH", "SystemRoot"];

pub struct Confined {
    home: Home,
    trusts_all: bool,
    /// The roots of sessions. Trust in one covers the compiler of the repository around it.
    roots: Mutex<HashSet<PathBuf>>,
}

impl Confined {
    pub fn new(home: Home, trusts_all: bool) -> Self {
        Self { home, trusts_all, roots: Mutex::default() }
    }

    pub fn trusts(&self, root: &Path) -> bool {
        let mut roots = self.roots.lock();
        roots.insert(root.into());
        let is_trusted = |root: &PathBuf| {
            let loaded = settings::load(&self.home, root, Overrides::default());
            loaded.is_ok_and(|it| it.settings.trusted.iter().any(|claim| claim == CLAIM))
        };
        self.trusts_all || roots.iter().filter(|it| it.starts_with(root)).any(is_trusted)
    }
}

#[async_trait]
impl Launcher for Confined {
    async fn command(&self, launch: &Launch) -> Result<Command, String> {
        let Launch { program: path, args, env, cwd, origin, readable, scratch } = launch;
        let confinement = Confinement::detect().await;
        if *origin == Origin::Project && !confinement.is_available() && !self.trusts(cwd) {
            return Err("this machine has no sandbox and the project is not trusted (see /trust and --trust)".into());
        }
        let mut command = confinement.read_only(&Program { path, args, cwd, readable, scratch });
        let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(inherited).envs(env.iter().cloned());
        Ok(command)
    }
}
