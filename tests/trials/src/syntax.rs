//! Finds places to edit in a source file.

use std::ops::Range;
use std::path::Path;

use rand::prelude::*;
use tree_sitter::{Node, Parser, Query, QueryCursor, StreamingIterator, Tree};
use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

pub struct Source {
    pub text: String,
    tree: Tree,
}

impl Source {
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let language =
            if path.extension().unwrap() == "tsx" { LANGUAGE_TSX } else { LANGUAGE_TYPESCRIPT };
        let mut parser = Parser::new();
        parser.set_language(&language.into()).unwrap();
        Self { tree: parser.parse(&text, None).unwrap(), text }
    }

    /// A random one of the nodes that `query` captures as `@it`.
    pub fn pick(&self, query: &str, random: &mut StdRng) -> Option<Node<'_>> {
        let query = Query::new(&self.tree.language(), query).unwrap();
        let (mut cursor, mut found) = (QueryCursor::new(), Vec::new());
        let mut matches = cursor.matches(&query, self.tree.root_node(), self.text.as_bytes());
        while let Some(each) = matches.next() {
            found.extend(each.nodes_for_capture_index(query.capture_index_for_name("it")?));
        }
        found.choose(random).copied()
    }

    pub fn replaced(&self, span: Range<usize>, new: &str) -> String {
        [&self.text[..span.start], new, &self.text[span.end..]].concat()
    }
}
