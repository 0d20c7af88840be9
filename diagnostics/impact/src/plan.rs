//! Turns the dirty units into a list of files to check.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Everything;
use crate::focus::{Fault, Focus, Origin, Selection};
use crate::graph::FileId;
use crate::needs::Needs;
use crate::reach::Reach;

/// The errors of every other file are as they were.
pub struct Plan {
    /// Sorted by path.
    pub checks: Vec<Check>,
}

pub struct Check {
    pub path: PathBuf,
    pub text: Arc<str>,
    /// The text that the file's known errors are about.
    pub text_before: Arc<str>,
    focus: Option<Focus>,
    /// Some file of the plan is checked with declarations left out.
    is_among_stand_ins: bool,
}

impl Check {
    /// A shorter text for the compiler to see instead of the file's. All the stand-ins of a plan
    /// may be in place at once.
    pub fn stand_in(&self) -> Option<&str> {
        self.focus.as_ref().map(|focus| focus.text.as_str())
    }

    /// Where a byte offset into the stand-in lies in the file.
    pub fn real_offset(&self, offset: usize) -> usize {
        let real = self.focus.as_ref().map_or(offset, |focus| focus.real_offset(offset));
        self.text.floor_char_boundary(real)
    }

    /// The file's errors and their places in its text, given those `known` from before the change
    /// and those `found` with the stand-ins in place. None if they show that the file must be
    /// checked with no stand-in anywhere.
    pub fn merge(&self, known: &[Fault], found: &[Fault]) -> Option<Vec<(Origin, Range<usize>)>> {
        match &self.focus {
            Some(focus) => focus.merge(&self.text_before, known, found),
            None if self.is_among_stand_ins && found.iter().any(Fault::is_lookup) => None,
            None => Some(
                found.iter().enumerate().map(|(i, f)| (Origin::Found(i), f.span.clone())).collect(),
            ),
        }
    }
}

impl Reach<'_> {
    /// `known` gives a file's errors from before the change, given its path and its text then.
    pub fn plan(mut self, known: impl Fn(&Path, &str) -> Vec<Fault>) -> Result<Plan, Everything> {
        self.close_doubts()?;
        let graph = self.graph;
        let text_before = |id: &FileId| match self.change.edited.get(id) {
            Some(edited) => &edited.text_before,
            None => &graph.files[id].text,
        };
        let known = |id: &FileId| known(&graph.files[id].path, text_before(id));

        // "Did you mean" depends on names that the faulty code does not mention.
        let mut dirty = std::mem::take(&mut self.taint.dirty);
        if self.change.edited.values().any(|edited| edited.renames) {
            let mut modules: Vec<_> = self.taint.exports.iter().map(|&(id, _)| id).collect();
            modules.extend(self.change.edited.keys());
            modules.sort_unstable();
            modules.dedup();
            let importers = modules.iter().flat_map(|&id| graph.importers(id).map(|(id, _)| id));
            let mut nearby: Vec<_> = importers.chain(modules.iter().copied()).collect();
            nearby.sort_unstable();
            nearby.dedup();
            for id in nearby {
                for fault in known(&id).iter().filter(|fault| fault.is_lookup()) {
                    let unit = match self.change.edited.get(&id) {
                        None => Some(graph.files[&id].summary.unit_at(fault.span.start)),
                        Some(edited) => {
                            let earlier = Some(edited.before.unit_at(fault.span.start));
                            edited.twins.iter().position(|twin| *twin == earlier)
                        }
                    };
                    dirty.entry(id).or_default().extend(unit);
                }
            }
        }
        dirty.retain(|id, units| {
            !graph.files[id].is_library
                && (!units.is_empty() || self.change.edited.contains_key(id))
        });

        let mut selections = BTreeMap::new();
        for (id, units) in &dirty {
            let (file, edited) = (&graph.files[id], self.change.edited.get(id));
            if let Some(selection) = Selection::new(file, edited, units, &graph.options)
                && !known(id).iter().any(Fault::is_about_whole_file)
            {
                selections.insert(*id, selection);
            }
        }
        let mut focuses = BTreeMap::new();
        if !selections.is_empty() {
            let mut needs = Needs::new(graph, selections.keys().copied());
            for &id in dirty.keys() {
                match selections.get(&id) {
                    Some(selection) => selection.declare_needs(id, &mut needs),
                    None => (0..graph.files[&id].summary.units.len())
                        .for_each(|unit| needs.whole(id, unit)),
                }
            }
            let needed = needs.finish();
            for (id, selection) in selections {
                focuses.insert(id, selection.focus(|unit| needed.contains(&(id, unit))));
            }
        }

        let is_among_stand_ins = !focuses.is_empty();
        let mut checks: Vec<_> = dirty
            .keys()
            .map(|id| Check {
                path: graph.files[id].path.clone(),
                text: graph.files[id].text.clone(),
                text_before: text_before(id).clone(),
                focus: focuses.remove(id),
                is_among_stand_ins,
            })
            .collect();
        checks.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Plan { checks })
    }
}
