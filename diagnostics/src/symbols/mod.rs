//! Answers about a symbol that is given by name, in words for a model.

mod inquiry;
mod outline;
mod rename;
mod syntax;

use std::path::Path;

use serde_json::{Value, json};

use self::inquiry::{Inquiry, Place};
pub use self::outline::outline;
pub use self::rename::{Refactoring, Rewrite};
use self::syntax::Syntax;
use crate::diagnostic::{counted, relative};
use crate::text::{Lines, clip};
use crate::{Error, Result, Workspace};

const MAX_DEFINITIONS: usize = 6;
const MAX_SOURCE_LINES: u32 = 60;
/// So many references are shown with their lines of code, and so many files in all.
const MAX_QUOTED: usize = 150;
const MAX_FILES: usize = 300;

/// A name in a file, such as `total` or `Cart.total`.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    pub path: &'a Path,
    pub name: &'a str,
    /// From 1. It is needed only if the name means several things in the file.
    pub line: Option<u32>,
}

impl<'a> Symbol<'a> {
    /// What stands before the last dot, and the name itself.
    fn parts(&self) -> (Option<&'a str>, &'a str) {
        let name = self.name.trim().trim_end_matches("()");
        name.rsplit_once('.').map_or((None, name), |(owner, name)| (Some(owner), name))
    }
}

impl Workspace {
    /// The symbol's signature and the source of its declarations. Paths are shown from `root`.
    pub async fn definition(&self, root: &Path, symbol: Symbol<'_>) -> Result<String> {
        self.inquire(root, symbol.path, |inquiry| async move {
            let place = inquiry.locate(&symbol).await?;
            let definitions = inquiry.definitions(&place).await?;
            if definitions.is_empty() {
                return Err(unknown(&symbol));
            }
            let hover = inquiry.ask("hover", &place, json!({})).await?;
            let mut parts = Vec::from_iter(signature(&hover["contents"]));
            for place in definitions.iter().take(MAX_DEFINITIONS) {
                parts.push(source(&inquiry, place)?);
            }
            parts.dedup();
            if definitions.len() > MAX_DEFINITIONS {
                let more = counted(definitions.len() - MAX_DEFINITIONS, "more declaration");
                parts.push(format!("And {more}."));
            }
            Ok(parts.join("\n\n"))
        })
        .await
    }

    /// Every use of the symbol, and a note on any file that could not be searched.
    pub async fn references(&self, root: &Path, symbol: Symbol<'_>) -> Result<String> {
        self.inquire(root, symbol.path, |inquiry| async move {
            let place = inquiry.locate(&symbol).await?;
            let mut places = inquiry.references(&place).await?;
            // Only the projects that hold the place asked about are searched.
            let origin = inquiry.definitions(&place).await?.into_iter().next();
            let origin = origin.filter(|it| it.path != place.path && crate::is_source(&it.path));
            if let Some(origin) = origin.as_ref().filter(|origin| places.contains(origin)) {
                places.extend(inquiry.references(origin).await?);
                places.sort();
                places.dedup();
            }
            if places.is_empty() {
                return Err(unknown(&symbol));
            }
            let mut lines = list(&inquiry, &places, symbol.name)?;
            let found = places.into_iter().map(|place| place.path).collect();
            let origin = origin.unwrap_or(place).path;
            lines.extend(inquiry.unsearched(symbol.parts().1, &origin, found).await);
            Ok(lines.join("\n"))
        })
        .await
    }
}

fn unknown(symbol: &Symbol) -> Error {
    Error::Invalid(format!("the compiler does not know what `{}` refers to", symbol.name))
}

/// The code at the start of a hover.
fn signature(contents: &Value) -> Option<String> {
    let text = contents["value"].as_str().or(contents.as_str())?.trim();
    let code = match text.strip_prefix("```") {
        Some(fenced) => fenced.split_once('\n')?.1.split("```").next()?,
        None => text.split("\n\n").next()?,
    };
    Some(Vec::from_iter(code.lines().take(20).map(clip)).join("\n")).filter(|it| !it.is_empty())
}

/// The declaration at a place, with the comment above it.
fn source(inquiry: &Inquiry, place: &Place) -> Result<String> {
    let lines = Lines::new(inquiry.text(&place.path)?);
    let at = lines.byte(place.at);
    let syntax = Syntax::parse(&place.path, lines.text());
    let declarations = syntax.map(|syntax| syntax.declarations()).unwrap_or_default();
    let declaration = declarations
        .iter()
        .rfind(|it| it.span.start == at || it.name.as_ref().is_some_and(|name| name.contains(&at)));
    let span = declaration.map_or(at..at, |it| it.span.clone());
    let [start, last] = [span.start, span.end].map(|at| lines.position_of_byte(at).line);
    let is_comment = |line: &u32| lines.line(*line).trim_start().starts_with(['/', '*']);
    let first = (0..start).rev().take(30).take_while(is_comment).last().unwrap_or(start);
    let shown = last.min(start + MAX_SOURCE_LINES);

    let mut source = vec![format!("{} L{}", relative(&place.path, inquiry.dir), place.at.line + 1)];
    source.extend((first..=shown).map(|line| clip(lines.line(line)).into_owned()));
    if shown < last {
        source.push(format!("… it goes on to line {}", last + 1));
    }
    Ok(source.join("\n"))
}

fn list(inquiry: &Inquiry, places: &[Place], name: &str) -> Result<Vec<String>> {
    let files: Vec<_> = places.chunk_by(|a, b| a.path == b.path).collect();
    let (count, in_files) = (counted(places.len(), "reference"), counted(files.len(), "file"));
    let mut listed = vec![format!("{count} to `{name}` in {in_files}, its declaration included.")];
    let mut quoted = 0;
    for places in files.iter().take(MAX_FILES) {
        let shown = relative(&places[0].path, inquiry.dir);
        let mut numbers: Vec<_> = places.iter().map(|place| place.at.line).collect();
        numbers.dedup();
        quoted += numbers.len();
        if quoted <= MAX_QUOTED {
            let lines = Lines::new(inquiry.text(&places[0].path)?);
            let quote =
                |&line: &u32| format!("{shown} L{} {}", line + 1, clip(lines.line(line).trim()));
            listed.extend(numbers.iter().map(quote));
        } else {
            let first =
                Vec::from_iter(numbers.iter().take(10).map(|line| format!("L{}", line + 1)));
            let more = (numbers.len() > 10).then(|| format!(" and {} more", numbers.len() - 10));
            listed.push(format!("{shown} {}{}", first.join(", "), more.unwrap_or_default()));
        }
    }
    if files.len() > MAX_FILES {
        listed.push(format!("And {}, not listed.", counted(files.len() - MAX_FILES, "more file")));
    }
    Ok(listed)
}
