//! Writes a file so that a crash or a full disk leaves the old content or the new, never a part.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use tempfile::{Builder, NamedTempFile, TempPath};

/// The permissions that a written file gets, where the platform has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Those of the file that is replaced, or for a new one these, less the umask.
    KeepOr(u32),
    Exactly(u32),
    /// A symbolic link, whose content is its target.
    Link,
}

impl Mode {
    /// The mode for a copy of `path`.
    pub fn of(path: &Path) -> Self {
        match fs::metadata(path) {
            #[cfg(unix)]
            Ok(metadata) => Self::Exactly(std::os::unix::fs::MetadataExt::mode(&metadata)),
            _ => Self::default(),
        }
    }
}

impl Default for Mode {
    fn default() -> Self {
        Self::KeepOr(0o666)
    }
}

/// New content that is complete on the disk, beside the file that it will replace.
pub struct Staged {
    content: TempPath,
    target: PathBuf,
}

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        Ok(self.content.persist(self.target)?)
    }
}

pub fn stage(target: &Path, bytes: &[u8], mode: Mode) -> io::Result<Staged> {
    if mode == Mode::Link {
        let points_to = bytes.to_path().map_err(io::Error::other)?;
        let link = temporary().make_in(folder_of(target)?, |path| symlink(points_to, path))?;
        return Ok(Staged { content: link.into_temp_path(), target: target.to_owned() });
    }
    let existing = fs::symlink_metadata(target).ok().filter(Metadata::is_file);
    if matches!(mode, Mode::KeepOr(_)) && existing.iter().any(|it| it.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut file = create(folder_of(target)?, existing.as_ref(), mode)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(Staged { content: file.into_temp_path(), target: target.to_owned() })
}

fn folder_of(target: &Path) -> io::Result<&Path> {
    let folder = target.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    Ok(folder)
}

fn temporary() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".tenon-").suffix(".tmp");
    builder
}

#[cfg(unix)]
fn create(folder: &Path, existing: Option<&Metadata>, mode: Mode) -> io::Result<NamedTempFile> {
    use std::fs::Permissions;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let bits = match (mode, existing) {
        (Mode::KeepOr(bits), None) => {
            return temporary().permissions(Permissions::from_mode(bits)).tempfile_in(folder);
        }
        (Mode::Exactly(bits), _) => bits,
        (_, existing) => existing.map_or(0o600, MetadataExt::mode),
    };
    let file = temporary().tempfile_in(folder)?;
    if let Some(existing) = existing {
        // Only root may give a file away; for anybody else the group is what can be kept.
        let _ = fchown(&file, Some(existing.uid()), Some(existing.gid()))
            .or_else(|_| fchown(&file, None, Some(existing.gid())));
    }
    file.as_file().set_permissions(Permissions::from_mode(bits))?;
    Ok(file)
}

#[cfg(not(unix))]
fn create(folder: &Path, _: Option<&Metadata>, _: Mode) -> io::Result<NamedTempFile> {
    temporary().tempfile_in(folder)
}
