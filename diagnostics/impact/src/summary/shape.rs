//! Small questions about the shape of a pattern, a function or a type.

use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::Name;

pub(super) fn bound_names(pattern: &Pat) -> Vec<Name> {
    struct Names(Vec<Name>);
    impl Visit for Names {
        fn visit_binding_ident(&mut self, ident: &BindingIdent) {
            self.0.push(Name::of(&ident.sym));
        }
        fn visit_expr(&mut self, _: &Expr) {}
        fn visit_ts_type(&mut self, _: &TsType) {}
    }
    let mut names = Names(Vec::new());
    pattern.visit_with(&mut names);
    names.0
}

/// A declared function or method that returns no value is `void` whatever its body does. (A
/// function expression may be `never`.)
pub(super) fn is_void(function: &Function) -> bool {
    struct Returns(bool);
    impl Visit for Returns {
        fn visit_return_stmt(&mut self, statement: &ReturnStmt) {
            self.0 |= statement.arg.is_some();
        }
        fn visit_expr(&mut self, _: &Expr) {}
        fn visit_decl(&mut self, _: &Decl) {}
    }
    let mut returns = Returns(function.is_generator);
    if function.return_type.is_none() {
        function.body.visit_with(&mut returns);
    }
    !returns.0
}

/// A variable of a union type is narrowed by its initialiser for the rest of its file.
pub(super) fn may_be_union(annotation: &TsType) -> bool {
    match annotation {
        TsType::TsKeywordType(keyword) => keyword.kind == TsKeywordTypeKind::TsBooleanKeyword,
        TsType::TsTypeLit(_) | TsType::TsFnOrConstructorType(_) | TsType::TsArrayType(_) => false,
        _ => true,
    }
}

/// Whether the compiler can evaluate it as an enum member or template, which no type shows.
pub(super) fn may_be_constant(expr: &Expr) -> bool {
    matches!(
        expr.unwrap_parens(),
        Expr::Lit(_)
            | Expr::Tpl(_)
            | Expr::Unary(_)
            | Expr::Bin(_)
            | Expr::Ident(_)
            | Expr::Member(_)
    )
}

/// Whether two types that behave differently can both print like this. `any` also stands for a
/// circular or elided type, and a union of literals does not show whether it widens.
pub(super) fn prints_loosely(annotation: Option<&TsTypeAnn>) -> bool {
    struct Any(bool);
    impl Visit for Any {
        fn visit_ts_keyword_type(&mut self, keyword: &TsKeywordType) {
            self.0 |= keyword.kind == TsKeywordTypeKind::TsAnyKeyword;
        }
    }
    fn may_widen(member: &TsType) -> bool {
        match member {
            TsType::TsLitType(_) => true,
            TsType::TsTypeRef(name) => name.type_name.is_ts_qualified_name(),
            TsType::TsImportType(import) => {
                import.qualifier.as_ref().is_some_and(TsEntityName::is_ts_qualified_name)
            }
            _ => false,
        }
    }
    let Some(annotation) = annotation else { return false };
    let mut any = Any(false);
    annotation.visit_with(&mut any);
    let union = annotation.type_ann.as_ts_union_or_intersection_type();
    let members = union.and_then(|union| union.as_ts_union_type()).map(|union| &union.types);
    any.0 || members.into_iter().flatten().any(|member| may_widen(member))
}

/// Every identifier in a namespace, those that it declares included.
pub(super) fn identifiers(namespace: &TsModuleDecl) -> Vec<Name> {
    struct Names(Vec<Name>);
    impl Visit for Names {
        fn visit_ident(&mut self, ident: &Ident) {
            self.0.push(Name::of(&ident.sym));
        }
    }
    let mut names = Names(Vec::new());
    namespace.visit_with(&mut names);
    names.0
}
