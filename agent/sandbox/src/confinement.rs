//! Finds out how this machine can confine a program.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;
use tokio::sync::OnceCell;

use crate::bounds::{Bounds, Right, system_program};
use crate::helper::{Network, Spec};
use crate::wrappers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    Bubblewrap(&'static Path),
    Landlock,
    Seatbelt,
    None,
}

/// A program to run with no network, and with one folder to write in.
pub struct Program<'a> {
    pub path: &'a Path,
    pub args: &'a [OsString],
    pub cwd: &'a Path,
    pub readable: &'a [PathBuf],
    pub scratch: &'a Path,
}

impl Confinement {
    /// The strongest that works here. Each is tried, since being installed does not mean allowed.
    pub async fn detect() -> Self {
        static FOUND: OnceCell<Confinement> = OnceCell::const_new();
        let find = || async {
            let bubblewrap =
                system_program("bwrap").map(|it| Self::Bubblewrap(Box::leak(it.into())));
            let native = if cfg!(target_os = "macos") { Self::Seatbelt } else { Self::Landlock };
            for candidate in bubblewrap.into_iter().chain([native]) {
                if cfg!(unix) && candidate.works().await {
                    return candidate;
                }
            }
            Self::None
        };
        *FOUND.get_or_init(find).await
    }

    pub fn is_available(self) -> bool {
        self != Self::None
    }

    /// The command that runs `program` read-only. The caller gives it its environment and stdio.
    pub fn read_only(self, program: &Program<'_>) -> Command {
        let mut bounds = Bounds::base();
        for path in program.readable.iter().map(PathBuf::as_path).chain([program.cwd, program.path])
        {
            bounds.set(path, Right::Read);
            bounds.reveal(path);
        }
        bounds.hide_credentials();
        bounds.set(program.scratch, Right::Write);
        let line = [program.path.into()].into_iter().chain(program.args.iter().cloned()).collect();
        let (spec, line) = self.wrap(bounds, program.cwd, None, Network::Closed, line);
        let mut command = spec.command(&line);
        command.current_dir(program.cwd);
        command
    }

    /// What the helper must do, and run, to keep `line` within `bounds`.
    pub(crate) fn wrap(
        self,
        bounds: Bounds,
        cwd: &Path,
        tmp: Option<&Path>,
        network: Network,
        line: Vec<OsString>,
    ) -> (Spec, Vec<OsString>) {
        let wrapper = match self {
            Self::Bubblewrap(program) => wrappers::bubblewrap(program, &bounds, cwd, tmp, network),
            Self::Seatbelt => wrappers::seatbelt(&bounds, network),
            Self::Landlock | Self::None => Vec::new(),
        };
        let spec = Spec {
            landlock: (self == Self::Landlock).then_some(bounds),
            network: self.is_available().then_some(network),
            ..Spec::default()
        };
        (spec, [wrapper, line].concat())
    }

    async fn works(self) -> bool {
        let line = ["/bin/sh", "-c", ":"].map(OsString::from).into();
        let (spec, line) = self.wrap(Bounds::base(), Path::new("/"), None, Network::Closed, line);
        let mut command = spec.command(&line);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command.status().await.is_ok_and(|status| status.success())
    }
}

impl fmt::Display for Confinement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Bubblewrap(_) => "bubblewrap",
            Self::Landlock => "Landlock",
            Self::Seatbelt => "sandbox-exec",
            Self::None => "none works on this machine",
        })
    }
}
