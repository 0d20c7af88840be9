//! The `diagnostics` tool.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
struct Diagnostics {
    path: Option<String>,
}

pub fn definition() -> Definition {
    Definition::reading::<Diagnostics>("diagnostics", include_str!("descriptions/diagnostics.md"))
}

#[async_trait]
impl Tool for Diagnostics {
    fn title(&self) -> String {
        format!("Check {}", self.path.as_deref().unwrap_or("the project"))
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let path = call.existing(self.path.as_deref()).await?;
        Ok(Action::text(call.language().diagnostics(call.root(), &path).await?))
    }
}
