//! One-unit summaries, for files whose declarations are not followed one by one.

use swc_ecma_ast::{ArrowExpr, Function, SimpleAssignTarget};
use swc_ecma_ast::{AssignExpr, BindingIdent, CallExpr, Expr, Ident, MemberExpr, Module};
use swc_ecma_visit::{Visit, VisitWith};

use super::{Decl, Face, Form, Name, Ref, Summary, Unit, hash, sorted};
use crate::Options;
use crate::options::jsx_runtimes;

pub(super) fn data(text: &str) -> Summary {
    single(Form::Coarse, text, false, Vec::new())
}

pub(super) fn whole(text: &str, global: bool, options: &Options) -> Summary {
    let mut specifiers = quoted_specifiers(text);
    let pragma = text.split_once("@jsxImportSource").and_then(|(_, s)| s.split_whitespace().next());
    specifiers.extend(jsx_runtimes(pragma.unwrap_or(options.jsx_import_source())));
    single(Form::Coarse, text, global, specifiers)
}

pub(super) fn unparsed(text: &str, options: &Options) -> Summary {
    Summary { form: Form::Unparsed, ..whole(text, true, options) }
}

/// A library matters only if it imports the project back, as a peer or through `paths`. What it
/// then passes on is not followed, so it counts as global.
pub(crate) fn library(text: &str) -> Summary {
    let mut specifiers = quoted_specifiers(text);
    specifiers.retain(|specifier| !specifier.starts_with(['.', '#']));
    single(Form::Coarse, "", true, specifiers)
}

/// JavaScript takes types from comments and from assignments anywhere in the file.
pub(super) fn javascript(module: &Module, text: &str, options: &Options) -> Summary {
    let mut scope = Scope::default();
    module.visit_with(&mut scope);
    let is_module = scope.common_js || module.body.iter().any(|item| item.is_module_decl());
    let extends_global = scope.extended.iter().any(|name| !scope.bound.contains(name));
    whole(text, !is_module || extends_global, options)
}

fn single(form: Form, text: &str, global: bool, specifiers: Vec<String>) -> Summary {
    let refs = sorted(
        specifiers.iter().map(|s| Ref::Import { specifier: Name::of(s), name: Name::WHOLE }),
    );
    let hash = hash(text);
    let decls = vec![Decl::export(Name::MODULE, Face { hash, refs: refs.clone() })];
    let unit = Unit { span: 0..text.len(), hash, decls, refs, global, ..Unit::default() };
    let mut summary = Summary::new(form, !global, vec![unit], specifiers);
    summary.imports_hash ^= references_hash(text);
    summary
}

/// Covers the triple-slash references in a text.
pub(super) fn references_hash(text: &str) -> u64 {
    hash(text.lines().filter(|line| line.contains("<reference")).collect::<Vec<_>>())
}

/// Every quoted text that follows a word that can introduce a module, in comments too.
fn quoted_specifiers(text: &str) -> Vec<String> {
    let mut specifiers = Vec::new();
    for (at, quote) in text.match_indices(['"', '\'', '`']) {
        let before = text[..at].trim_end_matches(|c: char| c == '(' || c.is_whitespace());
        if ["from", "import", "require", "module", "*/"].iter().any(|word| before.ends_with(word))
            && let Some((specifier, _)) = text[at + 1..].split_once(quote)
            && !specifier.contains('\n')
        {
            specifiers.push(specifier.to_owned());
        }
    }
    specifiers
}

/// The top-level names of a JavaScript file.
#[derive(Default)]
struct Scope {
    common_js: bool,
    bound: Vec<Name>,
    /// `a` in `a.b = c`, which declares a global if the file has no `a`.
    extended: Vec<Name>,
    functions: usize,
}

impl Scope {
    fn in_function(&mut self, function: &impl VisitWith<Self>) {
        self.functions += 1;
        function.visit_children_with(self);
        self.functions -= 1;
    }

    fn bind(&mut self, ident: &Ident) {
        if self.functions == 0 {
            self.bound.push(Name::of(&ident.sym));
        }
    }
}

fn root(mut member: &MemberExpr) -> Option<&Ident> {
    while let Expr::Member(inner) = &*member.obj {
        member = inner;
    }
    member.obj.as_ident()
}

impl Visit for Scope {
    fn visit_function(&mut self, function: &Function) {
        self.in_function(function);
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.in_function(arrow);
    }

    fn visit_binding_ident(&mut self, ident: &BindingIdent) {
        self.bind(ident);
    }

    fn visit_decl(&mut self, decl: &swc_ecma_ast::Decl) {
        let ident = decl.as_fn_decl().map(|f| &f.ident).or(decl.as_class().map(|c| &c.ident));
        ident.into_iter().for_each(|ident| self.bind(ident));
        decl.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let callee = call.callee.as_expr().and_then(|callee| callee.as_ident());
        self.common_js |= call.args.len() == 1 && callee.is_some_and(|name| name.sym == "require");
        call.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, assign: &AssignExpr) {
        if let Some(SimpleAssignTarget::Member(member)) = assign.left.as_simple()
            && let Some(root) = root(member)
        {
            match &*root.sym {
                "exports" => self.common_js = true,
                "module" => {
                    self.common_js |= member.prop.is_ident_with("exports") || member.obj.is_member()
                }
                name if self.functions == 0 => self.extended.push(Name::of(name)),
                _ => {}
            }
        }
        assign.right.visit_with(self);
    }
}
