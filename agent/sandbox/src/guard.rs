//! Puts protected files back after a command, where no mount could keep it from them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::git;

/// A larger file is set aside without being read. No real one comes near it.
const MAX_BYTES: u64 = 16 << 20;

#[derive(PartialEq)]
enum Entry {
    File(Vec<u8>, Permissions),
    Link(PathBuf),
    Other,
}

type Entries = BTreeMap<PathBuf, Entry>;

pub struct Guard {
    paths: Vec<PathBuf>,
    /// The folders on the way to those paths, where a link or a file could stand in their place.
    above: BTreeSet<PathBuf>,
    expected: Mutex<Entries>,
}

impl Guard {
    pub fn new(paths: Vec<PathBuf>, is_writable: impl Fn(&Path) -> bool) -> Self {
        let above = paths.iter().flat_map(|it| it.ancestors().skip(1)).filter(|it| is_writable(it));
        let guard =
            Self { above: above.map(Path::to_owned).collect(), paths, expected: Mutex::default() };
        guard.accept();
        guard
    }

    /// Takes the files as they are now to be right.
    pub fn accept(&self) {
        *self.expected.lock() = self.look();
    }

    /// Returns a note for each file that had changed. What stood there is moved into `aside`,
    /// since the change may have been the user's.
    pub fn restore(&self, root: &Path, aside: &Path) -> Vec<String> {
        let (expected, mut notes) = (self.expected.lock(), Vec::new());
        let mut handled = BTreeSet::new();
        // Putting back a link or a folder changes what is seen below it, so look again each time.
        loop {
            let found = self.look();
            let paths: BTreeSet<_> = expected.keys().chain(found.keys()).collect();
            let differs = |it: &&PathBuf| !is_same(it, expected.get(*it), found.get(*it));
            let Some(path) =
                paths.into_iter().filter(differs).find(|it| handled.insert(it.to_path_buf()))
            else {
                return notes;
            };
            let shown = path.strip_prefix(root).unwrap_or(path).display();
            notes.push(match put_back(path, expected.get(path), aside) {
                Ok(None) => format!("{shown} is protected, and was put back."),
                Ok(Some(kept)) => format!(
                    "{shown} is protected, so its change was undone. The changed file is at {}.",
                    kept.display()
                ),
                Err(error) => {
                    format!("{shown} is protected, but its change could not be undone: {error}.")
                }
            });
        }
    }

    fn look(&self) -> Entries {
        let mut entries = Entries::new();
        self.above.iter().for_each(|path| read(path, false, &mut entries));
        self.paths.iter().for_each(|path| read(path, true, &mut entries));
        entries
    }
}

fn read(path: &Path, is_deep: bool, entries: &mut Entries) {
    let Ok(metadata) = path.symlink_metadata() else { return };
    let entry = if metadata.is_dir() {
        let inside = is_deep.then(|| fs::read_dir(path)).into_iter().flatten().flatten().flatten();
        return inside.for_each(|it| read(&it.path(), true, entries));
    } else if path.extension().is_some_and(|it| it == "sample") {
        return;
    } else if metadata.is_symlink() {
        fs::read_link(path).map(Entry::Link)
    } else if metadata.is_file() && metadata.len() <= MAX_BYTES {
        fs::read(path).map(|bytes| Entry::File(bytes, metadata.permissions()))
    } else {
        Ok(Entry::Other)
    };
    entries.insert(path.into(), entry.unwrap_or(Entry::Other));
}

fn is_same(path: &Path, expected: Option<&Entry>, found: Option<&Entry>) -> bool {
    fn text(entry: Option<&Entry>) -> Option<&str> {
        match entry {
            Some(Entry::File(bytes, _)) => str::from_utf8(bytes).ok(),
            Some(_) => None,
            None => Some(""),
        }
    }
    let as_git_config = text(expected)
        .zip(text(found))
        .filter(|_| path.ends_with(".git/config") && found.is_some());
    expected == found
        || as_git_config.is_some_and(|(old, new)| git::potent_lines(old) == git::potent_lines(new))
}

fn put_back(path: &Path, expected: Option<&Entry>, aside: &Path) -> io::Result<Option<PathBuf>> {
    let mut kept = None;
    if let Ok(metadata) = path.symlink_metadata() {
        if metadata.is_file() {
            fs::create_dir_all(aside)?;
            let copy =
                tempfile::tempdir_in(aside)?.keep().join(path.file_name().unwrap_or_default());
            fs::copy(path, kept.insert(copy)).ok();
        }
        if metadata.is_dir() { fs::remove_dir_all(path)? } else { fs::remove_file(path)? }
    }
    if let Some(folder) = path.parent().filter(|_| expected.is_some()) {
        fs::create_dir_all(folder)?;
    }
    match expected {
        Some(Entry::File(bytes, permissions)) => {
            io::Write::write_all(&mut fs::File::create_new(path)?, bytes)?;
            fs::set_permissions(path, permissions.clone())?;
        }
        Some(Entry::Link(target)) => symlink(target, path)?,
        Some(Entry::Other) | None => {}
    }
    Ok(kept)
}
