//! The `codemode` tool, and the classifier that only its scripts have.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Tool, ToolError};
use crate::turn::aside;

#[derive(Deserialize, JsonSchema)]
struct Codemode {
    code: String,
}

pub fn definition() -> Definition {
    Definition::writing::<Codemode>("codemode", include_str!("descriptions/codemode.md"))
}

#[async_trait]
impl Tool for Codemode {
    fn title(&self) -> String {
        "Run a script".into()
    }

    async fn plan(&self, _: &Call<'_>) -> Result<Action, ToolError> {
        Ok(Action::Script(self.code.clone()))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Classify {
    text: String,
    labels: Vec<String>,
}

pub fn classifier() -> Definition {
    Definition::reading::<Classify>("classify", "")
}

#[async_trait]
impl Tool for Classify {
    fn title(&self) -> String {
        format!("Classify as {}", self.labels.join(" or "))
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let system = format!(
            "Answer with the one label that fits the text best, and nothing else. The labels:\n{}",
            self.labels.join("\n")
        );
        let answer =
            aside(call.session, &call.fast_model()?, &system, &self.text).await?.to_lowercase();
        let label = self
            .labels
            .iter()
            .filter(|it| answer.contains(&it.to_lowercase()))
            .max_by_key(|it| it.len());
        Ok(Action::text(
            label.ok_or(format!("The model chose none of the labels: {answer:.200}"))?.clone(),
        ))
    }
}
