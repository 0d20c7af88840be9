//! `/undo`, which editing an earlier message also goes through, and the way back from it.

use tenon_checkpoint::Record;

use super::Invocation;
use super::revert::{Restored, describe, names, restore};
use crate::Error;
use crate::approval::{Approval, Subject};
use crate::files::{Change, text};
use crate::log::{Body, Entry, Note, Report};
use crate::review::Restoration;
use crate::session::History;

/// The place in `history` of the user's message `id`, or of their last one.
pub fn user_message(history: &History, id: Option<i64>) -> Result<usize, Error> {
    let wanted =
        |entry: &Entry| matches!(entry.body, Body::User(_)) && id.is_none_or(|id| id == entry.id);
    let missing = || Error::Invalid("There is no such message of yours to go back to.".into());
    history.entries().iter().rposition(|entry| wanted(entry)).ok_or_else(missing)
}

pub(super) async fn command(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let Invocation { session, arguments, .. } = *invocation;
    let id =
        (!arguments.is_empty()).then(|| arguments.trim_start_matches('#').parse().unwrap_or(0));
    let history = session.history();
    let dropped = &history.entries()[user_message(&history, id)?..];
    let steps = dropped.iter().filter_map(|entry| match &entry.body {
        Body::Checkpoint { record } | Body::Revert { record, .. } | Body::Rewind { record, .. } => {
            Some(record)
        }
        _ => None,
    });
    let changed = Record::merge(steps);

    let mut restored = Restored { record: Record::default(), left: Vec::new(), result: Ok(()) };
    if !changed.is_empty() {
        let plan = Restoration::of(session, &changed)?;
        let diffs: Vec<_> = plan
            .clean
            .iter()
            .chain(&plan.conflicts)
            .map(Change::diff)
            .map(|it| it.bounded())
            .collect();
        let nothing = diffs.is_empty();
        let question = Approval::new(
            None,
            "Put the files back as they were, too?",
            Subject::Restore { diffs },
        );
        if nothing || invocation.until_aborted(session.ask(question, None)).await?.is_ok() {
            restored = restore(invocation, plan).await?;
        }
    }
    let Restored { record, left, result } = restored;
    let (back, kept): (Vec<_>, Vec<_>) =
        changed.0.into_keys().partition(|it| record.0.contains_key(it));
    let from = history.open_turn().first().and_then(|command| command.parent).unwrap_or(0);
    session.append_after(dropped[0].parent, Body::Rewind { from, record })?;
    if !kept.is_empty() {
        let text = format!(
            "The user took back some messages. Changes made in them may remain in {}.",
            names(session, &kept)
        );
        session.append(Body::Note(Note::new(&text)))?;
    }
    let message = dropped[0].body.words();
    let message = text::shorten(message.lines().next().unwrap_or_default(), 60);
    let back = if back.is_empty() {
        String::new()
    } else {
        format!(", and restored {}", names(session, &back))
    };
    let text = format!(
        "Went back to before “{message}”{back}. `/redo` takes this back.{}",
        describe(session, &left)
    );
    result.map(|()| Report::from(text))
}

/// The latest undo that has not been redone.
pub fn open_rewind(history: &History) -> Option<&Entry> {
    let mut redone = Vec::new();
    history.entries().iter().rev().map(|it| &**it).find(|entry| {
        if let Body::Revert { turn, redo: true, .. } = entry.body {
            redone.push(turn);
        }
        matches!(entry.body, Body::Rewind { .. }) && !redone.contains(&entry.id)
    })
}

/// Brings back the files that `rewind` restored, and its messages unless newer ones took their place.
pub(super) async fn redo(invocation: &Invocation<'_>, rewind: &Entry) -> Result<Report, Error> {
    let (session, Body::Rewind { from, record }) = (invocation.session, &rewind.body) else {
        return Ok(Report::default());
    };
    let history = session.history();
    let replaced =
        user_message(&history, None).is_ok_and(|at| history.entries()[at].id > rewind.id);
    let Restored { record, left, result } =
        restore(invocation, Restoration::of(session, record)?).await?;
    let paths: Vec<_> = record.0.keys().cloned().collect();
    let files = if paths.is_empty() {
        String::new()
    } else {
        format!(" The changes to {} are back.", names(session, &paths))
    };
    let parent = if replaced { history.head() } else { Some(*from) };
    // On the old branch the files were never restored, so there is nothing for it to take back.
    let record = if replaced { record } else { Record::default() };
    session.append_after(parent, Body::Revert { turn: rewind.id, redo: true, paths, record })?;
    if replaced && !files.is_empty() {
        session.append(Body::Note(Note::new(&format!("The user took back an undo.{files}"))))?;
    }
    let lead = if replaced {
        "Newer messages have taken the place of those that were undone."
    } else {
        "The messages are back."
    };
    result.map(|()| Report::from(format!("{lead}{files}{}", describe(session, &left))))
}
