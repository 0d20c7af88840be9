//! The agent's one view of a file, and the one way to change files.

mod apply;
pub mod diff;
pub mod disk;
pub mod replace;
pub mod text;
pub mod unsaved;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub use apply::{ApplyError, Change, Written, apply, present};

use crate::language::{Buffer, Editor};

/// A larger file can be read in parts, and cannot be edited.
const MAX_BYTES: u64 = 32 << 20;

/// The content of `path`, if it exists. A buffer with unsaved changes wins over the disk.
pub fn view(editor: &dyn Editor, path: &Path) -> io::Result<Option<Vec<u8>>> {
    let disk = match text::read_regular(path, MAX_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        read => Some(read?),
    };
    Ok(match editor.buffer(path).filter(|it| it.modified) {
        Some(buffer) => Some(as_saved(&buffer, disk.as_deref())),
        None => disk,
    })
}

/// Editors keep a file's BOM out of its buffer.
fn as_saved(buffer: &Buffer, disk: Option<&[u8]>) -> Vec<u8> {
    [text::split_bom(disk.unwrap_or_default()).0, buffer.text.as_bytes()].concat()
}

pub fn hash(bytes: &[u8]) -> String {
    format!("{:.16x}", Sha256::digest(bytes))
}

/// `path` as a user or a model means it: from the root, or with `~` from the home folder.
pub fn absolute(root: &Path, path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => root.join(path),
    }
}

/// `path` relative to `root` where it is inside it.
pub fn shown(path: &Path, root: &Path) -> String {
    match path.strip_prefix(root) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".into(),
        Ok(inside) => inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        Err(_) => path.display().to_string(),
    }
}
