//! Runs the runtime for one dictation.

use std::process::Stdio;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::{Settings, Voice, names};

pub struct Start<'a> {
    /// The editor's, such as `pt-br`.
    pub language: &'a str,
    /// The text of the file that the user is in.
    pub file: &'a str,
    /// Whether the user sits at another machine than this one.
    pub is_remote: bool,
}

/// All that has been heard so far.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Dictation {
    pub settled: String,
    /// It follows `settled`, and may still change.
    pub tentative: String,
    pub notice: Option<String>,
    pub problem: Option<VoiceProblem>,
    pub ended: bool,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct VoiceProblem {
    pub kind: ProblemKind,
    /// What is wrong, and how to mend it.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ProblemKind {
    Off,
    Remote,
    Runtime,
    Model,
    Microphone,
    Permission,
}

impl ProblemKind {
    fn because(self, cause: &str) -> VoiceProblem {
        let text = match self {
            Self::Off => "Voice input is off. Turn on `voice.enabled`.".into(),
            Self::Remote => "Tenon runs on the remote machine, and your microphone is not there. Dictate in a local window.".into(),
            Self::Runtime => format!("The voice runtime {cause}. Install it in the settings."),
            Self::Model => format!("There is no usable voice model: {cause}. Install one in the settings."),
            Self::Microphone => format!("No microphone could be used. Connect one, and make it the system's input. ({cause})"),
            Self::Permission => "The microphone may not be used. Allow your editor that in the system's privacy settings.".into(),
        };
        VoiceProblem { kind: self, text }
    }
}

impl Voice {
    /// Ends any earlier dictation. The last value has `ended`.
    pub fn start(
        self: &Arc<Self>,
        settings: Settings,
        start: &Start<'_>,
    ) -> watch::Receiver<Dictation> {
        let (stop, (sender, receiver)) =
            (CancellationToken::new(), watch::channel(Dictation::default()));
        std::mem::replace(&mut *self.stop.lock(), stop.clone()).cancel();
        let language = settings.language.as_deref().unwrap_or(start.language).to_lowercase();
        let args = [
            format!("--model={}", self.model(&settings).display()),
            format!("--language={}", language.split(['-', '_', '.']).next().unwrap_or_default()),
            format!("--names={}", names::names(start.file)),
        ];
        // It would record the room of the remote machine.
        let is_remote = (start.is_remote || std::env::var_os("SSH_CONNECTION").is_some())
            && std::env::var_os("TENON_VOICE_INPUT").is_none();
        let voice = self.clone();
        tokio::spawn(async move {
            let problem = match (settings.enabled, is_remote) {
                (false, _) => Some(ProblemKind::Off.because("")),
                (_, true) => Some(ProblemKind::Remote.because("")),
                _ => voice.listen(&settings, &args, &stop, &sender).await.err(),
            };
            sender.send_modify(|it| (it.problem, it.ended) = (problem, true));
        });
        receiver
    }

    pub fn stop(&self) {
        self.stop.lock().cancel();
    }

    async fn listen(
        &self,
        settings: &Settings,
        args: &[String],
        stop: &CancellationToken,
        heard: &watch::Sender<Dictation>,
    ) -> Result<(), VoiceProblem> {
        let mut builds = settings.builds().into_iter().peekable();
        while let Some(build) = builds.next() {
            let program = self.folder.join(build.file());
            let result = match (program.exists(), self.model(settings).exists()) {
                (false, _) => Err(ProblemKind::Runtime.because("is not installed")),
                (_, false) => Err(ProblemKind::Model.because("none is installed")),
                _ => run(Command::new(program).args(args), stop, heard).await,
            };
            let has_words =
                !(heard.borrow().settled.is_empty() && heard.borrow().tentative.is_empty());
            if has_words
                || builds.peek().is_none()
                || !result.as_ref().is_err_and(|it| it.kind == ProblemKind::Runtime)
            {
                return result;
            }
            let notice = format!("The {} build did not start, so the CPU is used.", build.label());
            heard.send_modify(|it| it.notice = Some(notice));
        }
        Ok(())
    }
}

async fn run(
    command: &mut Command,
    stop: &CancellationToken,
    heard: &watch::Sender<Dictation>,
) -> Result<(), VoiceProblem> {
    let failed =
        |cause: String| ProblemKind::Runtime.because(&format!("failed ({:.200})", cause.trim()));
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn();
    let mut child = child.map_err(|error| failed(error.to_string()))?;
    let (mut input, output) =
        (child.stdin.take(), child.stdout.take().ok_or_else(|| failed("no output".into()))?);
    let read = async {
        let (mut lines, mut problem) = (BufReader::new(output).lines(), None);
        loop {
            tokio::select! {
                () = stop.cancelled(), if input.is_some() => input = None,
                line = lines.next_line() => match line.ok().flatten().map(|it| serde_json::from_str(&it)) {
                    Some(Ok(Dictation { problem: Some(found), .. })) => problem = Some(found.kind.because(&found.text)),
                    Some(Ok(now)) => heard.send_modify(|it| (it.settled, it.tentative) = (now.settled, now.tentative)),
                    Some(Err(_)) => {}
                    None => return problem,
                },
            }
        }
    };
    match tokio::join!(read, child.wait_with_output()) {
        (Some(problem), _) => Err(problem),
        (None, Ok(output)) if output.status.success() => Ok(()),
        (None, Ok(output)) => {
            Err(failed(format!("{} {}", output.status, String::from_utf8_lossy(&output.stderr))))
        }
        (None, Err(error)) => Err(failed(error.to_string())),
    }
}
