//! Finds the units that must be present for some others to be checked.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::graph::{FileId, Graph};
use crate::resolve::Target;
use crate::summary::{Decl, Name, Ref};

pub(crate) struct Needs<'a> {
    graph: &'a Graph,
    /// The files from which imports lead to a stand-in. No other can need a unit of one.
    dependents: FxHashSet<FileId>,
    units: FxHashSet<(FileId, usize)>,
    followed: FxHashSet<(FileId, Ref)>,
    exports: FxHashSet<(FileId, Name)>,
    folders: FxHashSet<&'a Path>,
    pending: Vec<(FileId, Ref)>,
}

impl<'a> Needs<'a> {
    /// The answer is complete for the units of `stand_ins`.
    pub fn new(graph: &'a Graph, stand_ins: impl Iterator<Item = FileId>) -> Self {
        let (mut dependents, mut pending) = (FxHashSet::default(), Vec::from_iter(stand_ins));
        while let Some(id) = pending.pop() {
            if dependents.insert(id) {
                pending.extend(graph.importers(id).map(|it| it.0));
            }
        }
        let mut needs = Self {
            graph,
            dependents,
            units: FxHashSet::default(),
            followed: FxHashSet::default(),
            exports: FxHashSet::default(),
            folders: FxHashSet::default(),
            pending: Vec::new(),
        };
        for &id in &graph.ambient {
            let summary = &graph.files[&id].summary;
            for (index, _) in summary.units.iter().enumerate().filter(|(_, unit)| unit.global) {
                needs.face(id, index);
            }
            if summary.declaring(Name::UMD).next().is_some() {
                needs.export(id, Name::WHOLE);
            }
        }
        needs
    }

    /// The unit is checked, bodies and all.
    pub fn whole(&mut self, id: FileId, unit: usize) {
        self.face(id, unit);
        let graph = self.graph;
        graph.files[&id].summary.units[unit]
            .refs
            .iter()
            .for_each(|&mention| self.follow(id, mention));
    }

    /// The types that the unit declares are used.
    pub fn face(&mut self, id: FileId, unit: usize) {
        if !self.units.insert((id, unit)) {
            return;
        }
        let graph = self.graph;
        let decls = &graph.files[&id].summary.units[unit].decls;
        let own = decls.iter().filter_map(|decl| decl.local).map(Ref::Local);
        for mention in decls.iter().flat_map(Decl::refs).copied().chain(own) {
            self.follow(id, mention);
        }
    }

    fn follow(&mut self, id: FileId, mention: Ref) {
        if !matches!(mention, Ref::Property(_)) && self.followed.insert((id, mention)) {
            self.pending.push((id, mention));
        }
    }

    pub fn export(&mut self, id: FileId, name: Name) {
        if !self.dependents.contains(&id) {
            return;
        }
        let file = &self.graph.files[&id];
        let is_whole = name == Name::DEFAULT && self.graph.default_is_whole(file);
        let name = if is_whole { Name::WHOLE } else { name };
        if !self.exports.insert((id, name)) {
            return;
        }
        let summary = &file.summary;
        if name == Name::WHOLE {
            for (index, unit) in summary.units.iter().enumerate() {
                if unit.decls.iter().any(|decl| decl.export.is_some()) {
                    self.face(id, index);
                }
            }
        } else {
            summary
                .exporting(name)
                .chain(summary.exporting(Name::MODULE))
                .for_each(|unit| self.face(id, unit));
        }
        if name != Name::DEFAULT {
            summary.stars().for_each(|specifier| self.follow(id, Ref::Import { specifier, name }));
        }
    }

    pub fn finish(mut self) -> FxHashSet<(FileId, usize)> {
        let graph = self.graph;
        while let Some((id, mention)) = self.pending.pop() {
            let file = &graph.files[&id];
            match mention {
                Ref::Local(name) => {
                    file.summary.declaring(name).for_each(|unit| self.face(id, unit))
                }
                Ref::Import { name: Name::MODULE, .. } | Ref::Property(_) => {}
                Ref::Import { specifier, name } => match file.targets.get(&specifier) {
                    Some(Target::Files(files)) => {
                        files.iter().for_each(|&id| self.export(id, name))
                    }
                    Some(Target::Under(folder)) if self.folders.insert(folder) => {
                        let under =
                            graph.files.iter().filter(|(_, file)| file.path.starts_with(folder));
                        under.for_each(|(&id, _)| self.export(id, Name::WHOLE));
                    }
                    _ => {}
                },
            }
        }
        self.units
    }
}
