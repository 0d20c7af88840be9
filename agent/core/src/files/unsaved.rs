//! Lets Tenon's processes see which files have unsaved changes in each other's editors. A mark is
//! a locked file, so a crash leaves none standing.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::Home;

pub struct UnsavedMarks {
    home: Home,
    held: Mutex<HashMap<PathBuf, File>>,
}

impl UnsavedMarks {
    pub fn new(home: Home) -> Self {
        Self { home, held: Mutex::default() }
    }

    pub fn set(&self, path: &Path, is_unsaved: bool) {
        let (mut held, folder) = (self.held.lock(), folder(&self.home, path));
        let mark = folder.join(std::process::id().to_string());
        if is_unsaved && !held.contains_key(path) {
            let file = fs::create_dir_all(&folder).and_then(|()| File::create(mark));
            held.extend(file.ok().filter(|it| it.lock().is_ok()).map(|it| (path.into(), it)));
        } else if !is_unsaved && held.remove(path).is_some() {
            fs::remove_file(mark).and_then(|()| fs::remove_dir(folder)).ok();
        }
    }
}

pub fn is_unsaved_elsewhere(home: &Home, path: &Path) -> bool {
    let marks = folder(home, path).read_dir().into_iter().flatten().flatten();
    let mut others = marks.filter(|it| it.file_name() != *std::process::id().to_string());
    others.any(|it| File::open(it.path()).is_ok_and(|file| file.try_lock_shared().is_err()))
}

fn folder(home: &Home, path: &Path) -> PathBuf {
    home.data.join("unsaved").join(super::hash(path.as_os_str().as_encoded_bytes()))
}
