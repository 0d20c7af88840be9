//! Finds which errors after a change are the same as before it, wherever they have moved.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::Diagnostic;
use crate::root::{Edits, FileErrors, State};
use crate::text::{Lines, is_word};

/// Past this, a diff settles for larger hunks.
const DIFF_LIMIT: Duration = Duration::from_millis(500);

/// An error in some state: its file, and its place among that file's errors.
pub type Id = (Arc<Path>, usize);

pub struct Matching {
    pub new: Vec<Id>,
    pub gone: Vec<Id>,
    /// What became of each error of the files that differ.
    fates: HashMap<Id, Option<Id>>,
}

/// Where a line is, in terms that hold both before and after.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Anchor {
    /// It is unchanged, and has this number afterwards.
    Line(usize),
    /// It is among the changed lines that begin here afterwards.
    Hunk(usize),
}

struct Entry<'a> {
    id: Id,
    error: &'a Diagnostic,
    anchor: Anchor,
    /// Its line without the indentation.
    line: &'a str,
    column: usize,
    is_after: bool,
}

impl Matching {
    pub fn between(before: &State, after: &State, edits: &Edits) -> Self {
        let paths = before.differences(after);
        let lines = |state: &State, path: &Path| {
            Lines::new(state.files.get(path).map(|file| file.text.clone()).unwrap_or_default())
        };
        let texts: Vec<_> = paths.iter().map(|it| [lines(before, it), lines(after, it)]).collect();
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for (path, lines) in paths.iter().zip(&texts) {
            let files = [before.files.get(path), after.files.get(path)];
            // A file's text is kept only while it has errors.
            let [was, is] = match files {
                [Some(_), Some(_)] => anchors(&lines[0], &lines[1]),
                _ if edits.is_empty() || edits.contains_key(&**path) => [Vec::new(), Vec::new()],
                _ => {
                    [0, 1].map(|side| (0..lines[side].count() as usize).map(Anchor::Line).collect())
                }
            };
            old.extend(entries(path, files[0], &lines[0], &was, false));
            new.extend(entries(path, files[1], &lines[1], &is, true));
        }

        let mut sides = Sides { old, new, fates: HashMap::new() };
        let is_moved = |entry: &Entry| matches!(entry.anchor, Anchor::Hunk(_));
        // It stayed where it was.
        sides.pair(|it| Some((it.place(), it.error.headline(), it.line, it.column)));
        // Its line moved, perhaps to another file.
        sides.pair(|it| is_moved(it).then_some((it.error.code, it.error.headline(), it.line)));
        // Its line was edited.
        sides.pair(|it| Some((it.place(), it.error.headline())));
        // The code around it was laid out anew.
        sides.pair(|it| {
            let key = (it.id.0.clone(), it.error.code, it.error.headline(), it.first_word());
            is_moved(it).then_some(key)
        });
        // Something that its message names was renamed, or gained or lost a member.
        if sides.have_a_place_in_common() {
            let renamed = renamed(edits);
            sides.pair(|it| {
                Some((it.place(), gist(it.error.headline(), &renamed[usize::from(it.is_after)])))
            });
        }

        let Sides { old, new, mut fates } = sides;
        let [gone, new] = [old, new].map(|side| Vec::from_iter(side.into_iter().map(|it| it.id)));
        fates.extend(gone.iter().map(|id| (id.clone(), None)));
        Self { new, gone, fates }
    }

    /// An earlier error as it is afterwards, unless it is gone.
    pub fn follow(&self, id: &Id) -> Option<Id> {
        self.fates.get(id).cloned().unwrap_or_else(|| Some(id.clone()))
    }
}

impl<'a> Entry<'a> {
    fn place(&self) -> (Arc<Path>, Anchor, u32) {
        (self.id.0.clone(), self.anchor, self.error.code)
    }

    fn first_word(&self) -> &'a str {
        let rest = self.line.get(self.column..).unwrap_or_default();
        rest.split(|c| !is_word(c)).find(|word| !word.is_empty()).unwrap_or_default()
    }
}

/// The errors that have no partner yet.
struct Sides<'a> {
    old: Vec<Entry<'a>>,
    new: Vec<Entry<'a>>,
    fates: HashMap<Id, Option<Id>>,
}

impl<'a> Sides<'a> {
    /// Pairs errors that have the same key, one to one and in order.
    fn pair<K: Hash + Eq>(&mut self, key: impl Fn(&Entry<'a>) -> Option<K>) {
        let mut waiting = HashMap::<K, VecDeque<Id>>::new();
        for (key, entry) in self.old.iter().filter_map(|entry| Some((key(entry)?, entry))) {
            waiting.entry(key).or_default().push_back(entry.id.clone());
        }
        self.new.retain(|entry| {
            let partner = key(entry).and_then(|key| waiting.get_mut(&key)?.pop_front());
            partner.map(|old| self.fates.insert(old, Some(entry.id.clone()))).is_none()
        });
        self.old.retain(|entry| !self.fates.contains_key(&entry.id));
    }

    fn have_a_place_in_common(&self) -> bool {
        let places: HashSet<_> = self.old.iter().map(Entry::place).collect();
        self.new.iter().any(|entry| places.contains(&entry.place()))
    }
}

fn entries<'a>(
    path: &Arc<Path>,
    file: Option<&'a Arc<FileErrors>>,
    lines: &'a Lines,
    anchors: &[Anchor],
    is_after: bool,
) -> Vec<Entry<'a>> {
    let errors = file.iter().flat_map(|file| &file.errors).enumerate();
    let entries = errors.map(|(at, error)| {
        let start = error.range.start;
        let whole = lines.line(start.line);
        let indent = whole.len() - whole.trim_start().len();
        Entry {
            id: (path.clone(), at),
            error,
            anchor: anchors.get(start.line as usize).copied().unwrap_or(Anchor::Hunk(0)),
            line: whole.trim(),
            column: (start.character as usize).saturating_sub(indent),
            is_after,
        }
    });
    entries.collect()
}

/// The anchor of each line before, and of each line after.
fn anchors(before: &Lines, after: &Lines) -> [Vec<Anchor>; 2] {
    let [old, new] = [before, after]
        .map(|lines| Vec::from_iter((0..lines.count()).map(|line| lines.line(line).trim())));
    let deadline = Some(Instant::now() + DIFF_LIMIT);
    let (mut was, mut is) = (Vec::new(), Vec::new());
    let mut hunk = 0;
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
        let (tag, old, new) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            hunk = new.end;
            was.extend(new.clone().map(Anchor::Line));
            is.extend(new.map(Anchor::Line));
        } else {
            was.extend(old.map(|_| Anchor::Hunk(hunk)));
            is.extend(new.map(|_| Anchor::Hunk(hunk)));
        }
    }
    [was, is]
}

/// The names that `edits` no longer declare, and those that they newly declare.
fn renamed(edits: &Edits) -> [HashSet<&str>; 2] {
    let (mut before, mut after) = (HashSet::new(), HashSet::new());
    for (old, new) in edits.values() {
        before.extend(declared(old.as_deref().unwrap_or_default()));
        after.extend(declared(new.as_deref().unwrap_or_default()));
    }
    [&before - &after, &after - &before]
}

/// The words that follow a keyword of declaration or stand before a colon.
fn declared(text: &str) -> impl Iterator<Item = &str> {
    let mut follows_keyword = false;
    text.split_inclusive(|c| !is_word(c)).filter_map(move |piece| {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let is_keyword = matches!(
            word,
            "class" | "const" | "enum" | "function" | "interface" | "let" | "type" | "var"
        );
        let is_declared = std::mem::replace(&mut follows_keyword, is_keyword);
        (!word.is_empty() && (is_declared || piece.ends_with([':', '?']))).then_some(word)
    })
}

/// A message without the given names, the members of object types and the paths of imports.
fn gist(message: &str, renamed: &HashSet<&str>) -> String {
    let (mut gist, mut depth) = (String::new(), 0_usize);
    for piece in message.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        if depth == 0 {
            gist += if renamed.contains(word) { &piece[word.len()..] } else { piece };
        }
        if piece.ends_with('{') || (depth > 0 && piece.ends_with('(')) || piece == "import(" {
            depth += 1;
        } else if piece.ends_with(['}', ')']) {
            depth = depth.saturating_sub(1);
        }
    }
    gist
}
