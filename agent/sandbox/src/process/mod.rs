//! A command that is running, or has run.

mod capture;
mod pipes;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::sync::{Notify, SetOnce};
use tokio_util::sync::{CancellationToken, DropGuard};

use self::capture::Capture;
pub(crate) use self::pipes::Leash;
use crate::network::Permits;

/// How long output is awaited from a process that has slipped away with the pipe.
const DRAIN: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    TimedOut,
    Stopped,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub ending: Ending,
    /// What the sandbox did, for the model and the user.
    pub notes: Vec<String>,
}

/// Makes the notes from how a command ended and the end of its output.
type Explain = Box<dyn FnOnce(&Ending, &str) -> Vec<String> + Send>;

pub(crate) struct Launch {
    pub command: Command,
    pub leash: Leash,
    pub timeout: Option<Duration>,
    pub permits: Arc<Permits>,
    pub tmp: Arc<TempDir>,
    pub explain: Explain,
}

/// Dropping it ends the command.
pub struct Process {
    shared: Arc<Shared>,
    stop: CancellationToken,
    _stop_on_drop: DropGuard,
}

struct Shared {
    capture: Mutex<Capture>,
    wrote: Notify,
    outcome: SetOnce<Outcome>,
}

impl Process {
    pub(crate) fn start(launch: Launch) -> io::Result<Self> {
        let Launch { mut command, leash, timeout, permits, tmp, explain } = launch;
        let (reader, writer) = io::pipe()?;
        let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
        drop(command);
        let mut reader = pipes::output(reader)?;
        let capture = Mutex::new(Capture::new(tmp));
        let shared = Arc::new(Shared { capture, wrote: Notify::new(), outcome: SetOnce::new() });
        let stop = CancellationToken::new();

        let state = shared.clone();
        let mut copy = tokio::spawn(async move {
            let mut bytes = Vec::with_capacity(64 << 10);
            while let Ok(1..) = reader.read_buf(&mut bytes).await {
                state.capture.lock().push(&bytes);
                state.wrote.notify_one();
                bytes.clear();
            }
        });
        let (state, stopped) = (shared.clone(), stop.clone());
        tokio::spawn(async move {
            let ending = tokio::select! {
                status = child.wait() => Ending::Exited(status.ok().and_then(|it| it.code()).unwrap_or(-1)),
                () = stopped.cancelled() => Ending::Stopped,
                () = permits.sleep(timeout.unwrap_or_default()), if timeout.is_some() => Ending::TimedOut,
            };
            leash.cut();
            child.wait().await.ok();
            tokio::time::timeout(DRAIN, &mut copy).await.ok();
            copy.abort();
            let end = state.capture.lock().end();
            state.outcome.set(Outcome { notes: explain(&ending, &end), ending }).ok();
        });
        Ok(Self { shared, _stop_on_drop: stop.clone().drop_guard(), stop })
    }

    /// The output since the last call, for showing. `None` once the command has ended.
    pub async fn live(&self) -> Option<String> {
        loop {
            let has_ended = self.outcome().is_some();
            let text = self.shared.capture.lock().take_live();
            if has_ended || !text.is_empty() {
                return Some(text).filter(|it| !it.is_empty());
            }
            tokio::select! {
                () = self.shared.wrote.notified() => {}
                _ = self.shared.outcome.wait() => {}
            }
        }
    }

    /// The output since the last call. Of much, the start and the end, and where to find it all.
    pub fn read(&self) -> String {
        self.shared.capture.lock().take_unread()
    }

    pub async fn wait(&self) -> Outcome {
        self.shared.outcome.wait().await.clone()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.shared.outcome.get().cloned()
    }

    /// Ends the command and all that it started.
    pub fn stop(&self) {
        self.stop.cancel();
    }
}
