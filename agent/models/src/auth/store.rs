//! The credential store: one file that only its owner can read, shared by every Tenon process.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::oauth::Session;
use crate::Error;

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Credential {
    Key {
        key: String,
    },
    #[serde(rename = "oauth")]
    OAuth(Session),
    CodexCli {
        file: PathBuf,
    },
    GitHubCli {
        host: String,
    },
}

impl Credential {
    pub fn secrets(&self) -> Vec<String> {
        match self {
            Self::Key { key } => vec![key.clone()],
            Self::OAuth(it) => it.refresh.iter().chain([&it.access]).cloned().collect(),
            Self::CodexCli { file } => {
                Vec::from_iter(super::chatgpt::cli_grant(file).map(|it| it.token))
            }
            Self::GitHubCli { .. } => Vec::new(),
        }
    }
}

#[derive(Clone)]
pub struct Store(PathBuf);

/// The right to change the store.
pub struct Locked {
    pub store: Store,
    _lock: File,
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        Self(folder.join("credentials.json"))
    }

    /// It needs no lock, since the file is replaced whole.
    pub fn read(&self) -> io::Result<BTreeMap<String, Credential>> {
        match fs::read(&self.0) {
            Ok(bytes) => {
                serde_json::from_slice(&bytes).map_err(|_| io::ErrorKind::InvalidData.into())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(BTreeMap::new()),
            Err(error) => Err(error),
        }
    }

    /// Waits for any other process that is changing the store.
    pub fn lock(self) -> Result<Locked, Error> {
        let take = || {
            fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?;
            let file = File::create(self.0.with_extension("lock"))?;
            file.lock().map(|()| file)
        };
        Ok(Locked { _lock: take().map_err(|error| cannot_write(&self.0, &error))?, store: self })
    }
}

impl Locked {
    /// Saves or removes one credential. A damaged file is set aside, not overwritten.
    pub fn put(&self, slot: &str, credential: Option<Credential>) -> Result<(), Error> {
        let path = &self.store.0;
        let all = self.store.read().or_else(|error| match error.kind() {
            io::ErrorKind::InvalidData => {
                fs::rename(path, path.with_extension("damaged")).map(|()| BTreeMap::new())
            }
            _ => Err(error),
        });
        let mut all = all.map_err(|error| cannot_write(path, &error))?;
        match credential {
            Some(credential) => all.insert(slot.to_owned(), credential),
            None => all.remove(slot),
        };
        let json = serde_json::to_vec_pretty(&all).map_err(|it| cannot_write(path, &it.into()))?;
        write_private(path, &json)
    }
}

/// Replaces `path` in one step, with a file that was never readable by anyone else.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|it| it.error)
    };
    write().map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::fatal(format!("Cannot write {}: {error}.", path.display()))
}
