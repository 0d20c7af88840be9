//! Decides after each turn whether a goal is reached, goes on, or pauses.

use super::{Turn, reply, showing};
use crate::Error;
use crate::files::{self, text};
use crate::language::{Problem, Verdict, VerdictStatus};
use crate::log::{Body, Note, Report};
use crate::session::{self, Context, Goal, Session};

/// How many turns in a row may get nowhere.
const MAX_STALLS: u32 = 3;
/// The evaluation reads this much of the end of the turn.
const EVIDENCE_BYTES: usize = 24_000;
const MESSAGE_CHARS: usize = 4_000;
const REASON_CHARS: usize = 400;

enum Finding {
    Done(String),
    Continue(String),
    Blocked(String),
}

pub fn continuation(goal: &Goal) -> Note {
    Note::new(&format!(
        "Go on working toward the user's goal: {}\nWhat is left: {}",
        goal.objective, goal.reason
    ))
}

/// A turn that was aborted or failed pauses the goal. Returns the error again.
pub fn pause_after(session: &Session, error: Error) -> Result<(), Error> {
    // A process that is exiting leaves the goal active, for whoever resumes the turn.
    if !session.is_closed() && session.standing()?.goal.is_some_and(|it| !it.paused) {
        let reason = if matches!(error, Error::Aborted) {
            "You aborted the turn."
        } else {
            "The turn failed."
        };
        session.change_standing(|it| {
            it.goal.iter_mut().for_each(|it| (it.paused, it.reason) = (true, reason.into()))
        })?;
    }
    Err(error)
}

impl Turn {
    pub(super) async fn judge_goal(&self, verdict: Option<&Verdict>) -> Result<(), Error> {
        let standing = self.session.standing()?;
        let Some(mut goal) = standing.goal.filter(|it| !it.paused && !standing.planning) else {
            return Ok(());
        };
        let evaluation =
            showing(&self.session, "Checking the goal", self.evaluate(&mut goal, verdict));
        let finding = self.until_aborted(evaluation).await??;
        let (started, news) = (goal.started, self.advance(&mut goal, &finding));
        let next = (!matches!(finding, Finding::Done(_))).then_some(goal);
        // The user may have cancelled the goal meanwhile.
        let current = self.session.change_standing(|standing| {
            standing
                .goal
                .take_if(|it| it.started == started)
                .map(|_| standing.goal = next)
                .is_some()
        })?;
        news.filter(|_| current)
            .into_iter()
            .try_for_each(|text| self.session.append(Body::Report(Report::from(text))))
    }

    async fn evaluate(&self, goal: &mut Goal, verdict: Option<&Verdict>) -> Result<Finding, Error> {
        let mut errors = self.remaining(&goal.tally.errors).await;
        errors.extend(verdict.iter().flat_map(|it| it.errors.clone()));
        goal.tally.errors = errors;
        if let Some(Problem { path, code, message, .. }) = goal.tally.errors.first() {
            let (count, path) = (goal.tally.errors.len(), files::shown(path, self.session.root()));
            return Ok(Finding::Continue(format!(
                "Errors from this work remain ({count}). {path}: {code} {message}"
            )));
        }
        if verdict.is_some_and(|it| it.status == VerdictStatus::StillChecking) {
            return Ok(Finding::Continue("The check of the last changes has not finished.".into()));
        }

        let history = self.session.history();
        let messages = session::markdown(Context {
            summary: None,
            entries: history.open_turn(),
            replay_after: 0,
        });
        let work = text::digest(&messages, MESSAGE_CHARS, EVIDENCE_BYTES);
        let question = format!(
            "## Objective\n\n{}\n\n## Left before this turn\n\n{}\n\n## The turn\n\n{work}",
            goal.objective, goal.reason
        );
        drop(history);
        Ok(Finding::parse(
            &reply::aside(&self.session, self.model()?, include_str!("goal.md"), &question).await?,
        ))
    }

    /// Those of `errors` that the project still has. One that cannot be looked up counts as there.
    async fn remaining(&self, errors: &[Problem]) -> Vec<Problem> {
        let mut remaining = Vec::new();
        for error in errors {
            let now = self.session.services.language.errors(&error.path).await;
            if now.map_or(error.path.exists(), |now| {
                now.iter().any(|it| it.code == error.code && it.message == error.message)
            }) {
                remaining.push(error.clone());
            }
        }
        remaining
    }

    /// Counts the turn, and returns what the user must be told.
    fn advance(&self, goal: &mut Goal, finding: &Finding) -> Option<String> {
        let (history, limits) = (self.session.history(), &self.settings.goal);
        let (Finding::Done(reason) | Finding::Continue(reason) | Finding::Blocked(reason)) =
            finding;
        let reason = text::shorten(reason, REASON_CHARS).into_owned();
        let turn = history.open_turn();
        let worked = turn.iter().any(|it| matches!(it.body, Body::ToolResult(_)));
        let moved = !session::changes(turn).is_empty() || (worked && reason != goal.reason);
        goal.tally.stalls = if moved { 0 } else { goal.tally.stalls + 1 };
        goal.turns += 1;
        let cost = history.spent.cost.unwrap_or(0.0) - goal.tally.cost_before;
        let pause = match finding {
            Finding::Done(_) => return Some(format!("Goal complete. {reason}")),
            Finding::Blocked(_) => Some("It needs you.".to_owned()),
            _ if goal.tally.stalls >= MAX_STALLS => {
                Some(format!("{MAX_STALLS} turns in a row made no progress."))
            }
            _ if goal.turns - goal.tally.turns_before >= limits.max_turns => {
                Some(format!("It has reached the limit of {} turns.", limits.max_turns))
            }
            _ if cost >= limits.max_cost => {
                Some(format!("It has reached the limit of ${:.2}.", limits.max_cost))
            }
            Finding::Continue(_) => None,
        };
        goal.paused = pause.is_some();
        goal.reason = pause.map(|it| it + " ").unwrap_or_default() + &reason;
        goal.paused
            .then(|| format!("Goal paused. {}\n\n`/goal resume` goes on with it.", goal.reason))
    }
}

impl Finding {
    /// An answer in another form is no proof that the goal is reached.
    fn parse(answer: &str) -> Self {
        let is_mark = |it: char| !it.is_alphanumeric() && it != '`';
        let answer = answer.trim_start_matches(is_mark).trim_end();
        let (word, reason) = answer.split_once(is_mark).unwrap_or((answer, ""));
        let reason = reason.trim_start_matches(is_mark).to_owned();
        match word.to_uppercase().as_str() {
            "DONE" => Self::Done(reason),
            "BLOCKED" => Self::Blocked(reason),
            "CONTINUE" => Self::Continue(reason),
            _ => Self::Continue(answer.into()),
        }
    }
}
