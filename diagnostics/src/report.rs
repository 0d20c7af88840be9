//! All the errors of a folder or a file, and a bounded list of errors in words.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::diagnostic::{counted, relative, some_of};
use crate::kind::{self, Kind};
use crate::project::bounds;
use crate::{Diagnostic, Error, Result, Workspace};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Sorted by file and place.
    pub errors: Vec<Diagnostic>,
    /// How many of the project's own files were checked.
    pub files: usize,
    /// The versions of TypeScript that checked them.
    pub compilers: Vec<String>,
    /// What was not checked, and why.
    pub notes: Vec<String>,
    /// False if a whole project could not be checked, so that no errors does not mean clean.
    pub is_complete: bool,
}

impl Workspace {
    /// The errors in a folder or a file as they are now. It fails if nothing there can be checked.
    pub async fn check(&self, path: &Path) -> Result<Report> {
        let is_folder = path.is_dir();
        if !is_folder && !path.exists() && self.buffer(path).is_none() {
            return Err(Error::Invalid(format!("{} does not exist", path.display())));
        }
        let root =
            if is_folder { self.root(path, bounds::project) } else { self.root_of_file(path) };
        let subjects = if is_folder { vec![] } else { vec![path.to_owned()] };
        let state = root.current(&subjects).await.checked().await;

        // A project's errors include those in the files that it takes from outside its folder.
        let is_inside = |file: &Path| path == root.dir || file.starts_with(path);
        let programs = state.coverage.0.iter().flat_map(|files| files.iter());
        let mut files: Vec<_> = programs.filter(|it| is_inside(it)).collect();
        files.retain(|file| !is_folder || !kind::is_library(file));
        files.sort();
        files.dedup();
        let is_current = |file: &Path| is_inside(file) && state.gap_at(file).is_none();
        let errors = state.files.iter().filter(|(file, _)| is_current(file));
        let mut errors: Vec<_> = errors.flat_map(|(_, file)| file.errors.clone()).collect();
        errors.sort();
        let gap = state.gap_at(path).filter(|_| !is_folder || files.is_empty());
        let gap = gap.or(state.gaps.iter().find(|gap| gap.dir.starts_with(path)));
        if files.is_empty() && errors.is_empty() {
            let shown = path.display();
            match gap {
                Some(gap) => return Err(Error::Unavailable(gap.reason.clone())),
                None if Kind::of(path) == Some(Kind::Config) => {}
                None if is_folder => {
                    return Err(Error::Invalid(format!(
                        "no TypeScript project has files in {shown}"
                    )));
                }
                None => return Err(Error::Invalid(format!("no TypeScript project has {shown}"))),
            }
        }

        let mut notes = state.all_notes(&root.dir);
        let is_left_out = |file: &&PathBuf| {
            file.starts_with(path)
                && !kind::is_declaration(file)
                && !state.coverage.covers(file)
                && state.gap_at(file).is_none()
                && !state.removed.contains(*file)
        };
        let left_out: Vec<_> = state.sources.iter().filter(is_left_out).collect();
        if !left_out.is_empty() {
            notes.push(format!(
                "Not checked, as no tsconfig.json includes them: {}.",
                some_of(&left_out, path)
            ));
        }
        let (files, compilers) = (files.len(), state.compilers.clone());
        Ok(Report { errors, files, compilers, notes, is_complete: gap.is_none() })
    }
}

impl Report {
    /// `2 errors, 140 files checked`.
    pub fn summary(&self) -> String {
        let errors = match self.errors.len() {
            0 => "no errors".into(),
            count => counted(count, "error"),
        };
        format!("{errors}, {} checked", counted(self.files, "file"))
    }

    /// The report in words, bounded, for a model to read. Paths are shown from `root`.
    pub fn text(&self, root: &Path) -> String {
        let mut lines = vec![format!("TypeScript: {}.", self.summary())];
        lines.extend(listing(&Vec::from_iter(&self.errors), root, 50));
        lines.extend(self.notes.iter().cloned());
        lines.join("\n")
    }
}

/// At most about `limit` errors in full. When there are more, those with one message are grouped.
pub(crate) fn listing(errors: &[&Diagnostic], root: &Path, limit: usize) -> Vec<String> {
    const IN_FULL: usize = 2;
    let mut errors = errors.to_vec();
    // A syntax error is the likely cause of whatever else is wrong.
    errors.sort_by_key(|error| !error.is_syntax());
    if errors.len() <= limit {
        return errors.iter().map(|error| error.render(root)).collect();
    }
    let (mut groups, mut places) = (Vec::<Vec<&Diagnostic>>::new(), HashMap::new());
    for error in errors {
        let at = *places.entry((error.code, error.headline())).or_insert(groups.len());
        if at == groups.len() {
            groups.push(Vec::new());
        }
        groups[at].push(error);
    }
    let (mut lines, mut groups) = (Vec::new(), groups.into_iter());
    while lines.len() < limit
        && let Some(group) = groups.next()
    {
        let (shown, alike) = group.split_at(group.len().min(IN_FULL));
        lines.extend(shown.iter().map(|error| error.render(root)));
        if !alike.is_empty() {
            lines.push(format!("  and {} more like it: {}", alike.len(), where_are(alike, root)));
        }
    }
    let mut rest: Vec<_> = groups.flatten().collect();
    if !rest.is_empty() {
        rest.sort();
        lines.push(format!("And {} more: {}", rest.len(), where_are(&rest, root)));
    }
    lines
}

/// `a.ts L3, L9; b.ts L4`, for errors that are sorted by file.
fn where_are(errors: &[&Diagnostic], root: &Path) -> String {
    const FILES: usize = 12;
    const LINES: usize = 4;
    let files: Vec<_> = errors.chunk_by(|a, b| a.path == b.path).collect();
    let named = files.iter().take(FILES).map(|errors| {
        let lines = errors.iter().take(LINES).map(|it| format!("L{}", it.range.start.line + 1));
        let more = if errors.len() > LINES { ", …" } else { "" };
        format!("{} {}{more}", relative(&errors[0].path, root), Vec::from_iter(lines).join(", "))
    });
    let more = (files.len() > FILES).then(|| counted(files.len() - FILES, "more file"));
    Vec::from_iter(named.chain(more)).join("; ")
}
