//! What the sessions of one root share: the turn to change files, the sandbox and the checkpoints.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tenon_checkpoint::{Store, Tracker};
use tenon_sandbox::{Config, Confinement, Sandbox};

use crate::mcp::Pools;
use crate::mentions::Mentions;
use crate::settings::Settings;
use crate::{Error, Home, files, library};

/// Past this, the contents that were used longest ago are dropped.
const CHECKPOINT_BYTES: u64 = 2 << 30;

pub struct Project {
    pub root: PathBuf,
    /// It is the main chat's folder.
    pub is_main: bool,
    home: Home,
    /// Held while an edit or a command runs, so that every change has one author.
    pub changing: tokio::sync::Mutex<()>,
    /// The project's claims that the user has turned down, so as not to ask at every turn.
    pub distrusted: Mutex<Vec<String>>,
    sandbox: tokio::sync::Mutex<Option<(Bounds, Arc<Sandbox>)>>,
    checkpoints: Mutex<Option<(Store, Tracker)>>,
    pub mentions: Mentions,
    pub servers: Pools,
}

/// The settings that a sandbox is built from.
#[derive(Clone, PartialEq)]
struct Bounds {
    secret_variables: Vec<String>,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
}

impl Project {
    pub fn new(root: PathBuf, is_main: bool, home: Home) -> Self {
        Self {
            root,
            is_main,
            home,
            changing: Default::default(),
            distrusted: Default::default(),
            sandbox: Default::default(),
            checkpoints: Default::default(),
            mentions: Default::default(),
            servers: Default::default(),
        }
    }

    pub async fn sandbox(&self, settings: &Settings) -> io::Result<Arc<Sandbox>> {
        let resolve =
            |paths: &[PathBuf]| paths.iter().map(|it| files::absolute(&self.root, it)).collect();
        let bounds = Bounds {
            secret_variables: settings.endpoints().key_variables(),
            readable: resolve(
                &[library::skill_folders(&self.home), settings.sandbox.readable.clone()].concat(),
            ),
            writable: resolve(&settings.sandbox.writable),
        };
        let mut current = self.sandbox.lock().await;
        if let Some((_, sandbox)) = current.as_ref().filter(|it| it.0 == bounds) {
            return Ok(sandbox.clone());
        }
        let Bounds { secret_variables, readable, writable } = bounds.clone();
        let name = files::hash(self.root.as_os_str().as_encoded_bytes());
        let config = Config {
            secret_variables,
            readable,
            writable,
            own_folders: self.home.folders(),
            state: self.home.cache.join("sandbox").join(name),
            root: self.root.clone(),
            confinement: Confinement::detect().await,
        };
        let sandbox = Arc::new(Sandbox::new(config).await?);
        *current = Some((bounds, sandbox.clone()));
        Ok(sandbox)
    }

    /// Tells the guard of a background command that the protected files are as they should be.
    pub async fn accept_changes(&self) {
        if let Some((_, sandbox)) = &*self.sandbox.lock().await {
            sandbox.accept_changes();
        }
    }

    /// Opened at the first change, so that a turn that only reads does not pay for it.
    pub fn checkpoints(&self) -> Result<(Store, Tracker), Error> {
        let mut slot = self.checkpoints.lock();
        if let Some(open) = &*slot {
            return Ok(open.clone());
        }
        let store = Store::open(&self.home.data, CHECKPOINT_BYTES)?;
        Ok(slot.insert((store.clone(), Tracker::new(self.root.clone(), store))).clone())
    }

    /// Ends what the sandbox still runs, and removes its temporary folder.
    pub async fn close(&self) {
        self.servers.stop();
        self.sandbox.lock().await.take();
    }
}
