//! The one definition of which files belong to a project.

use std::path::Path;

use ignore::{DirEntry, WalkBuilder};

/// A walk over what ignore files allow and `wanted` accepts, hidden files included. It follows no
/// link, and stays out of `.git` and `node_modules`.
pub fn project_walk(
    folder: &Path,
    wanted: impl Fn(&DirEntry) -> bool + Send + Sync + 'static,
) -> WalkBuilder {
    let mut walk = WalkBuilder::new(folder);
    // Outside a repository, an ignore file higher up belongs to something else.
    let in_repository = folder.ancestors().any(|it| it.join(".git").exists());
    walk.hidden(false).require_git(in_repository).parents(in_repository);
    walk.filter_entry(move |entry| {
        !matches!(entry.file_name().to_str(), Some(".git" | "node_modules")) && wanted(entry)
    });
    walk
}
