//! Splits a top-level class into its head, one unit for each member, and its closing brace.

use swc_common::Spanned;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::scan::{Part, Scan};
use super::shape::{bound_names, is_void, may_be_constant, prints_loosely};
use super::source::range;
use super::statements::{Binding, Builder};
use super::{Member, Name, Ref};

/// What all kinds of member have in common.
#[derive(Default)]
struct Common<'a> {
    key: Option<&'a PropName>,
    private_key: Option<&'a PrivateName>,
    is_private: bool,
    function: Option<(&'a Function, MethodKind)>,
    /// The annotation and the initialiser.
    property: Option<(Option<&'a TsTypeAnn>, Option<&'a Expr>)>,
    decorators: &'a [Decorator],
}

fn common(member: &ClassMember) -> Common<'_> {
    let private = |accessibility| accessibility == Some(Accessibility::Private);
    match member {
        ClassMember::Method(method) => Common {
            key: Some(&method.key),
            is_private: private(method.accessibility),
            function: Some((&method.function, method.kind)),
            ..Common::default()
        },
        ClassMember::PrivateMethod(method) => Common {
            private_key: Some(&method.key),
            function: Some((&method.function, method.kind)),
            ..Common::default()
        },
        ClassMember::ClassProp(property) => Common {
            key: Some(&property.key),
            is_private: private(property.accessibility),
            property: Some((property.type_ann.as_deref(), property.value.as_deref())),
            decorators: &property.decorators,
            ..Common::default()
        },
        ClassMember::PrivateProp(property) => Common {
            private_key: Some(&property.key),
            property: Some((property.type_ann.as_deref(), property.value.as_deref())),
            decorators: &property.decorators,
            ..Common::default()
        },
        _ => Common::default(),
    }
}

fn key_name(key: &PropName) -> Option<Name> {
    match key {
        PropName::Ident(name) => Some(Name::of(&name.sym)),
        PropName::Str(name) => Some(Name::of(&name.value.to_string_lossy())),
        _ => None,
    }
}

impl<'a> Builder<'a> {
    pub(super) fn class(
        &mut self,
        class: &Class,
        name: Option<&Ident>,
        binding: Binding,
        end: usize,
    ) {
        let source = self.context.source;
        let mut scan = self.member_scan();
        class.decorators.visit_with(&mut scan);
        class.type_params.visit_with(&mut scan);
        class.super_class.visit_with(&mut scan);
        class.super_type_params.visit_with(&mut scan);
        class.implements.visit_with(&mut scan);
        scan.mention_hidden(Ref::Local(Name::FLOW));
        let parameters = class.type_params.iter().flat_map(|list| &list.params);
        let head = self.declare(scan, self.body_start(class, name), &[binding]);
        head.concealed.extend(parameters.map(|one| Ref::Local(Name::of(&one.name.sym))));

        // Such a property takes its type from what the constructor assigns.
        let has_bare_property = class.body.iter().any(|member| {
            matches!(common(member).property, Some((None, None))) || member.is_auto_accessor()
        });
        for member in &class.body {
            let common = common(member);
            let mut scan = self.member_scan();
            let mut concealed = Vec::new();
            let mut printed = None;
            common.key.into_iter().for_each(|key| key.visit_with(&mut scan));
            if let Some((function, kind)) = common.function {
                let is_void = kind != MethodKind::Getter && is_void(function);
                scan.own_function(function, is_void);
                printed = function.return_type.as_deref();
                if function.decorators.is_empty() && !common.key.is_some_and(PropName::is_computed)
                {
                    scan.forget_flow();
                }
            } else if let Some((annotation, value)) = common.property {
                common.decorators.visit_with(&mut scan);
                annotation.into_iter().for_each(|annotation| annotation.visit_with(&mut scan));
                if let Some(value) = value {
                    scan.apart(|scan| initializer(scan, value, annotation.is_some()));
                }
                printed = annotation;
            } else if let ClassMember::Constructor(constructor) = member {
                self::constructor(&mut scan, constructor, has_bare_property, &mut concealed);
            } else {
                member.visit_with(&mut scan);
            }

            let name = common.key.and_then(key_name);
            let start = source.code_from(self.end);
            let private_keyword = common.key.filter(|_| common.is_private).and_then(|key| {
                let modifiers = source.text.get(start..range(key.span()).start)?;
                Some(start + modifiers.rfind("private")?)
            });
            concealed.extend(name.filter(|_| common.is_private));
            concealed.extend(common.private_key.map(|key| Name::of(&key.name)));
            let is_defined =
                common.function.is_some() || matches!(common.property, Some((_, Some(_))));
            let unit = self.declare(scan, range(member.span()).end, &[binding]);
            unit.concealed = concealed.into_iter().map(Ref::Property).collect();
            unit.prints_loosely = prints_loosely(printed);
            unit.member = Some(Member { name, private_keyword, initializes: !is_defined });
        }
        self.declare(self.member_scan(), end, &[binding]).concealed.clear();
    }

    fn member_scan(&self) -> Scan<'a> {
        let mut scan = Scan::new(self.context);
        scan.in_class = true;
        scan
    }

    /// The offset after the brace that opens the body.
    fn body_start(&self, class: &Class, name: Option<&Ident>) -> usize {
        let source = self.context.source;
        let ends = [
            name.map(|name| name.span),
            class.decorators.last().map(|last| last.span),
            class.type_params.as_ref().map(|list| list.span),
            class.super_class.as_ref().map(|base| base.span()),
            class.super_type_params.as_ref().map(|list| list.span),
            class.implements.last().map(|last| last.span),
        ];
        let ends = ends.into_iter().flatten().map(|span| range(span).end);
        let mut at = source.code_from(ends.max().unwrap_or(self.end));
        while let Some(next) = source.text[at..].chars().next().filter(|&next| next != '{') {
            at = source.code_from(at + next.len_utf8());
        }
        at + 1
    }
}

fn initializer(scan: &mut Scan, value: &Expr, is_annotated: bool) {
    let visit = |scan: &mut Scan| value.visit_with(scan);
    if is_annotated {
        scan.hole(value.span(), "null!", visit);
    } else if may_be_constant(value) {
        visit(scan);
    } else {
        scan.within(Part::Inferred, value.span(), visit);
    }
}

fn constructor(scan: &mut Scan, constructor: &Constructor, shapes: bool, private: &mut Vec<Name>) {
    for parameter in constructor.params.iter().filter_map(|one| one.as_ts_param_prop()) {
        private.extend(match &parameter.param {
            TsParamPropParam::Ident(ident) => vec![Name::of(&ident.sym)],
            TsParamPropParam::Assign(assign) => bound_names(&assign.left),
        });
    }
    scan.apart(|scan| {
        constructor.params.visit_with(scan);
        match &constructor.body {
            Some(body) if !shapes => scan.hole(body.span, "{}", |scan| body.visit_with(scan)),
            body => body.visit_with(scan),
        }
    });
    scan.forget_flow();
}
