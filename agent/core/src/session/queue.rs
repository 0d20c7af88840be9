//! Messages that wait for the next step or the next turn. They are in the store, so a crash loses
//! none and any process can add one.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Session, State, unreadable};
use crate::files::text;
use crate::log::{Body, UserMessage};
use crate::{Error, commands};

const MAX_QUEUED: usize = 100;
const PREVIEW_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Queued {
    pub id: i64,
    /// The start of its text.
    pub text: String,
    /// It waits for the end of the turn, not just for the next step.
    pub follow_up: bool,
    /// It is another session's report.
    pub report: bool,
}

#[derive(Serialize, Deserialize)]
struct Waiting {
    message: UserMessage,
    follow_up: bool,
}

/// When a queued message is due.
#[derive(Clone, Copy, PartialEq)]
pub enum Due {
    NextStep,
    AfterTheOthers,
    NextTurn,
}

impl Session {
    /// Takes a message out of the queue, and returns it so that a client can put it back in its input.
    pub fn withdraw(&self, id: i64) -> Result<UserMessage, Error> {
        let waiting = self.waiting(id)?;
        let withdrawn = self.services.store.withdraw(&self.id, id)?;
        self.announce(&mut self.state.lock());
        let gone = || Error::Invalid("That message has been delivered already.".into());
        waiting.filter(|_| withdrawn).map(|it| it.message).ok_or_else(gone)
    }

    pub(crate) fn enqueue(&self, message: UserMessage, due: Due) -> Result<i64, Error> {
        self.enqueue_in(&mut self.state.lock(), message, due)
    }

    /// Puts the messages that steer into the log, and says whether there were any.
    pub(crate) fn take_steering(&self) -> Result<bool, Error> {
        let mut state = self.state.lock();
        let mut any = false;
        for queued in self.queue(&state.overview.queue)?.iter().filter(|it| !it.follow_up) {
            any |= self.deliver(&mut state, queued.id)?.is_some();
        }
        self.announce(&mut state);
        Ok(any)
    }

    pub(super) fn enqueue_in(
        &self,
        state: &mut State,
        message: UserMessage,
        due: Due,
    ) -> Result<i64, Error> {
        if state.overview.queue.len() >= MAX_QUEUED {
            return Err(Error::Invalid(format!("{MAX_QUEUED} messages are waiting already.")));
        }
        let follow_up = due != Due::NextStep
            || state.row.engine.is_some()
            || commands::parse(&message.text).is_some();
        let json = serde_json::json!(Waiting { message, follow_up }).to_string();
        let json = self.services.secrets.read().scrub_text(&json).into_owned();
        let id = self.services.store.enqueue(&self.id, &json, due == Due::NextTurn)?;
        self.announce(state);
        Ok(id)
    }

    /// Moves a message into the log, unless it has been withdrawn.
    pub(super) fn deliver(&self, state: &mut State, id: i64) -> Result<Option<Body>, Error> {
        let Some(waiting) = self.waiting(id)? else { return Ok(None) };
        let body = super::driver::opening(waiting.message);
        Ok(self.record_with(state, body.clone(), |entry| entry.dequeue = Some(id))?.then_some(body))
    }

    /// The queue as it is now. Only the messages that are not in `known` are read.
    pub(super) fn queue(&self, known: &[Queued]) -> Result<Vec<Queued>, Error> {
        let mut queue = Vec::new();
        for id in self.services.store.queued(&self.id)? {
            queue.extend(match known.iter().find(|it| it.id == id) {
                Some(queued) => Some(queued.clone()),
                None => self.waiting(id)?.map(|Waiting { message, follow_up }| Queued {
                    id,
                    text: text::shorten(&message.text, PREVIEW_CHARS).into_owned(),
                    report: message.report_of.is_some(),
                    follow_up,
                }),
            });
        }
        Ok(queue)
    }

    fn waiting(&self, id: i64) -> Result<Option<Waiting>, Error> {
        let json = self.services.store.queued_body(id)?;
        json.map(|it| serde_json::from_str(&it).map_err(unreadable(&self.id))).transpose()
    }
}
