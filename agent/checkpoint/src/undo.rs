//! Works out what a file would hold without a turn's changes, keeping everybody else's.

use similar::TextMerge;
use tenon_store::Result;

use crate::{Content, Span, Store};

/// A line merge has no time limit, so it is not tried on more than this.
const MAX_MERGE_BYTES: usize = 1 << 20;

#[derive(Debug, PartialEq, Eq)]
pub enum Undone {
    /// Nobody else's change is lost. `None` is a file that does not exist.
    Clean(Option<Content>),
    /// The file as it was before the turn. Going back to it overwrites a later change.
    Conflict(Option<Content>),
    /// No copy of the earlier content is left.
    Lost,
}

impl Store {
    /// Takes `spans` out of a file that holds `now`.
    pub fn undo(&self, spans: &[Span], now: Option<Content>) -> Result<Undone> {
        let (mut content, mut conflict) = (now, false);
        for span in spans.iter().rev() {
            let Some(before) = self.read(&span.before)? else { return Ok(Undone::Lost) };
            let merged =
                self.read(&span.after)?.and_then(|after| without(&before, &after, &content));
            conflict |= merged.is_none();
            content = merged.unwrap_or(before);
        }
        Ok(if conflict { Undone::Conflict(content) } else { Undone::Clean(content) })
    }
}

/// `now` without the step from `before` to `after`, if that touches nothing that came later.
fn without(
    before: &Option<Content>,
    after: &Option<Content>,
    now: &Option<Content>,
) -> Option<Option<Content>> {
    if now == after || now == before {
        return Some(before.clone());
    }
    let (before, after, now) = (before.as_ref()?, after.as_ref()?, now.as_ref()?);
    let kind = if now.kind == after.kind { before.kind } else { now.kind };
    if now.bytes == after.bytes || before.bytes == after.bytes {
        let bytes = if now.bytes == after.bytes { &before.bytes } else { &now.bytes };
        return Some(Some(Content { bytes: bytes.clone(), kind }));
    }
    if [before, after, now]
        .iter()
        .any(|it| it.bytes.len() > MAX_MERGE_BYTES || it.bytes.contains(&0))
    {
        return None;
    }
    let merge = TextMerge::from_lines(&after.bytes[..], &now.bytes[..], &before.bytes[..]);
    let mut bytes = Vec::new();
    merge.to_writer(&mut bytes).ok()?;
    (!merge.is_conflicted()).then_some(Some(Content { bytes, kind }))
}
