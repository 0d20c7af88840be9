//! Finds every file of the program that a module specifier might mean.
//!
//! The compiler picks one file by rules that vary with its version and options. Any superset of
//! its choice is sound here, so all candidates count, and what cannot be placed could be anything.

use std::fs;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::graph::FileId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// Empty for a library, an ambient module or an asset.
    Files(Vec<FileId>),
    /// Any file under this folder. The empty path holds them all.
    Under(PathBuf),
}

const OUTSIDE: Target = Target::Files(Vec::new());
const ANYWHERE: Target = Target::Under(PathBuf::new());

const EXTENSIONS: [&str; 12] = [
    ".d.ts", ".d.mts", ".d.cts", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs",
    ".json",
];

pub(crate) struct Resolver {
    stems: FxHashMap<String, Vec<FileId>>,
    folders: FxHashSet<PathBuf>,
    /// By the importing folder and the package's name.
    packages: FxHashMap<(PathBuf, String), Option<Target>>,
}

/// Whether a file came with a package or with the compiler, as seen from a project's folder.
pub(crate) fn is_library(path: &Path, project: &Path) -> bool {
    let shared = path.components().zip(project.components()).take_while(|(a, b)| a == b).count();
    path.components().skip(shared).any(|part| part.as_os_str() == "node_modules")
        || is_standard_library(path, project)
}

pub(crate) fn is_standard_library(path: &Path, project: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("lib.")
        && name.ends_with(".d.ts")
        && (!path.starts_with(project) || path.iter().any(|part| part == "node_modules"))
}

/// Letter case is dropped, as some file systems drop it.
fn stem(path: &Path) -> String {
    let mut text = path.to_string_lossy().to_lowercase();
    let extension = EXTENSIONS.iter().find(|extension| text.ends_with(**extension));
    text.truncate(text.len() - extension.map_or(0, |extension| extension.len()));
    text
}

fn join(base: &Path, relative: &str) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in base.join(relative).components() {
        match part {
            Component::ParentDir => _ = joined.pop(),
            Component::CurDir => {}
            part => joined.push(part),
        }
    }
    joined
}

impl Resolver {
    pub fn new<'a>(files: impl Iterator<Item = &'a Path>) -> Self {
        let (mut stems, mut folders) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        for path in files {
            let stem = stem(path);
            // `a.d.css.ts` declares `a.css`.
            let declared = stem.rsplit_once(".d.").map(|(name, kind)| format!("{name}.{kind}"));
            for stem in declared.into_iter().chain([stem]) {
                stems.entry(stem).or_default().push(FileId::of(path));
            }
            for folder in path.ancestors().skip(1) {
                if !folders.insert(folder.to_owned()) {
                    break;
                }
            }
        }
        Self { stems, folders, packages: FxHashMap::default() }
    }

    pub fn resolve(&mut self, options: &Options, from: &Path, specifier: &str) -> Target {
        let folder = from.parent().unwrap_or(from);
        let is_relative = matches!(specifier.split('/').next(), Some("." | ".." | ""));
        if is_relative || Path::new(specifier).is_absolute() {
            let path = join(folder, specifier);
            let roots = || options.root_dirs.iter().map(|root| options.folder.join(root));
            let rests: Vec<_> = roots().filter_map(|root| path.strip_prefix(root).ok()).collect();
            let twins = rests.iter().flat_map(|rest| roots().map(move |root| root.join(rest)));
            let places: Vec<_> = twins.chain([path.clone()]).collect();
            return self.among(options, &places).unwrap_or(ANYWHERE);
        }

        let base_url = options.base_url.as_ref().map(|base| options.folder.join(base));
        let base =
            base_url.as_ref().or(options.paths_base_path.as_ref()).unwrap_or(&options.folder);
        let mut places: Vec<_> = base_url.iter().map(|base| join(base, specifier)).collect();
        let mut is_mapped = specifier.starts_with('#');
        for (pattern, substitutes) in &options.paths {
            let matched = match pattern.split_once('*') {
                Some((before, after)) => {
                    specifier.strip_prefix(before).and_then(|s| s.strip_suffix(after))
                }
                None => (pattern == specifier).then_some(""),
            };
            if let Some(matched) = matched {
                is_mapped |= pattern != "*";
                places.extend(substitutes.iter().map(|s| join(base, &s.replacen('*', matched, 1))));
            }
        }
        match (self.among(options, &places), self.package(options, folder, specifier)) {
            (Some(Target::Files(files)), Some(Target::Under(package))) if files.is_empty() => {
                Target::Under(package)
            }
            (Some(Target::Files(files)), Some(Target::Under(_))) if is_mapped => {
                Target::Files(files)
            }
            (Some(_), Some(Target::Under(_))) => ANYWHERE,
            (Some(target), _) | (None, Some(target)) => target,
            // It may name the output of a referenced project, which stands for its source.
            (None, None) if is_mapped => ANYWHERE,
            (None, None) => OUTSIDE,
        }
    }

    fn among(&self, options: &Options, places: &[PathBuf]) -> Option<Target> {
        let mut files = Vec::new();
        for place in places {
            if self.folders.contains(place) && place.join("package.json").exists() {
                return Some(if places.len() == 1 {
                    Target::Under(place.clone())
                } else {
                    ANYWHERE
                });
            }
            let spelled = place.to_string_lossy().to_lowercase();
            for stem in [stem(place), stem(&place.join("index")), spelled] {
                for suffix in options.module_suffixes.iter().map(String::as_str).chain([""]) {
                    files.extend(
                        self.stems
                            .get(&(stem.clone() + &suffix.to_lowercase()))
                            .into_iter()
                            .flatten(),
                    );
                }
            }
        }
        files.sort_unstable();
        files.dedup();
        let is_outside = |place: &PathBuf| is_library(place, &options.folder) || is_asset(place);
        (!files.is_empty() || places.iter().any(is_outside)).then_some(Target::Files(files))
    }

    /// The package that a bare specifier names: an installed one, a linked one, or the importer's own.
    fn package(&mut self, options: &Options, folder: &Path, specifier: &str) -> Option<Target> {
        let parts = if specifier.starts_with('@') { 2 } else { 1 };
        let name = specifier.split('/').take(parts).collect::<Vec<_>>().join("/");
        let key = (folder.to_owned(), name);
        if let Some(known) = self.packages.get(&key) {
            return known.clone();
        }
        let name = &key.1;
        let types = format!("@types/{}", name.trim_start_matches('@').replace('/', "__"));
        let installed = |name| fs::canonicalize(folder.join("node_modules").join(name)).ok();
        let own = (package_name(folder).as_ref() == Some(name)).then(|| folder.to_owned());
        let roots: Vec<_> =
            [own, installed(name), installed(&types)].into_iter().flatten().collect();
        let found = match roots.iter().find(|root| !is_library(root, &options.folder)) {
            Some(root) if self.folders.contains(root) => Some(Target::Under(root.clone())),
            Some(_) => Some(ANYWHERE),
            None if !roots.is_empty() => Some(OUTSIDE),
            None => folder.parent().and_then(|parent| self.package(options, parent, specifier)),
        };
        self.packages.insert(key, found.clone());
        found
    }
}

fn package_name(folder: &Path) -> Option<String> {
    let manifest = fs::read_to_string(folder.join("package.json")).ok()?;
    let manifest: serde_json::Value =
        serde_json::from_str(manifest.trim_start_matches('\u{feff}')).ok()?;
    Some(manifest.get("name")?.as_str()?.to_owned())
}

/// A file such as `logo.svg` or `worker.js?url`, which only a bundler reads.
fn is_asset(place: &Path) -> bool {
    let text = place.to_string_lossy();
    text.contains('?') || (!EXTENSIONS.iter().any(|code| text.ends_with(code)) && place.is_file())
}
