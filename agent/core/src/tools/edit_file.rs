//! The `edit_file` tool.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Edit, Tool, ToolError};
use crate::files::{Change, replace, text};

#[derive(Deserialize, JsonSchema)]
struct EditFile {
    path: String,
    old_text: String,
    new_text: String,
    #[serde(default)]
    replace_all: bool,
}

pub fn definition() -> Definition {
    Definition::writing::<EditFile>("edit_file", include_str!("descriptions/edit_file.md"))
}

#[async_trait]
impl Tool for EditFile {
    fn title(&self) -> String {
        format!("Edit {}", self.path)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let (path, before) = call.editable(&self.path).await?;
        let before = before.ok_or_else(|| call.missing(&path))?;
        if text::is_binary(&before) {
            return Err(call.cannot("edit", &path, "it is binary or UTF-16, not UTF-8 text"));
        }
        let (old, new, all) = (self.old_text.clone(), self.new_text.clone(), self.replace_all);
        let (replaced, before) =
            super::blocking(move || (replace::replace(&before, &old, &new, all), before)).await?;
        let replaced =
            replaced.map_err(|why| format!("{} is unchanged: {why}", call.shown(&path)))?;

        let mut edit = Edit::default();
        if replaced.loosely {
            edit.remarks.push(
                "old_text matched only after adjusting whitespace; new_text was indented like the file.".into(),
            );
        }
        if replaced.count > 1 {
            edit.remarks.push(format!("Replaced {} occurrences.", replaced.count));
        }
        edit.push_keeping_track(call, Change::new(path, Some(before), Some(replaced.bytes)));
        Ok(Action::Edit(edit))
    }
}
