//! Reads declarations and names from a file's syntax, even if the file is broken.

use std::ops::Range;
use std::path::Path;

use tree_sitter::{Node, Parser, Tree};

use crate::{Error, Result, is_source};

/// Code nested deeper than this is not looked into.
const MAX_DEPTH: usize = 24;

/// Something that an outline lists.
pub struct Declaration {
    /// All of it, `export` too, in bytes.
    pub span: Range<usize>,
    /// Where its body or its value begins.
    pub head_end: usize,
    pub name: Option<Range<usize>>,
    /// The declaration that it is a member of.
    pub parent: Option<usize>,
    pub depth: usize,
}

pub struct Syntax(Tree);

impl Syntax {
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let unfit =
            || Error::Invalid("only TypeScript and JavaScript files can be read this way".into());
        // Only a `.ts` file may hold `<T>value`, and only the others JSX.
        let language = match path.extension().and_then(|extension| extension.to_str()) {
            _ if !is_source(path) => return Err(unfit()),
            Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            _ => tree_sitter_typescript::LANGUAGE_TSX,
        };
        let mut parser = Parser::new();
        parser.set_language(&language.into()).map_err(|_| unfit())?;
        parser.parse(text, None).map(Self).ok_or_else(unfit)
    }

    /// Top-level declarations and their members, in order.
    pub fn declarations(&self) -> Vec<Declaration> {
        let mut found = Vec::new();
        collect(self.0.root_node(), None, 0, &mut found);
        found
    }

    /// Whether these bytes are a name in code, not a part of a comment or a string.
    pub fn is_name(&self, span: Range<usize>) -> bool {
        let node = self.0.root_node().descendant_for_byte_range(span.start, span.end);
        node.is_some_and(|node| !matches!(node.kind(), "comment" | "string_fragment" | "jsx_text"))
    }

    /// Whether these bytes are a name in `export { … }`.
    pub fn is_exported_name(&self, span: Range<usize>) -> bool {
        let node = self.0.root_node().descendant_for_byte_range(span.start, span.end);
        node.and_then(|node| node.parent()).is_some_and(|node| node.kind() == "export_specifier")
    }
}

fn collect(container: Node, parent: Option<usize>, nesting: usize, found: &mut Vec<Declaration>) {
    if nesting > MAX_DEPTH {
        return;
    }
    for outer in container.named_children(&mut container.walk()) {
        let inner = unwrap(outer);
        let nodes: Vec<_> = match inner.kind() {
            "ERROR" => {
                collect(inner, parent, nesting + 1, found);
                continue;
            }
            "lexical_declaration" | "variable_declaration" => {
                let mut cursor = inner.walk();
                let all = inner.named_children(&mut cursor);
                all.filter(|node| node.kind() == "variable_declarator").collect()
            }
            kind if is_declaration(kind) || outer.kind() == "export_statement" => vec![inner],
            "statement_block" if outer.kind() == "ambient_declaration" => vec![inner],
            _ => continue,
        };
        for (at, node) in nodes.iter().enumerate() {
            let value = node.child_by_field_name("value").unwrap_or(*node);
            let body = value.child_by_field_name("body");
            let body =
                body.or(Some(value).filter(|it| matches!(it.kind(), "object" | "statement_block")));
            let name = node.child_by_field_name("name").or(node.child_by_field_name("key"));
            let start = if at == 0 { outer } else { *node }.start_byte();
            let end = if at + 1 == nodes.len() { outer } else { *node }.end_byte();
            found.push(Declaration {
                span: start..end,
                head_end: body.map_or(end, |body| body.start_byte()),
                name: name.map(|name| name.byte_range()),
                parent,
                depth: parent.map_or(0, |parent| found[parent].depth + 1),
            });
            // A missing brace puts all that follows inside a function's body.
            let has_members = |body: &Node| {
                matches!(body.kind(), "class_body" | "interface_body" | "object")
                    || matches!(node.kind(), "module" | "internal_module" | "statement_block")
                    || (body.has_error() && body.end_byte() == container.end_byte())
            };
            if let Some(body) = body.filter(has_members) {
                collect(body, Some(found.len() - 1), nesting + 1, found);
            }
        }
    }
}

/// The declaration inside `export`, `declare` and the like.
fn unwrap(mut node: Node) -> Node {
    loop {
        let inner = match node.kind() {
            "export_statement" => {
                node.child_by_field_name("declaration").or(node.child_by_field_name("value"))
            }
            "ambient_declaration" => node.named_child(0),
            "expression_statement" => {
                node.named_child(0).filter(|it| it.kind() == "internal_module")
            }
            _ => None,
        };
        let Some(inner) = inner else { return node };
        node = inner;
    }
}

fn is_declaration(kind: &str) -> bool {
    ["_declaration", "_signature", "_definition"].iter().any(|ending| kind.ends_with(ending))
        || matches!(kind, "module" | "internal_module" | "pair")
}
