//! Decides whether and how a shell command may run, and runs it.

mod jobs;

use std::sync::{Arc, Weak};
use std::time::Duration;

use tenon_sandbox::{
    Caution, Confinement, Decision, Ending, Mode, Outcome, Process, Request, judge,
};

pub use jobs::Jobs;

use crate::approval::{Approval, Subject};
use crate::bricks;
use crate::event::Update;
use crate::log::{ToolResult, ToolStatus};
use crate::session::Session;
use crate::settings::{CommandMode, Remember};
use crate::tools::{Call, ToolError};

/// The shortest time between two events of live output.
const OUTPUT_INTERVAL: Duration = Duration::from_millis(30);
/// How long a background command is watched for an early failure.
const FIRST_LOOK: Duration = Duration::from_millis(500);

pub struct Command {
    pub line: String,
    pub timeout: Duration,
    pub background: bool,
    /// The model asks to run it outside the sandbox.
    pub unsandboxed: bool,
}

/// A command that may run. [`approve`] is the only way to get one.
pub struct Approved {
    command: Command,
    sandboxed: bool,
}

pub async fn approve(call: &Call<'_>, command: Command) -> Result<Approved, ToolError> {
    let (rules, full_access) = (&call.settings.approvals, !call.settings.sandbox.enabled);
    let judgement = judge(&command.line, &rules.allow, &rules.deny);
    if let Decision::Deny { rule } = &judgement.decision {
        return Err(ToolError::Rejected(format!("The user's settings deny `{rule}`.")));
    }
    let confinement = Confinement::detect().await;
    if call.planning && (command.unsandboxed || !confinement.is_available()) {
        return Err(ToolError::Rejected(
            "In plan mode, commands run only in the read-only sandbox.".into(),
        ));
    }
    let sandboxed =
        call.planning || (!full_access && !command.unsandboxed && confinement.is_available());
    // A rule speaks for commands inside the bounds that the user chose, and for no others.
    let rules_apply = sandboxed || full_access;
    // The BRICKS sign-in is lent only to a line that was approved, or that is one allowed command.
    let bricks = bricks::use_in(&command.line).filter(|_| sandboxed);
    let contained = sandboxed
        && bricks.is_none()
        && rules.commands == CommandMode::Sandboxed
        && !matches!(judgement.caution, Some(Caution::Secrets(_)));
    if contained || (rules_apply && bricks != Some(false) && judgement.decision == Decision::Allow)
    {
        return Ok(Approved { command, sandboxed });
    }

    let question =
        if rules_apply { "Run this command?" } else { "Run this command outside the sandbox?" };
    let subject = Subject::Command { command: command.line.clone(), sandboxed };
    let unconfined =
        (!full_access && !confinement.is_available()).then(|| format!("Sandbox: {confinement}."));
    let warnings: Vec<_> = judgement
        .caution
        .iter()
        .map(ToString::to_string)
        .chain(unconfined)
        .chain(bricks.map(|_| "It can use your BRICKS sign-in.".into()))
        .collect();
    let prefixes = Some(&judgement.prefixes[..]).filter(|it| rules_apply && !it.is_empty());
    let approval = Approval {
        warning: Some(warnings.join(" ")).filter(|it| !it.is_empty()),
        leaves_sandbox: !rules_apply && confinement.is_available(),
        always: prefixes.map(|it| format!("Always allow `{}` in this project", it.join("`, `"))),
        ..Approval::new(Some(call.id), question, subject)
    };
    call.ask(approval, prefixes.map(|it| Remember::Add(&["approvals", "allow"], it))).await?;
    Ok(Approved { command, sandboxed })
}

impl Approved {
    pub async fn run(self, call: &Call<'_>, result: &mut ToolResult) -> Result<(), ToolError> {
        let Command { line, timeout, background, .. } = self.command;
        let (session, call_id) = (Arc::downgrade(call.session), call.id.to_owned());
        let request = Request {
            mode: match (call.planning, self.sandboxed) {
                (true, _) => Mode::ReadOnly,
                (false, true) => Mode::Sandboxed,
                (false, false) => Mode::Unconfined,
            },
            timeout: (!background).then_some(timeout),
            ask: Some(Arc::new(move |to| {
                Box::pin(may_reach(session.clone(), call_id.clone(), to))
            })),
            env: bricks::environment(call.session),
            revealed: bricks::use_in(&line)
                .map(|_| bricks::places(&call.session.services.home))
                .unwrap_or_default(),
            line: &line,
        };
        let process = call.sandbox().await?.spawn(request);
        let process = process.map_err(|error| format!("The command could not start: {error}."))?;
        if background {
            let id = call.session.jobs.add(process)?;
            result.say(&format!("Started job {id}."));
            result.say(&call.until_aborted(call.session.jobs.look(id, FIRST_LOOK, false)).await??);
            return Ok(());
        }

        let outcome = follow(call, &process).await;
        result.output = report(&process, Some(&outcome));
        result.status = match outcome.ending {
            Ending::Exited(0) => ToolStatus::Ok,
            Ending::Exited(_) | Ending::TimedOut => ToolStatus::Error,
            Ending::Stopped => ToolStatus::Interrupted,
        };
        Ok(())
    }
}

/// Passes the command's output on to clients until it ends, and ends it on an abort.
async fn follow(call: &Call<'_>, process: &Process) -> Outcome {
    let relay = async {
        while let Some(text) = process.live().await {
            call.session.emit(Update::ToolOutput { call_id: call.id.to_owned(), text });
            let _ = tokio::time::timeout(OUTPUT_INTERVAL, process.wait()).await;
        }
    };
    if call.until_aborted(relay).await.is_err() {
        process.stop();
    }
    process.wait().await
}

/// The output that the model has not read yet, and how the command stands.
fn report(process: &Process, outcome: Option<&Outcome>) -> String {
    let output = process.read();
    let state = match outcome.map(|it| &it.ending) {
        None => "(Still running.)".into(),
        Some(Ending::Exited(0)) if output.trim().is_empty() => "(Done, with no output.)".into(),
        Some(Ending::Exited(0)) => String::new(),
        Some(Ending::Exited(code)) => format!("(Exit code {code}.)"),
        Some(Ending::TimedOut) => {
            "(Timed out, and was ended. Raise timeout, or use background.)".into()
        }
        Some(Ending::Stopped) => "(Stopped before it finished.)".into(),
    };
    let notes = outcome.iter().flat_map(|it| &it.notes).map(String::as_str);
    let parts = [output.trim_end(), &state].into_iter().chain(notes);
    parts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}

async fn may_reach(session: Weak<Session>, call_id: String, destination: String) -> bool {
    let Some(session) = session.upgrade() else { return false };
    let Ok(settings) = session.settings() else { return false };
    if settings.sandbox.hosts.iter().any(|host| host.eq_ignore_ascii_case(&destination)) {
        return true;
    }
    let subject = Subject::Network { destination: destination.clone() };
    let approval = Approval {
        always: Some(format!("Always allow {destination} in this project")),
        ..Approval::new(Some(&call_id), "Let the command connect to this?", subject)
    };
    session.ask(approval, Some(Remember::Add(&["sandbox", "hosts"], &[destination]))).await.is_ok()
}
