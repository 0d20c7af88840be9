//! `/plan`: enters and leaves plan mode, and carries out a saved plan.

use super::{Invocation, first_word, is_one_of, say};
use crate::Error;
use crate::files;
use crate::log::Report;

pub fn is_exit(arguments: &str) -> bool {
    is_one_of(arguments, &["exit", "off", "cancel", "stop", "quit"])
}

pub(super) async fn command(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let Invocation { session, arguments, .. } = *invocation;
    let set =
        |planning| session.change_standing(|it| std::mem::replace(&mut it.planning, planning));
    if is_exit(arguments) {
        return say(if set(false)? { "Plan mode is off." } else { "Plan mode was not on." });
    }
    let (word, path) = first_word(arguments);
    let (path, runs) = (path.trim_start_matches('@'), is_one_of(word, &["execute", "run"]));
    if runs && files::absolute(session.root(), path.as_ref()).is_file() {
        set(false)?;
        return invocation.then(&format!(
            "Carry out the plan in {path}. First review it against the code as it is now, and track its steps with `todo`."
        ));
    }
    // `/plan run the tests in CI` is a task.
    if runs && (!path.contains(' ') || path.ends_with(".md")) {
        return Err(Error::Invalid(format!(
            "There is no plan at `{path}`. Give its path from the project's root."
        )));
    }
    set(true)?;
    invocation.then(if arguments.is_empty() { "Ask me what I want to plan." } else { arguments })
}
