//! Finds the configurations and source files under a folder.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Component, Path, PathBuf};

use crate::kind::{Kind, folder};
use crate::text;

pub const MAX_ENTRIES: usize = 300_000;
pub const MAX_PROJECTS: usize = 200;

#[derive(Default)]
pub struct Layout {
    /// Every file that means something to a compiler and that git does not ignore, sorted.
    pub files: Vec<PathBuf>,
    /// Each `tsconfig.json` or `jsconfig.json`, and all that they reference, outermost first.
    pub configs: Vec<PathBuf>,
    /// The configurations past the limit.
    pub beyond: Vec<PathBuf>,
    /// The folders that hold a `package.json` or a `deno.json`.
    pub packages: HashSet<PathBuf>,
    /// How many `.vue` files and the like there are, by extension.
    pub components: BTreeMap<String, usize>,
    pub is_cut: bool,
}

impl Layout {
    pub fn find(dir: &Path) -> Self {
        let mut layout = Self::default();
        let mut walk = ignore::WalkBuilder::new(dir);
        walk.require_git(false).filter_entry(|entry| entry.file_name() != "node_modules");
        // A home folder that is kept in git often ignores everything.
        walk.parents(dir.ancestors().take_while(|dir| !is_too_wide(dir)).any(is_repository));
        if is_too_wide(dir) {
            walk.max_depth(Some(1));
        }
        let mut entries = walk.build().flatten();
        let paths = entries.by_ref().take(MAX_ENTRIES).map(ignore::DirEntry::into_path);
        layout.files = paths.filter(|path| Kind::of(path).is_some() && path.is_file()).collect();
        layout.is_cut = entries.next().is_some();
        layout.files.sort();

        let mut found = Vec::from_iter(config_in(dir));
        for path in &layout.files {
            match path.file_name().and_then(|name| name.to_str()) {
                Some("tsconfig.json" | "jsconfig.json") => found.extend(config_in(folder(path))),
                Some("package.json" | "deno.json" | "deno.jsonc") => {
                    layout.packages.insert(folder(path).into());
                }
                _ if Kind::of(path) == Some(Kind::Component) => {
                    let extension = path.extension().unwrap_or_default().to_string_lossy();
                    *layout.components.entry(extension.into()).or_default() += 1;
                }
                _ => {}
            }
        }
        found.sort_by_key(|config| config.iter().count());
        layout.configs = with_references(found);
        layout.beyond = layout.configs.split_off(layout.configs.len().min(MAX_PROJECTS));
        layout
    }
}

pub fn config_in(dir: &Path) -> Option<PathBuf> {
    ["tsconfig.json", "jsconfig.json"].iter().map(|name| dir.join(name)).find(|it| it.is_file())
}

pub fn is_repository(dir: &Path) -> bool {
    dir.join(".git").exists()
}

/// Whether a folder holds the user's home, and so much more than one project.
pub fn is_too_wide(dir: &Path) -> bool {
    dir.parent().is_none() || std::env::home_dir().is_some_and(|home| home.starts_with(dir))
}

fn with_references(found: Vec<PathBuf>) -> Vec<PathBuf> {
    let (mut configs, mut seen) = (Vec::new(), HashSet::new());
    let mut queue = VecDeque::from(found);
    while let Some(config) = queue.pop_front() {
        if !config.is_file() || !seen.insert(config.clone()) {
            continue;
        }
        for reference in text::read_json(&config)["references"].as_array().into_iter().flatten() {
            let Some(path) = reference["path"].as_str() else { continue };
            let path = normalize(&folder(&config).join(path.replace('\\', "/")));
            let is_file = path.extension().is_some_and(|extension| extension == "json");
            queue.push_front(if is_file { path } else { path.join("tsconfig.json") });
        }
        configs.push(config);
    }
    configs
}

/// Resolves `.` and `..` as a compiler does, without a look at the disk.
fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}
