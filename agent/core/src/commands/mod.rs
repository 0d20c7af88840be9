//! Slash commands. Each runs as a turn of its own, and may queue a message for the model.

mod bricks;
mod choices;
mod engine;
mod extensions;
mod goal;
mod plan;
mod prompts;
mod revert;
mod schedule;
mod trust;
mod undo;

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

pub(crate) use trust::offer as offer_trust;
pub(crate) use undo::user_message;

use crate::Error;
use crate::library::Kind;
use crate::log::{Body, Excerpt, Note, Report, UserMessage};
use crate::session::{Due, Session};
use crate::turn::compact;

#[derive(Clone, Serialize, TS)]
pub struct CommandInfo {
    /// Without the slash.
    pub name: String,
    pub arguments: String,
    pub description: String,
    pub kind: CommandKind,
}

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CommandKind {
    BuiltIn,
    /// `/name` goes to the model as text, and the model loads the skill.
    Skill,
    /// A prompt file of the user's or the project's.
    Prompt,
}

type Handler = for<'a> fn(&'a Invocation<'a>) -> BoxFuture<'a, Result<Report, Error>>;

const COMMANDS: &[(&str, &str, &str, Handler)] = &[
    ("plan", "[task | execute FILE | exit]", "Plan before any code changes", |it| {
        Box::pin(plan::command(it))
    }),
    ("goal", "[objective | resume | cancel]", "Work until an objective is reached", |it| {
        Box::pin(goal::command(it))
    }),
    ("compact", "[prompt]", "Summarise the older messages to free context", |it| {
        Box::pin(prompts::compact(it))
    }),
    ("undo", "[#message]", "Go back to before your last message", |it| Box::pin(undo::command(it))),
    ("diff", "[#turn] [file]", "Show what the last turn changed", |it| Box::pin(revert::diff(it))),
    ("revert", "[#turn] [file]", "Take back a turn's changes to files", |it| {
        Box::pin(revert::revert(it))
    }),
    ("redo", "[#turn] [file]", "Take back a revert or an undo", |it| Box::pin(revert::redo(it))),
    ("init", "", "Draft an AGENTS.md for this project", |it| Box::pin(prompts::init(it))),
    ("model", "[provider/model]", "List the models, or choose one", |it| {
        Box::pin(choices::model(it))
    }),
    ("thinking", "[level]", "Choose how hard the model thinks", |it| {
        Box::pin(choices::thinking(it))
    }),
    ("sandbox", "[ask | auto | off]", "Choose how commands run in this project", |it| {
        Box::pin(choices::sandbox(it))
    }),
    ("trust", "", "Review what this project asks to be trusted with", |it| {
        Box::pin(trust::command(it))
    }),
    ("schedule", "[in 10m PROMPT | every 1h PROMPT | cancel ID]", "Send a prompt later", |it| {
        Box::pin(schedule::command(it))
    }),
    ("engine", "[NAME | install NAME]", "Back this session with another agent", |it| {
        Box::pin(engine::choose(it))
    }),
    ("option", "[NAME VALUE]", "Choose the engine's model or mode", |it| {
        Box::pin(engine::option(it))
    }),
    ("bricks", "[install]", "Show or install the BRICKS CLI", |it| Box::pin(bricks::command(it))),
    ("mcp", "[restart | login SERVER]", "Show the MCP servers", |it| Box::pin(extensions::mcp(it))),
    (
        "plugin",
        "[add | install | update | enable | disable | remove | forget NAME]",
        "Manage plugins",
        |it| Box::pin(extensions::plugin(it)),
    ),
];

impl Session {
    /// What `/` offers now. A command that would have nothing to do is left out.
    pub fn commands(&self) -> Vec<CommandInfo> {
        let offered = COMMANDS.iter().filter(|it| self.takes(it.0)).filter(|it| match it.0 {
            "compact" => compact::is_useful(&self.history()),
            "bricks" => self.uses_bricks(),
            "mcp" => !self.project.is_main,
            _ => true,
        });
        let infos = offered.map(|&(name, arguments, description, _)| CommandInfo {
            name: name.into(),
            arguments: arguments.into(),
            description: description.into(),
            kind: CommandKind::BuiltIn,
        });
        let library = self.library().unwrap_or_default();
        let own = [(Kind::Skill, CommandKind::Skill), (Kind::Prompt, CommandKind::Prompt)]
            .into_iter()
            .flat_map(|(wanted, kind)| {
                library.usable(wanted).map(move |it| CommandInfo {
                    name: it.name.clone(),
                    arguments: it.field("argument-hint").unwrap_or_default().into(),
                    description: it.description.clone(),
                    kind,
                })
            });
        infos.chain(own).collect()
    }

    /// A CLI engine has its own context, plans, models and permissions.
    fn takes(&self, command: &str) -> bool {
        match command {
            "goal" | "compact" | "plan" | "model" | "thinking" | "sandbox" => {
                self.info().engine.is_none()
            }
            "option" => self.info().engine.is_some(),
            _ => true,
        }
    }

    /// If the message starts with the name of a prompt file, that file goes along, filled in.
    pub(crate) fn attach_prompt(&self, message: &mut UserMessage) -> Result<(), Error> {
        let Some((name, arguments)) = message.text.trim().strip_prefix('/').map(first_word) else {
            return Ok(());
        };
        if let Ok(prompt) = self.library()?.find(Kind::Prompt, name) {
            let path = prompt.path.clone().unwrap_or_default();
            let text = format!(
                "{}\n{}",
                Note::new(&format!("The user's /{name} stands for this:")).text,
                prompt.filled(arguments)
            );
            message.excerpts.push(Excerpt {
                label: crate::files::shown(&path, self.root()),
                path,
                text,
            });
        }
        Ok(())
    }
}

pub(crate) struct Parsed {
    name: &'static str,
    handler: Handler,
    arguments: String,
}

struct Invocation<'a> {
    session: &'a Arc<Session>,
    cancel: &'a CancellationToken,
    arguments: &'a str,
}

/// A command is the first word of a message. Any other text, a path for one, is a prompt.
pub(crate) fn parse(message: &str) -> Option<Parsed> {
    let (name, arguments) = first_word(message.trim().strip_prefix('/')?);
    let &(name, .., handler) = COMMANDS.iter().find(|it| it.0.eq_ignore_ascii_case(name))?;
    Some(Parsed { name, handler, arguments: arguments.into() })
}

/// Whether it could be a command, of Tenon's or of an engine's.
pub(crate) fn is_slashed(message: &str) -> bool {
    message.trim_start().starts_with('/')
}

pub(crate) async fn run(
    session: &Arc<Session>,
    cancel: &CancellationToken,
    message: &str,
) -> Result<(), Error> {
    let Some(Parsed { handler, arguments, .. }) = parse(message) else { return Ok(()) };
    let report = handler(&Invocation { session, cancel, arguments: &arguments }).await?;
    if report == Report::default() { Ok(()) } else { session.append(Body::Report(report)) }
}

impl Parsed {
    /// Whether it does its work during a turn, without waiting in the queue.
    pub fn acts_at_once(&self) -> bool {
        match self.name {
            "goal" => self.arguments.is_empty() || goal::is_cancel(&self.arguments),
            "plan" => plan::is_exit(&self.arguments),
            name => matches!(name, "model" | "thinking" | "sandbox" | "option" | "schedule"),
        }
    }

    /// Such a command waits for nothing but the first look at the sandbox.
    pub fn run_at_once(self, session: &Arc<Session>) -> Result<(), Error> {
        let invocation =
            Invocation { session, cancel: &CancellationToken::new(), arguments: &self.arguments };
        let runtime = tokio::runtime::Handle::current();
        let run = || runtime.block_on((self.handler)(&invocation));
        let report = std::thread::scope(|scope| scope.spawn(run).join());
        session.report(report.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
    }

    pub fn ensure_fits(&self, session: &Session) -> Result<(), Error> {
        let refusal =
            || Error::Invalid(format!("/{} does not apply to this session's engine.", self.name));
        session.takes(self.name).then_some(()).ok_or_else(refusal)
    }

    pub fn needs_model(&self) -> bool {
        matches!(self.name, "goal" | "plan" | "compact" | "init") && !self.acts_at_once()
    }

    /// Whether the messages that are queued after it count on it.
    pub fn leads(&self) -> bool {
        self.needs_model() || matches!(self.name, "undo" | "revert" | "sandbox")
    }

    /// Editing a message into `/compact` does that alone.
    pub fn into_replacement(self) -> Option<String> {
        (self.name == "compact").then(|| "/compact".into())
    }
}

impl Invocation<'_> {
    fn until_aborted<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> impl Future<Output = Result<T, Error>> {
        self.cancel.run_until_cancelled(Box::pin(work)).map(|done| done.ok_or(Error::Aborted))
    }

    /// Has `prompt` open the next turn.
    fn then(&self, prompt: &str) -> Result<Report, Error> {
        self.session.enqueue(prompt.to_owned().into(), Due::NextTurn).map(|_| Report::default())
    }
}

pub(crate) fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

fn is_one_of(word: &str, names: &[&str]) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(word))
}

fn say(text: impl Into<String>) -> Result<Report, Error> {
    Ok(Report::from(text.into()))
}
