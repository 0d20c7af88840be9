//! Finds the commands in a line of shell.

use tree_sitter::{Node, Parser};

const MAX_NESTING: usize = 16;

/// Nodes that add nothing to the commands in them.
const INERT: &[&str] = &[
    "program",
    "list",
    "pipeline",
    "redirected_statement",
    "command",
    "command_name",
    "word",
    "number",
    "string",
    "string_content",
    "raw_string",
    "concatenation",
    "file_descriptor",
];

#[derive(Default)]
pub struct Parsed {
    /// The words of every command, however deep. A word that is not literal stays as it was written.
    pub commands: Vec<Vec<String>>,
    /// The files of redirections.
    pub files: Vec<String>,
    /// Whether the line does nothing but run those commands with those words.
    pub is_plain: bool,
}

pub fn parse(line: &str) -> Parsed {
    let mut parser = Parser::new();
    let tree = parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()
        .and_then(|()| parser.parse(line, None));
    let Some(tree) = tree else { return Parsed::default() };
    // The parser and bash could disagree about where a word ends at these.
    let is_odd = ["\\\n", "\\\t", "\\ "].iter().any(|it| line.contains(it))
        || line.chars().any(|it| it.is_control() && !matches!(it, '\n' | '\t'));
    let mut parsed =
        Parsed { is_plain: !tree.root_node().has_error() && !is_odd, ..Parsed::default() };
    let text = |node: Node<'_>| &line[node.byte_range()];
    let mut pending = vec![tree.root_node()];
    // A command holds the text of those inside it, so deep nesting would take quadratic memory.
    let mut budget = MAX_NESTING * line.len();
    while let Some(node) = pending.pop() {
        if matches!(node.kind(), "command" | "file_redirect") {
            let Some(rest) = budget.checked_sub(node.byte_range().len()) else {
                return Parsed { is_plain: false, ..parsed };
            };
            budget = rest;
        }
        let children: Vec<_> = node.named_children(&mut node.walk()).collect();
        match node.kind() {
            "command" => {
                let is_word =
                    |it: &&Node<'_>| !matches!(it.kind(), "variable_assignment" | "file_redirect");
                parsed
                    .commands
                    .push(children.iter().filter(is_word).map(|it| unquote(text(*it))).collect());
            }
            "file_redirect" => {
                let compact: String = text(node).split_whitespace().collect();
                parsed.is_plain &= matches!(
                    &*compact,
                    "2>&1" | ">&2" | ">/dev/null" | "2>/dev/null" | "&>/dev/null"
                );
                parsed.files.extend(children.iter().map(|it| unquote(text(*it))));
            }
            // Braces expand to other words than those that were judged.
            "word" => parsed.is_plain &= !text(node).contains(['{', '`', '$', '\n']),
            kind => parsed.is_plain &= INERT.contains(&kind),
        }
        pending.extend(children.into_iter().rev());
    }
    parsed
}

fn unquote(word: &str) -> String {
    shlex::split(word).filter(|it| it.len() == 1).map_or_else(|| word.into(), |mut it| it.remove(0))
}
