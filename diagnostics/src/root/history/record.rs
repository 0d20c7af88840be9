//! Turns news from the disk and the editor into versions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use tenon_watch::Change;

use super::version::follow_with;
use super::{Delta, Edits, History, Known, Step, Text, matters};
use crate::project::Layout;
use crate::{kind, text};

/// What happened to one file.
struct News {
    path: PathBuf,
    /// The watcher's word.
    event: Option<Change>,
    /// `None` if it is not known.
    before: Option<Text>,
    after: Text,
    /// Whether `before` was read too late to be believed.
    is_unsure: bool,
    is_in_buffer: bool,
}

impl History {
    /// Call just before asking the watcher.
    pub fn begin_epoch(&mut self) -> u64 {
        self.epoch += 1;
        self.epoch
    }

    /// Those of `paths` that are no longer on disk as they were read.
    pub fn differing<'a>(
        &self,
        paths: impl Iterator<Item = &'a PathBuf>,
    ) -> BTreeMap<PathBuf, Change> {
        let differing = paths.filter_map(|path| {
            let known = &self.disk.get(path)?.text;
            let text = text::read(path);
            (*known != text).then(|| (path.clone(), change_between(known, &text)))
        });
        differing.collect()
    }

    /// Finds the changes under `dir` without the watcher's help.
    pub fn rescan(&mut self, dir: &Path) -> BTreeMap<PathBuf, Change> {
        let mut events = self.differing(self.disk.keys());
        let layout = Layout::find(dir);
        if self.waiting.front().is_none_or(|first| first.number > 1) {
            let is_new =
                |path: &&PathBuf| !self.listing.contains(*path) && !self.disk.contains_key(*path);
            let created = layout.files.iter().filter(is_new);
            events.extend(created.map(|path| (path.clone(), Change::Created)));
        }
        self.set_listing(&layout);
        events
    }

    /// Reads a file that is about to be changed, wherever it is.
    pub fn remember(&mut self, path: &Path) {
        if matters(path) && !self.disk.contains_key(path) {
            self.disk.insert(path.into(), Known { text: text::read(path), read_in: self.epoch });
        }
    }

    /// Takes in what the watcher said in `epoch`, and the buffers that are unsaved now.
    pub fn record(
        &mut self,
        epoch: u64,
        events: BTreeMap<PathBuf, Change>,
        unsaved: HashMap<PathBuf, Arc<str>>,
    ) {
        let events: BTreeMap<_, _> = events.into_iter().filter(|(path, _)| matters(path)).collect();
        let typed = unsaved.iter().filter(|(path, text)| {
            self.unsaved.get(*path).is_none_or(|known| !Arc::ptr_eq(known, text))
        });
        let settled = self.unsaved.keys().filter(|path| !unsaved.contains_key(*path));
        let paths = events.keys().chain(typed.map(|(path, _)| path)).chain(settled);
        let paths: BTreeSet<_> = paths.cloned().collect();
        let mut news = Vec::new();
        for path in paths {
            let (event, buffer) = (events.get(&path).copied(), unsaved.get(&path).cloned());
            news.push(self.read_news(path, event, buffer, epoch));
        }
        self.unsaved = unsaved;

        let mut claims: Vec<_> = self.claims.iter().filter_map(Weak::upgrade).collect();
        claims.sort_by_key(|claim| claim.lock().is_broad());
        for claim in claims {
            let mut claim = claim.lock();
            let own = news.extract_if(.., |news| claim.takes(&news.path, news.is_in_buffer));
            if let Some(step) = self.commit(own.collect()) {
                Step::append(&mut claim.steps, step);
            }
        }
        self.commit(news);
    }

    fn read_news(
        &mut self,
        path: PathBuf,
        event: Option<Change>,
        buffer: Option<Arc<str>>,
        epoch: u64,
    ) -> News {
        let earlier_buffer = self.unsaved.get(&path).cloned();
        let is_in_buffer = buffer.is_some() || earlier_buffer.is_some();
        let is_late = |known: &Known| event.is_some() && known.read_in + 1 >= epoch;
        let is_unsure = earlier_buffer.is_none() && self.disk.get(&path).is_some_and(is_late);
        let mut saved = self.disk.get(&path).map(|known| known.text.clone());
        // A build may write thousands of files that no program holds. Those are not read.
        let mut now = saved.clone().flatten();
        if (saved.is_some() && event.is_some()) || (saved.is_none() && is_in_buffer) {
            now = text::read(&path);
            self.disk.insert(path.clone(), Known { text: now.clone(), read_in: 0 });
            if event.is_none() {
                saved = Some(now.clone());
            }
        }
        let before = earlier_buffer.map(Some).or(saved);
        News { path, event, before, after: buffer.or(now), is_unsure, is_in_buffer }
    }

    /// Makes a version of `news`, unless every text is as it was.
    fn commit(&mut self, news: Vec<News>) -> Option<Step> {
        let (mut delta, mut edits) = (Delta::default(), Edits::new());
        for News { path, event, before, after, is_unsure, .. } in news {
            let change = match &before {
                Some(before) if *before == after && !is_unsure => None,
                Some(before) if *before != after => Some(change_between(before, &after)),
                _ => event,
            };
            for pending in self.running.iter_mut().chain(&mut self.waiting) {
                if let Some(before) = &before {
                    pending.pins.entry(path.clone()).or_insert_with(|| before.clone());
                }
                let is_hidden = before.is_some() && !is_unsure && change == Some(Change::Changed);
                if let Some(change) = change.filter(|_| !is_hidden) {
                    follow_with(&mut pending.blurred, path.clone(), change);
                }
            }
            if let Some(event) = event {
                // A file that was replaced by a rename is still the same file to a compiler.
                let is_edit = matches!((&before, &after), (Some(Some(_)), Some(_)))
                    && !is_unsure
                    && !self.unsaved.contains_key(&path);
                let event = if is_edit && change.is_some() { Change::Changed } else { event };
                follow_with(&mut self.untold, path.clone(), event);
            }
            let Some(change) = change else { continue };
            delta.packages |= kind::in_node_modules(&path);
            if is_unsure || (before.is_none() && change == Change::Changed) {
                delta.unsure.insert(path.clone());
            }
            delta.changed.insert(path.clone(), change);
            edits.insert(path, (before.flatten(), after));
        }
        if edits.is_empty() {
            return None;
        }
        let from = self.tip();
        self.push(delta);
        Some(Step { from, to: self.tip(), edits })
    }
}

fn change_between(before: &Text, after: &Text) -> Change {
    match (before, after) {
        (_, None) => Change::Removed,
        (None, _) => Change::Created,
        _ => Change::Changed,
    }
}
