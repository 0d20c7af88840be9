//! Parses a file within safe bounds and chooses how finely to summarise it.

use std::path::Path;

use swc_common::BytePos;
use swc_common::comments::SingleThreadedComments;
use swc_ecma_ast::Module;
use swc_ecma_parser::{EsSyntax, Parser, StringInput, Syntax, TsSyntax};

use super::source::{FIRST, Source, range};
use super::{Form, Summary, coarse, statements};
use crate::Options;

const MAX_BYTES: usize = 2 << 20;
const MAX_NESTING: usize = 200;

pub(crate) fn summarize(path: &Path, text: &str, options: &Options) -> Summary {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default();
    let is_declaration = name.contains(".d.");
    let syntax = match extension {
        "json" => return coarse::data(text),
        "js" | "jsx" | "mjs" | "cjs" => {
            Syntax::Es(EsSyntax { jsx: true, decorators: true, ..EsSyntax::default() })
        }
        _ => Syntax::Typescript(TsSyntax {
            tsx: extension == "tsx",
            decorators: true,
            dts: is_declaration,
            no_early_errors: true,
            ..TsSyntax::default()
        }),
    };
    let parsed = stack_for(text).and_then(|stack| {
        stacker::maybe_grow(stack, stack, || {
            let (module, source) = parse(text, syntax)?;
            if !syntax.typescript() {
                return Some(coarse::javascript(&module, text, options));
            }
            let mut summary = statements::summarize(&module, &source, options);
            if text[summary.units[0].span.clone()].contains("@jsx") {
                return Some(coarse::whole(text, summary.has_globals(), options));
            }
            if is_declaration {
                summary.form = Form::Indivisible;
            }
            Some(summary)
        })
    });
    parsed.unwrap_or_else(|| coarse::unparsed(text, options))
}

fn parse(text: &str, syntax: Syntax) -> Option<(Module, Source<'_>)> {
    let comments = SingleThreadedComments::default();
    let input = StringInput::new(text, FIRST, BytePos(FIRST.0 + text.len() as u32));
    let mut parser = Parser::new(syntax, input, Some(&comments));
    let module =
        if syntax.typescript() { parser.parse_typescript_module() } else { parser.parse_module() };
    // After an error, swc and the compiler may recover differently.
    let module = module.ok().filter(|_| parser.take_errors().is_empty())?;
    let (leading, trailing) = comments.borrow_all();
    let mut spans: Vec<_> =
        leading.values().chain(trailing.values()).flatten().map(|c| range(c.span)).collect();
    spans.extend(module.shebang.as_ref().map(|_| 0..text.find('\n').unwrap_or(text.len())));
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup();
    Some((module, Source { text, comments: spans }))
}

/// A stack that this text cannot overflow, or None if it is too big or too deep to be worth it.
///
/// The parser recurses without a guard, and brackets in strings can hide true depth, so the bound
/// counts every token that could open a level. Pages that are never touched cost nothing.
fn stack_for(text: &str) -> Option<usize> {
    const SCALE: usize = if cfg!(debug_assertions) { 8 } else { 1 };
    let (mut depth, mut stack, mut in_word) = (0usize, 1 << 16, false);
    for byte in text.bytes() {
        let is_word = byte.is_ascii_alphanumeric();
        stack += match byte {
            b'(' | b'[' | b'{' => {
                depth += 1;
                4096
            }
            b')' | b']' | b'}' => {
                depth = depth.saturating_sub(1);
                0
            }
            b'<' | b'=' | b'?' | b':' | b'@' => 2048,
            b',' | b';' | b'"' | b'\'' | b'>' => 0,
            _ if byte.is_ascii_whitespace() || (is_word && in_word) => 0,
            _ => 512,
        };
        in_word = is_word;
        if depth > MAX_NESTING {
            return None;
        }
    }
    (text.len() <= MAX_BYTES && stack <= 1 << 29).then_some(stack * SCALE)
}
