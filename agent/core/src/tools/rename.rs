//! The `rename` tool: a symbol or a file, across the project in one step.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Edit, Tool, ToolError};
use crate::files::{Change, disk, text};
use crate::language::{Rewrite, Symbol};

#[derive(Deserialize, JsonSchema)]
struct Rename {
    #[serde(alias = "file")]
    path: String,
    #[serde(alias = "name")]
    symbol: Option<String>,
    /// The symbol's line, if its name has several meanings in the file
    line: Option<u32>,
    /// The symbol's new name, or the file's new path
    #[serde(alias = "new_name", alias = "new_path")]
    to: String,
}

pub fn definition() -> Definition {
    Definition::writing::<Rename>("rename", include_str!("descriptions/rename.md"))
}

#[async_trait]
impl Tool for Rename {
    fn title(&self) -> String {
        format!("Rename {} to {}", self.symbol.as_ref().unwrap_or(&self.path), self.to)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let (path, content) = call.editable(&self.path).await?;
        let content = content.ok_or_else(|| call.missing(&path))?;
        let (language, root) = (call.language(), call.root());
        let mut edit = Edit::default();
        let refactoring = match self.symbol.as_deref().filter(|it| !it.is_empty()) {
            Some(name) => {
                language
                    .rename(root, Symbol { path: &path, name, line: self.line }, &self.to)
                    .await?
            }
            None => {
                let (target, existing) = call.editable(&self.to).await?;
                if existing.is_some() {
                    return Err(call.cannot("move a file to", &target, "it exists"));
                }
                let mut refactoring = language.move_file(root, &path, &target).await?;
                let own = refactoring.rewrites.extract_if(.., |it| it.path == path).next();
                let moved = match own {
                    Some(rewrite) => rewritten(call, &content, &rewrite)?,
                    None => content.clone(),
                };
                let mode = disk::Mode::of(&path);
                edit.changes.push(Change { mode, ..Change::new(target, None, Some(moved)) });
                edit.changes.push(Change::new(path, Some(content), None));
                refactoring
            }
        };
        for rewrite in &refactoring.rewrites {
            let (path, before) = call.editable(&rewrite.path).await?;
            let before = before.ok_or_else(|| call.missing(&path))?;
            let after = rewritten(call, &before, rewrite)?;
            edit.push_keeping_track(call, Change::new(path, Some(before), Some(after)));
        }
        edit.remarks = refactoring.notes;
        Ok(Action::Edit(edit))
    }
}

fn rewritten(call: &Call<'_>, bytes: &[u8], rewrite: &Rewrite) -> Result<Vec<u8>, ToolError> {
    if text::is_binary(bytes) {
        return Err(call.cannot("rewrite", &rewrite.path, "it is not UTF-8 text"));
    }
    if text::decode(bytes) != rewrite.before {
        return Err(call.cannot("rewrite", &rewrite.path, "it changed meanwhile. Try again"));
    }
    Ok(text::overwrite(bytes, &rewrite.after))
}
