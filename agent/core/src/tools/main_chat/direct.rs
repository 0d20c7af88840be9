//! The tools that start, steer, stop, archive and schedule other sessions.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::approval::{Approval, Subject};
use crate::log::Body;
use crate::main_chat::{MAIN, schedules};
use crate::tools::{Action, Call, Tool, ToolError};
use crate::{Draft, Error, Session, Status, commands, files};

/// So that sessions which start sessions cannot run away.
const MAX_RUNNING: usize = 20;

pub fn root(call: &Call<'_>, given: &str) -> PathBuf {
    let path = files::absolute(call.root(), given.as_ref());
    if given == MAIN { MAIN.into() } else { dunce::canonicalize(&path).unwrap_or(path) }
}

fn ensure_registered(call: &Call<'_>, root: &std::path::Path) -> Result<(), ToolError> {
    match root == MAIN || call.session.agent()?.projects()?.iter().any(|it| it.path == root) {
        true => Ok(()),
        false => Err(call.cannot(
            "work in",
            root,
            "it is not registered. Use open_created_project first",
        )),
    }
}

/// A session that may be given `message`. Slash commands are the user's alone, as some loosen guards.
fn target(call: &Call<'_>, id: &str, message: &str) -> Result<Arc<Session>, ToolError> {
    let session = call.session.agent()?.open(id)?;
    ensure_prompt(message)?;
    if !session.project.is_main {
        ensure_registered(call, session.root())?;
    }
    Ok(session)
}

fn ensure_prompt(message: &str) -> Result<(), String> {
    if commands::is_slashed(message) {
        Err("Only the user can send a slash command.".into())
    } else {
        Ok(())
    }
}

fn give(session: &Arc<Session>, director: String, draft: Draft) -> Result<(), Error> {
    session.change_standing(|it| it.reports_to = Some(director))?;
    session.send(draft).map(drop)
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Start {
    title: String,
    /// The whole task: it sees nothing of this chat
    message: String,
    /// A registered project's path. Without one, another main chat
    #[serde(alias = "projectPath")]
    project: Option<String>,
    /// Use Tenon's own agent, even if this chat runs on another
    #[serde(default)]
    built_in: bool,
}

#[async_trait]
impl Tool for Start {
    fn title(&self) -> String {
        format!("Start a session: {}", self.title)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let (root, this, own) = (
            root(call, self.project.as_deref().unwrap_or(MAIN)),
            self.clone(),
            call.session.info(),
        );
        ensure_prompt(&self.message)?;
        ensure_registered(call, &root)?;
        if call.session.services.drivers.len() > MAX_RUNNING {
            return Err(
                format!("{MAX_RUNNING} sessions are running already. Wait for a report.").into()
            );
        }
        Ok(Action::Direct(Box::new(move |agent| {
            let session = agent.create(&root, own.model.as_deref())?;
            session.set_engine(own.engine.as_deref().filter(|_| !this.built_in))?;
            session.rename(&this.title)?;
            give(&session, own.id, Draft::relayed(this.message))?;
            Ok(format!("Session {} has started.", session.id))
        })))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Send {
    session: String,
    message: String,
    /// Redirect its running turn, and do not wait for the end of that
    #[serde(default)]
    steer: bool,
    /// First go back to before this user message, as read_session counts them
    undo_messages_index: Option<usize>,
}

#[async_trait]
impl Tool for Send {
    fn title(&self) -> String {
        if self.steer { "Steer a session" } else { "Message a session" }.into()
    }

    fn other_session(&self) -> Option<&str> {
        Some(&self.session)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let (session, director) =
            (target(call, &self.session, &self.message)?, call.session.id.clone());
        if session.id == director {
            return Err("That is this session.".to_owned().into());
        }
        let entries = session.snapshot()?.entries;
        let mut messages = entries.iter().filter(|it| matches!(it.body, Body::User(_)));
        let replaced = self
            .undo_messages_index
            .map(|at| messages.nth(at).ok_or(format!("It has no user message {at}.")));
        let replace = replaced.transpose()?.map(|it| it.id);
        let draft =
            Draft { follow_up: Some(!self.steer), replace, ..Draft::relayed(self.message.clone()) };
        Ok(Action::Direct(Box::new(move |_| {
            give(&session, director, draft).map(|()| "Sent.".into())
        })))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Stop {
    session: String,
}

#[async_trait]
impl Tool for Stop {
    fn title(&self) -> String {
        "Stop a session".into()
    }

    fn other_session(&self) -> Option<&str> {
        Some(&self.session)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let session = target(call, &self.session, "")?;
        Ok(Action::Direct(Box::new(move |_| match session.snapshot()?.info.status {
            Status::Running | Status::Waiting => {
                session.abort();
                Ok("It is stopping.".into())
            }
            Status::Elsewhere => Err(Error::Elsewhere),
            Status::Idle | Status::Interrupted => Ok("It was not running.".into()),
        })))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Archive {
    session: String,
}

#[async_trait]
impl Tool for Archive {
    fn title(&self) -> String {
        "Archive a session".into()
    }

    fn other_session(&self) -> Option<&str> {
        Some(&self.session)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let session = call.session.agent()?.open(&self.session)?;
        Ok(Action::Direct(Box::new(move |_| session.archive(true).map(|()| "Archived.".into()))))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Later {
    /// Such as `in 10m` or `every 2h`
    when: Option<String>,
    #[serde(default)]
    prompt: String,
    /// Without one, this session
    session: Option<String>,
    /// The id of a schedule to cancel
    cancel: Option<i64>,
}

#[async_trait]
impl Tool for Later {
    fn title(&self) -> String {
        self.when
            .as_ref()
            .map_or("Look at the schedules".into(), |it| format!("Schedule a prompt {it}"))
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let when = match (self.cancel, &self.when) {
            (Some(id), _) => {
                return Ok(Action::Direct(Box::new(move |agent| agent.cancel_schedule(id))));
            }
            (None, None) => return Ok(Action::text(call.session.agent()?.list_schedules()?)),
            (None, Some(when)) => when,
        };
        let ((word, span), prompt) = (commands::first_word(when), self.prompt.clone());
        let timing = schedules::parse(word, span)?;
        let session = target(call, self.session.as_ref().unwrap_or(&call.session.id), &prompt)?;
        let subject = Subject::Tool {
            name: format!("To “{}”, {when}:", session.info().title),
            arguments: prompt.clone(),
        };
        let approval = Approval::new(Some(call.id), "Schedule this prompt?", subject);
        call.ask(Approval { allow: "Schedule".into(), ..approval }, None).await?;
        Ok(Action::Direct(Box::new(move |_| session.schedule(&prompt, timing))))
    }
}
