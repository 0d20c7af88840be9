//! Shows a compiler one version of the files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Root;
use crate::compiler::{Overlay, Overlays, View};
use crate::kind::Kind;

pub struct VersionView<'a> {
    root: &'a Root,
    /// Whether it is the version that is being checked. If not, it is the newest.
    is_pinned: bool,
    /// A file that must be open in the compiler.
    subject: Option<&'a Path>,
}

impl<'a> VersionView<'a> {
    pub fn being_checked(root: &'a Root) -> Self {
        Self { root, is_pinned: true, subject: None }
    }

    pub fn newest(root: &'a Root, subject: &'a Path) -> Self {
        Self { root, is_pinned: false, subject: Some(subject) }
    }
}

impl View for VersionView<'_> {
    fn overlays(&self) -> Overlays {
        // The editor's files stay open, since closing and opening them costs the compiler time.
        let open: Vec<PathBuf> = self.root.host.buffers.lock().keys().cloned().collect();
        let mut required: Vec<PathBuf> = self.subject.iter().map(PathBuf::from).collect();
        {
            let history = self.root.history.lock();
            required.extend(history.unsaved().keys().cloned());
            required.extend(history.pins().filter(|_| self.is_pinned).map(|pin| pin.0.clone()));
        }
        let open = open.into_iter().map(|path| (path, false));
        let paths = open.chain(required.into_iter().map(|path| (path, true)));
        let overlays =
            paths.filter(|(path, _)| Kind::is_compiled(path)).filter_map(|(path, required)| {
                Some((self.text(&path).map(|text| Overlay { text, required })?, path))
            });
        overlays.map(|(overlay, path)| (path, overlay)).collect()
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        let mut history = self.root.history.lock();
        match history.pin(path).filter(|_| self.is_pinned) {
            Some(pinned) => pinned.clone(),
            None => history.newest_text(path),
        }
    }
}
