//! What a step or a turn did to files. Records are small: the contents are in the store.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    /// With its permission bits.
    File(u32),
    /// A symbolic link, whose content is its target.
    Link,
}

impl Kind {
    /// The kind of what is at `path`, or that of a new file.
    pub fn at(path: &Path) -> Self {
        path.symlink_metadata().map_or(Self::File(0o644), |metadata| Self::of(&metadata))
    }

    pub(crate) fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777;
        #[cfg(not(unix))]
        let mode = 0o644;
        if metadata.is_symlink() { Self::Link } else { Self::File(mode) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub kind: Kind,
}

/// A path's state at one time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Version {
    Absent,
    Kept {
        hash: String,
        kind: Kind,
    },
    /// It existed, and no copy was made: it was too large, unreadable or ignored.
    Unkept,
}

/// Changes to one file that nobody else's came between.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub before: Version,
    pub after: Version,
}

/// Each changed file's spans, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record(pub BTreeMap<PathBuf, Vec<Span>>);

impl Record {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What `steps` did, all told.
    pub fn merge<'a>(steps: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut merged = Self::default();
        for (path, spans) in steps.into_iter().flat_map(|step| &step.0) {
            spans.iter().for_each(|span| merged.add(path, span.clone()));
        }
        merged
    }

    pub(crate) fn add(&mut self, path: &Path, mut span: Span) {
        let spans = self.0.entry(path.to_owned()).or_default();
        if let Some(last) = spans.pop_if(|last| last.after == span.before) {
            span.before = last.before;
        }
        if span.before != span.after || span.after == Version::Unkept {
            spans.push(span);
        } else if spans.is_empty() {
            self.0.remove(path);
        }
    }
}
