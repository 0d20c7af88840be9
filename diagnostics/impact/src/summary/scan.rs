//! Walks one unit and sorts what it mentions by who can see it.

mod visit;

use std::mem;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::{Span, Spanned};
use swc_ecma_ast::{ArrowExpr, Function, Str};
use swc_ecma_visit::VisitWith;

use super::source::{Source, range};
use super::{Face, Hole, Name, Ref, Unit, hash, sorted};
use crate::Options;
use crate::options::jsx_runtimes;

/// What a piece of code does for the type of the declaration around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Declared,
    Inferred,
    /// Nothing: the body of a function with a return type, say.
    Hidden,
}

/// What a scan needs to know of its file.
pub(super) struct Context<'a> {
    pub source: &'a Source<'a>,
    pub options: &'a Options,
    /// The specifier of each namespace import.
    pub namespaces: FxHashMap<Name, Name>,
}

pub(super) struct Scan<'a> {
    context: &'a Context<'a>,
    part: Part,
    refs: [FxHashSet<Ref>; 3],
    /// For each part, what the hidden bodies inside it let out.
    leaks: [u64; 3],
    cuts: Vec<(Range<usize>, Part)>,
    holes: Vec<Hole>,
    functions: usize,
    assigning: bool,
    uses_this: bool,
    pub in_class: bool,
    pub specifiers: Vec<String>,
    /// Every name on the left of an assignment.
    pub assigned: Vec<Name>,
    /// Those that are assigned outside any function.
    pub assigned_at_top: Vec<Name>,
    /// The `var`s outside any function, which belong to the file even inside a block.
    pub hoisted: Vec<Name>,
    /// It can narrow a variable for the statements after it, or keep them from being reached.
    pub steers: bool,
}

pub(super) struct Scanned {
    pub unit: Unit,
    pub face: Face,
    pub inferred: Option<Face>,
}

impl<'a> Scan<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            part: Part::Declared,
            refs: Default::default(),
            leaks: [0; 3],
            cuts: Vec::new(),
            holes: Vec::new(),
            functions: 0,
            assigning: false,
            uses_this: false,
            in_class: false,
            specifiers: Vec::new(),
            assigned: Vec::new(),
            assigned_at_top: Vec::new(),
            hoisted: Vec::new(),
            steers: false,
        }
    }

    pub fn mention(&mut self, mention: Ref) {
        self.refs[self.part as usize].insert(mention);
    }

    /// A mention that bears on this unit's errors and on no type.
    pub fn mention_hidden(&mut self, mention: Ref) {
        self.refs[Part::Hidden as usize].insert(mention);
    }

    pub fn specifier(&mut self, specifier: &Str) -> Name {
        let text = specifier.value.to_string_lossy();
        let name = Name::of(&text);
        self.specifiers.push(text.into_owned());
        self.mention(Ref::Import { specifier: name, name: Name::MODULE });
        name
    }

    /// Mentions `name`, or `name.member`.
    fn name(&mut self, name: &str, member: Option<&str>) {
        let name = Name::of(name);
        self.mention(Ref::Local(name));
        if let Some(&specifier) = self.context.namespaces.get(&name) {
            self.mention(Ref::Import { specifier, name: member.map_or(Name::WHOLE, Name::of) });
        }
        if self.assigning {
            self.assigned.push(name);
            if self.functions == 0 {
                self.assigned_at_top.push(name);
            }
        }
    }

    fn property(&mut self, name: &str) {
        if self.in_class {
            self.mention_hidden(Ref::Property(Name::of(name)));
        }
    }

    /// Scans code as `part`, unless what is around it is already less visible.
    pub fn within(&mut self, part: Part, span: Span, visit: impl FnOnce(&mut Self)) {
        let outer = self.part;
        if part > outer {
            self.cuts.push((range(span), part));
            self.part = part;
        }
        visit(self);
        self.part = outer;
    }

    /// Scans code that can be replaced by `filler` with no effect on any type.
    pub fn hole(&mut self, span: Span, filler: &'static str, visit: impl FnOnce(&mut Self)) {
        let is_outermost = self.part != Part::Hidden;
        self.within(Part::Hidden, span, visit);
        if is_outermost {
            self.holes.push(Hole { span: range(span), filler });
        }
    }

    /// Scans a function that is a declaration's own, so that its body may count as inferred.
    pub fn own_function(&mut self, function: &Function, is_hidden: bool) {
        self.function(function, if is_hidden { Part::Hidden } else { Part::Inferred });
    }

    pub fn own_arrow(&mut self, arrow: &ArrowExpr) {
        self.arrow(arrow, Part::Inferred);
    }

    fn function(&mut self, function: &Function, unannotated: Part) {
        function.decorators.visit_with(self);
        self.functions += 1;
        function.type_params.visit_with(self);
        function.this_param.visit_with(self);
        function.params.visit_with(self);
        function.return_type.visit_with(self);
        if let Some(body) = &function.body {
            let part = if function.return_type.is_some() { Part::Hidden } else { unannotated };
            self.body(body.span, body, part);
        }
        self.functions -= 1;
    }

    fn arrow(&mut self, arrow: &ArrowExpr, unannotated: Part) {
        self.functions += 1;
        arrow.type_params.visit_with(self);
        arrow.params.visit_with(self);
        arrow.return_type.visit_with(self);
        let part = if arrow.return_type.is_some() { Part::Hidden } else { unannotated };
        self.body(arrow.body.span(), &*arrow.body, part);
        self.functions -= 1;
    }

    fn body(&mut self, span: Span, body: &impl VisitWith<Self>, part: Part) {
        if part != Part::Hidden || self.part == Part::Hidden {
            return self.within(part, span, |scan| body.visit_with(scan));
        }
        let (assigned, outer_this) = (self.assigned.len(), mem::take(&mut self.uses_this));
        self.hole(span, "{}", |scan| body.visit_with(scan));
        // An assignment ends the narrowing of an enclosing function's variable, and `this` makes
        // a function in an expression wait for its context during inference.
        let assigned = if self.functions > 1 { &self.assigned[assigned..] } else { &[] };
        let is_nested = self.functions > 1 || self.part == Part::Inferred || !self.in_class;
        let uses_this = self.uses_this && is_nested;
        if !assigned.is_empty() || uses_this {
            let leaks = &mut self.leaks[self.part as usize];
            *leaks = hash((*leaks, assigned, uses_this));
            self.holes.pop();
        }
        self.uses_this |= outer_this;
    }

    /// Scans a scope that has control flow of its own.
    pub fn apart(&mut self, visit: impl FnOnce(&mut Self)) {
        self.functions += 1;
        visit(self);
        self.functions -= 1;
    }

    fn target(&mut self, target: &impl VisitWith<Self>) {
        self.steers |= self.functions == 0;
        let outer = mem::replace(&mut self.assigning, true);
        target.visit_with(self);
        self.assigning = outer;
    }

    fn jsx(&mut self) {
        let options = self.context.options;
        for factory in options.jsx_factories() {
            self.name(factory, None);
        }
        for runtime in jsx_runtimes(options.jsx_import_source()) {
            self.mention(Ref::Import { specifier: Name::of(&runtime), name: Name::WHOLE });
        }
    }

    /// Top-level narrowing reaches every expression but those in declared functions and methods.
    pub fn forget_flow(&mut self) {
        for refs in &mut self.refs {
            refs.remove(&Ref::Local(Name::FLOW));
        }
    }

    pub fn finish(mut self, span: Range<usize>) -> Scanned {
        let source = self.context.source;
        self.cuts.sort_by_key(|(cut, _)| cut.start);
        self.holes.sort_by_key(|hole| hole.span.start);
        let face = |part: Part| {
            let cuts = self.cuts.iter().filter(|(_, cut)| *cut > part).map(|(cut, _)| cut);
            let hash = hash((source.hash_code(&span, cuts), self.leaks[part as usize]));
            Face { hash, refs: sorted(self.refs[part as usize].iter().copied()) }
        };
        let infers = self.cuts.iter().any(|(_, part)| *part == Part::Inferred);
        let (face, inferred) = (face(Part::Declared), infers.then(|| face(Part::Inferred)));
        let imports = !self.specifiers.is_empty();
        let unit = Unit {
            hash: hash(&source.text[span.clone()]),
            span,
            refs: sorted(self.refs.into_iter().flatten()),
            holes: if imports { Vec::new() } else { self.holes },
            imports,
            is_in_class: self.in_class,
            ..Unit::default()
        };
        Scanned { unit, face, inferred }
    }
}
