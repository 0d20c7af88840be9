//! Tells a scan what each kind of syntax mentions, assigns and imports.

use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::Scan;
use crate::summary::shape::bound_names;
use crate::summary::{Name, Ref};

impl Visit for Scan<'_> {
    fn visit_ident(&mut self, ident: &Ident) {
        self.name(&ident.sym, None);
    }

    fn visit_binding_ident(&mut self, ident: &BindingIdent) {
        if self.assigning {
            self.name(&ident.sym, None);
        }
        self.property(&ident.sym);
        ident.type_ann.visit_with(self);
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.property(&name.sym);
    }

    fn visit_private_name(&mut self, name: &PrivateName) {
        self.property(&name.name);
    }

    fn visit_str(&mut self, text: &Str) {
        self.property(&text.value.to_string_lossy());
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.mention(Ref::Local(Name::FLOW));
        match expr {
            Expr::This(_) => self.uses_this = true,
            Expr::Seq(_) => self.steers |= self.functions == 0,
            _ => {}
        }
        expr.visit_children_with(self);
    }

    fn visit_ts_type_query(&mut self, query: &TsTypeQuery) {
        self.mention(Ref::Local(Name::FLOW));
        query.visit_children_with(self);
    }

    /// A bare name for a type reaches no member of an imported namespace that shares it.
    fn visit_ts_type_ref(&mut self, reference: &TsTypeRef) {
        match &reference.type_name {
            TsEntityName::Ident(name) => self.mention(Ref::Local(Name::of(&name.sym))),
            qualified => qualified.visit_with(self),
        }
        reference.type_params.visit_with(self);
    }

    fn visit_ts_interface_decl(&mut self, interface: &TsInterfaceDecl) {
        self.mention(Ref::Local(Name::of(&interface.id.sym)));
        interface.type_params.visit_with(self);
        interface.extends.visit_with(self);
        interface.body.visit_with(self);
    }

    fn visit_ts_expr_with_type_args(&mut self, heritage: &TsExprWithTypeArgs) {
        heritage.expr.as_ref().visit_children_with(self);
        heritage.type_args.visit_with(self);
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        match (&*member.obj, &member.prop) {
            (Expr::Ident(object), MemberProp::Ident(name)) => {
                self.name(&object.sym, Some(&name.sym))
            }
            _ => member.obj.visit_with(self),
        }
        member.prop.visit_with(self);
    }

    fn visit_ts_qualified_name(&mut self, name: &TsQualifiedName) {
        match &name.left {
            TsEntityName::Ident(left) => self.name(&left.sym, Some(&name.right.sym)),
            left => left.visit_with(self),
        }
        self.property(&name.right.sym);
    }

    fn visit_jsx_member_expr(&mut self, member: &JSXMemberExpr) {
        match &member.obj {
            JSXObject::Ident(object) => self.name(&object.sym, Some(&member.prop.sym)),
            object => object.visit_with(self),
        }
        self.property(&member.prop.sym);
    }

    fn visit_ts_property_signature(&mut self, property: &TsPropertySignature) {
        if property.computed {
            property.key.visit_with(self);
        }
        property.type_ann.visit_with(self);
    }

    fn visit_ts_method_signature(&mut self, method: &TsMethodSignature) {
        if method.computed {
            method.key.visit_with(self);
        }
        method.type_params.visit_with(self);
        method.params.visit_with(self);
        method.type_ann.visit_with(self);
    }

    fn visit_jsx_opening_element(&mut self, element: &JSXOpeningElement) {
        self.jsx();
        element.visit_children_with(self);
    }

    fn visit_jsx_opening_fragment(&mut self, _: &JSXOpeningFragment) {
        self.jsx();
    }

    fn visit_ts_import_type(&mut self, import: &TsImportType) {
        let specifier = self.specifier(&import.arg);
        let mut qualifier = import.qualifier.as_ref();
        while let Some(TsEntityName::TsQualifiedName(name)) = qualifier {
            qualifier = Some(&name.left);
        }
        let first = qualifier.and_then(TsEntityName::as_ident);
        self.mention(Ref::Import {
            specifier,
            name: first.map_or(Name::WHOLE, |i| Name::of(&i.sym)),
        });
        import.type_args.visit_with(self);
    }

    /// Reached only inside `declare module`; the file's own imports are followed name by name.
    fn visit_module_decl(&mut self, decl: &ModuleDecl) {
        let specifier = match decl {
            ModuleDecl::Import(import) => Some(&*import.src),
            ModuleDecl::ExportAll(export) => Some(&*export.src),
            ModuleDecl::ExportNamed(export) => export.src.as_deref(),
            ModuleDecl::TsImportEquals(import) => {
                import.module_ref.as_ts_external_module_ref().map(|module| &module.expr)
            }
            _ => None,
        };
        if let Some(specifier) = specifier {
            let specifier = self.specifier(specifier);
            self.mention(Ref::Import { specifier, name: Name::WHOLE });
        }
        decl.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        match call.callee.as_expr().map(|callee| callee.unwrap_parens()) {
            // A function that is called at once is part of the control flow around it.
            Some(callee @ (Expr::Fn(_) | Expr::Arrow(_))) => {
                self.steers |= self.functions == 0;
                match callee {
                    Expr::Fn(expr) => self.apart(|scan| (*expr.function).visit_children_with(scan)),
                    Expr::Arrow(arrow) => self.apart(|scan| arrow.visit_children_with(scan)),
                    _ => {}
                }
            }
            _ => call.callee.visit_with(self),
        }
        if call.callee.is_import() {
            let specifier = match call.args.first().map(|argument| &*argument.expr) {
                Some(Expr::Lit(Lit::Str(text))) => Some(text.clone()),
                Some(Expr::Tpl(template)) if template.exprs.is_empty() => {
                    Some(Str::from(&*template.quasis[0].raw))
                }
                _ => None,
            };
            if let Some(specifier) = specifier {
                let specifier = self.specifier(&specifier);
                self.mention(Ref::Import { specifier, name: Name::WHOLE });
            }
        }
        call.type_args.visit_with(self);
        call.args.visit_with(self);
    }

    fn visit_function(&mut self, function: &Function) {
        self.function(function, self.part);
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.arrow(arrow, self.part);
    }

    fn visit_constructor(&mut self, constructor: &Constructor) {
        self.apart(|scan| constructor.visit_children_with(scan));
    }

    fn visit_ts_module_block(&mut self, block: &TsModuleBlock) {
        self.apart(|scan| block.visit_children_with(scan));
    }

    fn visit_static_block(&mut self, block: &StaticBlock) {
        self.steers |= self.functions == 0;
        block.visit_children_with(self);
    }

    fn visit_assign_target(&mut self, target: &AssignTarget) {
        match target {
            AssignTarget::Simple(simple) => self.target(simple),
            AssignTarget::Pat(pattern) => self.target(pattern),
        }
    }

    fn visit_update_expr(&mut self, update: &UpdateExpr) {
        self.target(&update.arg);
    }

    fn visit_for_head(&mut self, head: &ForHead) {
        match head {
            ForHead::Pat(pattern) => self.target(pattern),
            _ => head.visit_children_with(self),
        }
    }

    fn visit_var_decl(&mut self, decl: &VarDecl) {
        if self.functions == 0 && decl.kind == VarDeclKind::Var {
            self.hoisted.extend(decl.decls.iter().flat_map(|one| bound_names(&one.name)));
        }
        decl.visit_children_with(self);
    }
}
