//! The turn loop: ask the model, run its calls, and repeat until it has finished cleanly.

pub mod compact;
mod delegate;
mod dispatch;
mod effects;
mod engine;
pub mod goal;
mod hooks;
mod reply;
mod script;
mod serve;
mod vision;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::FutureExt;
use tenon_models::{Model, Stop};
use tokio_util::sync::CancellationToken;

pub use effects::Effects;
pub use reply::aside;

use crate::event::Update;
use crate::language::{Verdict, VerdictStatus};
use crate::library::Tier;
use crate::log::{Body, Epoch, Note};
use crate::prompt::{self, instructions};
use crate::session::Session;
use crate::settings::{Loaded, Settings};
use crate::tools::{self, Definition};
use crate::{Error, commands};

/// How often a model that stops with its own errors unfixed is sent back to them.
const MAX_NUDGES: usize = 2;
/// How often a hook may send it back.
const MAX_RETURNS: usize = 8;
/// The last check has no next step to hand its verdict to, so it gets longer than the others.
const FINAL_DEADLINE: Duration = Duration::from_secs(120);

struct Turn {
    session: Arc<Session>,
    cancel: CancellationToken,
    /// As they were at the start. A call reads the guards afresh.
    settings: Settings,
    /// Absent where a CLI engine or an MCP client does the thinking.
    model: Option<Model>,
    tools: Vec<Definition>,
    /// Shared with its sub-agents.
    effects: Arc<Effects>,
}

/// Runs a turn whose first entry is in the log. Returns how it went, and its last full check.
pub async fn run(
    session: Arc<Session>,
    cancel: CancellationToken,
) -> (Result<(), Error>, Option<Verdict>) {
    let (result, verdict) = match Turn::start(session.clone(), cancel).await {
        Ok(turn) => turn.finish().await,
        Err(error) => (Err(error), None),
    };
    (result.or_else(|error| goal::pause_after(&session, error)), verdict)
}

impl Turn {
    async fn finish(&self) -> (Result<(), Error>, Option<Verdict>) {
        let result = self.converse().await;
        let closed = self.effects.close().await;
        match closed.and(result) {
            Ok(verdict) => (self.judge_goal(verdict.as_ref()).await, verdict),
            Err(error) => (Err(error), self.full_check().await.unwrap_or(None)),
        }
    }

    async fn converse(&self) -> Result<Option<Verdict>, Error> {
        if let Some(engine) = self.session.engine()? {
            return Box::pin(self.converse_through(engine)).await;
        }
        let (mut nudges, mut returns) = (0, 0);
        loop {
            self.session.take_steering()?;
            let reply = self.reply_within_window().await?;
            let calls: Vec<_> = reply.calls().collect();
            if !calls.is_empty() {
                self.run_calls(&calls).await?;
                continue;
            }
            match reply.stop {
                Stop::Length => {
                    return Err(Error::Failed("The reply hit the model's limit.".into()));
                }
                Stop::Refused => return Err(Error::Failed("The model declined to go on.".into())),
                Stop::Complete | Stop::Interrupted => {}
            }
            if returns < MAX_RETURNS && self.stop_hooks(returns > 0).await? {
                returns += 1;
                continue;
            }
            let verdict = self.full_check().await?;
            if !self.session.take_steering()?
                && self.nudge(verdict.as_ref(), &mut nudges)?.is_none()
            {
                return Ok(verdict);
            }
        }
    }

    async fn start(session: Arc<Session>, cancel: CancellationToken) -> Result<Self, Error> {
        let trust = cancel.run_until_cancelled(commands::offer_trust(&session)).await;
        trust.ok_or(Error::Aborted)??;
        let Loaded { settings, problems, trusts_library, .. } = session.loaded()?;
        let library = session.library_if(trusts_library);
        session.start_servers(&settings);
        let (model, tools) = if session.info().engine.is_some() {
            (None, tools::bridged(&session, &settings)?)
        } else {
            let model = session.services.model(&settings, session.info().model.as_deref())?;
            session.set_model(&model.to_string())?;
            let tools = tools::available(&settings, &model, &library, &session);
            (Some(model), tools)
        };
        let turn = Self { model, ..Self::new(session, cancel, settings, tools) };

        let is_first = !turn.session.has_started.swap(true, Ordering::Relaxed);
        if is_first {
            let broken = library.0.iter().filter(|it| trusts_library || it.tier != Tier::Project);
            let broken = broken.filter_map(|it| {
                Some(format!("{}: {}", it.path.as_ref()?.display(), it.problem.as_ref()?))
            });
            broken.chain(problems).for_each(|it| turn.session.notice(format!("Left out {it}.")));
        }
        turn.opening_hooks(is_first).await?;
        turn.model.iter().try_for_each(|_| turn.begin_epoch(turn.system()))?;
        Ok(turn)
    }

    fn new(
        session: Arc<Session>,
        cancel: CancellationToken,
        settings: Settings,
        tools: Vec<Definition>,
    ) -> Self {
        let effects = Arc::new(Effects::new(session.clone(), cancel.clone(), &settings));
        Self { session, cancel, settings, model: None, tools, effects }
    }

    fn model(&self) -> Result<&Model, Error> {
        self.model.as_ref().ok_or_else(|| Error::NoModel(self.session.services.home.settings()))
    }

    /// Sends the agent back to errors of its own, a few times. Returns what it is told.
    fn nudge(
        &self,
        verdict: Option<&Verdict>,
        nudges: &mut usize,
    ) -> Result<Option<String>, Error> {
        let is_due = |it: &&Verdict| {
            it.status == VerdictStatus::Checked && it.new > 0 && *nudges < MAX_NUDGES
        };
        let Some(verdict) = verdict.filter(is_due) else { return Ok(None) };
        *nudges += 1;
        let lead = "Errors from your changes remain. Fix them, or say why they must stay.";
        self.tell(lead, verdict.clone()).map(Some)
    }

    fn system(&self) -> String {
        let instructions = instructions::at_start(&self.session.services.home, self.session.root());
        prompt::system(self.session.root(), self.settings.typescript.enabled, &instructions)
            + &prompt::role(&self.session).unwrap_or_default()
    }

    /// Begins one only if the model, the prompt or the tools have changed.
    fn begin_epoch(&self, system: String) -> Result<(), Error> {
        let tools = self.tools.iter().map(|tool| tool.spec.clone()).collect();
        let epoch = self.session.services.secrets.read().scrub(Epoch {
            model: self.model()?.to_string(),
            system,
            tools,
        });
        if self.session.history().epoch() == Some(&epoch) {
            Ok(())
        } else {
            self.session.append(Body::Epoch(epoch))
        }
    }

    async fn full_check(&self) -> Result<Option<Verdict>, Error> {
        let deadline = FINAL_DEADLINE.max(self.settings.typescript.deadline());
        self.until_aborted(self.effects.full_check(deadline)).await
    }

    fn tell(&self, lead: &str, verdict: Verdict) -> Result<String, Error> {
        let note = Note::new(&format!("{lead}\n{}", verdict.text));
        self.session
            .append(Body::Note(Note { verdict: Some(verdict), ..note.clone() }))
            .map(|()| note.text)
    }

    /// A change of mode is a message, so that the prompt stays as it is.
    fn tell_mode(&self) -> Result<(), Error> {
        let planning = self.session.standing()?.planning;
        if self.session.history().context().notes().find_map(|it| it.planning).unwrap_or(false)
            == planning
        {
            return Ok(());
        }
        let text = if planning {
            include_str!("planning.md")
        } else {
            "Plan mode is off: you may change the project."
        };
        self.session.append(Body::Note(Note { planning: Some(planning), ..Note::new(text) }))
    }

    fn until_aborted<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> impl Future<Output = Result<T, Error>> {
        self.cancel.run_until_cancelled(Box::pin(work)).map(|done| done.ok_or(Error::Aborted))
    }
}

/// Awaits `work`, and tells clients what it is if that takes long enough to notice.
pub async fn showing<T>(session: &Session, activity: &str, work: impl Future<Output = T>) -> T {
    struct Shown<'a>(&'a Session);
    impl Drop for Shown<'_> {
        fn drop(&mut self) {
            self.0.emit(Update::Activity { text: None });
        }
    }

    let mut work = std::pin::pin!(work);
    if let Ok(done) = tokio::time::timeout(Duration::from_millis(200), &mut work).await {
        return done;
    }
    session.emit(Update::Activity { text: Some(activity.into()) });
    let _shown = Shown(session);
    work.await
}
