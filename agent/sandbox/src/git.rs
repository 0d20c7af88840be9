//! Finds the files that git needs for a project, and those through which it runs programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;

use crate::bounds::{home, system_program};

/// Settings that `git init` and `git checkout` write, and that run nothing.
const HARMLESS: &[(&str, &[&str])] = &[
    (
        "core",
        &[
            "bare",
            "filemode",
            "ignorecase",
            "logallrefupdates",
            "precomposeunicode",
            "repositoryformatversion",
        ],
    ),
    ("user", &["email", "name"]),
    ("branch", &["merge", "rebase", "remote", "vscode-merge-base"]),
];

#[derive(Default)]
pub struct Git {
    /// The top of the work tree, which may be above the project.
    pub top: Option<PathBuf>,
    /// The repository's folder, and for a linked work tree the shared one too.
    pub folders: Vec<PathBuf>,
    /// The configuration files in use, which hold the user's identity.
    pub settings: Vec<PathBuf>,
    /// `core.hooksPath`.
    pub hooks: Option<PathBuf>,
}

impl Git {
    pub async fn of(root: &Path) -> Self {
        let mut git = Self::default();
        let (places, settings) = tokio::join!(
            ask(
                root,
                &[
                    "rev-parse",
                    "--path-format=absolute",
                    "--show-toplevel",
                    "--git-dir",
                    "--git-common-dir"
                ]
            ),
            ask(root, &["config", "--list", "--includes", "--show-origin", "-z"]),
        );
        let mut places = places.lines().map(PathBuf::from);
        // Some keep their whole home folder in git.
        let top = places.next().filter(|top| home().is_none_or(|home| !home.starts_with(top)));
        if let Some(top) = top.filter(|top| root.starts_with(top)) {
            git.folders = places.collect();
            git.folders.dedup();
            git.top = Some(top);
        }
        let base = git.top.as_deref().unwrap_or(root);
        let expand = |path: &str| match path.strip_prefix("~/").zip(home()) {
            Some((rest, home)) => home.join(rest),
            None => base.join(path),
        };
        for field in settings.split('\0') {
            if let Some(path) =
                field.strip_prefix("file:").or(field.strip_prefix("core.excludesfile\n"))
            {
                git.settings.push(expand(path));
            } else if let Some(path) = field.strip_prefix("core.hookspath\n") {
                git.hooks = Some(expand(path));
            }
        }
        git.settings.dedup();
        git.settings.extend(["~/.config/git/ignore", "~/.config/git/attributes"].map(expand));
        git
    }
}

async fn ask(root: &Path, args: &[&str]) -> String {
    let Some(git) = system_program("git") else { return String::new() };
    let output = Command::new(git).args(args).current_dir(root).stdin(Stdio::null()).output().await;
    output.map(|it| String::from_utf8_lossy(&it.stdout).into()).unwrap_or_default()
}

/// Adds what can make git run a program: in `folder`, its work trees and its submodules.
pub fn protected_in(folder: &Path, found: &mut Vec<PathBuf>) {
    found.extend(["config", "config.worktree", "commondir", "hooks"].map(|it| folder.join(it)));
    for kind in ["worktrees", "modules"] {
        nested(&folder.join(kind), found);
    }
}

fn nested(folder: &Path, found: &mut Vec<PathBuf>) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())) {
        match entry.path() {
            path if path.join("HEAD").exists() => protected_in(&path, found),
            path => nested(&path, found),
        }
    }
}

/// The lines of a git configuration, each with its section, that are not known to be harmless.
pub fn potent_lines(config: &str) -> Vec<(&str, &str)> {
    let (mut section, mut found) = ("", Vec::new());
    for line in config.lines().map(str::trim).filter(|it| !it.is_empty()) {
        if line.starts_with('[') {
            section = line;
            if line.find(']') == Some(line.len() - 1) && !line.contains('\\') {
                continue;
            }
        }
        let name = section.trim_matches(['[', ']']).split(' ').next().unwrap_or_default();
        let key = line.split(['=', ' ']).next().unwrap_or_default();
        let is_harmless = HARMLESS.iter().any(|it| it.0 == name && it.1.contains(&key));
        if !is_harmless || line.contains('\\') {
            found.push((section, line));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_settings_that_can_run_a_program_count() {
        let plain =
            "[core]\n\tbare = false\n[branch \"x\"]\n\tremote = origin\n[user]\n\tname = A\n";
        assert_eq!(potent_lines(plain), []);
        for added in
            ["[core]\nfsmonitor = x", "[core] pager = x", "[alias]\nname = !x", "[user]\nname = \\"]
        {
            assert_eq!(potent_lines(&format!("{plain}{added}")).len(), 1, "{added}");
        }
    }
}
