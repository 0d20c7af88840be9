//! Prompts that go to a session later, or again and again, while some Tenon runs.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tenon_store::{ScheduleRow, now};
use ts_rs::TS;

use crate::{Agent, Draft, Error, Session};

const SHORTEST_REPEAT_MS: i64 = 60_000;
const LONGEST_MS: i64 = 366 * 86_400_000;
const MAX_SCHEDULES: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Schedule {
    pub id: i64,
    pub prompt: String,
    /// Such as `every 1h, next on Jan 4 at 15:00`.
    pub when: String,
}

impl From<ScheduleRow> for Schedule {
    fn from((id, prompt, due, every): ScheduleRow) -> Self {
        let due = Timestamp::from_millisecond(due)
            .unwrap_or_default()
            .to_zoned(jiff::tz::TimeZone::system());
        let every = every.map(|it| format!("every {:#}, next ", SignedDuration::from_millis(it)));
        Self {
            id,
            prompt,
            when: format!("{}on {}", every.unwrap_or_default(), due.strftime("%b %-d at %H:%M")),
        }
    }
}

/// Reads `in 10m` or `every 2h` as a delay in milliseconds, and whether it repeats.
pub fn parse(word: &str, span: &str) -> Result<(i64, bool), Error> {
    let days = jiff::SpanRelativeTo::days_are_24_hours();
    let delay = span.parse::<jiff::Span>().and_then(|it| it.to_duration(days)).ok();
    let delay = delay.and_then(|it| i64::try_from(it.as_millis()).ok());
    match (word, delay) {
        ("in", Some(delay @ 0..=LONGEST_MS)) => Ok((delay, false)),
        ("every", Some(delay @ SHORTEST_REPEAT_MS..=LONGEST_MS)) => Ok((delay, true)),
        _ => Err(Error::Invalid("Say when as `in 10m` or `every 2h`: within a year, and repeats a minute or more apart.".into())),
    }
}

impl Session {
    pub(crate) fn schedule(
        &self,
        prompt: &str,
        (delay, repeats): (i64, bool),
    ) -> Result<String, Error> {
        let store = &self.services.store;
        if prompt.is_empty() || store.schedules(None)?.len() >= MAX_SCHEDULES {
            return Err(Error::Invalid(format!(
                "A schedule needs a prompt, and there can be {MAX_SCHEDULES}."
            )));
        }
        let prompt = self.services.secrets.read().scrub_text(prompt).into_owned();
        let (due, every) = (now() + delay, repeats.then_some(delay));
        let id = store.schedule(&self.id, &prompt, due, every)?;
        self.refresh()?;
        Ok(format!("Schedule {id} fires {}.", Schedule::from((id, prompt, due, every)).when))
    }
}

impl Agent {
    pub(crate) fn list_schedules(&self) -> Result<String, Error> {
        let lines = self.services.store.schedules(None)?.into_iter().map(|(session, row)| {
            let Schedule { id, prompt, when } = row.into();
            format!("- {id}, {when}, to session {session}: {prompt}\n")
        });
        Ok(Some(String::from_iter(lines))
            .filter(|it| !it.is_empty())
            .unwrap_or("Nothing is scheduled.".into()))
    }

    pub(crate) fn cancel_schedule(&self, id: i64) -> Result<String, Error> {
        match self.services.store.unschedule(id)? {
            true => Ok(format!("Schedule {id} is cancelled.")),
            false => Err(Error::Invalid(format!("There is no schedule {id}."))),
        }
    }

    pub(crate) fn fire_schedules(&self) -> Result<(), Error> {
        let store = &self.services.store;
        for (session, row) in store.schedules(None)?.into_iter().take_while(|it| it.1.2 <= now()) {
            if store.claim(&row)? {
                let session = self.open(&session)?;
                // A session that is slower than its schedule does not pile up copies.
                if session.snapshot()?.overview.queue.iter().all(|it| it.text != row.1) {
                    let sent = session.send(Draft::relayed(row.1));
                    sent.err()
                        .iter()
                        .for_each(|it| session.notice(format!("A schedule failed. {it}")));
                }
            }
        }
        Ok(())
    }
}
