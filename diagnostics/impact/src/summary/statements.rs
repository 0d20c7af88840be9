//! Turns the top-level statements of a TypeScript file into units.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, *};
use swc_ecma_visit::VisitWith;

use super::coarse::references_hash;
use super::scan::{Context, Part, Scan, Scanned};
use super::shape::{bound_names, is_void, may_be_constant, may_be_union, prints_loosely};
use super::source::{Source, range};
use super::{Decl, Face, Form, Name, Ref, Summary, Unit, imports};
use crate::Options;
use crate::options::jsx_runtimes;

#[derive(Clone, Copy)]
pub(super) struct Binding {
    local: Name,
    export: Option<Name>,
}

pub(super) struct Builder<'a> {
    pub context: &'a Context<'a>,
    /// Where the last unit ended.
    pub end: usize,
    units: Vec<Unit>,
    specifiers: Vec<String>,
    /// What each unit assigns to, by the unit's index.
    assignments: Vec<(usize, Name)>,
    mutable: FxHashSet<Name>,
    /// Declarations that bear on a name only inside this file, by the unit's index.
    narrowings: Vec<(usize, Decl)>,
    /// The function whose overloads still wait for their implementation.
    overloaded: Option<Name>,
    is_divisible: bool,
}

pub(super) fn summarize(module: &Module, source: &Source, options: &Options) -> Summary {
    let context = Context { source, options, namespaces: imports::namespaces(module) };
    let mut builder = Builder {
        context: &context,
        end: 0,
        units: Vec::new(),
        specifiers: Vec::new(),
        assignments: Vec::new(),
        mutable: FxHashSet::default(),
        narrowings: Vec::new(),
        overloaded: None,
        is_divisible: true,
    };
    builder.trivia(source.code_from(0));
    for item in &module.body {
        let overloaded = builder.overloaded.take();
        builder.item(item, overloaded);
    }
    builder.trivia(source.text.len());
    builder.finish(module.body.iter().any(makes_module))
}

fn makes_module(item: &ModuleItem) -> bool {
    match item {
        ModuleItem::ModuleDecl(ModuleDecl::TsImportEquals(import)) => {
            import.is_export || import.module_ref.is_ts_external_module_ref()
        }
        ModuleItem::ModuleDecl(decl) => !decl.is_ts_namespace_export(),
        ModuleItem::Stmt(_) => false,
    }
}

impl<'a> Builder<'a> {
    fn trivia(&mut self, end: usize) {
        self.push(Scan::new(self.context), end, |_, _| Vec::new());
    }

    /// Ends a unit. `decls` receives its face and its inferred part.
    pub fn push(
        &mut self,
        mut scan: Scan,
        end: usize,
        decls: impl FnOnce(&Face, &Option<Face>) -> Vec<Decl>,
    ) -> &mut Unit {
        let index = self.units.len();
        self.specifiers.extend(scan.specifiers.iter().cloned());
        self.assignments.extend(scan.assigned.drain(..).map(|name| (index, name)));
        self.mutable.extend(&scan.hoisted);
        // `f.x = 1` gives the function `f` a property.
        let mut shaped: BTreeSet<_> = scan.assigned_at_top.drain(..).collect();
        shaped.extend(scan.hoisted.drain(..).chain(scan.steers.then_some(Name::FLOW)));
        let steers = scan.steers;

        let Scanned { mut unit, face, inferred } = scan.finish(self.end..end.max(self.end));
        self.end = unit.span.end;
        unit.decls = decls(&face, &inferred);
        if steers {
            unit.holes.clear();
            let everything = self.entire(&unit);
            unit.decls.extend(shaped.into_iter().map(|name| Decl::local(name, everything.clone())));
        }
        unit.concealed = unit
            .decls
            .iter()
            .filter(|decl| decl.export.is_none())
            .filter_map(|decl| decl.local.filter(|&name| name != Name::FLOW).map(Ref::Local))
            .collect();
        self.units.push(unit);
        &mut self.units[index]
    }

    /// A face that hides nothing of a unit.
    fn entire(&self, unit: &Unit) -> Face {
        Face { hash: self.context.source.hash_code(&unit.span, [].iter()), refs: unit.refs.clone() }
    }

    pub fn declare(&mut self, scan: Scan, end: usize, bindings: &[Binding]) -> &mut Unit {
        self.push(scan, end, |face, inferred| {
            let decl = |binding: &Binding| Decl {
                local: Some(binding.local),
                export: binding.export,
                face: face.clone(),
                inferred: inferred.clone(),
            };
            bindings.iter().map(decl).collect()
        })
    }

    /// Declares a name by a node that has no part to treat specially.
    fn plain(
        &mut self,
        node: &impl VisitWith<Scan<'a>>,
        binding: Binding,
        end: usize,
    ) -> &mut Unit {
        let mut scan = Scan::new(self.context);
        node.visit_with(&mut scan);
        scan.mention_hidden(Ref::Local(Name::FLOW));
        self.declare(scan, end, &[binding])
    }

    fn item(&mut self, item: &ModuleItem, overloaded: Option<Name>) {
        let end = range(item.span()).end;
        let default = |name: Option<&Ident>| Binding {
            local: name.map_or(Name::DEFAULT, |name| Name::of(&name.sym)),
            export: Some(Name::DEFAULT),
        };
        let count = self.units.len();
        match item {
            ModuleItem::Stmt(Stmt::Decl(decl)) => self.decl(decl, false, overloaded, end),
            ModuleItem::Stmt(Stmt::Empty(_)) => self.trivia(end),
            ModuleItem::Stmt(statement) => {
                let mut scan = Scan::new(self.context);
                statement.visit_with(&mut scan);
                scan.steers = true;
                self.push(scan, end, |_, _| Vec::new());
            }
            ModuleItem::ModuleDecl(decl) => match decl {
                ModuleDecl::Import(import) => self.import(import, end),
                ModuleDecl::ExportNamed(export) => self.export_list(export, end),
                ModuleDecl::ExportAll(export) => self.export_all(export, end),
                ModuleDecl::ExportDecl(export) => self.decl(&export.decl, true, overloaded, end),
                ModuleDecl::ExportDefaultDecl(export) => match &export.decl {
                    DefaultDecl::Class(expr) => {
                        let name = expr.ident.as_ref();
                        self.class(&expr.class, name, default(name), end);
                    }
                    DefaultDecl::Fn(expr) => {
                        self.function(
                            &expr.function,
                            default(expr.ident.as_ref()),
                            overloaded,
                            end,
                        );
                    }
                    DefaultDecl::TsInterfaceDecl(interface) => {
                        self.plain(interface, default(Some(&interface.id)), end);
                    }
                },
                ModuleDecl::ExportDefaultExpr(export) => {
                    self.plain(export, default(None), end);
                }
                ModuleDecl::TsImportEquals(import) => {
                    let local = Name::of(&import.id.sym);
                    self.plain(
                        decl,
                        Binding { local, export: import.is_export.then_some(local) },
                        end,
                    );
                }
                ModuleDecl::TsExportAssignment(export) => {
                    self.is_divisible = false;
                    self.plain(
                        export,
                        Binding { local: Name::DEFAULT, export: Some(Name::MODULE) },
                        end,
                    );
                }
                ModuleDecl::TsNamespaceExport(export) => {
                    self.plain(export, Binding { local: Name::UMD, export: None }, end).global =
                        true;
                }
            },
        }
        // An overload with no implementation is reported on whatever follows it.
        if let Some(name) = overloaded {
            self.is_divisible &=
                self.units[count].decls.first().and_then(|d| d.local) == Some(name);
        }
    }

    fn decl(&mut self, decl: &ast::Decl, is_exported: bool, overloaded: Option<Name>, end: usize) {
        let bind = |local| Binding { local, export: is_exported.then_some(local) };
        let named = |name: &Ident| bind(Name::of(&name.sym));
        match decl {
            ast::Decl::Fn(decl) => {
                self.function(&decl.function, named(&decl.ident), overloaded, end);
                self.overloaded.take_if(|_| decl.declare);
            }
            ast::Decl::Class(decl) => {
                self.class(&decl.class, Some(&decl.ident), named(&decl.ident), end)
            }
            ast::Decl::Var(decl) => self.variables(&decl.decls, decl.kind, bind, end),
            ast::Decl::Using(decl) => self.variables(&decl.decls, VarDeclKind::Const, bind, end),
            ast::Decl::TsInterface(decl) => _ = self.plain(decl, named(&decl.id), end),
            ast::Decl::TsTypeAlias(decl) => _ = self.plain(decl, named(&decl.id), end),
            ast::Decl::TsEnum(decl) => _ = self.plain(decl, named(&decl.id), end),
            ast::Decl::TsModule(decl) => match &decl.id {
                TsModuleName::Ident(name) if !decl.global => _ = self.plain(decl, named(name), end),
                name => self.augmentation(decl, name.as_str(), end),
            },
        }
    }

    fn function(
        &mut self,
        function: &Function,
        binding: Binding,
        overloaded: Option<Name>,
        end: usize,
    ) {
        let mut scan = Scan::new(self.context);
        scan.own_function(function, is_void(function) || overloaded == Some(binding.local));
        scan.forget_flow();
        self.overloaded = function.body.is_none().then_some(binding.local);
        self.declare(scan, end, &[binding]).prints_loosely =
            prints_loosely(function.return_type.as_deref());
    }

    fn variables(
        &mut self,
        declarators: &[VarDeclarator],
        kind: VarDeclKind,
        bind: impl Fn(Name) -> Binding,
        end: usize,
    ) {
        let mut scan = Scan::new(self.context);
        scan.mention_hidden(Ref::Local(Name::FLOW));
        let (mut names, mut narrows, mut is_loose) = (Vec::new(), false, false);
        for declarator in declarators {
            names.extend(bound_names(&declarator.name));
            declarator.name.visit_with(&mut scan);
            let annotation = declarator.name.as_ident().and_then(|name| name.type_ann.as_deref());
            is_loose |= prints_loosely(annotation);
            let Some(value) = declarator.init.as_deref() else { continue };
            let visit = |scan: &mut Scan| value.visit_with(scan);
            match (annotation, value) {
                (Some(annotation), _) if may_be_union(&annotation.type_ann) => {
                    narrows = true;
                    scan.within(Part::Hidden, value.span(), visit);
                }
                (Some(_), _) => scan.hole(value.span(), "null!", visit),
                (None, Expr::Arrow(arrow)) => scan.own_arrow(arrow),
                (None, Expr::Fn(expr)) => scan.own_function(&expr.function, false),
                (None, _) if may_be_constant(value) => visit(&mut scan),
                // `const ok = isText(x)` narrows `x` wherever `ok` is tested.
                (None, _) => {
                    narrows |= !matches!(value, Expr::Object(_) | Expr::Array(_) | Expr::New(_));
                    scan.within(Part::Inferred, value.span(), visit);
                }
            }
        }
        if kind != VarDeclKind::Const {
            self.mutable.extend(&names);
        }
        let index = self.units.len();
        let bindings: Vec<_> = names.iter().copied().map(bind).collect();
        self.declare(scan, end, &bindings).prints_loosely = is_loose;
        if narrows {
            let unit = &self.units[index];
            let face = match unit.decls.first().and_then(|decl| decl.inferred.clone()) {
                Some(inferred) if declarators.len() == 1 => inferred,
                _ => self.entire(unit),
            };
            self.narrowings
                .extend(names.iter().map(|&name| (index, Decl::local(name, face.clone()))));
        }
    }

    /// `declare global` or `declare module "x"`.
    fn augmentation(&mut self, decl: &TsModuleDecl, target: Option<&Str>, end: usize) {
        let mut scan = Scan::new(self.context);
        let specifier = target.map(|target| scan.specifier(target));
        decl.body.visit_with(&mut scan);
        if let Some(specifier) = specifier {
            // The target's exports are in scope, and are merged with what is declared here.
            for name in super::shape::identifiers(decl) {
                scan.mention(Ref::Import { specifier, name });
            }
        }
        self.declare(scan, end, &[Binding { local: Name::AUGMENTATION, export: None }]).global =
            true;
    }

    fn finish(mut self, is_module: bool) -> Summary {
        // A namespace, an interface or an assignment can add to a name that is exported elsewhere.
        let all = self.units.iter().flat_map(|unit| &unit.decls);
        let exports: FxHashMap<_, _> = all.filter_map(|decl| decl.local.zip(decl.export)).collect();
        for decl in self.units.iter_mut().flat_map(|unit| &mut unit.decls) {
            decl.export = decl.export.or_else(|| exports.get(&decl.local?).copied());
        }
        // An assignment in any function changes how a `let` narrows in all the others.
        self.assignments.retain(|(_, name)| self.mutable.contains(name));
        self.assignments.sort_unstable();
        self.assignments.dedup();
        for &(index, name) in &self.assignments {
            self.units[index].holes.clear();
            self.narrowings.push((index, Decl::local(name, Face::default())));
        }
        for (index, decl) in self.narrowings.drain(..) {
            self.units[index].decls.push(decl);
        }
        if !is_module {
            self.units.iter_mut().for_each(|unit| unit.global = true);
        }

        let source = self.context.source;
        let is_divisible =
            self.mark_suppressions() && self.is_divisible && self.overloaded.is_none();
        let form = if is_divisible && is_module { Form::Divisible } else { Form::Indivisible };
        let references = references_hash(&source.text[self.units[0].span.clone()]);
        self.specifiers.extend(jsx_runtimes(self.context.options.jsx_import_source()));
        let mut summary = Summary::new(form, is_module, self.units, self.specifiers);
        summary.imports_hash ^= references;
        summary
    }

    /// Returns whether each suppressing comment covers a line that belongs to its own unit alone.
    fn mark_suppressions(&mut self) -> bool {
        let source = self.context.source;
        let mut are_contained = true;
        for comment in &source.comments {
            let text = &source.text[comment.clone()];
            if !text.contains("@ts-expect-error") && !text.contains("@ts-ignore") {
                continue;
            }
            let line_end =
                |at: usize| source.text[at..].find('\n').map_or(source.text.len(), |n| at + n);
            let covered = source.code_from(line_end(comment.end));
            let index = self.units.partition_point(|unit| unit.span.end <= comment.start);
            let unit = &mut self.units[index];
            unit.suppresses = true;
            are_contained &=
                covered < unit.span.end && source.code_from(unit.span.end) >= line_end(covered);
        }
        are_contained
    }
}
