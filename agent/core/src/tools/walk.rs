//! Visits a folder's files in parallel, as `glob` and `grep` both do.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use ignore::WalkState;
use tenon_checkpoint::project_walk;
use tokio_util::sync::CancellationToken;

/// Nested braces are compiled by recursion.
const MAX_BYTES: usize = 1024;

/// A glob over paths relative to the folder that is searched.
pub struct Pattern {
    glob: GlobMatcher,
    by_name: bool,
}

impl Pattern {
    pub fn new(pattern: &str, folder: &Path) -> Result<Self, String> {
        if pattern.len() > MAX_BYTES {
            return Err(format!("A glob can have {MAX_BYTES} bytes at most."));
        }
        let relative = Path::new(pattern).strip_prefix(folder).ok().and_then(Path::to_str);
        let glob = GlobBuilder::new(relative.unwrap_or(pattern).trim_start_matches("./"))
            .literal_separator(true)
            .build()
            .map_err(|error| format!("The glob is not valid: {error}."))?;
        Ok(Self { glob: glob.compile_matcher(), by_name: !pattern.contains('/') })
    }

    fn matches(&self, path: &Path, folder: &Path) -> bool {
        match (self.by_name, path.strip_prefix(folder)) {
            (false, Ok(relative)) => self.glob.is_match(relative),
            _ => path.file_name().is_some_and(|name| self.glob.is_match(name)),
        }
    }
}

/// Calls one visitor for each thread with every file that ignore files allow and `pattern` matches.
/// Links are not followed.
pub fn files<V: FnMut(&Path) + Send>(
    folder: &Path,
    pattern: Option<&Pattern>,
    cancel: &CancellationToken,
    visitor: impl Fn() -> V,
) {
    project_walk(folder, |_| true).build_parallel().run(|| {
        let mut visit = visitor();
        Box::new(move |entry| {
            if let Ok(entry) = entry
                && entry.file_type().is_some_and(|it| it.is_file())
                && pattern.is_none_or(|it| it.matches(entry.path(), folder))
            {
                visit(entry.path());
            }
            if cancel.is_cancelled() { WalkState::Quit } else { WalkState::Continue }
        })
    });
}
