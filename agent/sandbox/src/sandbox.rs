//! One project's bounds, and the commands that run within them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{fs, io};

use parking_lot::Mutex;
use tempfile::TempDir;

use crate::bounds::{Bounds, Right, system_program};
use crate::git::Git;
use crate::guard::Guard;
use crate::helper::{Network, Spec};
use crate::network::{Ask, Gate, Permits};
use crate::places::{Access, Place, Places};
use crate::process::{Ending, Launch, Leash, Process};
use crate::{Confinement, environment};

/// How programs say that they met a wall.
const SYMPTOMS: &[&str] = &[
    "Read-only file system",
    "Permission denied",
    "Operation not permitted",
    "resource busy",
    "EROFS",
    "EACCES",
    "EPERM",
    "EAI_AGAIN",
    "ENOTFOUND",
    "resolve host",
    "name resolution",
];

pub struct Config {
    pub root: PathBuf,
    pub confinement: Confinement,
    /// Variables that no command gets.
    pub secret_variables: Vec<String>,
    /// Tenon's own folders, which neither commands nor file tools may use.
    pub own_folders: Vec<PathBuf>,
    /// Keeps the caches of package managers, and protected files that were set aside.
    pub state: PathBuf,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Sandboxed,
    /// Only temporary files and caches can be written.
    ReadOnly,
    Unconfined,
}

pub struct Request<'a> {
    pub line: &'a str,
    pub mode: Mode,
    /// Without one it is a background command, which lasts as long as anything that it starts.
    pub timeout: Option<Duration>,
    /// Without it, nothing beyond the sandbox is reached.
    pub ask: Option<Ask>,
    pub env: Vec<(String, OsString)>,
    /// Hidden places that this command alone may read, and whether it may write there.
    pub revealed: Vec<(PathBuf, bool)>,
}

pub struct Sandbox {
    config: Config,
    places: Arc<Places>,
    caches: PathBuf,
    shell: PathBuf,
    guards: Mutex<Vec<Weak<Guard>>>,
    #[cfg(target_os = "linux")]
    listeners: Arc<crate::linux::Listeners>,
    tmp: Arc<TempDir>,
}

impl Sandbox {
    pub async fn new(config: Config) -> io::Result<Self> {
        let (root, tmp) =
            (config.root.canonicalize()?, tempfile::Builder::new().prefix("tenon-").tempdir()?);
        fs::create_dir_all(config.state.join("caches"))?;
        let caches = config.state.join("caches").canonicalize()?;
        let git = Git::of(&root).await;

        let mut bounds = Bounds::base();
        let packages: Vec<_> = root.ancestors().map(|it| it.join("node_modules")).collect();
        git.top.iter().chain(&git.settings).chain(&packages).for_each(|path| bounds.reveal(path));
        bounds.set(&root, Right::Write);
        bounds.hide_credentials();
        config.readable.iter().for_each(|path| bounds.set(path, Right::Read));
        let writable =
            config.writable.iter().chain(&git.folders).chain([&root]).map(PathBuf::as_path);
        writable.chain([tmp.path()]).for_each(|path| bounds.set(path, Right::Write));
        config.own_folders.iter().for_each(|path| bounds.set(path, Right::Hide));
        bounds.set(&caches, Right::Write);

        let places = Places {
            own_folders: config
                .own_folders
                .iter()
                .filter_map(|it| it.canonicalize().ok())
                .collect(),
            tmp: tmp.path().canonicalize()?,
            replaces_tmp: matches!(config.confinement, Confinement::Bubblewrap(_)),
            root,
            bounds,
            git,
        };
        Ok(Self {
            places: places.into(),
            shell: system_program("bash").unwrap_or("/bin/sh".into()),
            guards: Mutex::default(),
            #[cfg(target_os = "linux")]
            listeners: Arc::default(),
            tmp: tmp.into(),
            config,
            caches,
        })
    }

    pub fn classify(&self, path: &Path, access: Access) -> io::Result<Place> {
        self.places.classify(path, access)
    }

    /// Tells the guards of running commands that the protected files are as they should be.
    pub fn accept_changes(&self) {
        self.guards.lock().iter().filter_map(Weak::upgrade).for_each(|guard| guard.accept());
    }

    pub fn spawn(&self, request: Request<'_>) -> io::Result<Process> {
        let Places { root, tmp, .. } = &*self.places;
        let is_confined = request.mode != Mode::Unconfined;
        if is_confined && !self.config.confinement.is_available() {
            return Err(io::Error::other("this machine has no sandbox"));
        }
        let script = format!(
            "{}{}",
            if request.timeout.is_none() { "trap wait EXIT; " } else { "" },
            request.line
        );
        let line: Vec<OsString> = vec![self.shell.clone().into(), "-c".into(), script.into()];
        let ((spec, line), guard) = match is_confined {
            true => {
                let (mut bounds, guard) = self.bounds(request.mode);
                for (path, writes) in &request.revealed {
                    bounds.set(path, if *writes { Right::Write } else { Right::Read });
                }
                (self.config.confinement.wrap(bounds, root, Some(tmp), Network::Gated, line), guard)
            }
            false => ((Spec::default(), line), None),
        };

        let (leash, helper_end) = Leash::new()?;
        let permits = Arc::new(Permits::new(request.ask));
        let ending = permits.ended.clone().drop_guard();
        let mut command = Spec { is_supervised: true, ..spec }.command(&line);
        command.envs(request.env).current_dir(root).stdin(helper_end);
        environment::unattended(&mut command, &self.config.secret_variables);
        if is_confined {
            let gate = Gate::open(permits.clone())?.address;
            environment::confined(&mut command, tmp, &self.caches, gate);
            #[cfg(target_os = "linux")]
            {
                let (places, listeners) = (self.places.clone(), self.listeners.clone());
                crate::linux::Broker { permits: permits.clone(), places, listeners, gate }
                    .start(leash.0.try_clone()?);
            }
        }

        let (root, aside, asked) =
            (root.clone(), self.config.state.join("set-aside"), permits.clone());
        let explain = Box::new(move |how: &Ending, output: &str| {
            drop(ending);
            let mut notes = guard.map(|it| it.restore(&root, &aside)).unwrap_or_default();
            let refused = asked.refused();
            if !refused.is_empty() {
                notes.push(format!("The user did not let it connect to {}.", refused.join(", ")));
            } else if is_confined
                && *how != Ending::Exited(0)
                && SYMPTOMS.iter().any(|it| output.contains(it))
            {
                notes.push(walls(request.mode).into());
            }
            notes
        });
        Process::start(Launch {
            command,
            leash,
            timeout: request.timeout,
            permits,
            tmp: self.tmp.clone(),
            explain,
        })
    }

    /// The bounds of one command, and a guard for the protected paths that they do not cover.
    fn bounds(&self, mode: Mode) -> (Bounds, Option<Arc<Guard>>) {
        let mut bounds = self.places.bounds.clone();
        if mode == Mode::ReadOnly {
            return (bounds.read_only(&[&self.places.tmp, &self.caches]), None);
        }
        let mut guarded = self.places.protected();
        if self.config.confinement != Confinement::Landlock {
            for path in guarded.extract_if(.., |it| it.canonicalize().is_ok_and(|real| real == *it))
            {
                // A folder that is a mount cannot be renamed to make way for another.
                let above = path
                    .ancestors()
                    .skip(1)
                    .filter(|it| self.places.bounds.right(it) == Right::Write);
                above.for_each(|folder| bounds.set(folder, Right::Write));
                bounds.set(&path, Right::Read);
            }
        }
        let guard =
            Arc::new(Guard::new(guarded, |it| self.places.bounds.right(it) == Right::Write));
        let mut guards = self.guards.lock();
        guards.retain(|it| it.strong_count() > 0);
        guards.push(Arc::downgrade(&guard));
        (bounds, Some(guard))
    }
}

fn walls(mode: Mode) -> &'static str {
    match mode {
        Mode::ReadOnly => "This ran in the read-only sandbox, where only $TMPDIR can be written.",
        _ => {
            "The sandbox may be the cause. It lets commands write only in the project and $TMPDIR, keeps git \
             hooks and editor settings as they are, hides the home folder, and reaches hosts only through \
             $HTTPS_PROXY. If the command needs more, run it again with unsandboxed, and the user is asked."
        }
    }
}
