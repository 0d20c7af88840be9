//! Describes a change to one file as a unified diff.

use std::path::Path;

use similar::{ChangeTag, TextDiff};

use super::text::{self, DIFF_TIME};
use crate::log::{ChangeKind, FileDiff};

/// The log keeps this much of a patch. An approval always shows all of it.
const KEPT_BYTES: usize = 64 << 10;

pub fn between(path: &Path, before: Option<&[u8]>, after: Option<&[u8]>) -> FileDiff {
    let kind = match (before, after) {
        (None, _) => ChangeKind::Created,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Edited,
    };
    let mut diff = FileDiff { path: path.into(), kind, added: 0, removed: 0, patch: String::new() };
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    if text::is_binary(before) || text::is_binary(after) {
        return diff;
    }
    let (before, after) = (text::decode(before), text::decode(after));
    let lines = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*before, &*after);
    for hunk in lines.unified_diff().iter_hunks() {
        diff.added += hunk.iter_changes().filter(|it| it.tag() == ChangeTag::Insert).count();
        diff.removed += hunk.iter_changes().filter(|it| it.tag() == ChangeTag::Delete).count();
        diff.patch += &hunk.to_string().replace("\r\n", "\n");
    }
    diff
}

impl FileDiff {
    /// The same with a patch that is small enough to keep.
    pub(crate) fn bounded(mut self) -> Self {
        if self.patch.len() > KEPT_BYTES {
            self.patch.truncate(self.patch.floor_char_boundary(KEPT_BYTES));
            self.patch += "\n\\ The rest of this diff is left out\n";
        }
        self
    }

    /// Such as `Edited src/cart.ts (+3 -1).`
    pub fn summary(&self, root: &Path) -> String {
        let path = super::shown(&self.path, root);
        match self.kind {
            ChangeKind::Created => format!("Created {path} (+{}).", self.added),
            ChangeKind::Edited => format!("Edited {path} (+{} -{}).", self.added, self.removed),
            ChangeKind::Deleted => format!("Deleted {path}."),
        }
    }
}
