//! Shows what a turn did to files, and puts files back without losing anybody else's changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tenon_checkpoint::{Content, Kind, Record, Span, Store, Undone};
use ts_rs::TS;

use crate::Error;
use crate::files::disk::Mode;
use crate::files::{self, ApplyError, Change, text};
use crate::log::{Body, FileDiff};
use crate::session::{History, Session, changes};

/// A turn's end and its review list this many files. A revert takes all of them back.
const LISTED_FILES: usize = 300;

/// Both sides of a turn's change to one file, for an editor's diff view.
#[derive(Serialize, TS)]
pub struct FileVersions {
    pub path: PathBuf,
    /// Absent where the file did not exist.
    pub before: Option<String>,
    pub after: Option<String>,
    /// The texts are empty, because the file is binary or no copy of it is left.
    pub opaque: bool,
    pub reverted: bool,
}

impl Session {
    pub fn changes(&self, turn: i64) -> Result<Vec<FileVersions>, Error> {
        let history = self.history();
        let entries = history.turns().find(|it| it[0].id == turn);
        let record =
            changes(entries.ok_or_else(|| Error::Invalid(format!("There is no turn {turn}.")))?);
        let (store, reverted) = (self.project.checkpoints()?.0, reverted(&history));
        let files = record.0.iter().take(LISTED_FILES).map(|(path, spans)| {
            let sides = sides(&store, spans)?;
            let opaque =
                sides.as_ref().is_none_or(|it| it.iter().flatten().any(|it| text::is_binary(it)));
            let [before, after] =
                sides.unwrap_or([Some(Vec::new()), Some(Vec::new())]).map(|side| {
                    side.map(
                        |bytes| {
                            if opaque { String::new() } else { text::decode(&bytes).into_owned() }
                        },
                    )
                });
            let secrets = self.services.secrets.read();
            let [before, after] =
                [before, after].map(|side| side.map(|it| secrets.scrub_text(&it).into_owned()));
            Ok(FileVersions {
                path: path.clone(),
                before,
                after,
                opaque,
                reverted: reverted.contains_key(&(turn, path)),
            })
        });
        files.collect()
    }
}

pub fn diffs(session: &Session, record: &Record) -> Result<Vec<FileDiff>, Error> {
    if record.is_empty() {
        return Ok(Vec::new());
    }
    let store = session.project.checkpoints()?.0;
    let diffs = record.0.iter().take(LISTED_FILES).map(|(path, spans)| {
        let [before, after] = sides(&store, spans)?.unwrap_or([Some(Vec::new()), Some(Vec::new())]);
        Ok(files::diff::between(path, before.as_deref(), after.as_deref()).bounded())
    });
    diffs.collect()
}

/// The same without patches. A turn must be able to end when its checkpoints cannot be read.
pub fn summary(session: &Session, record: &Record) -> Vec<FileDiff> {
    let diffs = diffs(session, record).unwrap_or_default().into_iter();
    diffs.map(|diff| FileDiff { patch: String::new(), ..diff }).collect()
}

/// A file without the changes of `spans` and with them, if the store still has both.
fn sides(store: &Store, spans: &[Span]) -> Result<Option<[Option<Vec<u8>>; 2]>, Error> {
    let Some(after) = spans.last().map(|it| store.read(&it.after)).transpose()?.flatten() else {
        return Ok(None);
    };
    Ok(match store.undo(spans, after.clone())? {
        Undone::Clean(before) | Undone::Conflict(before) => {
            Some([before, after].map(|it| it.map(|it| it.bytes)))
        }
        Undone::Lost => None,
    })
}

/// Each turn's files that stand reverted, with the entry that did it and what it did to them.
pub fn reverted(history: &History) -> BTreeMap<(i64, &PathBuf), (i64, &[Span])> {
    let mut reverted = BTreeMap::new();
    for entry in history.entries() {
        let Body::Revert { turn, redo, paths, record } = &entry.body else { continue };
        for path in paths {
            match redo {
                true => reverted.remove(&(*turn, path)),
                false => reverted.insert(
                    (*turn, path),
                    (entry.id, record.0.get(path).map_or(&[][..], Vec::as_slice)),
                ),
            };
        }
    }
    reverted
}

/// The changes that would take a record back.
#[derive(Default)]
pub struct Restoration {
    /// Those that lose nothing of anybody else's.
    pub clean: Vec<Change>,
    pub conflicts: Vec<Change>,
    /// The files of which no copy is left.
    pub lost: Vec<PathBuf>,
}

impl Restoration {
    pub fn of(session: &Session, record: &Record) -> Result<Self, Error> {
        let (store, mut plan) = (session.project.checkpoints()?.0, Self::default());
        for (path, spans) in &record.0 {
            let Ok(now) = files::present(&*session.services.editor, path) else {
                plan.lost.push(path.clone());
                continue;
            };
            let now = now.map(|bytes| Content { bytes, kind: Kind::at(path) });
            let (list, content) = match store.undo(spans, now.clone())? {
                Undone::Clean(content) => (&mut plan.clean, content),
                Undone::Conflict(content) => (&mut plan.conflicts, content),
                Undone::Lost => {
                    plan.lost.push(path.clone());
                    continue;
                }
            };
            if content != now {
                let mode = match content.as_ref().map(|it| it.kind) {
                    Some(Kind::File(bits)) => Mode::Exactly(bits),
                    Some(Kind::Link) => Mode::Link,
                    None => Mode::default(),
                };
                let [now, content] = [now, content].map(|it| it.map(|it| it.bytes));
                list.push(Change { mode, ..Change::new(path.clone(), now, content) });
            }
        }
        Ok(plan)
    }
}

/// Makes `changes`. Returns a record of those that were made, whether or not all could be.
pub async fn restore(
    session: &Session,
    changes: &[Change],
) -> Result<(Record, Result<(), Error>), Error> {
    let _turn = session.project.changing.lock().await;
    let (store, mut written) = (session.project.checkpoints()?.0, Vec::new());
    let applied = files::apply(&session.services.editor, changes, &mut written).await;
    session.project.accept_changes().await;
    for removed in written.iter().filter(|it| it.change.after.is_none()) {
        let folders = removed.change.path.ancestors().skip(1);
        let mut folders =
            folders.take_while(|it| it.starts_with(session.root()) && *it != session.root());
        // This stops at the first folder that still holds something.
        let _ = folders.try_for_each(std::fs::remove_dir);
    }
    let failed = |path: &Path, why: &str| {
        Error::Failed(format!("Cannot restore {}: {why}.", files::shown(path, session.root())))
    };
    let applied = applied.map_err(|error| match error {
        ApplyError::Stale(path) => failed(&path, "it has just changed. Try again"),
        ApplyError::Failed(path, why) => failed(&path, &why),
    });
    Ok((store.record_edits(written.iter().map(files::Written::sides))?, applied))
}
