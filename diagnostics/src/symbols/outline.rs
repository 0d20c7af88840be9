//! A file's declarations, a line each.

use std::path::Path;

use super::syntax::Syntax;
use crate::Result;
use crate::text::Lines;

const MAX_ENTRIES: usize = 1500;
const MAX_HEAD: usize = 160;

/// Lists a file's declarations and their members with their lines. The file need not compile.
pub fn outline(path: &Path, text: &str) -> Result<String> {
    let declarations = Syntax::parse(path, text)?.declarations();
    let lines = Lines::new(text.into());
    let line = |byte| lines.position_of_byte(byte).line + 1;
    let entries = declarations.iter().take(MAX_ENTRIES).map(|declaration| {
        let (first, last) = (line(declaration.span.start), line(declaration.span.end));
        let place = if first == last { format!("L{first}") } else { format!("L{first}-{last}") };
        let words = text[declaration.span.start..declaration.head_end].split_whitespace();
        let mut head = Vec::from_iter(words.take(MAX_HEAD)).join(" ");
        if head.len() > MAX_HEAD {
            head.replace_range(head.floor_char_boundary(MAX_HEAD).., "…");
        }
        let head = head.trim_end_matches("=>").trim_end_matches([';', ',', '=', ' ']);
        format!("{}{place} {head}", "  ".repeat(declaration.depth))
    });
    let mut entries: Vec<_> = entries.collect();
    if let Some(next) = declarations.get(MAX_ENTRIES) {
        let (more, from) = (declarations.len() - MAX_ENTRIES, line(next.span.start));
        entries.push(format!("And {more} more, from line {from}."));
    }
    Ok(if entries.is_empty() { "The file declares nothing.".into() } else { entries.join("\n") })
}
