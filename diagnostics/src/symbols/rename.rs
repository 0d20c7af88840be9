//! Works out the edits that rename a symbol or follow a moved file. It writes nothing.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::inquiry::{Inquiry, Place};
use super::syntax::Syntax;
use super::{Symbol, unknown};
use crate::diagnostic::relative;
use crate::text::{Lines, from_uri, is_word, to_uri};
use crate::{Error, Range, Result, Workspace, kind};

/// One file's part in a refactoring. Neither text has a byte order mark.
#[derive(Clone, Debug, PartialEq)]
pub struct Rewrite {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refactoring {
    pub rewrites: Vec<Rewrite>,
    /// What was not searched.
    pub notes: Vec<String>,
}

type TextEdits = BTreeMap<(PathBuf, Range), String>;

impl Workspace {
    /// Renames a symbol at its declaration and everywhere else, through re-exports too.
    pub async fn rename_symbol(
        &self,
        root: &Path,
        symbol: Symbol<'_>,
        to: &str,
    ) -> Result<Refactoring> {
        let bare = to.strip_prefix('#').unwrap_or(to);
        if bare.is_empty() || bare.starts_with(char::is_numeric) || !bare.chars().all(is_word) {
            return Err(Error::Invalid(format!("`{to}` is not a valid name")));
        }
        self.inquire(root, symbol.path, |inquiry| async move {
            let name = symbol.parts().1;
            let origin = declaration(&inquiry, inquiry.locate(&symbol).await?, name).await?;
            let edits = rename_from(&inquiry, origin.clone(), name, to).await?;
            if edits.is_empty() {
                return Err(unknown(&symbol));
            }
            refactoring(&inquiry, edits, name, &origin.path).await
        })
        .await
    }

    /// The imports to rewrite when a file moves, by the paths before the move.
    pub async fn move_file(&self, root: &Path, from: &Path, to: &Path) -> Result<Refactoring> {
        self.inquire(root, from, |inquiry| async move {
            inquiry.text(from)?;
            let params = json!({ "files": [{ "oldUri": to_uri(from), "newUri": to_uri(to) }] });
            let edits =
                text_edits(inquiry.request(from, "workspace/willRenameFiles", &params).await?)?;
            let edits = edits.into_iter().map(|((path, range), text)| {
                ((if path == to { from.into() } else { path }, range), text)
            });
            let stem = from.file_prefix().unwrap_or_default().to_string_lossy();
            refactoring(&inquiry, edits.collect(), &stem, from).await
        })
        .await
    }
}

/// Where the name is declared. A rename at an import would only give it an alias.
async fn declaration(inquiry: &Inquiry<'_>, place: Place, name: &str) -> Result<Place> {
    for definition in inquiry.definitions(&place).await? {
        let lines = Lines::new(inquiry.text(&definition.path)?);
        let rest = lines.text()[lines.byte(definition.at)..].strip_prefix(name);
        if rest.is_some_and(|rest| !rest.starts_with(is_word)) {
            // A member of an object literal leads to its type, and is renamed along with that.
            return Ok(definition);
        }
    }
    Ok(place)
}

async fn rename_from(
    inquiry: &Inquiry<'_>,
    origin: Place,
    name: &str,
    to: &str,
) -> Result<TextEdits> {
    refuse_library(inquiry, &origin.path)?;
    let mut edits = TextEdits::new();
    let mut queue = vec![origin];
    while let Some(place) = queue.pop() {
        let answer = inquiry.ask("rename", &place, json!({ "newName": to })).await?;
        for (key, mut text) in text_edits(answer)? {
            if edits.contains_key(&key) {
                continue;
            }
            // The compiler stops at a re-export and keeps the old name there, so go on from it.
            if text == format!("{to} as {name}") {
                let lines = Lines::new(inquiry.text(&key.0)?);
                let span = lines.byte(key.1.start)..lines.byte(key.1.end);
                if Syntax::parse(&key.0, lines.text())?.is_exported_name(span) {
                    queue.push(Place { path: key.0.clone(), at: key.1.start });
                    text = to.into();
                }
            }
            edits.insert(key, text);
        }
    }
    Ok(edits)
}

fn refuse_library(inquiry: &Inquiry, path: &Path) -> Result<()> {
    if kind::is_library(path) {
        let shown = relative(path, inquiry.dir);
        return Err(Error::Invalid(format!(
            "that would change {shown}, which is a library's file"
        )));
    }
    Ok(())
}

async fn refactoring(
    inquiry: &Inquiry<'_>,
    edits: TextEdits,
    word: &str,
    origin: &Path,
) -> Result<Refactoring> {
    let mut rewrites = Vec::new();
    for edits in Vec::from_iter(edits).chunk_by(|a, b| a.0.0 == b.0.0) {
        let path = edits[0].0.0.clone();
        refuse_library(inquiry, &path)?;
        let lines = Lines::new(inquiry.text(&path)?);
        let (mut after, mut done) = (String::new(), 0);
        for ((_, range), text) in edits {
            let Some(between) = lines.text().get(done..lines.byte(range.start)) else { continue };
            after.extend([between, text]);
            done = lines.byte(range.end);
        }
        after += &lines.text()[done..];
        if after != lines.text() {
            rewrites.push(Rewrite { path, before: lines.text().into(), after });
        }
    }
    let found: HashSet<_> = rewrites.iter().map(|rewrite| rewrite.path.clone()).collect();
    let notes = Vec::from_iter(inquiry.unsearched(word, origin, found).await);
    Ok(Refactoring { rewrites, notes })
}

/// Reads an LSP `WorkspaceEdit` in either of its forms.
fn text_edits(edit: Value) -> Result<TextEdits> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct TextEdit {
        range: Range,
        new_text: String,
    }
    let by_uri = edit["changes"].as_object().into_iter().flatten();
    let documents = edit["documentChanges"].as_array().into_iter().flatten();
    let documents =
        documents.filter_map(|it| Some((it["textDocument"]["uri"].as_str()?, &it["edits"])));
    let mut all = TextEdits::new();
    for (uri, edits) in by_uri.map(|(uri, edits)| (uri.as_str(), edits)).chain(documents) {
        let path = from_uri(uri)?;
        let edits = Vec::<TextEdit>::deserialize(edits)?;
        all.extend(edits.into_iter().map(|edit| ((path.clone(), edit.range), edit.new_text)));
    }
    Ok(all)
}
