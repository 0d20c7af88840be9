//! The `definition` and `references` tools.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Tool, ToolError};
use crate::language::Symbol;

#[derive(Deserialize, JsonSchema)]
struct Find<const USES: bool> {
    /// A file in which the symbol appears
    #[serde(alias = "file")]
    path: String,
    #[serde(alias = "name")]
    symbol: String,
    /// Its line, if the name has several meanings in the file
    line: Option<u32>,
}

pub fn definition() -> Definition {
    Definition::reading::<Find<false>>("definition", include_str!("descriptions/definition.md"))
}

pub fn references() -> Definition {
    Definition::reading::<Find<true>>("references", include_str!("descriptions/references.md"))
}

#[async_trait]
impl<const USES: bool> Tool for Find<USES> {
    fn title(&self) -> String {
        format!("{} {}", if USES { "References to" } else { "Definition of" }, self.symbol)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let path = call.existing(Some(&self.path)).await?;
        let symbol = Symbol { path: &path, name: &self.symbol, line: self.line };
        let found = if USES {
            call.language().references(call.root(), symbol).await
        } else {
            call.language().definition(call.root(), symbol).await
        };
        Ok(Action::text(found?))
    }
}
