//! Makes planned changes real: through the editor for open files, and on the disk for the rest.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_checkpoint::{Content, Kind};

use super::disk::{self, Mode, Staged};
use super::{diff, text, view};
use crate::language::{Applied, Buffer, Editor};
use crate::log::FileDiff;

/// One file's change. `None` is a file that does not exist.
#[derive(Clone)]
pub struct Change {
    pub path: PathBuf,
    /// The content that the change was worked out for.
    pub before: Option<Arc<[u8]>>,
    pub after: Option<Arc<[u8]>>,
    pub mode: Mode,
}

impl Change {
    pub fn new(path: PathBuf, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Self {
        Self {
            path,
            before: before.map(Arc::from),
            after: after.map(Arc::from),
            mode: Mode::default(),
        }
    }

    pub fn diff(&self) -> FileDiff {
        diff::between(&self.path, self.before.as_deref(), self.after.as_deref())
    }
}

pub struct Written<'a> {
    pub change: &'a Change,
    /// The change is only in the editor's buffer.
    pub unsaved: bool,
    kinds: [Kind; 2],
}

impl<'a> Written<'a> {
    /// The file before and after, for a checkpoint.
    pub fn sides(&self) -> (&'a Path, [Option<Content>; 2]) {
        let Change { path, before, after, .. } = self.change;
        let side = |bytes: &Option<Arc<[u8]>>, kind| {
            Some(Content { bytes: bytes.as_ref()?.to_vec(), kind })
        };
        (path, [side(before, self.kinds[0]), side(after, self.kinds[1])])
    }
}

pub enum ApplyError {
    /// The file is no longer what the change was worked out for.
    Stale(PathBuf),
    Failed(PathBuf, String),
}

enum Step {
    Editor(Buffer),
    Replace(Staged),
    Remove,
}

/// Adds each change that is made to `written`. Everything that can be checked or staged is, before
/// the first file is touched.
pub async fn apply<'a>(
    editor: &Arc<dyn Editor>,
    changes: &'a [Change],
    written: &mut Vec<Written<'a>>,
) -> Result<(), ApplyError> {
    let (shared, all) = (editor.clone(), changes.to_vec());
    let steps = tokio::task::spawn_blocking(move || {
        all.iter().map(|change| prepare(&*shared, change)).collect::<Result<Vec<_>, _>>()
    });
    let first = || changes.first().map(|it| it.path.clone()).unwrap_or_default();
    let steps = steps.await.map_err(|error| ApplyError::Failed(first(), error.to_string()))??;
    let mut steps: Vec<_> = changes.iter().zip(steps).collect();
    // An editor may refuse, so it goes first; a removal goes last, so that a move never loses a file.
    steps.sort_by_key(|(_, step)| match step {
        Step::Editor(_) => 0,
        Step::Replace(_) => 1,
        Step::Remove => 2,
    });
    for (change, step) in steps {
        let failed = |why: String| ApplyError::Failed(change.path.clone(), why);
        let (mut unsaved, was) = (false, Kind::at(&change.path));
        match step {
            Step::Editor(buffer) => {
                let text = text::decode(change.after.as_deref().unwrap_or_default());
                match editor.apply(&change.path, &buffer, &text).await.map_err(failed)? {
                    Applied::Stale => return Err(ApplyError::Stale(change.path.clone())),
                    Applied::UseDisk => {
                        let after = change.after.as_deref().unwrap_or_default();
                        let staged = disk::stage(&change.path, after, change.mode);
                        staged.and_then(Staged::commit).map_err(|it| failed(it.to_string()))?;
                    }
                    applied => unsaved = applied == Applied::Unsaved,
                }
            }
            Step::Replace(staged) => staged.commit().map_err(|it| failed(it.to_string()))?,
            Step::Remove => {
                std::fs::remove_file(&change.path).map_err(|it| failed(it.to_string()))?
            }
        }
        written.push(Written { change, unsaved, kinds: [was, Kind::at(&change.path)] });
    }
    Ok(())
}

/// Like [`view`], but a link is its target, as in a [`Change`] of that mode.
pub fn present(editor: &dyn Editor, path: &Path) -> io::Result<Option<Vec<u8>>> {
    match std::fs::read_link(path) {
        Ok(target) => Ok(Some(target.into_os_string().into_encoded_bytes())),
        Err(_) => view(editor, path),
    }
}

fn prepare(editor: &dyn Editor, change: &Change) -> Result<Step, ApplyError> {
    let path = &change.path;
    let failed = |error: io::Error| ApplyError::Failed(path.clone(), error.to_string());
    // The path had its links resolved when it was approved. A new one would lead somewhere else.
    let folder = path.ancestors().skip(1).find(|it| it.exists());
    let moved = folder.is_some_and(|it| dunce::canonicalize(it).ok().as_deref() != Some(it));
    let buffer = editor.buffer(path);
    if moved || present(editor, path).map_err(failed)?.as_deref() != change.before.as_deref() {
        return Err(ApplyError::Stale(path.clone()));
    }
    let Some(after) = &change.after else {
        if buffer.is_some_and(|it| it.modified) {
            return Err(ApplyError::Failed(
                path.clone(),
                "it has unsaved changes in the editor".into(),
            ));
        }
        return Ok(Step::Remove);
    };
    // Saving an unmodified buffer that lags behind the disk, or that could not hold the file's
    // bytes, would alter what this change does not touch.
    let faithful = |buffer: &Buffer| {
        let before = change.before.as_deref().map(|it| text::split_bom(it).1);
        before == Some(buffer.text.as_bytes()) && str::from_utf8(after).is_ok()
    };
    match buffer {
        Some(buffer) if buffer.modified || (faithful(&buffer) && change.mode != Mode::Link) => {
            Ok(Step::Editor(buffer))
        }
        _ => disk::stage(path, after, change.mode).map(Step::Replace).map_err(failed),
    }
}
