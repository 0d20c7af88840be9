//! `/model`, `/thinking` and `/sandbox`.

use serde::de::DeserializeOwned;
use serde_json::json;
use tenon_sandbox::Confinement;

use super::{Invocation, say};
use crate::Error;
use crate::log::Report;
use crate::session::{SandboxMode, Session};
use crate::settings::{CommandMode, Remember};

pub(super) async fn model(
    &Invocation { session, arguments, .. }: &Invocation<'_>,
) -> Result<Report, Error> {
    if !arguments.is_empty() {
        session.set_model(arguments)?;
        return say(format!("This session now uses {arguments}."));
    }
    let settings = session.settings()?;
    let current = session.services.model(&settings, session.info().model.as_deref())?.to_string();
    let others = settings.endpoints().models().filter(|it| *it != current).collect::<Vec<_>>();
    let others: String = others.iter().map(|it| format!("\n- {it}")).collect();
    say(format!("- {current} (in use){others}"))
}

pub(super) async fn thinking(
    &Invocation { session, arguments, .. }: &Invocation<'_>,
) -> Result<Report, Error> {
    if !arguments.is_empty() {
        session.set_thinking(choice(arguments)?)?;
    }
    let level = session.standing()?.thinking.unwrap_or(session.settings()?.thinking);
    say(format!("Thinking: {}.", json!(level).as_str().unwrap_or_default()))
}

pub(super) async fn sandbox(
    &Invocation { session, arguments, .. }: &Invocation<'_>,
) -> Result<Report, Error> {
    if !arguments.is_empty() {
        session.set_sandbox(choice(arguments)?)?;
    }
    let confinement = Confinement::detect().await;
    say(match SandboxMode::of(&session.settings()?) {
        SandboxMode::Ask => format!("Sandbox: {confinement}. Commands ask first."),
        SandboxMode::Auto => {
            format!("Sandbox: {confinement}. Commands that it contains run without asking.")
        }
        SandboxMode::Off => {
            "Full Access: commands in this project ask first, and run with all your rights.".into()
        }
    })
}

impl Session {
    /// Remembered for the session's project.
    pub fn set_sandbox(&self, mode: SandboxMode) -> Result<(), Error> {
        let commands =
            if mode == SandboxMode::Auto { CommandMode::Sandboxed } else { CommandMode::Ask };
        self.remember(Remember::Set(&["approvals", "commands"], json!(commands)))?;
        self.remember(Remember::Set(&["sandbox", "enabled"], json!(mode != SandboxMode::Off)))
    }
}

pub(super) fn choice<T: DeserializeOwned>(word: &str) -> Result<T, Error> {
    let refusal = |error: serde_json::Error| {
        error.to_string().replacen("unknown variant", "There is no choice", 1) + "."
    };
    serde_json::from_value(word.to_lowercase().into())
        .map_err(|error| Error::Invalid(refusal(error)))
}
