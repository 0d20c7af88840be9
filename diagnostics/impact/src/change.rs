//! Compares the summaries of a file before and after an edit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::Everything;
use crate::graph::{File, FileId};
use crate::summary::{Decl, Form, Name, Summary, hash};

/// What some edits did, before it is known who can see it.
#[derive(Default)]
pub struct Change {
    pub(crate) edited: FxHashMap<FileId, Edited>,
    pub(crate) added: Vec<FileId>,
    /// Specifiers that may now mean another file, with the files that use them.
    pub(crate) redirected: Vec<(FileId, Name)>,
    pub(crate) everything: Option<Everything>,
    moves_imports: bool,
}

pub(crate) struct Edited {
    pub text_before: Arc<str>,
    pub before: Summary,
    /// For each unit, the earlier unit with the same text.
    pub twins: Vec<Option<usize>>,
    /// Declarations that came, went or were spelled differently.
    pub redeclared: Vec<Decl>,
    /// Declarations whose inferred part alone differs, by unit and place in it.
    pub reinferred: Vec<(usize, usize)>,
    /// The set of names differs, and so may the compiler's suggestions for misspelt ones.
    pub renames: bool,
}

impl Change {
    /// Whether the program may now hold other files, or the same in another order.
    pub fn moves_imports(&self) -> bool {
        self.moves_imports
    }

    pub(crate) fn widen(&mut self, reason: Everything) {
        self.everything.get_or_insert(reason);
        self.moves_imports = true;
    }

    pub(crate) fn add(&mut self, id: FileId, file: &File) {
        if file.summary.form == Form::Unparsed {
            self.widen(Everything::Unparsed(file.path.clone()));
        }
        self.added.push(id);
    }

    pub(crate) fn compare(
        &mut self,
        id: FileId,
        file: &File,
        text_before: Arc<str>,
        before: Summary,
    ) {
        let after = &file.summary;
        self.moves_imports |= before.imports_hash != after.imports_hash;
        if before.form == Form::Unparsed || after.form == Form::Unparsed {
            self.widen(Everything::Unparsed(file.path.clone()));
        }

        let (old, new) = (keyed_decls(&before), keyed_decls(after));
        let keys = |decls: &[Keyed]| decls.iter().map(|decl| decl.key).collect::<Vec<_>>();
        let matches = align(&keys(&old), &keys(&new));
        let matched: FxHashSet<_> = matches.iter().flatten().collect();
        let (mut unmatched, mut reinferred) = (Vec::new(), Vec::new());
        unmatched
            .extend(old.iter().enumerate().filter(|(at, _)| !matched.contains(at)).map(|(_, d)| d));
        let inferred = |keyed: &Keyed| keyed.decl.inferred.as_ref().map(|face| face.hash);
        for (now, earlier) in new.iter().zip(&matches) {
            match *earlier {
                None => unmatched.push(now),
                Some(at) if inferred(&old[at]) != inferred(now) => reinferred.push(now.place),
                Some(_) => {}
            }
        }
        if unmatched.iter().any(|keyed| keyed.is_global) || before.is_module != after.is_module {
            self.widen(Everything::Global(file.path.clone()));
        }
        let redeclared = unmatched.iter().map(|keyed| keyed.decl.clone()).collect();

        let texts =
            |summary: &Summary| summary.units.iter().map(|unit| unit.hash).collect::<Vec<_>>();
        let names = |summary: &Summary| -> FxHashSet<_> {
            summary.decls().map(|decl| (decl.local, decl.export)).collect()
        };
        let twins = align(&texts(&before), &texts(after));
        let renames = names(&before) != names(after);
        self.edited
            .insert(id, Edited { text_before, before, twins, redeclared, reinferred, renames });
    }
}

struct Keyed<'a> {
    key: u64,
    decl: &'a Decl,
    place: (usize, usize),
    is_global: bool,
}

fn keyed_decls(summary: &Summary) -> Vec<Keyed<'_>> {
    let units = summary.units.iter().enumerate();
    units
        .flat_map(|(index, unit)| {
            unit.decls.iter().enumerate().map(move |(at, decl)| Keyed {
                key: hash((decl.local, decl.export, decl.face.hash, unit.global)),
                decl,
                place: (index, at),
                is_global: unit.global,
            })
        })
        .collect()
}

/// For each of `new`, the equal item of `old`, keeping their order: a moved declaration can be
/// used before it is assigned. Giving up early only leaves more items unmatched.
fn align(old: &[u64], new: &[u64]) -> Vec<Option<usize>> {
    let deadline = Instant::now() + Duration::from_millis(200);
    let mut matches = vec![None; new.len()];
    for op in capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline)) {
        if let DiffOp::Equal { old_index, new_index, len } = op {
            (0..len).for_each(|offset| matches[new_index + offset] = Some(old_index + offset));
        }
    }
    matches
}
