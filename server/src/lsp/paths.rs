//! Translates between the editor's URIs and real paths. The two differ wherever a link is on the way.

use std::path::{Path, PathBuf};

use parking_lot::RwLock;
use serde_json::Value;
use url::Url;

#[derive(Default)]
pub struct Paths {
    folders: RwLock<Vec<PathBuf>>,
    /// Real paths, each with the editor's name for it. Folders and files that differ only.
    aliases: RwLock<Vec<(PathBuf, PathBuf)>>,
}

impl Paths {
    /// The workspace folders, by their real paths.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.folders.read().clone()
    }

    pub fn add_folder(&self, uri: &str) {
        self.folders.write().extend(self.adopt(uri));
    }

    pub fn remove_folder(&self, uri: &str) {
        let removed = real(uri);
        self.folders.write().retain(|it| Some(it) != removed.as_ref());
    }

    /// The real path of `uri`, which from now on goes back to the editor under that name.
    pub fn adopt(&self, uri: &str) -> Option<PathBuf> {
        let (spelled, real) = (spelled(uri)?, real(uri)?);
        if self.alias(&real) != spelled {
            self.aliases.write().push((real.clone(), spelled));
        }
        Some(real)
    }

    pub fn uri(&self, real: &Path) -> Option<String> {
        Url::from_file_path(self.alias(real)).ok().map(String::from)
    }

    pub fn to_compiler(&self, message: &mut Value) {
        if !self.aliases.read().is_empty() {
            rewrite(message, &|uri| Url::from_file_path(real(uri)?).ok().map(String::from));
        }
    }

    pub fn to_editor(&self, message: &mut Value) {
        if !self.aliases.read().is_empty() {
            rewrite(message, &|uri| self.uri(&spelled(uri)?));
        }
    }

    fn alias(&self, real: &Path) -> PathBuf {
        let aliases = self.aliases.read();
        let found = aliases
            .iter()
            .rev()
            .find_map(|(from, to)| Some(to.join(real.strip_prefix(from).ok()?)));
        found.map_or_else(|| real.to_owned(), |it| it.components().collect())
    }
}

fn spelled(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|it| it.scheme() == "file")?.to_file_path().ok()
}

/// A file that has not been saved yet has the real path that it will have.
pub fn real(uri: &str) -> Option<PathBuf> {
    let path = spelled(uri)?;
    let (folder, real) =
        path.ancestors().find_map(|it| Some((it, dunce::canonicalize(it).ok()?)))?;
    Some(real.join(path.strip_prefix(folder).ok()?).components().collect())
}

fn rewrite(value: &mut Value, translate: &impl Fn(&str) -> Option<String>) {
    let translated = |uri: &str| translate(uri).unwrap_or_else(|| uri.into());
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| rewrite(it, translate)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, value)| match (key.as_str(), value) {
                ("uri" | "targetUri" | "oldUri" | "newUri", Value::String(uri)) => {
                    *uri = translated(uri)
                }
                ("changes", Value::Object(edits)) => {
                    *edits = std::mem::take(edits)
                        .into_iter()
                        .map(|(uri, it)| (translated(&uri), it))
                        .collect();
                }
                // These come back unread, so they stay in the compiler's terms.
                ("data" | "arguments", _) => {}
                (_, value) => rewrite(value, translate),
            })
        }
        _ => {}
    }
}
