//! Summarises import and export lists, one declaration for each name in them.

use rustc_hash::FxHashMap;
use swc_ecma_ast::{ExportAll, ExportSpecifier, ImportDecl, ImportSpecifier, Module};
use swc_ecma_ast::{ModuleDecl, ModuleExportName, NamedExport, ObjectLit, Str};

use super::scan::Scan;
use super::source::range;
use super::statements::Builder;
use super::{Decl, Face, Name, Ref, hash};

/// The specifier of each namespace import, by its local name.
pub(super) fn namespaces(module: &Module) -> FxHashMap<Name, Name> {
    let mut namespaces = FxHashMap::default();
    let name = |specifier: &Str| Name::of(&specifier.value.to_string_lossy());
    for decl in module.body.iter().filter_map(|item| item.as_module_decl()) {
        if let ModuleDecl::Import(import) = decl {
            for namespace in import.specifiers.iter().filter_map(ImportSpecifier::as_namespace) {
                namespaces.insert(Name::of(&namespace.local.sym), name(&import.src));
            }
        }
    }
    namespaces
}

fn export_name(name: &ModuleExportName) -> Name {
    Name::of(&name.atom())
}

impl Builder<'_> {
    /// The face of a name that stands for `target`.
    fn alias(&self, target: Ref, type_only: bool, attributes: &Option<Box<ObjectLit>>) -> Face {
        let attributes = attributes.as_ref().map(|a| &self.context.source.text[range(a.span)]);
        Face { hash: hash((target, type_only, attributes)), refs: [target].into() }
    }

    pub(super) fn import(&mut self, import: &ImportDecl, end: usize) {
        let mut scan = Scan::new(self.context);
        let specifier = scan.specifier(&import.src);
        let mut decls = Vec::new();
        for binding in &import.specifiers {
            let local = Name::of(&binding.local().sym);
            let name = match binding {
                ImportSpecifier::Named(named) => named.imported.as_ref().map_or(local, export_name),
                ImportSpecifier::Default(_) => Name::DEFAULT,
                // Its users mention the members that they take.
                ImportSpecifier::Namespace(_) => Name::MODULE,
            };
            let target = Ref::Import { specifier, name };
            scan.mention(target);
            let type_only = import.type_only || binding.is_type_only();
            decls.push(Decl::local(local, self.alias(target, type_only, &import.with)));
        }
        self.push(scan, end, |_, _| decls);
    }

    pub(super) fn export_list(&mut self, export: &NamedExport, end: usize) {
        let mut scan = Scan::new(self.context);
        let from = export.src.as_ref().map(|specifier| scan.specifier(specifier));
        let mut decls = Vec::new();
        for binding in &export.specifiers {
            let (name, exported, type_only) = match binding {
                ExportSpecifier::Named(named) => {
                    let exported = named.exported.as_ref().unwrap_or(&named.orig);
                    (export_name(&named.orig), export_name(exported), named.is_type_only)
                }
                ExportSpecifier::Namespace(all) => (Name::WHOLE, export_name(&all.name), false),
                ExportSpecifier::Default(one) => {
                    (Name::DEFAULT, Name::of(&one.exported.sym), false)
                }
            };
            let target = from.map_or(Ref::Local(name), |specifier| Ref::Import { specifier, name });
            let mut face = self.alias(target, export.type_only || type_only, &export.with);
            if let (None, Some(&specifier)) = (from, self.context.namespaces.get(&name)) {
                face.refs = super::sorted([target, Ref::Import { specifier, name: Name::WHOLE }]);
            }
            face.refs.iter().for_each(|&mention| scan.mention(mention));
            decls.push(Decl::export(exported, face));
        }
        self.push(scan, end, |_, _| decls);
    }

    pub(super) fn export_all(&mut self, export: &ExportAll, end: usize) {
        let mut scan = Scan::new(self.context);
        let target = Ref::Import { specifier: scan.specifier(&export.src), name: Name::MODULE };
        let face = self.alias(target, export.type_only, &export.with);
        self.push(scan, end, |_, _| vec![Decl::export(Name::STAR, face)]);
    }
}
