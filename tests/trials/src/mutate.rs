//! Random edits of the kinds that people and models make.

use std::path::{Path, PathBuf};

use rand::prelude::*;

use crate::syntax::Source;

/// A file and its new text, or `None` to delete it.
pub type Edit = (PathBuf, Option<String>);

const TYPES: &[&str] =
    &["string", "number", "unknown", "any", "never", "§ | undefined", "§[]", "{ odd: 1 }"];
const VALUES: &[&str] =
    &["1", "'text'", "undefined", "{ odd: 1 }", "[§]", "(§) as any", "() => 1", "missingName"];

/// What to find, and what may take its place. `§` stands for what was found.
const REWRITES: &[(&str, &[&str])] = &[
    ("(formal_parameters . (_) @it)", &["extra: number, §"]),
    ("(formal_parameters (_) @it .)", &["", "§, extra?: string"]),
    ("(required_parameter (type_annotation (_) @it))", TYPES),
    ("(_ return_type: (type_annotation (_) @it))", TYPES),
    ("(_ return_type: (_) @it)", &[""]),
    ("(return_statement (_) @it)", VALUES),
    ("(arrow_function body: (expression) @it)", VALUES),
    (
        "(statement_block (_) @it)",
        &["", "void 0; §", "Number.oops; §", "// @ts-expect-error\n§", "let idle; §", "throw 1; §"],
    ),
    ("(variable_declarator value: (_) @it)", VALUES),
    ("(export_statement (lexical_declaration (variable_declarator value: (_) @it)))", VALUES),
    ("(variable_declarator type: (_) @it)", &["", ": string"]),
    ("(pair value: (_) @it)", VALUES),
    ("(export_statement (_ name: (_) @it))", &["§2"]),
    ("(program (_ name: (_) @it))", &["§2"]),
    (
        "(program (_) @it)",
        &["", "§\n§", "\n// a note\n§", "§\nexport const added = 1;", "§\nexport default 1;"],
    ),
    ("(export_statement \"export\" @it declaration: (_))", &[""]),
    ("(export_statement source: (_)) @it", &[""]),
    ("[(export_specifier) (import_specifier)] @it", &["", "§2", "type §"]),
    ("(_ source: (string) @it)", &["'./nowhere'", "'.'", "'..'"]),
    ("(property_signature (type_annotation (_) @it))", TYPES),
    ("(property_signature name: (_) @it)", &["§2", "§?", "readonly §", "added: 1; §"]),
    ("(type_alias_declaration value: (_) @it)", TYPES),
    ("(type_parameters (_) @it .)", &["§, Extra", "§ extends string"]),
    ("(class_body (_) @it)", &["", "added!: string; §", "unset: string; §"]),
    ("(class_body (_ name: (_) @it))", &["§2", "private §", "static §"]),
    ("(public_field_definition value: (_) @it)", VALUES),
    ("(class_heritage) @it", &[""]),
    ("(enum_body (_) @it)", &["", "Added, §"]),
    ("(program (_) @it .)", GLOBALS),
    ("(statement_block \"}\" @it)", &[""]),
];

const GLOBALS: &[&str] = &[
    "§\ndeclare global { interface Array<T> { length: string; odd(): T } }",
    "§\ndeclare global { interface Error { odd: number } }",
    "§\ndeclare global { interface NumberConstructor { oops: 1 } }",
    "§\ndeclare global { const missingName: string }",
];

/// Edits to `path` and perhaps a file beside it, if it has a place for the kind that was drawn.
pub fn mutate(path: &Path, random: &mut StdRng) -> Option<Vec<Edit>> {
    let source = Source::read(path);
    let (stem, text) = (path.file_stem()?.to_str()?, source.text.clone());
    let beside = |name: &str| Some(path.with_file_name(name)).filter(|it| !it.exists());
    Some(match random.random_range(0..40) {
        0 => vec![(path.into(), None)],
        1 => vec![(path.into(), None), (beside(&format!("{stem}/index.ts"))?, Some(text))],
        // A file wins over the folder of the same name.
        2 if stem == "index" => {
            vec![(path.parent()?.with_extension("ts"), Some("export const added = 1;".into()))]
        }
        2 => vec![(beside("nowhere.ts")?, Some(text))],
        3 => {
            let query = "(export_statement [(interface_declaration name: (_) @it) (class_declaration name: (_) @it)])";
            let name = &text[source.pick(query, random)?.byte_range()];
            let augmentation = format!(
                "export {{}};\ndeclare module './{stem}' {{ interface {name} {{ grafted: 1 }} }}"
            );
            vec![(beside("graft.ts")?, Some(augmentation))]
        }
        4 => {
            let first = source.pick("(program (_) @it)", random)?;
            let (first, second) = (first.byte_range(), first.next_named_sibling()?.byte_range());
            let swapped = format!("{}\n{}\n", &text[second.clone()], &text[first.clone()]);
            vec![(path.into(), Some(source.replaced(first.start..second.end, &swapped)))]
        }
        _ => {
            let (query, replacements) = REWRITES.choose(random)?;
            let mut span = source.pick(query, random)?.byte_range();
            let new = replacements.choose(random)?.replace('§', &text[span.clone()]);
            span.end += usize::from(new.is_empty() && text[span.end..].starts_with(','));
            vec![(path.into(), Some(source.replaced(span, &new)))]
        }
    })
}
