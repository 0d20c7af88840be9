//! `/compact` and `/init`.

use super::{Invocation, say};
use crate::Error;
use crate::log::Report;
use crate::turn::compact;

pub(super) async fn compact(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let Invocation { session, arguments, .. } = *invocation;
    let model = session.services.model(&session.settings()?, session.info().model.as_deref())?;
    // Queued first, so that it outlives a failure or a crash.
    if !arguments.is_empty() {
        invocation.then(arguments)?;
    }
    let useful = compact::is_useful(&session.history());
    if useful && invocation.until_aborted(compact::compact(session, &model, 0)).await?? {
        return Ok(Report::default());
    }
    say("The conversation is too short to compact.")
}

pub(super) async fn init(invocation: &Invocation<'_>) -> Result<Report, Error> {
    invocation.then(format!("{}\n{}", include_str!("init.md"), invocation.arguments).trim_end())
}
