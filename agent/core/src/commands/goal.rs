//! `/goal`: sets, shows, resumes and cancels the objective.

use super::{Invocation, is_one_of, say};
use crate::Error;
use crate::log::Report;
use crate::session::{Goal, Tally};

const NONE: &str = "There is no goal. Set one with `/goal` and an objective.";

pub fn is_cancel(arguments: &str) -> bool {
    is_one_of(arguments, &["cancel", "clear", "stop", "off", "reset", "none"])
}

pub(super) async fn command(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let Invocation { session, arguments, .. } = *invocation;
    let cost_before = session.history().spent.cost.unwrap_or(0.0);
    if arguments.is_empty() {
        return say(session.standing()?.goal.as_ref().map_or(NONE.into(), status));
    }
    if is_cancel(arguments) {
        let goal = session.change_standing(|it| it.goal.take())?;
        return say(goal.map_or(NONE.into(), |it| format!("Goal cancelled: {}", it.objective)));
    }
    if is_one_of(arguments, &["resume"]) {
        let resume = |goal: &mut Goal| {
            goal.paused = false;
            goal.tally =
                Tally { turns_before: goal.turns, cost_before, stalls: 0, ..goal.tally.clone() };
        };
        return say(session
            .change_standing(|it| it.goal.as_mut().map(resume))?
            .map_or(NONE, |()| "Goal resumed."));
    }
    let tally = Tally { cost_before, ..Tally::default() };
    let goal =
        Goal { objective: arguments.into(), started: tenon_store::now(), tally, ..Goal::default() };
    session.change_standing(|it| it.goal = Some(goal))?;
    invocation.then(arguments)
}

fn status(Goal { objective, started, turns, reason, paused, .. }: &Goal) -> String {
    let elapsed = jiff::SignedDuration::from_secs((tenon_store::now() - started) / 1000);
    let state = if *paused { "Paused" } else { "Active" };
    format!("Goal: {objective}\n\n{state}. Time: {elapsed:#}. Turns: {turns}. {reason}")
        .trim_end()
        .into()
}
