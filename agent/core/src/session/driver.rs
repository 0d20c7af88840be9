//! Opens and closes turns. However one ends, the log is left in a state that a provider accepts.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use serde::Serialize;
use tenon_store::SessionLock;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use super::standing::Standing;
use super::{Draft, Due, Session, State, changes};
use crate::event::{Status, Update};
use crate::files::text;
use crate::language::Verdict;
use crate::log::{Body, FileDiff, Note, Outcome, ToolResult, ToolStatus, TurnEnd, UserMessage};
use crate::{Error, commands, review, turn};

/// The right to add to the log. It lasts from one turn to the next while there is more to do.
pub(super) struct Driver {
    cancel: CancellationToken,
    _lock: SessionLock,
}

/// Where an accepted message is. It is in the store either way.
#[derive(Default, Serialize, TS)]
#[ts(optional_fields)]
pub struct Sent {
    /// The id of the entry that opened a turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<i64>,
    /// Its id in the queue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queued: Option<i64>,
}

impl Session {
    /// Starts a turn with a prompt or a slash command. During a turn, the message is queued.
    pub fn send(self: &Arc<Self>, draft: Draft) -> Result<Sent, Error> {
        let (replace, follow_up) = (draft.replace, draft.follow_up == Some(true));
        let mut message = draft.into_message(self.root())?;
        let command = commands::parse(&message.text);
        command.iter().try_for_each(|it| it.ensure_fits(self))?;
        if command.is_none() {
            self.attach_prompt(&mut message)?;
        }
        if command.as_ref().is_none_or(commands::Parsed::needs_model) {
            self.require_model()?;
        }
        let mut state = self.state.lock();
        let lock = match (self.take_lock(&mut state), replace) {
            (Ok(lock), _) => lock,
            (Err(Error::Busy | Error::Elsewhere), None) => {
                if let Some(command) = command.filter(commands::Parsed::acts_at_once) {
                    drop(state);
                    return command.run_at_once(self).map(|()| Sent::default());
                }
                let due = if follow_up { Due::AfterTheOthers } else { Due::NextStep };
                return Ok(Sent {
                    queued: Some(self.enqueue_in(&mut state, message, due)?),
                    turn: None,
                });
            }
            (Err(error), _) => return Err(error),
        };
        let Some(replaced) = replace else {
            self.entitle(&mut state, &message.text)?;
            return self.drive(&mut state, lock, Some(opening(message)));
        };
        commands::user_message(&state.history, Some(replaced))?;
        let message =
            command.and_then(commands::Parsed::into_replacement).map_or(message, UserMessage::from);
        self.enqueue_in(&mut state, message, Due::NextTurn)?;
        self.drive(&mut state, lock, Some(Body::Command { text: format!("/undo #{replaced}") }))
    }

    /// Goes on with a turn that a crash or a reload cut off, or with the queue that an abort left.
    pub fn resume(self: &Arc<Self>) -> Result<Sent, Error> {
        self.require_model()?;
        let interrupted = self.snapshot()?.info.status == Status::Interrupted;
        let mut state = self.state.lock();
        let lock = self.take_lock(&mut state)?;
        let note = Note::new("Tenon was restarted during your work. Go on with it.");
        self.drive(&mut state, lock, interrupted.then_some(Body::Note(note)))
    }

    pub fn abort(&self) {
        if let Some(driver) = &self.state.lock().driver {
            driver.cancel.cancel();
        }
    }

    pub(crate) fn close(&self) {
        self.state.lock().closed = true;
        self.abort();
        self.jobs.stop_all();
        self.connection.lock().take();
    }

    pub(crate) fn is_driving(&self) -> bool {
        self.state.lock().driver.is_some()
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.state.lock().closed
    }

    fn require_model(&self) -> Result<(), Error> {
        let loaded = self.loaded()?;
        // The model may be one that the project brings, once the turn has asked for trust.
        if loaded.untrusted.is_empty() && self.info().engine.is_none() {
            self.services.model(&loaded.settings, self.info().model.as_deref())?;
        }
        Ok(())
    }

    /// Takes the right to drive, and closes a turn that its last holder left open.
    fn take_lock(&self, state: &mut State) -> Result<SessionLock, Error> {
        if state.driver.is_some() {
            return Err(Error::Busy);
        }
        let lock = self.services.store.lock(&self.id)?.ok_or(Error::Elsewhere)?;
        self.reload(state)?;
        if state.row.in_turn {
            let changed = review::summary(self, &changes(state.history.open_turn()));
            self.end_turn(state, Err(Error::Aborted), None, changed)?;
        }
        Ok(lock)
    }

    /// Runs turns until there is nothing more to do. Without `first`, that is for the queue to say.
    fn drive(
        self: &Arc<Self>,
        state: &mut State,
        lock: SessionLock,
        first: Option<Body>,
    ) -> Result<Sent, Error> {
        let mut opening = match first {
            Some(body) => self.record(state, body.clone()).map(|()| body)?,
            None => self
                .open_next(state)?
                .ok_or_else(|| Error::Invalid("There is nothing to resume.".into()))?,
        };
        let cancel = CancellationToken::new();
        state.driver = Some(Driver { cancel: cancel.clone(), _lock: lock });
        self.announce(state);

        let session = self.clone();
        self.services.drivers.spawn(async move {
            while let Some(next) = session.run_turn(opening, &cancel).await {
                opening = next;
            }
            if let Err(error) = session.send_report() {
                session.notice(format!("Its report was not delivered. {error}"));
            }
        });
        Ok(Sent { turn: state.row.head, queued: None })
    }

    /// Runs the turn that `opening` began. Returns the next turn's opening, or stops driving.
    async fn run_turn(self: &Arc<Self>, opening: Body, cancel: &CancellationToken) -> Option<Body> {
        let work = async {
            match &opening {
                Body::Command { text } => (commands::run(self, cancel, text).await, None),
                _ => turn::run(self.clone(), cancel.clone()).await,
            }
        };
        let crashed = |_| (Err(Error::Failed("Tenon hit a bug. Its log has more.".into())), None);
        let (result, verdict) = AssertUnwindSafe(work).catch_unwind().await.unwrap_or_else(crashed);
        if let Err(Error::SignedOut { command: Some(command), .. }) = &result {
            self.report(super::fenced("sh", command).into()).ok();
        }
        let (session, record) = (self.clone(), changes(self.history().open_turn()));
        let changed = tokio::task::spawn_blocking(move || review::summary(&session, &record)).await;

        // One hold of the lock, so that whoever sees the end can start the next turn.
        let mut state = self.state.lock();
        let goes_on =
            !cancel.is_cancelled() && result.as_ref().err().is_none_or(|_| may_skip(&opening));
        let ended = self.end_turn(&mut state, result, verdict, changed.unwrap_or_default());
        let next = ended.and_then(|()| if goes_on { self.open_next(&mut state) } else { Ok(None) });
        let next = next.unwrap_or_else(|error| {
            if !state.closed {
                self.publish(&mut state, Update::Notice { text: error.to_string() });
            }
            None
        });
        if next.is_none() {
            state.driver = None;
        }
        self.announce(&mut state);
        next
    }

    /// Opens a turn for the first queued message, or else for a goal that is still active.
    fn open_next(&self, state: &mut State) -> Result<Option<Body>, Error> {
        for id in self.services.store.queued(&self.id)? {
            if let Some(body) = self.deliver(state, id)? {
                return Ok(Some(body));
            }
        }
        let Standing { goal, planning, .. } = self.standing()?;
        let Some(goal) = goal.filter(|it| !it.paused && !planning) else { return Ok(None) };
        let body = Body::Note(turn::goal::continuation(&goal));
        self.record(state, body.clone()).map(|()| Some(body))
    }

    fn end_turn(
        &self,
        state: &mut State,
        result: Result<(), Error>,
        verdict: Option<Verdict>,
        changes: Vec<FileDiff>,
    ) -> Result<(), Error> {
        for call in state.history.unanswered() {
            let result = ToolResult {
                call_id: call.id,
                title: format!("{} {}", call.name, text::shorten(&call.arguments, 100)),
                status: ToolStatus::Interrupted,
                output: "The turn was cut off before this call gave a result. It may have had some of its effect.".into(),
                ..ToolResult::default()
            };
            self.record(state, Body::ToolResult(result.into()))?;
        }
        let (outcome, error) = match result {
            Ok(()) => (Outcome::Done, None),
            Err(Error::Aborted) => (Outcome::Aborted, None),
            Err(error) if error.is_usage() => (Outcome::Invalid, Some(error.to_string())),
            Err(error) => (Outcome::Failed, Some(error.to_string())),
        };
        let turn = state.history.open_turn().first().map_or(0, |entry| entry.id);
        self.record(state, Body::TurnEnd(TurnEnd { turn, changes, outcome, error, verdict }))
    }
}

pub(super) fn opening(message: UserMessage) -> Body {
    match commands::parse(&message.text) {
        Some(_) => Body::Command { text: message.text },
        None => Body::User(message),
    }
}

/// Whether what is queued still makes sense when the turn that `opening` began has failed.
fn may_skip(opening: &Body) -> bool {
    matches!(opening, Body::Command { text } if commands::parse(text).is_some_and(|it| !it.leads()))
}
