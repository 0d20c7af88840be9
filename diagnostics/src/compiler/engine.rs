//! Keeps one compiler running: fetches it, starts it on first use and again after a crash.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::fetch::Package;
use super::handshake::{self, Legend};
use super::install::{self, Install};
use super::native::Native;
use super::process::Process;
use super::rpc::Connection;
use super::{Compiler, tsserver};
use crate::host::Host;
use crate::kind::folder;
use crate::project::bounds::is_too_wide;
use crate::text::to_uri;
use crate::{Error, Launch, Result};

/// A start that failed is not tried again at every keystroke.
const RETRY_AFTER: Duration = Duration::from_secs(5);
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(60);

type Start = Shared<BoxFuture<'static, Result<Arc<Compiler>, (Error, Instant)>>>;

pub struct Engine {
    starter: Arc<Starter>,
    start: Mutex<Option<Start>>,
}

struct Starter {
    host: Arc<Host>,
    install: Install,
    top: PathBuf,
    /// Cancelled when the engine is stopped for good.
    retired: CancellationToken,
}

impl Engine {
    pub fn new(host: Arc<Host>, install: Install, top: PathBuf) -> Self {
        let starter = Starter { retired: host.stopped.child_token(), host, install, top };
        Self { starter: Arc::new(starter), start: Mutex::default() }
    }

    pub async fn compiler(&self) -> Result<Arc<Compiler>> {
        let start = {
            let mut slot = self.start.lock();
            let is_usable = |start: &Start| match start.peek() {
                None => true,
                Some(Ok(compiler)) => compiler.is_alive(),
                Some(Err((_, failed))) => failed.elapsed() < RETRY_AFTER,
            };
            slot.take_if(|start| !is_usable(start));
            slot.get_or_insert_with(|| self.begin()).clone()
        };
        start.await.map_err(|(error, _)| error)
    }

    /// The compiler, if it has started. One that is still starting has read no file yet.
    pub fn running(&self) -> Option<Arc<Compiler>> {
        self.start.lock().as_ref()?.peek()?.clone().ok()
    }

    /// Stops it for good. Whoever was using it sees a crash.
    pub fn retire(&self) -> impl Future<Output = ()> + use<> {
        self.starter.retired.cancel();
        let start = self.start.lock().clone();
        async move {
            if let Some(start) = start
                && let Ok(compiler) = start.await
            {
                compiler.stop().await;
            }
        }
    }

    fn begin(&self) -> Start {
        let starter = self.starter.clone();
        let start = async move {
            let started = starter.retired.run_until_cancelled(starter.start()).await;
            let started = started.unwrap_or(Err(Error::Crashed));
            started.map(Arc::new).map_err(|error| (error, Instant::now()))
        };
        let start = start.boxed().shared();
        // A download goes on even if the request that began it is cancelled.
        tokio::spawn(start.clone());
        start
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.starter.retired.cancel();
    }
}

impl Starter {
    async fn start(&self) -> Result<Compiler> {
        let Install { version, package: Some(package) } = &self.install else {
            return self.start_pinned().await;
        };
        if self.install.needs_node() {
            return self.start_tsserver(package).await;
        }
        let own = match install::native_executable(package) {
            Some(executable) => self.start_native(self.install.clone(), executable).await,
            None => Err(Error::Unavailable(format!(
                "TypeScript {version} is installed without its executable for this system"
            ))),
        };
        let Err(Error::Unavailable(reason)) = own else { return own };
        let mut compiler = self.start_pinned().await?;
        let pinned = &compiler.install.version;
        compiler.note = Some(format!("Checked with TypeScript {pinned}, because {reason}."));
        Ok(compiler)
    }

    async fn start_pinned(&self) -> Result<Compiler> {
        let package = Package::native_compiler()?.ensure(&self.host).await?;
        self.start_native(Install::pinned(), install::executable(&package)).await
    }

    async fn start_native(&self, install: Install, executable: PathBuf) -> Result<Compiler> {
        let args = vec!["--lsp".into(), "--stdio".into()];
        self.launch(install, executable, args, Vec::new()).await
    }

    async fn start_tsserver(&self, package: &Path) -> Result<Compiler> {
        let version = &self.install.version;
        let node = find_node().ok_or_else(|| {
            Error::Unavailable(format!("TypeScript {version} needs Node.js, which is not on PATH"))
        })?;
        // Otherwise the language server would quietly take another version.
        if !package.join("lib/tsserver.js").is_file() {
            let package = package.display();
            return Err(Error::Unavailable(format!("{package} has no lib/tsserver.js")));
        }
        let server = Package::language_server().ensure(&self.host).await?;
        let args = vec![server.join("lib").join("cli.mjs").into(), "--stdio".into()];
        self.launch(self.install.clone(), node, args, vec![server, package.into()]).await
    }

    async fn launch(
        &self,
        install: Install,
        program: PathBuf,
        args: Vec<OsString>,
        mut readable: Vec<PathBuf>,
    ) -> Result<Compiler> {
        // The folder above `bin` or `lib` is the program's whole installation.
        let installation = folder(folder(&program));
        readable
            .push(if is_too_wide(installation) { folder(&program) } else { installation }.into());
        readable.extend(self.surroundings());
        let attempt = |is_last| {
            self.attempt(install.clone(), program.clone(), args.clone(), readable.clone(), is_last)
        };
        // One that was killed while it started must not leave the next edits unchecked.
        match attempt(false).await {
            Err(Error::Crashed) => attempt(true).await,
            outcome => outcome,
        }
    }

    async fn attempt(
        &self,
        install: Install,
        program: PathBuf,
        args: Vec<OsString>,
        readable: Vec<PathBuf>,
        is_last: bool,
    ) -> Result<Compiler> {
        let version = install.version.clone();
        let failed = |reason: String| {
            Error::Unavailable(format!("TypeScript {version} could not be started: {reason}"))
        };
        let io_failed = |error: std::io::Error| failed(error.to_string());
        let scratch_dir = tempfile::Builder::new().prefix("tenon-").tempdir().map_err(io_failed)?;
        let scratch = scratch_dir.path().canonicalize().map_err(io_failed)?;
        let options = match install.package.as_ref().filter(|_| install.needs_node()) {
            Some(package) => tsserver::prepare(package, &scratch).map_err(io_failed)?,
            None => json!({ "disablePushDiagnostics": true, "logVerbosity": 5 }),
        };
        let launch = Launch {
            program,
            args,
            env: vec![("TMPDIR".into(), scratch.clone().into())],
            cwd: self.top.clone(),
            origin: install.origin(),
            readable,
            scratch,
        };
        let command = self.host.config.launcher.command(&launch).await.map_err(failed)?;

        let closed = self.retired.child_token();
        let unless_started = closed.clone().drop_guard();
        let (process, stdout, stdin) =
            Process::spawn(command, scratch_dir, closed.clone()).map_err(io_failed)?;
        let host = self.host.clone();
        let lsp = Connection::new(stdout, stdin, closed.clone(), move |connection, incoming| {
            if tsserver::reports_exit(&incoming) {
                connection.close();
            }
            handshake::answer(&host, connection, incoming);
        });
        let greeting = self.greet(&lsp, &install, options, &launch.scratch, closed);
        let reason = match tokio::time::timeout(HANDSHAKE_LIMIT, greeting).await {
            Ok(Ok((legend, native))) => {
                unless_started.disarm();
                let (note, shown, scratch) = (None, Mutex::default(), launch.scratch);
                let compiler =
                    Compiler { install, note, scratch, lsp, native, legend, shown, process };
                compiler.settings_changed(&self.host.editor.lock().settings);
                return Ok(compiler);
            }
            Ok(Err(_)) if !is_last => return Err(Error::Crashed),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "it does not answer".into(),
        };
        lsp.close();
        process.ended().await;
        Err(failed(process.complaint().unwrap_or(reason)))
    }

    async fn greet(
        &self,
        lsp: &Connection,
        install: &Install,
        options: Value,
        scratch: &Path,
        closed: CancellationToken,
    ) -> Result<(Legend, Option<Native>)> {
        let editor = self.host.editor.lock().clone();
        let is_native = !install.needs_node();
        let params = json!({
            // In a sandbox, Tenon's process id would mean nothing.
            "processId": null,
            "rootUri": to_uri(&self.top),
            "capabilities": handshake::client_capabilities(&editor.capabilities, is_native),
            "initializationOptions": options,
        });
        let server: Value = lsp.request("initialize", &params).await?;
        lsp.notify("initialized", &json!({}));
        let native = if is_native {
            Some(Native::connect(lsp, scratch, install.release() == (7, 0), closed).await?)
        } else {
            tsserver::connect(lsp, scratch).await?;
            None
        };
        Ok((Legend::new(&server["capabilities"]), native))
    }

    /// The workspace, the repository around it, and the `node_modules` that imports can reach.
    fn surroundings(&self) -> Vec<PathBuf> {
        let repository = self.top.ancestors().find(|dir| dir.join(".git").exists());
        let mut folders =
            vec![repository.filter(|dir| !is_too_wide(dir)).unwrap_or(&self.top).into()];
        for modules in self.top.ancestors().map(|dir| dir.join("node_modules")) {
            let Ok(real) = modules.canonicalize() else { continue };
            folders.extend([modules, real]);
        }
        folders.dedup();
        folders
    }
}

pub fn find_node() -> Option<PathBuf> {
    let found = which::which_global("node").ok()?;
    let real = found.canonicalize().ok()?;
    if real.file_stem() == found.file_stem() && !folder(&found).ends_with("shims") {
        return Some(real);
    }
    // A version manager's shim needs files that a confined compiler cannot read.
    let asked =
        std::process::Command::new(&found).args(["-p", "process.execPath"]).output().ok()?;
    let path = PathBuf::from(String::from_utf8_lossy(&asked.stdout).trim());
    Some(if path.is_file() { path } else { found })
}

/// Whether what Tenon brings for this compiler is on disk already.
pub fn is_fetched(install: &Install, cache: &Path) -> bool {
    match install.package {
        None => Package::native_compiler().is_ok_and(|package| package.dir(cache).is_dir()),
        Some(_) => !install.needs_node() || Package::language_server().dir(cache).is_dir(),
    }
}
