//! Finds the paths that `@` completes to.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher};
use parking_lot::Mutex;
use tenon_checkpoint::project_walk;

use crate::{Session, files};

const MAX_RESULTS: usize = 20;
const MAX_PATHS: usize = 200_000;
/// One walk serves the keystrokes of one mention.
const FRESH: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Mentions(Mutex<Option<(Instant, Arc<[String]>)>>);

impl Session {
    /// Up to 20 paths for `@query`. A folder's ends with a slash.
    pub fn mentions(&self, query: &str) -> Vec<String> {
        self.project.mentions.find(self.root(), query)
    }
}

impl Mentions {
    /// An empty query, or a folder with its slash, lists what is directly in it. Any other is fuzzy.
    fn find(&self, root: &Path, query: &str) -> Vec<String> {
        let paths = self.paths(root);
        let is_child = |path: &&String| {
            path.strip_prefix(query)
                .is_some_and(|name| !name.is_empty() && !name.trim_end_matches('/').contains('/'))
        };
        let mut found: Vec<_> = paths.iter().filter(is_child).collect();
        if (query.is_empty() || query.ends_with('/')) && !found.is_empty() {
            found.sort_by_key(|path| {
                (!path.ends_with('/'), path[query.len()..].starts_with('.'), *path)
            });
        } else {
            let pattern =
                Pattern::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
            let mut scored =
                pattern.match_list(paths.iter(), &mut Matcher::new(Config::DEFAULT.match_paths()));
            scored.sort_by_key(|&(path, score)| (std::cmp::Reverse(score), path.len(), path));
            found = scored.into_iter().map(|it| it.0).collect();
        }
        found.into_iter().take(MAX_RESULTS).cloned().collect()
    }

    fn paths(&self, root: &Path) -> Arc<[String]> {
        let mut cache = self.0.lock();
        if let Some((_, paths)) = cache.as_ref().filter(|it| it.0.elapsed() < FRESH) {
            return paths.clone();
        }
        let entries = project_walk(root, |_| true).build().flatten().skip(1).take(MAX_PATHS);
        let paths = entries.map(|entry| {
            let is_folder = entry.file_type().is_some_and(|it| it.is_dir());
            files::shown(entry.path(), root) + if is_folder { "/" } else { "" }
        });
        let paths: Arc<[String]> = paths.collect();
        cache.insert((Instant::now(), paths)).1.clone()
    }
}
