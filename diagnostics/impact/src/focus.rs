//! Checks only the dirty units of a file.
//!
//! The compiler sees a stand-in: the dirty units as they are, those that they need with their
//! bodies emptied, and nothing else. Its errors count inside the dirty units; elsewhere the known
//! errors are kept and moved.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::change::Edited;
use crate::graph::{File, FileId};
use crate::needs::Needs;
use crate::summary::{Form, Name, Ref, Summary, Unit};

/// Below this many bytes left unchecked, a stand-in costs more than it saves.
const LEAST_SAVING: usize = 1_500;

/// An error, placed by byte offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub span: Range<usize>,
    pub code: u32,
}

/// Which of the errors given to [`Check::merge`](crate::Check::merge) this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Known(usize),
    Found(usize),
}

impl Fault {
    /// A name was not found. The code and the text depend on which other names exist.
    pub(crate) fn is_lookup(&self) -> bool {
        matches!(
            self.code,
            1192 | 2304
                | 2305
                | 2339
                | 2459
                | 2460
                | 2503
                | 2551
                | 2552
                | 2570
                | 2613
                | 2614
                | 2694
                | 2724
                | 2833
                | 18004
        )
    }

    fn is_unused(&self) -> bool {
        matches!(self.code, 6133 | 6138 | 6192 | 6196 | 6198 | 6199 | 6205)
    }

    /// Whether it appears, where it appears, or whether others do, depends on the rest of the file.
    pub(crate) fn is_about_whole_file(&self) -> bool {
        match self.code {
            // Syntax errors silence the grammar checks.
            ..2000 | 17000..18000 => !matches!(self.code, 1192 | 1205 | 1360 | 1484),
            // Reported once, at the first use of a missing helper, runtime or global type.
            2318 | 2343 | 2354 | 2792 | 2807 | 2875 | 7016 => true,
            // A cycle is reported from where the compiler enters it.
            2303 | 2310 | 2313 | 2456 | 2502 | 2506 | 2577 | 2615 | 4109 | 4110 | 7022..=7024 => {
                true
            }
            // Limits, which are met or not by what the compiler has cached.
            2321 | 2563 | 2589 | 2590 | 2859 => true,
            // One error covers a run of unreachable statements.
            7027 => true,
            _ => false,
        }
    }
}

/// What a file's stand-in must hold, before the needs of other files are known.
pub(crate) struct Selection<'a> {
    file: &'a File,
    edited: Option<&'a Edited>,
    dirty: FxHashSet<usize>,
    /// Names that the dirty units may have brought into use or out of it.
    watched: FxHashSet<Name>,
    /// The units that declare those names.
    owners: Vec<usize>,
    /// Units that keep their bodies to show that such a name is in use.
    witnesses: FxHashSet<usize>,
}

impl<'a> Selection<'a> {
    /// None if the file is better, or must be, checked as a whole.
    pub fn new(
        file: &'a File,
        edited: Option<&'a Edited>,
        dirty: &FxHashSet<usize>,
        options: &Options,
    ) -> Option<Self> {
        let summary = &file.summary;
        let was_divisible = edited.is_none_or(|edited| {
            edited.before.form == Form::Divisible && edited.twins[0] == Some(0)
        });
        if summary.form != Form::Divisible || !was_divisible {
            return None;
        }
        let mut dirty = dirty.clone();
        // A namesake may be a property that needs its constructor, and the other way round.
        add_namesakes(summary, &mut dirty);
        add_initializers(summary, &mut dirty);
        add_namesakes(summary, &mut dirty);
        let clean = summary
            .units
            .iter()
            .enumerate()
            .filter(|(at, unit)| !dirty.contains(at) && !unit.imports);
        let saving: usize = clean.skip(1).map(|(_, unit)| unit.span.len()).sum();
        if saving < LEAST_SAVING.max(file.text.len() / 4) {
            return None;
        }
        let (watched, owners, witnesses) = Default::default();
        let mut selection = Self { file, edited, dirty, watched, owners, witnesses };
        (!options.reports_unused() || selection.watch_unused()).then_some(selection)
    }

    /// Leaving code out can only make more names look unused. So if a watched name is reported
    /// neither before nor in the stand-in, it was and is in use. Returns false if a report could
    /// be suppressed.
    fn watch_unused(&mut self) -> bool {
        let summary = &self.file.summary;
        let mut touched: Vec<(&Unit, &str)> = Vec::new();
        touched.extend(self.dirty.iter().map(|&unit| (&summary.units[unit], &*self.file.text)));
        if let Some(edited) = self.edited {
            let kept: FxHashSet<_> = edited.twins.iter().flatten().collect();
            let gone = edited.before.units.iter().enumerate().filter(|(at, _)| !kept.contains(at));
            touched.extend(gone.map(|(_, unit)| (unit, &*edited.text_before)));
        }
        let mut mentions = FxHashSet::default();
        for (unit, text) in touched {
            mentions.extend(unit.refs.iter().chain(&unit.concealed));
            // `{@link name}` in a comment counts as a use.
            let links = text[unit.span.clone()].split("{@link").skip(1);
            let linked = links.flat_map(|link| words(link.split('}').next().unwrap_or(link)));
            mentions.extend(linked.flat_map(|name| [Ref::Local(name), Ref::Property(name)]));
        }
        for (index, owner) in summary.units.iter().enumerate() {
            for &mention in owner.concealed.iter().filter(|mention| mentions.contains(*mention)) {
                let (Ref::Local(name) | Ref::Property(name) | Ref::Import { name, .. }) = mention;
                if owner.suppresses {
                    return false;
                }
                self.watched.insert(name);
                self.owners.push(index);
                let users = summary
                    .mentioning(mention)
                    .filter(|&user| !summary.units[user].concealed.contains(&mention));
                let cost =
                    |user: &usize| (!self.dirty.contains(user), summary.units[*user].span.len());
                self.witnesses.extend(users.min_by_key(cost));
            }
        }
        true
    }

    pub fn declare_needs(&self, id: FileId, needs: &mut Needs) {
        self.dirty.iter().chain(&self.witnesses).for_each(|&unit| needs.whole(id, unit));
        self.owners.iter().for_each(|&unit| needs.face(id, unit));
        // These stay, so they must stay whole: part of a class would not parse.
        let units = self.file.summary.units.iter().enumerate();
        for (index, _) in units.filter(|(_, unit)| unit.imports && unit.is_in_class) {
            needs.face(id, index);
        }
        // Statements that export one name conflict.
        for name in self
            .dirty
            .iter()
            .flat_map(|&unit| &self.file.summary.units[unit].decls)
            .filter_map(|d| d.export)
        {
            needs.export(id, name);
        }
    }

    pub fn focus(self, is_needed: impl Fn(usize) -> bool) -> Focus {
        let source = &*self.file.text;
        let mut focus = Focus {
            text: String::new(),
            found: Vec::new(),
            known: Vec::new(),
            pieces: Vec::new(),
            watched: self.watched,
        };
        let mut moved = FxHashMap::default();
        for (index, unit) in self.file.summary.units.iter().enumerate() {
            let is_dirty = self.dirty.contains(&index);
            if is_dirty {
                let start = focus.text.len();
                focus.found.push(Stretch {
                    from: start..start + unit.span.len(),
                    to: Some(unit.span.start),
                });
            } else if let Some(twin) = self.edited.map_or(Some(index), |edited| edited.twins[index])
            {
                moved.insert(twin, unit.span.start);
            }
            if is_dirty || self.witnesses.contains(&index) || unit.imports || index == 0 {
                focus.copy(source, unit.span.clone());
            } else if is_needed(index) {
                let mut at = unit.span.start;
                for hole in &unit.holes {
                    focus.copy(source, at..hole.span.start);
                    focus.text += hole.filler;
                    at = hole.span.end;
                }
                focus.copy(source, at..unit.span.end);
            } else if !focus.text.ends_with(';') {
                // The statements on either side must not run together.
                focus.text += "\n;";
            }
        }
        focus.text += "\nexport {};\n";
        let before = self.edited.map_or(&self.file.summary, |edited| &edited.before);
        for (index, unit) in before.units.iter().enumerate() {
            focus.known.push(Stretch { from: unit.span.clone(), to: moved.get(&index).copied() });
        }
        focus
    }
}

fn first_name(summary: &Summary, unit: usize) -> Option<Name> {
    summary.units[unit].decls.first()?.local
}

/// Whether a property is assigned depends on the constructor's body.
fn add_initializers(summary: &Summary, dirty: &mut FxHashSet<usize>) {
    let initializes =
        |unit: &usize| summary.units[*unit].member.as_ref().is_some_and(|it| it.initializes);
    let units = dirty.iter().copied().filter(initializes);
    let classes: FxHashSet<_> = units.filter_map(|it| first_name(summary, it)).collect();
    dirty.extend(classes.into_iter().flat_map(|it| summary.declaring(it)).filter(initializes));
}

/// An overload's error depends on what its implementation infers.
fn add_namesakes(summary: &Summary, dirty: &mut FxHashSet<usize>) {
    let member = |unit: usize| summary.units[unit].member.as_ref().map(|it| it.name);
    let is_named = |unit: &usize| !summary.units[*unit].is_in_class || member(*unit).is_some();
    let units = dirty.iter().copied().filter(is_named);
    let names: FxHashSet<_> =
        units.filter_map(|it| Some((first_name(summary, it)?, member(it)))).collect();
    for (name, wanted) in names {
        dirty.extend(summary.declaring(name).filter(|it| is_named(it) && member(*it) == wanted));
    }
}

/// A unit's place in another text, and where it starts in the file now, if its errors count.
struct Stretch {
    from: Range<usize>,
    to: Option<usize>,
}

pub(crate) struct Focus {
    pub text: String,
    /// The dirty units, in the stand-in.
    found: Vec<Stretch>,
    /// Every unit, in the text before the change.
    known: Vec<Stretch>,
    watched: FxHashSet<Name>,
    /// Where each piece that was copied starts, in the stand-in and in the file.
    pieces: Vec<(usize, usize)>,
}

impl Focus {
    fn copy(&mut self, source: &str, span: Range<usize>) {
        self.pieces.push((self.text.len(), span.start));
        self.text += &source[span];
    }

    pub fn real_offset(&self, offset: usize) -> usize {
        let before = &self.pieces[..self.pieces.partition_point(|piece| piece.0 <= offset)];
        before.last().map_or(offset, |(start, real)| real + offset - start)
    }

    pub fn merge(
        &self,
        text_before: &str,
        known: &[Fault],
        found: &[Fault],
    ) -> Option<Vec<(Origin, Range<usize>)>> {
        let mut merged = Vec::new();
        for (is_found, faults, stretches, text) in
            [(false, known, &self.known, text_before), (true, found, &self.found, &self.text)]
        {
            for (index, fault) in faults.iter().enumerate() {
                let Range { start, end } = fault.span;
                if fault.is_unused()
                    && words(text.get(start..end)?).any(|word| self.watched.contains(&word))
                {
                    return None;
                }
                let next =
                    stretches.get(stretches.partition_point(|stretch| stretch.from.end <= start));
                let Some(Stretch { from, to }) = next.filter(|stretch| stretch.from.start <= start)
                else {
                    // A syntax error out here could mean that the stand-in was read differently.
                    match !is_found || is_parse_error(fault.code) {
                        true => return None,
                        false => continue,
                    }
                };
                if end > from.end
                    || (is_found && (fault.is_lookup() || fault.is_about_whole_file()))
                {
                    return None;
                }
                let origin = if is_found { Origin::Found(index) } else { Origin::Known(index) };
                merged
                    .extend(to.map(|to| (origin, to + start - from.start..to + end - from.start)));
            }
        }
        merged.sort_by_key(|(_, span)| (span.start, span.end));
        Some(merged)
    }
}

/// The compiler's "expected" and "unexpected" errors.
fn is_parse_error(code: u32) -> bool {
    matches!(code, 1002..=1012 | 1068 | 1109 | 1110 | 1128..=1146 | 1434..=1443)
}

fn words(text: &str) -> impl Iterator<Item = Name> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').map(Name::of)
}
