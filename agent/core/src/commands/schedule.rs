//! `/schedule`: adds, lists and cancels.

use super::{Invocation, first_word, say};
use crate::Error;
use crate::log::Report;
use crate::main_chat::schedules;

pub(super) async fn command(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let (session, (word, rest)) = (invocation.session, first_word(invocation.arguments));
    let (argument, prompt) = first_word(rest);
    say(match word {
        "" => session.agent()?.list_schedules()?,
        "cancel" => session.agent()?.cancel_schedule(argument.parse().unwrap_or(0))?,
        _ => session.schedule(prompt, schedules::parse(word, argument)?)?,
    })
}
