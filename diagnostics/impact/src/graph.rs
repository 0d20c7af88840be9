//! The summaries of one program's files, and the imports between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::change::Change;
use crate::resolve::{Resolver, Target, is_library, is_standard_library};
use crate::summary::{self, Form, Name, Summary, hash, summarize};
use crate::{Everything, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(u64);

impl FileId {
    pub fn of(path: &Path) -> Self {
        Self(hash(path))
    }
}

pub(crate) struct File {
    pub path: PathBuf,
    /// Empty for a library.
    pub text: Arc<str>,
    pub summary: Summary,
    pub is_library: bool,
    pub targets: FxHashMap<Name, Target>,
}

pub struct Graph {
    pub(crate) options: Options,
    pub(crate) files: FxHashMap<FileId, File>,
    /// The files that need no import to be seen, in the program's order, which decides how their
    /// declarations merge.
    pub(crate) ambient: Vec<FileId>,
    resolver: Resolver,
    /// Who imports each file, and by what specifier.
    importers: FxHashMap<FileId, Vec<(FileId, Name)>>,
    /// Who imports some unknown file under each folder.
    loose_importers: FxHashMap<PathBuf, Vec<(FileId, Name)>>,
    /// The texts that the next edit is expected to bring, already summarised.
    foreseen: FxHashMap<FileId, (Arc<str>, Summary)>,
}

impl Graph {
    /// `program` lists every file that the compiler loaded, libraries too, in its order.
    pub fn new(
        options: Options,
        program: &[PathBuf],
        read: impl Fn(&Path) -> Option<Arc<str>>,
    ) -> Self {
        let mut graph = Self {
            options,
            files: FxHashMap::default(),
            ambient: Vec::new(),
            resolver: Resolver::new([].into_iter()),
            importers: FxHashMap::default(),
            loose_importers: FxHashMap::default(),
            foreseen: FxHashMap::default(),
        };
        graph.set_program(&mut Change::default(), program, read);
        graph
    }

    /// The text that the graph holds for one of the project's own files.
    pub fn text(&self, path: &Path) -> Option<&Arc<str>> {
        self.files.get(&FileId::of(path)).filter(|file| !file.is_library).map(|file| &file.text)
    }

    /// Whether a triple-slash reference may name this file, which then must exist.
    pub fn is_referenced(&self, path: &Path) -> bool {
        let name = path.file_prefix().unwrap_or_default().to_string_lossy();
        let texts = self.files.values().map(|it| &it.text).filter(|it| it.contains("<reference"));
        texts.flat_map(|it| it.lines()).any(|it| it.contains("<reference") && it.contains(&*name))
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.files.contains_key(&FileId::of(path))
    }

    /// Does the slow part of an [`edit`](Self::edit) with this text, and changes nothing yet.
    pub fn foresee(&mut self, path: &Path, text: Arc<str>) {
        let summary = summarize(path, &text, &self.options);
        self.foreseen.insert(FileId::of(path), (text, summary));
    }

    /// Takes in new texts, one for each path. Files outside the program are ignored.
    ///
    /// If the result [`moves_imports`](Change::moves_imports), or files were created or deleted,
    /// [`set_program`](Self::set_program) must follow.
    pub fn edit<'a>(&mut self, edits: impl IntoIterator<Item = (&'a Path, Arc<str>)>) -> Change {
        let (mut change, mut foreseen) = (Change::default(), std::mem::take(&mut self.foreseen));
        if self.options.preserve_symlinks {
            change.widen(Everything::PreservedSymlinks);
        }
        for (path, text) in edits {
            let id = FileId::of(path);
            let Some(file) = self.files.get_mut(&id).filter(|file| file.text != text) else {
                continue;
            };
            if file.is_library {
                change.widen(Everything::Libraries);
                continue;
            }
            let summary = match foreseen.remove(&id) {
                Some((expected, summary)) if expected == text => summary,
                _ => summarize(path, &text, &self.options),
            };
            let summary = std::mem::replace(&mut file.summary, summary);
            let text = std::mem::replace(&mut file.text, text);
            change.compare(id, file, text, summary);
        }
        change
    }

    /// Takes in the compiler's list of files as it is after the change.
    pub fn set_program(
        &mut self,
        change: &mut Change,
        program: &[PathBuf],
        read: impl Fn(&Path) -> Option<Arc<str>>,
    ) {
        let ids: Vec<_> = program.iter().map(|path| FileId::of(path)).collect();
        let listed: FxHashSet<_> = ids.iter().collect();
        let count = self.files.len();
        self.files.retain(|id, _| listed.contains(id));
        let mut is_same = self.files.len() == count;
        for (&id, path) in ids.iter().zip(program) {
            if !self.files.contains_key(&id) {
                is_same = false;
                let file = self.load(path, &read);
                change.add(id, &file);
                self.files.insert(id, file);
            }
        }
        change.edited.retain(|id, _| listed.contains(id));

        let is_ambient = |id: &FileId| self.files[id].summary.has_globals();
        let ambient: Vec<_> = ids.iter().copied().filter(is_ambient).collect();
        if ambient != self.ambient {
            change.widen(Everything::Libraries);
        }
        self.ambient = ambient;

        if !is_same {
            let own = self.files.values().filter(|file| !file.is_library);
            self.resolver = Resolver::new(own.map(|file| file.path.as_path()));
        }
        self.link(change, is_same);
    }

    fn load(&self, path: &Path, read: impl Fn(&Path) -> Option<Arc<str>>) -> File {
        let project = &self.options.folder;
        let is_library = is_library(path, project);
        let text = if is_standard_library(path, project) { None } else { read(path) };
        let text = text.unwrap_or_default();
        let (summary, text) = match is_library {
            true => (summary::library(&text), Arc::default()),
            false => (summarize(path, &text, &self.options), text),
        };
        File { path: path.to_owned(), text, summary, is_library, targets: FxHashMap::default() }
    }

    fn link(&mut self, change: &mut Change, same_files: bool) {
        self.importers.clear();
        self.loose_importers.clear();
        for (&id, file) in &mut self.files {
            if !same_files || change.edited.contains_key(&id) {
                let before = std::mem::take(&mut file.targets);
                for specifier in &file.summary.specifiers {
                    let name = Name::of(specifier);
                    let target = self.resolver.resolve(&self.options, &file.path, specifier);
                    let is_loose = matches!(target, Target::Under(_));
                    if before
                        .get(&name)
                        .is_some_and(|old| *old != target || (is_loose && !same_files))
                    {
                        change.redirected.push((id, name));
                    }
                    file.targets.insert(name, target);
                }
            }
            for (&specifier, target) in &file.targets {
                match target {
                    Target::Files(files) => files.iter().for_each(|&imported| {
                        self.importers.entry(imported).or_default().push((id, specifier));
                    }),
                    Target::Under(folder) => {
                        self.loose_importers
                            .entry(folder.clone())
                            .or_default()
                            .push((id, specifier));
                    }
                }
            }
        }
    }

    /// Each file that may import this one, with the specifier that it uses.
    pub(crate) fn importers(&self, id: FileId) -> impl Iterator<Item = (FileId, Name)> {
        let path = &self.files[&id].path;
        let loose = self.loose_importers.iter().filter(move |(folder, _)| path.starts_with(folder));
        self.importers.get(&id).into_iter().chain(loose.map(|(_, list)| list)).flatten().copied()
    }

    /// Whether the default import of a file can be the whole of it.
    pub(crate) fn default_is_whole(&self, file: &File) -> bool {
        !file.summary.exports(Name::DEFAULT)
            || file.summary.form != Form::Divisible
            || self.options.has_node_modules_interop()
            || file.path.extension().is_some_and(|extension| extension == "cts")
    }

    /// The names that `export *` takes from a module, if they can all be known.
    pub(crate) fn star_names(&self, from: FileId, specifier: Name) -> Option<FxHashSet<Name>> {
        let (mut names, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let mut pending = vec![(from, specifier)];
        while let Some((from, specifier)) = pending.pop() {
            let Target::Files(files) = self.files[&from].targets.get(&specifier)? else {
                return None;
            };
            if files.is_empty() {
                return None;
            }
            for &id in files.iter().filter(|&&id| seen.insert(id)) {
                let summary = &self.files[&id].summary;
                names.extend(summary.decls().filter_map(|decl| decl.export));
                pending.extend(summary.stars().map(|specifier| (id, specifier)));
            }
        }
        names.remove(&Name::STAR);
        names.remove(&Name::DEFAULT);
        Some(names)
    }
}
