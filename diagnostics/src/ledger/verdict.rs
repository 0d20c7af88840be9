//! Puts an account into words.

use std::collections::HashSet;
use std::path::Path;

use super::account::Account;
use crate::Diagnostic;
use crate::diagnostic::{counted, some_of};
use crate::kind::{self, Kind};
use crate::report::listing;

/// How many errors a verdict carries for the user's eyes.
const CARRIED: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Checked,
    /// The deadline passed. The next verdict covers these changes too.
    StillChecking,
    NotChecked,
}

/// What some changes did to the whole project.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub status: Status,
    /// The verdict in words, bounded, for a model to read.
    pub text: String,
    pub new: usize,
    pub fixed: usize,
    pub older: usize,
    /// The new errors, up to a cap.
    pub errors: Vec<Diagnostic>,
    /// The older errors in the files that were changed, up to a cap.
    pub older_here: Vec<Diagnostic>,
}

impl Verdict {
    fn without_counts(status: Status, text: String) -> Self {
        Self { status, text, new: 0, fixed: 0, older: 0, errors: vec![], older_here: vec![] }
    }

    pub(super) fn still_checking() -> Self {
        let text = "TypeScript: still checking. The verdict follows at a later step.";
        Self::without_counts(Status::StillChecking, text.into())
    }

    /// A note about the project that is in `told` is not repeated.
    pub(super) fn of(account: &Account, root: &Path, told: &mut HashSet<String>) -> Self {
        let state = &account.state;
        let unchecked = unchecked(account, root);
        let is_any_checked = account.touched.iter().any(|(path, was_covered)| {
            let is_setting = Kind::of(path) == Some(Kind::Config) || kind::in_node_modules(path);
            state.gap_at(path).is_none()
                && (*was_covered || is_setting || state.coverage.covers(path))
        });
        if !is_any_checked && account.new.is_empty() && !unchecked.is_empty() {
            let reasons: Vec<_> = unchecked.iter().map(|(_, reason)| reason.as_str()).collect();
            let text = format!("TypeScript: not checked: {}.", reasons.join("; "));
            return Self::without_counts(Status::NotChecked, text);
        }

        let errors: Vec<_> = account.new.iter().map(|id| account.error(id)).collect();
        let (new, fixed) = (errors.len(), account.fixed.len());
        let older = state.total.saturating_sub(new + account.withheld);
        let mut counts =
            vec![if new == 0 { "no new errors".into() } else { counted(new, "new error") }];
        counts.extend((fixed > 0).then(|| format!("{fixed} fixed")));
        counts.extend((older > 0).then(|| format!("{older} older")));
        let mut lines = vec![format!("TypeScript: {}.", counts.join(", "))];
        lines.extend(listing(&errors, root, 20));
        if account.is_unsure {
            let doubt = "The project could not be checked as it was before the change, so new and \
                         older errors may be mixed up. The diagnostics tool lists them all.";
            lines.push(doubt.into());
        }
        lines.extend(
            unchecked.iter().map(|(files, reason)| format!("Not checked: {files}: {reason}.")),
        );
        // A project that failed may hold errors of any change, so that is said every time.
        let is_failing = state.is_worth_retrying();
        let notes = state.all_notes(root).into_iter();
        let notes = notes.filter(|note| told.insert(note.clone()) || is_failing);
        lines.extend(
            notes.filter(|note| !unchecked.iter().any(|(_, reason)| note.contains(reason))),
        );

        let here =
            account.touched.iter().filter_map(|it| state.files.get_key_value(it.0.as_path()));
        let here =
            here.flat_map(|(path, file)| (0..file.errors.len()).map(|at| (path.clone(), at)));
        let here = here.filter(|id| !account.new.contains(id)).map(|id| account.error(&id));
        let here = here.filter(|error| account.withheld == 0 || !error.is_unused_name());
        Self {
            status: Status::Checked,
            text: lines.join("\n"),
            new,
            fixed,
            older,
            errors: errors.into_iter().take(CARRIED).cloned().collect(),
            older_here: here.take(CARRIED).cloned().collect(),
        }
    }
}

/// The changed files that no compiler saw, by reason.
fn unchecked(account: &Account, root: &Path) -> Vec<(String, String)> {
    let mut groups: Vec<(Vec<&Path>, String)> = Vec::new();
    for (path, _) in account.touched.iter().filter(|it| !account.state.coverage.covers(&it.0)) {
        let reason = match (account.state.gap_at(path), Kind::of(path)) {
            (Some(gap), _) => gap.reason.clone(),
            (_, Some(Kind::Component)) => {
                let extension = path.extension().unwrap_or_default().display();
                format!("plain TypeScript cannot read .{extension} files")
            }
            (_, Some(Kind::TypeScript)) if !kind::is_declaration(path) && path.exists() => {
                "no tsconfig.json includes it; the diagnostics tool can check it alone".into()
            }
            _ => continue,
        };
        match groups.iter_mut().find(|(_, known)| *known == reason) {
            Some((paths, _)) => paths.push(path),
            None => groups.push((vec![path], reason)),
        }
    }
    groups.into_iter().map(|(paths, reason)| (some_of(&paths, root), reason)).collect()
}
