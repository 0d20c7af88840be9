//! `/diff`, `/revert` and `/redo`.

use std::path::{Path, PathBuf};

use tenon_checkpoint::Record;

use super::{Invocation, first_word, undo};
use crate::approval::{Approval, Subject};
use crate::files::{self, Change};
use crate::log::{Body, Note, Report};
use crate::review::{self, Restoration};
use crate::session::{History, Session};
use crate::{Error, session};

/// A note or a report names this many files.
const NAMED_FILES: usize = 30;

/// `[#turn] [file]`, where the file may be a folder.
struct Scope {
    turn: Option<i64>,
    path: PathBuf,
}

impl Scope {
    fn of(&Invocation { session, arguments, .. }: &Invocation<'_>) -> Self {
        let (word, rest) = first_word(arguments);
        let turn = word.strip_prefix('#').and_then(|it| it.parse().ok());
        let path = match if turn.is_some() { rest } else { arguments }.trim_start_matches('@') {
            "" => PathBuf::new(),
            path => files::absolute(session.root(), path.as_ref()).components().collect(),
        };
        Self { turn, path }
    }

    fn covers(&self, turn: i64, path: &Path) -> bool {
        self.turn.is_none_or(|it| it == turn) && path.starts_with(&self.path)
    }

    /// The latest turn that changed a file which is `wanted`, and what it did to those.
    fn latest(
        &self,
        history: &History,
        wanted: impl Fn(i64, &PathBuf) -> bool,
    ) -> Option<(i64, Record)> {
        history.turns().find_map(|entries| {
            let (turn, mut record) = (entries[0].id, session::changes(entries));
            record.0.retain(|path, _| self.covers(turn, path) && wanted(turn, path));
            (!record.is_empty()).then_some((turn, record))
        })
    }
}

pub(super) async fn diff(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let found = Scope::of(invocation).latest(&invocation.session.history(), |_, _| true);
    let (turn, record) =
        found.ok_or_else(|| Error::Invalid("There are no changes to show.".into()))?;
    let text = format!("`/revert #{turn}` takes these changes back.");
    Ok(Report { text, diffs: review::diffs(invocation.session, &record)? })
}

pub(super) async fn revert(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let history = invocation.session.history();
    let reverted = review::reverted(&history);
    let found =
        Scope::of(invocation).latest(&history, |turn, path| !reverted.contains_key(&(turn, path)));
    let (turn, record) =
        found.ok_or_else(|| Error::Invalid("There are no changes to revert.".into()))?;
    take_back(invocation, turn, false, &record).await
}

pub(super) async fn redo(invocation: &Invocation<'_>) -> Result<Report, Error> {
    let (scope, history) = (Scope::of(invocation), invocation.session.history());
    let mut reverted = review::reverted(&history);
    reverted.retain(|&(turn, path), _| scope.covers(turn, path));
    let latest = reverted.iter().map(|(&(turn, _), &(entry, _))| (entry, turn)).max();
    if let Some(rewind) = undo::open_rewind(&history)
        .filter(|it| invocation.arguments.is_empty() && Some((it.id, 0)) > latest)
    {
        return undo::redo(invocation, rewind).await;
    }
    let (entry, turn) = latest.ok_or_else(|| Error::Invalid("There is nothing to redo.".into()))?;
    // Naming a turn redoes all of it, however many reverts took it apart.
    let wanted = reverted.iter().filter(|(_, by)| scope.turn.is_some() || by.0 == entry);
    let record = Record(wanted.map(|(key, by)| (key.1.clone(), by.1.to_vec())).collect());
    take_back(invocation, turn, true, &record).await
}

async fn take_back(
    invocation: &Invocation<'_>,
    turn: i64,
    redo: bool,
    wanted: &Record,
) -> Result<Report, Error> {
    let session = invocation.session;
    let Restored { record, left, result } =
        restore(invocation, Restoration::of(session, wanted)?).await?;
    let is_done = |path: &&PathBuf| {
        record.0.contains_key(*path) || (result.is_ok() && !left.iter().any(|it| it.0 == **path))
    };
    let paths: Vec<_> = wanted.0.keys().filter(is_done).cloned().collect();
    let done = if redo { "Redid" } else { "Reverted" };
    let text = format!("{done} the changes to {}.", names(session, &paths));
    let report =
        if paths.is_empty() { String::new() } else { text.clone() } + &describe(session, &left);
    if !paths.is_empty() {
        session.append(Body::Revert { turn, redo, paths, record })?;
        session
            .append(Body::Note(Note::new(&format!("The user {}", text.replacen('R', "r", 1)))))?;
    }
    result.map(|()| Report::from(report.trim_start().to_owned()))
}

pub(super) struct Restored {
    pub record: Record,
    /// The files that stay as they are, and why.
    pub left: Vec<(PathBuf, &'static str)>,
    pub result: Result<(), Error>,
}

/// Carries out `plan`, and asks before it overwrites a later change.
pub(super) async fn restore(
    invocation: &Invocation<'_>,
    plan: Restoration,
) -> Result<Restored, Error> {
    let Restoration { mut clean, conflicts, lost } = plan;
    let mut left: Vec<_> =
        lost.into_iter().map(|path| (path, "no earlier copy of it was kept")).collect();
    if !conflicts.is_empty() {
        let subject = Subject::Restore { diffs: conflicts.iter().map(Change::diff).collect() };
        let approval = Approval {
            warning: Some("They have changed since, and those changes would be lost.".into()),
            ..Approval::new(None, "Restore these files too?", subject)
        };
        match invocation.until_aborted(invocation.session.ask(approval, None)).await? {
            Ok(_) => clean.extend(conflicts),
            Err(_) => {
                left.extend(conflicts.into_iter().map(|it| (it.path, "it has changed since")))
            }
        }
    }
    let (record, result) = review::restore(invocation.session, &clean).await?;
    Ok(Restored { record, left, result })
}

pub(super) fn describe(session: &Session, left: &[(PathBuf, &str)]) -> String {
    let lines = left.iter().take(NAMED_FILES);
    let lines = lines.map(|(path, why)| {
        format!("\n\n{} stays as it is: {why}.", files::shown(path, session.root()))
    });
    let more =
        left.len().checked_sub(NAMED_FILES + 1).map(|it| format!("\n\nSo do {} more.", it + 1));
    lines.chain(more).collect()
}

pub(super) fn names(session: &Session, paths: &[PathBuf]) -> String {
    let names = paths.iter().take(NAMED_FILES).map(|it| files::shown(it, session.root()));
    let more = paths.len().checked_sub(NAMED_FILES + 1).map(|it| format!("and {} more", it + 1));
    names.chain(more).collect::<Vec<_>>().join(", ")
}
