//! The process between Tenon and a command. It confines itself, starts the command, and ends all
//! that the command started: when the command exits, and when its own stdin closes. Tenon holds the
//! other end of that, so nothing outlives Tenon, however it dies.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{ChildStdin, Command, Stdio, exit};
use std::time::Duration;
use std::{env, thread};

use serde::{Deserialize, Serialize};

use crate::bounds::Bounds;

const FLAG: &str = "--sandbox-helper";
/// How long a command has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Network {
    Closed,
    /// Tenon decides about each connection.
    Gated,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Spec {
    pub landlock: Option<Bounds>,
    pub network: Option<Network>,
    /// If not, the helper becomes the command, which keeps its stdin.
    pub is_supervised: bool,
    /// Whether a supervised command gets what is written to the helper's stdin.
    pub relays_input: bool,
}

impl Spec {
    pub fn command(&self, line: &[OsString]) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(own_executable());
        command.arg(FLAG).arg(serde_json::to_string(self).unwrap_or_default()).args(line);
        command
    }
}

/// On Linux this name still works after an upgrade has replaced the file.
pub fn own_executable() -> PathBuf {
    if cfg!(target_os = "linux") {
        "/proc/self/exe".into()
    } else {
        env::current_exe().unwrap_or_default()
    }
}

/// Returns only if this process was not started as a helper.
pub fn run_helper_if_asked() {
    let mut args = env::args_os().skip(1);
    if args.next().is_some_and(|it| it == FLAG) {
        exit(run(args).unwrap_or_else(|error| {
            eprintln!("tenon: the command could not start: {error}");
            126
        }));
    }
}

fn run(mut args: impl Iterator<Item = OsString>) -> io::Result<i32> {
    let spec: Spec = serde_json::from_slice(args.next().unwrap_or_default().as_encoded_bytes())?;
    let program = args.next().unwrap_or_default();
    let mut command = Command::new(&program);
    command.args(args);
    #[cfg(target_os = "linux")]
    crate::linux::confine(&spec)?;
    if !spec.is_supervised {
        return system::replace(command);
    }
    command.stdin(if spec.relays_input { Stdio::piped() } else { Stdio::null() });
    let named = |error| io::Error::other(format!("{}: {error}", program.display()));
    system::supervise(system::start(&mut command).map_err(named)?)
}

/// Returns when Tenon lets go of this process's stdin. What it wrote there is passed on to `input`,
/// by another thread, since the command may have stopped reading.
fn until_released(input: Option<ChildStdin>) {
    let Some(mut input) = input else { return drop(io::stdin().read_exact(&mut [0])) };
    let (sender, chunks) = std::sync::mpsc::channel::<Vec<u8>>();
    thread::spawn(move || chunks.iter().try_for_each(|it| input.write_all(&it)));
    let mut chunk = vec![0; 64 << 10];
    while let Ok(length @ 1..) = io::stdin().read(&mut chunk) {
        sender.send(chunk[..length].to_vec()).ok();
    }
    drop(sender);
    thread::sleep(GRACE);
}
