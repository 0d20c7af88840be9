//! `tenon run`: one prompt or slash command, followed to its end.

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use tenon_agent::log::{Body, Outcome, TurnEnd};
use tenon_agent::settings::{CommandMode, Overrides};
use tenon_agent::{
    Agent, Answer, Approval, Attachment, Draft, Error, Event, Home, Session, Subject, Update,
};
use tenon_models::Thinking;

use super::prompt::{self, Keyboard};
use super::render::Renderer;
use super::{FAILED, Interrupts, USAGE};
use crate::typescript::TypeScript;

/// A shell's code for a program that Ctrl+C ended.
const ABORTED: u8 = 130;
/// More than a message may hold, so that the agent refuses it and says why.
const MAX_PIPED_BYTES: u64 = 5 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: the current one]
    #[arg(short = 'C', value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Talk to the main chat, and follow the sessions that it starts too
    #[arg(long, conflicts_with = "dir")]
    main: bool,
    /// Back a new session with a CLI agent: claude, codex, pi, cursor or one of your own
    #[arg(long, value_name = "NAME")]
    engine: Option<String>,
    /// The model, which the session then keeps
    #[arg(long, value_name = "PROVIDER/MODEL")]
    model: Option<String>,
    /// Go on with the project's latest session
    #[arg(long = "continue", group = "earlier")]
    latest: bool,
    /// Go on with this session
    #[arg(long, value_name = "ID", group = "earlier")]
    session: Option<String>,
    /// Go on in a copy of that session
    #[arg(long, requires = "earlier")]
    fork: bool,
    /// If that session is busy, wait for its turn to end rather than steer it
    #[arg(long, requires = "earlier")]
    follow_up: bool,
    /// Replace this earlier message of yours, and drop all after it
    #[arg(long, value_name = "ENTRY", requires = "earlier")]
    replace: Option<i64>,
    /// Attach a PNG, JPEG, WebP or GIF file
    #[arg(long, value_name = "FILE")]
    image: Vec<PathBuf>,
    /// How hard the model thinks, which the session then keeps
    #[arg(long, value_name = "LEVEL", value_parser = super::choice::<Thinking>)]
    thinking: Option<Thinking>,
    /// Print the event stream, one JSON object a line
    #[arg(long)]
    json: bool,
    /// Trust the project's own settings and compiler for this run
    #[arg(long)]
    trust: bool,
    /// How approvals are answered [default: ask]
    #[arg(long, value_enum)]
    approve: Option<Approve>,
    /// Run commands outside the sandbox for this run
    #[arg(long)]
    full_access: bool,
    /// What to do. Piped input is added to it. Without one, an interrupted session is resumed
    prompt: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Approve {
    /// Prompt on a terminal, and refuse elsewhere
    Ask,
    /// Run whatever the sandbox contains without asking
    Sandboxed,
    /// Answer yes, with the sandbox still on
    All,
}

pub async fn main(args: Args, home: Home) -> Result<ExitCode> {
    let images = args
        .image
        .iter()
        .map(|it| std::path::absolute(it).map(|path| Attachment::ImageFile { path }));
    let draft = Draft {
        text: message(&args.prompt)?,
        attachments: Some(images.collect::<io::Result<_>>()?),
        follow_up: Some(args.follow_up),
        replace: args.replace,
        ..Draft::default()
    };
    let resumes =
        draft.text.is_empty() && args.image.is_empty() && (args.latest || args.session.is_some());
    let commands = args.approve.map(|approve| match approve {
        Approve::Ask => CommandMode::Ask,
        Approve::Sandboxed | Approve::All => CommandMode::Sandboxed,
    });
    let overrides = Overrides { trust: args.trust, full_access: args.full_access, commands };
    let (agent, typescript) = super::agent(home, overrides)?;
    let session = session(&agent, &args)?;
    args.engine.iter().try_for_each(|id| session.set_engine(Some(id)))?;
    args.thinking.map_or(Ok(()), |level| session.set_thinking(level))?;
    let view = View {
        agent: agent.clone(),
        code: FAILED,
        pursued: false,
        paused_at: session.snapshot()?.overview.goal.filter(|it| it.paused).map(|it| it.turns),
        renderer: Renderer::new(session.root().into()),
        session,
        json: args.json,
        yes: args.approve == Some(Approve::All),
        keyboard: None,
        questions: VecDeque::new(),
    };
    let code = view.follow(&typescript, (!resumes).then_some(draft)).await;
    agent.shutdown().await;
    typescript.workspace.shutdown().await;
    code.map(ExitCode::from)
}

fn message(words: &[String]) -> io::Result<String> {
    let mut piped = Vec::new();
    if !io::stdin().is_terminal() {
        io::stdin().take(MAX_PIPED_BYTES).read_to_end(&mut piped)?;
    }
    let parts = [words.join(" "), tenon_agent::decode(&piped).into_owned()];
    Ok(parts.into_iter().filter(|it| !it.trim().is_empty()).collect::<Vec<_>>().join("\n\n"))
}

fn session(agent: &Agent, args: &Args) -> Result<Arc<Session>, Error> {
    let dir = super::root(args.main, &args.dir.clone().unwrap_or_default());
    let session = match &args.session {
        Some(id) => agent.open(id)?,
        None if args.latest => {
            let latest = agent.list(Some(&dir), "", false)?.into_iter().next();
            let none = || Error::Invalid("This project has no session to continue.".into());
            agent.open(&latest.ok_or_else(none)?.id)?
        }
        None => return agent.create(&dir, args.model.as_deref()),
    };
    if args.dir.is_some() && dunce::canonicalize(&dir).ok().as_deref() != Some(session.root()) {
        let root = session.root().display();
        return Err(Error::Invalid(format!("Session {} belongs to {root}.", session.id)));
    }
    let session = if args.fork { agent.fork(&session.id, None)? } else { session };
    args.model.iter().try_for_each(|model| session.set_model(model))?;
    Ok(session)
}

struct View {
    agent: Arc<Agent>,
    session: Arc<Session>,
    renderer: Renderer,
    /// The exit code as of the last turn that ended.
    code: u8,
    json: bool,
    yes: bool,
    /// Whether the model has had a part in this run.
    pursued: bool,
    /// The turns of a goal that was paused before this run, and so is not this run's to reach.
    paused_at: Option<u32>,
    /// Opened at the first question, so that a run that asks nothing leaves typed text to the shell.
    keyboard: Option<Keyboard>,
    /// The first is the one on the screen.
    questions: VecDeque<(String, Approval)>,
}

impl View {
    async fn follow(mut self, typescript: &TypeScript, draft: Option<Draft>) -> Result<u8> {
        let mut interrupts = Interrupts::new()?;
        let mut compiler = typescript.workspace.subscribe();
        let (mut events, agent) = (self.agent.subscribe(), self.agent.clone());
        let sent = draft.map_or_else(|| self.session.resume(), |draft| self.session.send(draft))?;
        let Some(first) = sent.turn else {
            while let Ok(event) = events.try_recv() {
                self.show(&event)?;
            }
            if sent.queued.is_some() {
                self.renderer.warn(
                    "Another Tenon process is running this session. The message is in its queue.",
                )?;
            }
            return Ok(0);
        };
        let (mut started, mut aborting) = (false, false);
        loop {
            tokio::select! {
                Some(event) = events.recv() => {
                    // Before the turn's first entry may come the closing of an interrupted turn.
                    started |= matches!(&event.update, Update::Entry { entry } if entry.id == first);
                    if started {
                        self.take(&event)?;
                    }
                }
                () = agent.until_idle(), if events.is_empty() => if events.is_empty() {
                    return self.finish();
                },
                Some(event) = compiler.recv() => {
                    if let Some(text) = super::check::download_progress(&event) {
                        self.renderer.progress(&text)?;
                    }
                }
                Some(line) = typed(&mut self.keyboard), if !self.questions.is_empty() => self.reply(line)?,
                () = interrupts.next() => {
                    if std::mem::replace(&mut aborting, true) {
                        return Ok(ABORTED);
                    }
                    self.agent.abort_all();
                }
            }
        }
    }

    fn show(&mut self, event: &Event) -> Result<()> {
        if self.json {
            return Ok(writeln!(io::stdout(), "{}", serde_json::to_string(event)?)?);
        }
        Ok(self.renderer.show(&event.update)?)
    }

    /// Of the sessions that a main chat starts, only the questions are shown.
    fn take(&mut self, event: &Event) -> Result<()> {
        let is_own = event.session == self.session.id;
        if is_own || self.json {
            self.show(event)?;
        }
        match &event.update {
            Update::ApprovalRequested { approval } => self.asked(&event.session, approval)?,
            Update::ApprovalResolved { id } => {
                let shown = self.questions.front().is_some_and(|it| it.1.id == *id);
                self.questions.retain(|it| it.1.id != *id);
                if shown {
                    self.show_question()?;
                }
            }
            Update::Entry { entry } if is_own => {
                self.code =
                    if let Body::TurnEnd(end) = &entry.body { exit_code(end) } else { FAILED };
                self.pursued |= matches!(entry.body, Body::Assistant(_));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<u8> {
        let overview = self.session.snapshot()?.overview;
        if self.pursued && !self.json {
            self.renderer.usage(&overview)?;
        }
        let gave_up =
            self.pursued && overview.goal.is_some_and(|it| Some(it.turns) != self.paused_at);
        Ok(if self.code == 0 && gave_up { FAILED } else { self.code })
    }

    fn asked(&mut self, session: &str, approval: &Approval) -> io::Result<()> {
        // Saying yes to everything neither trusts a project nor turns the sandbox off.
        let flag = match approval.subject {
            Subject::Trust { .. } => Some("--trust"),
            _ if approval.leaves_sandbox => Some("--full-access"),
            _ => None,
        };
        if self.yes && flag.is_none() && !matches!(approval.subject, Subject::Question) {
            self.answer(session, approval, Answer::Allow);
            return Ok(());
        }
        self.keyboard = self.keyboard.take().or_else(Keyboard::open);
        if self.keyboard.is_none() {
            self.renderer.lines(&prompt::describe(approval, self.session.root()))?;
            let flag = flag.unwrap_or("--approve");
            self.renderer
                .warn(&format!("Refused, as there is no terminal to ask on. See {flag}."))?;
            // With a reason, a plan would be presented again, and an engine would get another turn.
            let is_plan = matches!(approval.subject, Subject::Plan { .. });
            let has_engine = self.agent.open(session).is_ok_and(|it| it.info().engine.is_some());
            let reason =
                (!is_plan && !has_engine).then(|| "Nobody is there to answer in this run.".into());
            self.answer(session, approval, Answer::Reject { reason });
            return Ok(());
        }
        self.questions.push_back((session.into(), approval.clone()));
        if self.questions.len() == 1 { self.show_question() } else { Ok(()) }
    }

    fn show_question(&mut self) -> io::Result<()> {
        let Some((_, approval)) = self.questions.front() else { return Ok(()) };
        self.keyboard.iter_mut().for_each(Keyboard::discard);
        self.renderer
            .lines(&(prompt::describe(approval, self.session.root()) + &prompt::choices(approval)))
    }

    /// `None` is the end of input, which rejects.
    fn reply(&mut self, line: Option<String>) -> io::Result<()> {
        let Some((session, approval)) = self.questions.front() else { return Ok(()) };
        let Some(answer) =
            line.map_or(Some(Answer::Reject { reason: None }), |it| prompt::parse(&it, approval))
        else {
            return self.renderer.lines(&prompt::choices(approval));
        };
        self.answer(session, approval, answer);
        self.questions.pop_front();
        self.show_question()
    }

    fn answer(&self, session: &str, approval: &Approval, answer: Answer) {
        // It fails only when the question has been withdrawn meanwhile.
        let _ = self.agent.open(session).and_then(|it| it.answer(&approval.id, answer));
    }
}

async fn typed(keyboard: &mut Option<Keyboard>) -> Option<Option<String>> {
    Some(keyboard.as_mut()?.line().await)
}

fn exit_code(end: &TurnEnd) -> u8 {
    match end.outcome {
        Outcome::Done if end.verdict.as_ref().is_none_or(|it| it.new == 0) => 0,
        Outcome::Done | Outcome::Failed => FAILED,
        Outcome::Invalid => USAGE,
        Outcome::Aborted => ABORTED,
    }
}
