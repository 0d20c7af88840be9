//! A program that Tenon talks to on its stdio. It is not confined, but it ends, with all that it
//! started, when its stdin closes. So it cannot outlive Tenon.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::task::JoinHandle;

use crate::helper::Spec;

pub struct Leashed<'a> {
    pub line: Vec<OsString>,
    pub folder: &'a Path,
    /// Variables that it does not inherit.
    pub hidden: &'a [String],
    pub env: Vec<(String, OsString)>,
}

/// The most telling line of its stderr.
pub struct Complaint(JoinHandle<String>);

impl Leashed<'_> {
    pub fn spawn(self) -> io::Result<(ChildStdout, ChildStdin, Complaint)> {
        let spec = Spec { is_supervised: true, relays_input: true, ..Spec::default() };
        let mut command = spec.command(&self.line);
        for name in self.hidden {
            command.env_remove(name);
        }
        command.envs(self.env).current_dir(self.folder);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = child.spawn()?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let complaint = tokio::spawn(async move {
            let (mut lines, mut found) = (BufReader::new(stderr).split(b'\n'), String::new());
            while let Ok(Some(line)) = lines.next_segment().await {
                if !found.to_lowercase().contains("error") && !line.trim_ascii().is_empty() {
                    found = String::from_utf8_lossy(&line[..line.len().min(300)]).into();
                }
            }
            child.wait().await.ok();
            found
        });
        Ok((stdout, stdin, Complaint(complaint)))
    }
}

impl Complaint {
    /// For a program that has ended, or is about to.
    pub async fn words(self) -> Option<String> {
        let said = tokio::time::timeout(Duration::from_millis(500), self.0).await;
        said.ok()?.ok().filter(|it| !it.is_empty())
    }
}
