//! What is kept of a file once its syntax tree is dropped: units, what they declare and mention.

mod class;
mod coarse;
mod imports;
mod parse;
mod scan;
mod shape;
mod source;
mod statements;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

pub(crate) use coarse::library;
pub(crate) use parse::summarize;

pub(crate) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// An identifier or a module specifier, by its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Name(u64);

impl Name {
    /// Exported: anything that the module offers, its very existence included.
    /// Imported: the module's existence alone.
    pub const MODULE: Self = Self(0);
    /// Imported: every export, as when a namespace is passed around.
    pub const WHOLE: Self = Self(1);
    /// Exported: `export *`.
    pub const STAR: Self = Self(2);
    /// Local: the top-level control flow, which narrows the variables after it.
    pub const FLOW: Self = Self(3);
    /// Local: `export as namespace`, which makes every export a global.
    pub const UMD: Self = Self(5);
    /// Local: a `declare global` or `declare module` block.
    pub const AUGMENTATION: Self = Self(6);
    pub const DEFAULT: Self = Self(4);
    pub const LAST: Self = Self(u64::MAX);

    pub fn of(text: &str) -> Self {
        if text == "default" { Self::DEFAULT } else { Self(hash(text)) }
    }
}

/// A mention. Scopes are ignored, so a shadowing local counts as the outer name too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Ref {
    Local(Name),
    Import {
        specifier: Name,
        name: Name,
    },
    /// A property's name, inside a class. It only tells which private members are in use.
    Property(Name),
}

/// The part of a unit that gives one name its type.
#[derive(Clone, Debug)]
pub(crate) struct Decl {
    pub local: Option<Name>,
    pub export: Option<Name>,
    /// What is spelled out: signatures, annotations, type definitions.
    pub face: Face,
    /// The bodies and initialisers from which the compiler infers the rest.
    pub inferred: Option<Face>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Face {
    pub hash: u64,
    pub refs: Arc<[Ref]>,
}

impl Decl {
    pub fn local(name: Name, face: Face) -> Self {
        Self { local: Some(name), export: None, face, inferred: None }
    }

    pub fn export(name: Name, face: Face) -> Self {
        Self { local: None, export: Some(name), face, inferred: None }
    }

    pub fn refs(&self) -> impl Iterator<Item = &Ref> {
        self.face.refs.iter().chain(self.inferred.iter().flat_map(|face| face.refs.iter()))
    }
}

/// A top-level statement, or a piece of a top-level class. Units tile their file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unit {
    /// Starts with the comments before it.
    pub span: Range<usize>,
    pub hash: u64,
    pub decls: Vec<Decl>,
    /// Every mention, those in bodies too. Sorted.
    pub refs: Arc<[Ref]>,
    /// Bodies and initialisers that no other unit's types depend on.
    pub holes: Vec<Hole>,
    /// What the compiler would report as unused here, were it not mentioned elsewhere.
    pub concealed: Vec<Ref>,
    pub is_in_class: bool,
    pub member: Option<Member>,
    /// Its declarations are seen without an import.
    pub global: bool,
    /// It names a module, so leaving it out would change the program.
    pub imports: bool,
    /// It holds `@ts-expect-error` or `@ts-ignore`.
    pub suppresses: bool,
    /// Its printed type may hide a difference; see `shape::prints_loosely`.
    pub prints_loosely: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Hole {
    pub span: Range<usize>,
    pub filler: &'static str,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// None for a member that a declaration file does not show by name.
    pub name: Option<Name>,
    pub private_keyword: Option<usize>,
    /// A constructor, or a property that waits for one. Each has errors that depend on the other.
    pub initializes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// Every error depends only on what its own unit mentions.
    Divisible,
    /// Declarations are known one by one, but the file is checked as a whole.
    Indivisible,
    /// One unit that mentions all it imports and declares all it exports.
    Coarse,
    Unparsed,
}

/// Where a name is mentioned or declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Mentions,
    Declares,
    Exports,
}

#[derive(Debug)]
pub(crate) struct Summary {
    pub form: Form,
    pub is_module: bool,
    pub units: Vec<Unit>,
    pub specifiers: BTreeSet<String>,
    /// Covers all that decides which files this one brings into the program, and in what order.
    pub imports_hash: u64,
    /// Sorted, for `units_with`.
    index: Vec<(Role, Ref, u32)>,
}

impl Summary {
    fn new(form: Form, is_module: bool, units: Vec<Unit>, specifiers: Vec<String>) -> Self {
        let mut index = Vec::new();
        for (unit, at) in units.iter().zip(0..) {
            index.extend(unit.refs.iter().map(|&mention| (Role::Mentions, mention, at)));
            for decl in &unit.decls {
                index.extend(decl.local.map(|name| (Role::Declares, Ref::Local(name), at)));
                index.extend(decl.export.map(|name| (Role::Exports, Ref::Local(name), at)));
            }
        }
        index.sort_unstable();
        index.dedup();
        index.shrink_to_fit();
        let imports_hash = hash(&specifiers);
        Self {
            form,
            is_module,
            units,
            specifiers: specifiers.into_iter().collect(),
            imports_hash,
            index,
        }
    }

    pub fn mentioning(&self, mention: Ref) -> impl Iterator<Item = usize> {
        self.units_with(Role::Mentions, mention, mention)
    }

    /// The units that mention anything from a module.
    pub fn importing(&self, specifier: Name) -> impl Iterator<Item = usize> {
        let [first, last] = [Name::MODULE, Name::LAST].map(|name| Ref::Import { specifier, name });
        self.units_with(Role::Mentions, first, last)
    }

    pub fn declaring(&self, name: Name) -> impl Iterator<Item = usize> {
        self.units_with(Role::Declares, Ref::Local(name), Ref::Local(name))
    }

    pub fn exporting(&self, name: Name) -> impl Iterator<Item = usize> {
        self.units_with(Role::Exports, Ref::Local(name), Ref::Local(name))
    }

    pub fn exports(&self, name: Name) -> bool {
        self.exporting(name).next().is_some()
    }

    fn units_with(&self, role: Role, first: Ref, last: Ref) -> impl Iterator<Item = usize> {
        let start = self.index.partition_point(|&(r, mention, _)| (r, mention) < (role, first));
        self.index[start..]
            .iter()
            .take_while(move |&&(r, mention, _)| r == role && mention <= last)
            .map(|&(_, _, unit)| unit as usize)
    }

    pub fn decls(&self) -> impl Iterator<Item = &Decl> {
        self.units.iter().flat_map(|unit| &unit.decls)
    }

    /// The specifiers of the `export *` statements.
    pub fn stars(&self) -> impl Iterator<Item = Name> {
        self.exporting(Name::STAR).flat_map(|unit| self.units[unit].star())
    }

    pub fn has_globals(&self) -> bool {
        self.units.iter().any(|unit| unit.global)
    }

    /// The unit that holds a byte offset. The end of the text belongs to the last.
    pub fn unit_at(&self, offset: usize) -> usize {
        self.units.partition_point(|unit| unit.span.end <= offset).min(self.units.len() - 1)
    }
}

impl Unit {
    /// The specifier, if this is an `export *` statement.
    pub fn star(&self) -> Option<Name> {
        match (self.decls.first()?.export?, self.refs.first()?) {
            (Name::STAR, &Ref::Import { specifier, .. }) => Some(specifier),
            _ => None,
        }
    }
}

fn sorted(refs: impl IntoIterator<Item = Ref>) -> Arc<[Ref]> {
    let mut refs: Vec<_> = refs.into_iter().collect();
    refs.sort_unstable();
    refs.dedup();
    refs.into()
}
