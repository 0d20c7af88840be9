//! The `write_file` tool.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Edit, Tool, ToolError};
use crate::files::{self, Change, text};

#[derive(Deserialize, JsonSchema)]
struct WriteFile {
    path: String,
    content: String,
}

pub fn definition() -> Definition {
    Definition::writing::<WriteFile>("write_file", include_str!("descriptions/write_file.md"))
}

#[async_trait]
impl Tool for WriteFile {
    fn title(&self) -> String {
        format!("Write {}", self.path)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let (path, before) = call.editable(&self.path).await?;
        let after = match &before {
            Some(before) if call.changed_since_seen(&path, before) => {
                let why = "it has changed since you read it. Read it again first";
                return Err(call.cannot("overwrite", &path, why));
            }
            Some(before) if !text::is_binary(before) => text::overwrite(before, &self.content),
            _ => self.content.clone().into_bytes(),
        };
        let seen = [(path.clone(), files::hash(&after))].into();
        let changes = vec![Change::new(path, before, Some(after))];
        Ok(Action::Edit(Edit { changes, seen, ..Edit::default() }))
    }
}
