//! Which folders a confined program may read and write.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Where people and other programs keep their own files.
const PRIVATE: &[&str] = &[
    "/home",
    "/root",
    "/mnt",
    "/media",
    "/tmp",
    "/var/tmp",
    "/run/user",
    "/run/secrets",
    "/Users",
    "/Volumes",
    "/var/folders",
];

/// What builds need from the home folder.
const TOOLCHAINS: &[&str] = &[
    ".asdf",
    ".bun",
    ".cache/Cypress",
    ".cache/ms-playwright",
    ".cache/node",
    ".cache/puppeteer",
    ".cargo",
    ".config/mise",
    ".config/pnpm",
    ".deno",
    ".fnm",
    ".local/bin",
    ".local/lib",
    ".local/share/fnm",
    ".local/share/mise",
    ".local/share/pnpm",
    ".local/share/uv",
    ".nodenv",
    ".npm-global",
    ".npmrc",
    ".nvm",
    ".proto",
    ".pyenv",
    ".rustup",
    ".tool-versions",
    ".volta",
    ".yarnrc",
    ".yarnrc.yml",
    "Library/Caches/ms-playwright",
    "Library/pnpm",
];

/// What the programs in a `bin` folder need from beside it. A conda environment's Node.js does not
/// start without its OpenSSL configuration; the rest of an `ssl` folder may hold private keys.
const BESIDE_PROGRAMS: [&str; 5] = ["lib", "libexec", "include", "ssl/openssl.cnf", "ssl/cert.pem"];

/// Hidden even when a folder around them is not.
const CREDENTIALS: &[&str] = &[
    ".aws",
    ".azure",
    ".bricks-cli",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude",
    ".codex",
    ".config/gcloud",
    ".config/gh",
    ".docker",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".netrc",
    ".ssh",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Right {
    Hide,
    Read,
    Write,
}

/// The rule of the nearest folder above a path applies to it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bounds(BTreeMap<PathBuf, Right>);

impl Bounds {
    /// The system and the user's toolchains are readable, and nothing is writable.
    pub fn base() -> Self {
        let mut bounds = Self([("/".into(), Right::Read)].into());
        for path in PRIVATE.iter().map(PathBuf::from).chain(home()) {
            bounds.set(&path, Right::Hide);
        }
        for path in in_home(TOOLCHAINS).chain(programs()) {
            bounds.reveal(&path);
        }
        for variable in ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "NPM_CONFIG_USERCONFIG"] {
            env::var_os(variable).iter().for_each(|path| bounds.reveal(path.as_ref()));
        }
        bounds
    }

    /// Call last: it undoes what a wide rule, such as a project in the home folder, gave away.
    pub fn hide_credentials(&mut self) {
        in_home(CREDENTIALS).for_each(|path| self.set(&path, Right::Hide));
    }

    /// A path that does not exist gets no rule.
    pub fn set(&mut self, path: &Path, right: Right) {
        if let Ok(real) = path.canonicalize()
            && (real.parent().is_some() || right != Right::Hide)
        {
            self.0.insert(real, right);
        }
    }

    /// Makes `path` readable if it is hidden, under its own name if that is a link.
    pub fn reveal(&mut self, path: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        // A folder that was hidden by name, such as the home folder, stays so.
        if self.0.get(&real) == Some(&Right::Hide) {
            return;
        }
        for path in [&real, path] {
            if path.is_absolute() && self.right(path) == Right::Hide {
                self.0.insert(path.into(), Right::Read);
            }
        }
    }

    pub fn right(&self, path: &Path) -> Right {
        path.ancestors().find_map(|it| self.0.get(it)).copied().unwrap_or(Right::Hide)
    }

    /// The same bounds, with nothing writable but `kept`.
    pub fn read_only(mut self, kept: &[&Path]) -> Self {
        for (path, right) in &mut self.0 {
            if !kept.contains(&path.as_path()) {
                *right = Right::Read.min(*right);
            }
        }
        self
    }

    /// Every folder comes before what is in it. A rule that hides what is hidden is left out,
    /// except under `/tmp`, which commands may see as a folder of their own.
    pub fn rules(&self) -> impl Iterator<Item = (&Path, Right)> {
        let rules = self.0.iter().map(|(path, right)| (path.as_path(), *right));
        rules.filter(|(path, right)| {
            let above = path.ancestors().skip(1).find_map(|it| self.0.get_key_value(it));
            *right != Right::Hide
                || above.is_some_and(|(path, right)| *right != Right::Hide || path == "/tmp")
        })
    }

    pub fn has_rules_in(&self, folder: &Path) -> bool {
        self.rules().any(|(path, _)| path != folder && path.starts_with(folder))
    }
}

pub fn home() -> Option<PathBuf> {
    env::home_dir()?.canonicalize().ok()
}

fn in_home(names: &'static [&str]) -> impl Iterator<Item = PathBuf> {
    home().into_iter().flat_map(move |home| names.iter().map(move |name| home.join(name)))
}

/// The folders on `PATH`, and the libraries beside each.
fn programs() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let with_libraries = env::split_paths(&path).flat_map(|bin| {
        let prefix = bin.parent().filter(|_| bin.ends_with("bin"));
        let beside = prefix.into_iter().flat_map(|it| BESIDE_PROGRAMS.map(|name| it.join(name)));
        beside.chain([bin.clone()]).collect::<Vec<_>>()
    });
    with_libraries.collect()
}

/// A program on `PATH`, unless it lies where a project's own commands could have put it.
pub fn system_program(name: impl AsRef<std::ffi::OsStr>) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path);
    let folders =
        folders.filter(|it| it.is_absolute() && !it.iter().any(|part| part == "node_modules"));
    which::which_in(name, env::join_paths(folders).ok(), "/").ok()
}
