//! The files that are open in the editor.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;

use crate::compiler::{Overlay, Overlays, View};
use crate::kind::Kind;
use crate::text::{self, Lines};
use crate::{Range, Workspace};

#[derive(Clone, Debug)]
pub struct Buffer {
    /// Without a byte order mark.
    pub text: Arc<str>,
    pub version: i32,
    /// Whether it has changes that are not saved. Only then does it win over the disk in a check.
    pub modified: bool,
}

/// Replaces a range, or without one the whole text. It reads LSP's `contentChanges`.
#[derive(Clone, Debug, Deserialize)]
pub struct TextChange {
    pub range: Option<Range>,
    pub text: String,
}

pub(crate) type Buffers = Mutex<HashMap<PathBuf, Buffer>>;

impl Workspace {
    /// Takes a file of any type. A TypeScript file's project starts to load.
    pub fn open(&self, path: &Path, text: &str, version: i32) {
        let text: Arc<str> = without_bom(text).into();
        // An editor may bring back unsaved changes from its last run.
        let modified = differs_from_disk(path, &text);
        self.host.buffers.lock().insert(path.into(), Buffer { text, version, modified });
        self.warm(path);
        self.buffer_changed(path);
    }

    /// Applies `changes` one after another. The buffer is then modified, unless it equals the file.
    pub fn change(&self, path: &Path, changes: &[TextChange], version: i32) {
        self.update(path, |buffer| {
            for change in changes {
                buffer.text = change.apply(&buffer.text);
            }
            buffer.version = version;
            buffer.modified = differs_from_disk(path, &buffer.text);
        });
    }

    pub fn set_modified(&self, path: &Path, modified: bool) {
        self.update(path, |buffer| buffer.modified = modified);
    }

    /// The user saved the file, so its change on disk is not the work of a command that is running.
    pub fn saved(&self, path: &Path) {
        for root in self.roots() {
            root.saved_by_user(path);
        }
        self.set_modified(path, false);
    }

    pub fn close(&self, path: &Path) {
        self.host.buffers.lock().remove(path);
        self.buffer_changed(path);
    }

    pub fn buffer(&self, path: &Path) -> Option<Buffer> {
        self.host.buffers.lock().get(path).cloned()
    }

    fn update(&self, path: &Path, update: impl FnOnce(&mut Buffer)) {
        if let Some(buffer) = self.host.buffers.lock().get_mut(path) {
            update(buffer);
        }
        self.buffer_changed(path);
    }

    fn buffer_changed(&self, path: &Path) {
        if Kind::of(path).is_some() {
            self.roots().iter().filter(|root| root.sees(path)).for_each(|root| root.wake());
        }
    }
}

impl TextChange {
    pub fn apply(&self, text: &Arc<str>) -> Arc<str> {
        let Some(range) = self.range else { return without_bom(&self.text).into() };
        let lines = Lines::new(text.clone());
        let (start, end) = (lines.byte(range.start), lines.byte(range.end));
        [&text[..start.min(end)], &self.text, &text[start.max(end)..]].concat().into()
    }
}

/// LSP does not say whether a buffer is modified. One that was just opened or changed is, unless it
/// reads like its file. An editor may give it other line endings, and a last one.
fn differs_from_disk(path: &Path, text: &str) -> bool {
    text::read(path).map_or(!text.trim().is_empty(), |saved| !saved.lines().eq(text.lines()))
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The files as the editor shows them, for a question about one of them.
pub(crate) struct EditorView<'a> {
    pub buffers: &'a Buffers,
    pub top: &'a Path,
    pub subject: &'a Path,
}

impl View for EditorView<'_> {
    fn overlays(&self) -> Overlays {
        let buffers = self.buffers.lock();
        let open = buffers.iter().filter(|(path, _)| Kind::is_compiled(path));
        let open = open.map(|(path, Buffer { text, modified, .. })| {
            let required = path == self.subject || (*modified && path.starts_with(self.top));
            (path.clone(), Overlay { text: text.clone(), required })
        });
        let mut overlays: Overlays = open.collect();
        // A compiler answers only about files that are open in it.
        if !overlays.contains_key(self.subject)
            && crate::is_source(self.subject)
            && let Some(text) = text::read(self.subject)
        {
            overlays.insert(self.subject.into(), Overlay { text, required: true });
        }
        overlays
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        let open = self.buffers.lock().get(path).map(|buffer| buffer.text.clone());
        open.or_else(|| text::read(path))
    }
}
