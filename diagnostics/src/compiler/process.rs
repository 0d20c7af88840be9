//! A compiler's process. It ends when its stdin closes, so it cannot outlive Tenon.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio_util::sync::CancellationToken;

/// How long it has to end by itself, and take its own children along, before it is killed.
const GRACE: Duration = Duration::from_secs(1);

pub struct Process {
    ended: CancellationToken,
    /// The first thing that it wrote to stderr.
    complaint: Arc<Mutex<Option<String>>>,
}

impl Process {
    /// Ends the process when `closed` is cancelled, and cancels that when it ends.
    pub fn spawn(
        mut command: Command,
        scratch: TempDir,
        closed: CancellationToken,
    ) -> std::io::Result<(Self, ChildStdout, ChildStdin)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C in a terminal is for Tenon to handle.
        #[cfg(unix)]
        command.process_group(0);
        let mut child = command.kill_on_drop(true).spawn()?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(std::io::ErrorKind::BrokenPipe.into());
        };
        let process = Self { ended: CancellationToken::new(), complaint: Arc::default() };

        let complaint = process.complaint.clone();
        let log = tokio::spawn(async move {
            let mut lines = BufReader::new(stderr).split(b'\n');
            while let Ok(Some(line)) = lines.next_segment().await {
                let line = String::from_utf8_lossy(&line);
                tracing::debug!("compiler: {line}");
                if !line.trim().is_empty() {
                    complaint.lock().get_or_insert_with(|| crate::text::clip(&line).into());
                }
            }
        });
        let ended = process.ended.clone();
        tokio::spawn(async move {
            closed.run_until_cancelled(child.wait()).await;
            closed.cancel();
            if tokio::time::timeout(GRACE, child.wait()).await.is_err() {
                child.kill().await.ok();
            }
            tokio::time::timeout(GRACE, log).await.ok();
            drop(scratch);
            ended.cancel();
        });
        Ok((process, stdout, stdin))
    }

    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }

    pub fn complaint(&self) -> Option<String> {
        self.complaint.lock().clone()
    }
}
