//! A root's compilers: one for each installation of TypeScript that its files use.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::join_all;
use parking_lot::Mutex;

use crate::Install;
use crate::compiler::Compiler;
use crate::compiler::engine::Engine;
use crate::host::Host;

pub struct Engines {
    host: Arc<Host>,
    top: PathBuf,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    engines: Vec<(Install, Arc<Engine>)>,
    by_dir: HashMap<PathBuf, Arc<Engine>>,
}

impl Engines {
    pub fn new(host: Arc<Host>, top: PathBuf) -> Self {
        Self { host, top, known: Mutex::default() }
    }

    pub fn for_dir(&self, dir: &Path) -> Arc<Engine> {
        let Known { engines, by_dir } = &mut *self.known.lock();
        if let Some(engine) = by_dir.get(dir) {
            return engine.clone();
        }
        let install = Install::for_dir(dir);
        let at = engines.iter().position(|(known, _)| *known == install).unwrap_or_else(|| {
            let engine = Engine::new(self.host.clone(), install.clone(), self.top.clone());
            engines.push((install, Arc::new(engine)));
            engines.len() - 1
        });
        by_dir.insert(dir.into(), engines[at].1.clone());
        engines[at].1.clone()
    }

    /// A library is read by the compiler of the code that uses it, whichever it was written for.
    pub fn for_library(&self, path: &Path, root: &Path) -> Arc<Engine> {
        let owner: PathBuf = path.iter().take_while(|part| *part != "node_modules").collect();
        self.for_dir(if owner != path && owner.starts_with(root) { &owner } else { root })
    }

    pub fn running(&self) -> Vec<Arc<Compiler>> {
        self.known.lock().engines.iter().filter_map(|(_, engine)| engine.running()).collect()
    }

    /// Stops them all at once. The future waits until they have ended.
    pub fn retire(&self) -> impl Future<Output = ()> + use<> {
        let known = std::mem::take(&mut *self.known.lock());
        let ending: Vec<_> = known.engines.iter().map(|(_, engine)| engine.retire()).collect();
        join_all(ending).map(drop)
    }
}
