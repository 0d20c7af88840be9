//! Spreads a change from declaration to declaration.
//!
//! A name is *tainted* if its meaning may differ. A unit that mentions a tainted name is *dirty*:
//! its errors may differ. A declaration whose spelled-out face mentions one taints its own name.
//! One that only infers its type from a tainted name is *in doubt*, until a probe settles it or the
//! plan assumes the worst.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Everything;
use crate::change::Change;
use crate::graph::{FileId, Graph};
use crate::probe::Printed;
use crate::summary::{Decl, Name, Ref};

/// A declaration, by its file, its unit and its place in the unit.
pub(crate) type Place = (FileId, usize, usize);

pub struct Reach<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) change: Change,
    pub(crate) taint: Taint,
    /// What probes have shown of each file; None where one failed.
    pub(crate) printed: FxHashMap<FileId, Option<Printed>>,
}

#[derive(Clone, Default)]
pub(crate) struct Taint {
    pub dirty: FxHashMap<FileId, FxHashSet<usize>>,
    pub locals: FxHashSet<(FileId, Name)>,
    pub exports: FxHashSet<(FileId, Name)>,
    pub doubts: BTreeSet<Place>,
    tainted: FxHashSet<Place>,
    pending: Vec<Step>,
    /// Whether a doubt counts as a taint.
    assumes_worst: bool,
}

#[derive(Clone, Copy)]
enum Step {
    Local(FileId, Name),
    Export(FileId, Name),
}

impl Graph {
    pub fn reach(&self, mut change: Change) -> Result<Reach<'_>, Everything> {
        if let Some(everything) = change.everything.take() {
            return Err(everything);
        }
        let mut taint = Taint::default();
        for (&id, edited) in &change.edited {
            let rewritten = edited.twins.iter().enumerate().filter(|(_, twin)| twin.is_none());
            taint.dirty.entry(id).or_default().extend(rewritten.map(|(unit, _)| unit));
            for decl in &edited.redeclared {
                taint.names(self, id, decl);
            }
            for &(unit, at) in &edited.reinferred {
                taint.dirty.entry(id).or_default().insert(unit);
                taint.doubt(self, (id, unit, at))?;
            }
        }
        for &id in &change.added {
            taint.dirty.entry(id).or_default().extend(0..self.files[&id].summary.units.len());
        }
        for &(id, specifier) in &change.redirected {
            taint.import(self, id, specifier, Name::MODULE)?;
        }
        taint.spread(self)?;
        Ok(Reach { graph: self, change, taint, printed: FxHashMap::default() })
    }
}

impl Taint {
    /// The taint if every doubt turns out badly.
    pub fn at_worst(
        &self,
        graph: &Graph,
        doubts: impl Iterator<Item = Place>,
    ) -> Result<Self, Everything> {
        let mut worst = Self { assumes_worst: true, ..self.clone() };
        for place in doubts {
            worst.decl(graph, place)?;
        }
        worst.spread(graph)?;
        Ok(worst)
    }

    pub fn spread(&mut self, graph: &Graph) -> Result<(), Everything> {
        while let Some(step) = self.pending.pop() {
            match step {
                Step::Local(id, name) => {
                    let summary = &graph.files[&id].summary;
                    self.dirty.entry(id).or_default().extend(summary.declaring(name));
                    self.mention(graph, id, Ref::Local(name))?;
                }
                Step::Export(id, name) => {
                    let file = &graph.files[&id];
                    if file.summary.declaring(Name::UMD).next().is_some() {
                        return Err(Everything::Global(file.path.clone()));
                    }
                    if name == Name::WHOLE {
                        if graph.default_is_whole(file) {
                            for (importer, specifier) in graph.importers(id) {
                                self.mention(
                                    graph,
                                    importer,
                                    Ref::Import { specifier, name: Name::DEFAULT },
                                )?;
                            }
                        }
                    } else {
                        // Two statements that offer one name conflict, `export *` among them.
                        let offering =
                            file.summary.exporting(name).chain(file.summary.exporting(Name::STAR));
                        self.dirty.entry(id).or_default().extend(offering);
                        self.export(id, Name::WHOLE);
                    }
                    for (importer, specifier) in graph.importers(id) {
                        self.import(graph, importer, specifier, name)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// `name`, as a file imports it through `specifier`, is tainted.
    fn import(
        &mut self,
        graph: &Graph,
        id: FileId,
        specifier: Name,
        name: Name,
    ) -> Result<(), Everything> {
        let summary = &graph.files[&id].summary;
        if name == Name::MODULE {
            let is_tainted = |mention: &Ref| matches!(mention, Ref::Import { specifier: s, .. } if *s == specifier);
            for unit in summary.importing(specifier) {
                self.unit(graph, id, unit, |refs| refs.iter().any(is_tainted))?;
            }
            if summary.stars().any(|star| star == specifier) {
                self.export(id, Name::MODULE);
            }
            return Ok(());
        }
        let mut whole_module = summary.mentioning(Ref::Import { specifier, name: Name::MODULE });
        let is_passed_on = name != Name::DEFAULT && name != Name::WHOLE;
        if is_passed_on && whole_module.any(|unit| summary.units[unit].star().is_some()) {
            self.export(id, name);
        }
        self.mention(graph, id, Ref::Import { specifier, name })
    }

    fn mention(&mut self, graph: &Graph, id: FileId, mention: Ref) -> Result<(), Everything> {
        for unit in graph.files[&id].summary.mentioning(mention) {
            self.unit(graph, id, unit, |refs| refs.binary_search(&mention).is_ok())?;
        }
        Ok(())
    }

    fn unit(
        &mut self,
        graph: &Graph,
        id: FileId,
        unit: usize,
        is_tainted: impl Fn(&[Ref]) -> bool,
    ) -> Result<(), Everything> {
        self.dirty.entry(id).or_default().insert(unit);
        for (at, decl) in graph.files[&id].summary.units[unit].decls.iter().enumerate() {
            if is_tainted(&decl.face.refs) {
                self.decl(graph, (id, unit, at))?;
            } else if decl.inferred.as_ref().is_some_and(|face| is_tainted(&face.refs)) {
                self.doubt(graph, (id, unit, at))?;
            }
        }
        Ok(())
    }

    fn doubt(&mut self, graph: &Graph, place @ (id, unit, at): Place) -> Result<(), Everything> {
        let unit = &graph.files[&id].summary.units[unit];
        let is_printed = unit.decls[at].export.is_some()
            && unit.member.as_ref().is_none_or(|member| member.name.is_some());
        if self.assumes_worst && !self.doubts.contains(&place) || !is_printed || unit.global {
            return self.decl(graph, place);
        }
        if !self.tainted.contains(&place) {
            self.doubts.insert(place);
        }
        Ok(())
    }

    pub fn decl(&mut self, graph: &Graph, place @ (id, unit, at): Place) -> Result<(), Everything> {
        let file = &graph.files[&id];
        let unit = &file.summary.units[unit];
        if unit.global {
            return Err(Everything::Global(file.path.clone()));
        }
        if self.tainted.insert(place) {
            self.doubts.remove(&place);
            self.names(graph, id, &unit.decls[at]);
        }
        Ok(())
    }

    fn names(&mut self, graph: &Graph, id: FileId, decl: &Decl) {
        if let Some(name) = decl.local.filter(|&name| self.locals.insert((id, name))) {
            self.pending.push(Step::Local(id, name));
        }
        match (decl.export, decl.face.refs.first()) {
            (Some(Name::STAR), Some(&Ref::Import { specifier, .. })) => {
                let names = graph.star_names(id, specifier);
                for name in names.unwrap_or_else(|| [Name::MODULE].into_iter().collect()) {
                    self.export(id, name);
                }
            }
            (Some(name), _) => self.export(id, name),
            (None, _) => {}
        }
    }

    fn export(&mut self, id: FileId, name: Name) {
        if self.exports.insert((id, name)) {
            self.pending.push(Step::Export(id, name));
        }
    }
}
