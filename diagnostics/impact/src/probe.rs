//! Settles doubts with the compiler's declaration output.
//!
//! A declaration has the same type as before if it prints the same, and no name in what it prints
//! is tainted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Everything;
use crate::graph::{FileId, Graph};
use crate::reach::{Place, Reach, Taint};
use crate::summary::{Form, Name, Ref, Summary, Unit, hash, summarize};

/// What a probe costs before it prints anything, in bytes of code that could be checked instead.
const FIXED_COST: usize = 6_000;

/// Asks for the declaration output of `files`, once with each set of texts in place of the real ones.
pub struct Probe {
    pub files: Vec<PathBuf>,
    pub before: Vec<(PathBuf, Arc<str>)>,
    pub after: Vec<(PathBuf, Arc<str>)>,
}

/// A top-level name, and the name of a member if it is a class.
type Key = (Option<Name>, Option<Name>);

/// The declarations that print the same before and after, with what they mention.
pub(crate) struct Printed(FxHashMap<Key, Vec<Ref>>);

impl Reach<'_> {
    /// The next question that is cheaper to ask than to assume the worst of.
    pub fn probe(&self) -> Option<Probe> {
        let graph = self.graph;
        if !self.change.added.is_empty() || !self.change.redirected.is_empty() {
            return None;
        }
        let files: BTreeSet<_> = self.open_doubts().map(|(id, ..)| id).collect();
        if files.is_empty() {
            return None;
        }
        let cost: usize = files.iter().map(|id| graph.files[id].text.len() / 2).sum();
        let worst = self.taint.at_worst(graph, self.open_doubts());
        let gain = worst.map_or(usize::MAX, |worst| {
            dirty_bytes(graph, &worst) - dirty_bytes(graph, &self.taint)
        });
        if gain <= FIXED_COST + cost {
            return None;
        }

        let mut probe = Probe { files: Vec::new(), before: Vec::new(), after: Vec::new() };
        for id in self.change.edited.keys().filter(|id| !files.contains(id)).chain(&files) {
            let file = &graph.files[id];
            let (text, summary) = match self.change.edited.get(id) {
                Some(edited) => (&edited.text_before, &edited.before),
                None => (&file.text, &file.summary),
            };
            let (mut before, mut after) = (text.clone(), file.text.clone());
            if files.contains(id) {
                probe.files.push(file.path.clone());
                (before, after) = (exposed(text, summary), exposed(&file.text, &file.summary));
            }
            probe.before.extend((before != file.text).then(|| (file.path.clone(), before)));
            probe.after.extend((after != file.text).then(|| (file.path.clone(), after)));
        }
        Some(probe)
    }

    /// Takes the answer for one of a probe's files: the output before and after, or None if either
    /// could not be had or came with errors.
    pub fn learn(&mut self, path: &Path, output: Option<(&str, &str)>) -> Result<(), Everything> {
        let printed = output.and_then(|(before, after)| {
            let [before, after] = [before, after]
                .map(|text| summarize(Path::new("output.d.ts"), text, &self.graph.options));
            (before.form != Form::Unparsed).then(|| Printed::new(&before, &after))
        });
        self.printed.insert(FileId::of(path), printed);
        loop {
            let exported: FxHashSet<_> = self.taint.exports.iter().map(|&(_, name)| name).collect();
            let doubts = self.taint.doubts.iter().copied();
            let failed: Vec<_> =
                doubts.filter(|&place| self.is_same(place, &exported) == Some(false)).collect();
            if failed.is_empty() {
                return Ok(());
            }
            for place in failed {
                self.taint.decl(self.graph, place)?;
            }
            self.taint.spread(self.graph)?;
        }
    }

    /// None until the declaration's file has been probed. Output can import from modules that the
    /// source does not, so its imports are judged by name alone.
    fn is_same(&self, (id, unit, at): Place, exported: &FxHashSet<Name>) -> Option<bool> {
        let unit = &self.graph.files[&id].summary.units[unit];
        let key = key(unit, unit.decls[at].local);
        let mentions = self.printed.get(&id)?.as_ref().and_then(|printed| printed.0.get(&key));
        let is_tainted = |mention: &Ref| match *mention {
            Ref::Local(Name::FLOW) | Ref::Property(_) => false,
            Ref::Local(name) => self.taint.locals.contains(&(id, name)),
            Ref::Import { name, .. } => {
                exported.contains(&name) || exported.contains(&Name::MODULE)
            }
        };
        Some(mentions.is_some_and(|mentions| !mentions.iter().any(is_tainted)))
    }

    fn open_doubts(&self) -> impl Iterator<Item = Place> {
        self.taint.doubts.iter().copied().filter(|(id, ..)| !self.printed.contains_key(id))
    }

    /// Assumes the worst of what no probe has settled. That can taint a name that a settled
    /// declaration prints, so all of those are judged again.
    pub(crate) fn close_doubts(&mut self) -> Result<(), Everything> {
        let mut failed: Vec<_> = self.open_doubts().collect();
        while !failed.is_empty() {
            self.taint = self.taint.at_worst(self.graph, failed.into_iter())?;
            let exported: FxHashSet<_> = self.taint.exports.iter().map(|&(_, name)| name).collect();
            let doubts = self.taint.doubts.iter().copied();
            failed = doubts.filter(|&place| self.is_same(place, &exported) != Some(true)).collect();
        }
        Ok(())
    }
}

fn key(unit: &Unit, local: Option<Name>) -> Key {
    (local, unit.member.as_ref().and_then(|member| member.name))
}

impl Printed {
    fn new(before: &Summary, after: &Summary) -> Self {
        let gather = |summary: &Summary| {
            let mut all = FxHashMap::<Key, (u64, bool, Vec<Ref>)>::default();
            for unit in &summary.units {
                for decl in &unit.decls {
                    let (text, is_loose, mentions) = all.entry(key(unit, decl.local)).or_default();
                    *text = hash((*text, decl.face.hash));
                    *is_loose |= unit.prints_loosely;
                    mentions.extend(unit.refs.iter());
                }
            }
            all
        };
        let before = gather(before);
        let same = gather(after).into_iter().filter(|(key, (text, is_loose, _))| {
            !is_loose && before.get(key).is_some_and(|(earlier, ..)| earlier == text)
        });
        Self(same.map(|(key, (.., mentions))| (key, mentions)).collect())
    }
}

fn dirty_bytes(graph: &Graph, taint: &Taint) -> usize {
    let bytes = |(id, units): (&FileId, &FxHashSet<usize>)| -> usize {
        units.iter().map(|&unit| graph.files[id].summary.units[unit].span.len()).sum()
    };
    taint.dirty.iter().map(bytes).sum()
}

/// The output leaves out the types of private members, and shows those of protected ones.
fn exposed(text: &Arc<str>, summary: &Summary) -> Arc<str> {
    let (mut result, mut at) = (String::new(), 0);
    let keywords = summary.units.iter().filter_map(|unit| unit.member.as_ref()?.private_keyword);
    for keyword in keywords {
        result += &text[at..keyword];
        result += "protected";
        at = keyword + "private".len();
    }
    if at == 0 { text.clone() } else { (result + &text[at..]).into() }
}
