//! The `present_plan` tool: the one way out of plan mode that the model has.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::PLANS;
use super::{Action, Answer, Call, Definition, Tool, ToolError};
use crate::approval::{Approval, Subject};
use crate::files::{self, text};
use crate::log::{Todo, TodoStatus};

#[derive(Deserialize, JsonSchema)]
struct PresentPlan {
    path: String,
    /// A short line for each step
    steps: Vec<String>,
}

pub fn definition() -> Definition {
    Definition::writing::<PresentPlan>("present_plan", include_str!("descriptions/present_plan.md"))
}

#[async_trait]
impl Tool for PresentPlan {
    fn title(&self) -> String {
        format!("Present {}", self.path)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        if !call.planning {
            return Err("Plan mode is off, so no plan needs approval.".to_owned().into());
        }
        let path = call.existing(Some(&self.path)).await?;
        if !path.starts_with(call.root().join(PLANS)) {
            return Err(call.cannot("present", &path, format!("a plan belongs under {PLANS}/")));
        }
        let bytes =
            files::view(call.editor(), &path).map_err(|error| call.cannot("read", &path, error))?;
        let subject =
            Subject::Plan { path, text: text::decode(&bytes.unwrap_or_default()).into_owned() };
        match call
            .session
            .ask(Approval::new(Some(call.id), "Go ahead with this plan?", subject), None)
            .await
        {
            Ok(_) => call.session.change_standing(|it| it.planning = false)?,
            Err(Some(wish)) => {
                return Err(ToolError::Rejected(format!(
                    "The plan is not approved. Revise it and present it again: {wish}"
                )));
            }
            Err(None) => {
                return Err(ToolError::Rejected(
                    "The user rejected the plan. Stop, and wait for them.".into(),
                ));
            }
        }
        let todos =
            self.steps.iter().map(|text| Todo { text: text.clone(), status: TodoStatus::Pending });
        let text = "The plan is approved, and its steps are your to-do list. Carry it out, and keep the list current with `todo`.";
        Ok(Action::Answer(Answer {
            text: text.into(),
            todos: Some(todos.collect()),
            ..Answer::default()
        }))
    }
}
