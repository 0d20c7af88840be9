//! Says what kind of place a path is, with links and `..` resolved.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::bounds::{Bounds, Right, home};
use crate::git::{self, Git};

/// Files in a project that make an editor, a shell, git or an agent run programs.
const PROTECTED: &[&str] = &[
    ".agents/mcp.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".cursor/mcp.json",
    ".envrc",
    ".exrc",
    ".lazy.lua",
    ".mcp.json",
    ".nvim.lua",
    ".nvimrc",
    ".tenon",
    ".vscode",
    ".zed",
];

/// The same, for a project that holds the home folder.
const PROTECTED_IN_HOME: &[&str] = &[
    ".bash_profile",
    ".bashrc",
    ".config/autostart",
    ".config/fish",
    ".config/nvim",
    ".config/systemd",
    ".gitconfig",
    ".profile",
    ".zprofile",
    ".zshenv",
    ".zshrc",
];

const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// Commands may write here.
    Inside,
    /// Commands may read here.
    Outside,
    Hidden,
    /// A change here could run a program outside the sandbox.
    Protected,
    Secrets,
    /// Tenon's own files, and the kernel's views of processes and devices.
    Forbidden,
}

pub struct Place {
    pub path: PathBuf,
    pub zone: Zone,
}

pub struct Places {
    pub root: PathBuf,
    pub bounds: Bounds,
    pub git: Git,
    pub own_folders: Vec<PathBuf>,
    /// The private temporary folder.
    pub tmp: PathBuf,
    /// Whether commands see that folder at `/tmp`.
    pub replaces_tmp: bool,
}

impl Places {
    pub fn classify(&self, path: &Path, access: Access) -> io::Result<Place> {
        let named = self.as_commands_see(path);
        let path = resolve(&named, MAX_LINKS)?;
        let right = self.bounds.right(&path);
        let is_own = right == Right::Hide && self.own_folders.iter().any(|it| path.starts_with(it));
        let is_kernel = right != Right::Write
            && ["/proc", "/sys", "/dev"].iter().any(|it| path.starts_with(it));
        let zone = match right {
            _ if is_own || is_kernel => Zone::Forbidden,
            _ if is_secrets_file(&path) || is_secrets_file(&named) => Zone::Secrets,
            Right::Hide => Zone::Hidden,
            Right::Read => Zone::Outside,
            Right::Write if access == Access::Write && self.is_protected(&path) => Zone::Protected,
            Right::Write => Zone::Inside,
        };
        Ok(Place { path, zone })
    }

    /// Where a file that a command put at `path` really is.
    pub fn as_commands_see(&self, path: &Path) -> PathBuf {
        let private = path.strip_prefix("/tmp").ok().map(|rest| self.tmp.join(rest));
        let is_replaced = self.replaces_tmp && self.bounds.right(path) == Right::Hide;
        let is_new = || path.parent() == Some(Path::new("/tmp")) && !path.exists();
        let private = private.filter(|it| is_replaced && (it.exists() || is_new()));
        private.unwrap_or_else(|| path.into())
    }

    /// The paths that commands must leave as they are, whether they exist or not.
    pub fn protected(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = PROTECTED.iter().map(|it| self.root.join(it)).collect();
        paths.extend(
            home().iter().flat_map(|home| PROTECTED_IN_HOME.iter().map(|it| home.join(it))),
        );
        // husky points git at a folder of stubs, which run the scripts in the folder above.
        let hooks = self
            .git
            .hooks
            .iter()
            .map(|it| it.parent().filter(|_| it.ends_with(".husky/_")).unwrap_or(it));
        paths.extend(hooks.map(Path::to_owned).chain(self.git.settings.iter().cloned()));
        let own = self.root.join(".git");
        if own.is_file() {
            paths.push(own.clone());
        }
        for folder in self.git.folders.iter().chain([&own]) {
            git::protected_in(folder, &mut paths);
        }
        let targets: Vec<_> =
            paths.iter().filter(|it| it.exists()).filter_map(|it| it.canonicalize().ok()).collect();
        paths.extend(targets);
        paths.retain(|it| self.bounds.right(it) == Right::Write);
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths
    }

    /// File tools are held to the names at any depth and in any letter case.
    fn is_protected(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        let lower = PathBuf::from(inside.to_string_lossy().to_lowercase());
        let is_named =
            |it: &Path| PROTECTED.iter().chain(&[".git", ".husky"]).any(|name| it.ends_with(name));
        lower.ancestors().any(is_named) || self.protected().iter().any(|it| path.starts_with(it))
    }
}

/// Whether a file's name says that it holds keys or passwords.
pub fn is_secrets_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |it| it.1);
    let is_public =
        matches!(extension, "example" | "sample" | "template" | "dist" | "pub" | "ts" | "md");
    let is_named = [
        ".npmrc",
        ".netrc",
        ".pgpass",
        ".pypirc",
        ".git-credentials",
        ".dev.vars",
        "credentials.json",
    ];
    !is_public
        && (matches!(extension, "env" | "pem" | "key" | "p12" | "pfx" | "keystore")
            || is_named.contains(&name.as_str())
            || [".env.", "id_rsa", "id_ecdsa", "id_ed25519"].iter().any(|it| name.starts_with(it)))
}

/// Like `canonicalize`, for a path whose end, or whose link's target, need not exist.
fn resolve(path: &Path, links: usize) -> io::Result<PathBuf> {
    if let Ok(real) = path.canonicalize() {
        return Ok(real);
    }
    let mut real = PathBuf::new();
    for (index, part) in path.components().enumerate() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        if let Ok(target) = fs::read_link(&real) {
            let links = links.checked_sub(1).ok_or_else(|| io::Error::other("too many links"))?;
            real.pop();
            real.push(target);
            real.extend(path.components().skip(index + 1));
            return resolve(&real, links);
        }
    }
    Ok(real)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_even_when_they_lead_nowhere() {
        let dir = tempfile::tempdir().unwrap();
        let top = dir.path().canonicalize().unwrap();
        fs::create_dir_all(top.join("a/b")).unwrap();
        symlink("a/b", top.join("deep")).unwrap();
        symlink("../../new", top.join("a/b/dangling")).unwrap();
        symlink("loop", top.join("loop")).unwrap();

        let real = |path: &str| resolve(&top.join(path), MAX_LINKS);
        assert_eq!(real("deep/../x").unwrap(), top.join("a/x"));
        assert_eq!(real("deep/dangling").unwrap(), top.join("new"));
        assert_eq!(real("missing/../deep/x").unwrap(), top.join("a/b/x"));
        assert!(real("loop").is_err());
    }

    #[test]
    fn secrets_are_known_by_name() {
        for name in [".env", ".ENV.local", "prod.env", "tls.pem", "id_rsa", ".npmrc"] {
            assert!(is_secrets_file(name.as_ref()), "{name}");
        }
        for name in [".env.example", "env.ts", ".env.d.ts", "id_rsa.pub", "key", "env"] {
            assert!(!is_secrets_file(name.as_ref()), "{name}");
        }
    }
}
