//! The turn loop: ask the model, run its calls, and repeat until it has finished cleanly.

pub mod compact;
mod dispatch;
mod effects;
pub mod goal;
mod reply;
mod vision;

use std::sync::Arc;
use std::time::Duration;

use tenon_models::{Model, Stop};
use tokio_util::sync::CancellationToken;

pub use effects::Effects;
pub use reply::aside;

use crate::event::Update;
use crate::language::{Verdict, VerdictStatus};
use crate::log::{Body, Epoch, Note};
use crate::prompt::{self, instructions};
use crate::session::Session;
use crate::settings::Settings;
use crate::tools::{self, Definition};
use crate::{Error, commands};

/// How often a model that stops with its own errors unfixed is sent back to them.
const MAX_NUDGES: usize = 2;
/// The last check has no next step to hand its verdict to, so it gets longer than the others.
const FINAL_DEADLINE: Duration = Duration::from_secs(120);

struct Turn {
    session: Arc<Session>,
    cancel: CancellationToken,
    /// As they were at the start. A call reads the guards afresh.
    settings: Settings,
    model: Model,
    tools: Vec<Definition>,
    effects: Effects,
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
        let mut nudges = 0;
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
            let verdict = self.full_check().await?;
            match verdict {
                _ if self.session.take_steering()? => {}
                Some(it)
                    if it.status == VerdictStatus::Checked && it.new > 0 && nudges < MAX_NUDGES =>
                {
                    nudges += 1;
                    self.tell(
                        "Errors from your changes remain. Fix them, or say why they must stay.",
                        it,
                    )?;
                }
                verdict => return Ok(verdict),
            }
        }
    }

    async fn start(session: Arc<Session>, cancel: CancellationToken) -> Result<Self, Error> {
        let trust = cancel.run_until_cancelled(commands::offer_trust(&session)).await;
        trust.ok_or(Error::Aborted)??;
        let settings = session.settings()?;
        let model = session.services.model(&settings, session.info().model.as_deref())?;
        session.set_model(&model.to_string())?;

        let tools = tools::available(&settings, &model);
        let instructions = instructions::at_start(&session.services.home, session.root());
        let epoch = Epoch {
            model: model.to_string(),
            system: prompt::system(session.root(), settings.typescript.enabled, &instructions),
            tools: tools.iter().map(|tool| tool.spec.clone()).collect(),
        };
        let epoch = session.services.secrets.read().scrub(epoch);
        if session.history().epoch() != Some(&epoch) {
            session.append(Body::Epoch(epoch))?;
        }
        let effects = Effects::new(session.clone(), cancel.clone(), &settings);
        Ok(Self { session, cancel, settings, model, tools, effects })
    }

    async fn full_check(&self) -> Result<Option<Verdict>, Error> {
        let deadline = FINAL_DEADLINE.max(self.settings.typescript.deadline());
        self.until_aborted(self.effects.full_check(deadline)).await
    }

    fn tell(&self, lead: &str, verdict: Verdict) -> Result<(), Error> {
        let note = Note::new(&format!("{lead}\n{}", verdict.text));
        self.session.append(Body::Note(Note { verdict: Some(verdict), ..note }))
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

    async fn until_aborted<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        self.cancel.run_until_cancelled(work).await.ok_or(Error::Aborted)
    }
}

/// Awaits `work`, and tells clients what it is if that takes long enough to notice.
async fn showing<T>(session: &Session, activity: &str, work: impl Future<Output = T>) -> T {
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
