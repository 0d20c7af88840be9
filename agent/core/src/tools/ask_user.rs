//! The `ask_user` tool.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Tool, ToolError};
use crate::approval::{Approval, Subject};

const MAX_CHOICES: usize = 9;

#[derive(Deserialize, JsonSchema)]
struct AskUser {
    question: String,
    #[serde(default)]
    choices: Vec<String>,
}

pub fn definition() -> Definition {
    Definition::writing::<AskUser>("ask_user", include_str!("descriptions/ask_user.md"))
}

#[async_trait]
impl Tool for AskUser {
    fn title(&self) -> String {
        format!("Ask: {}", self.question)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        if self.choices.len() > MAX_CHOICES {
            return Err(format!("Offer {MAX_CHOICES} choices at most.").into());
        }
        let approval = Approval {
            choices: self.choices.clone(),
            ..Approval::new(Some(call.id), &self.question, Subject::Question)
        };
        Ok(Action::text(match call.session.ask(approval, None).await {
            Ok(reply) if !reply.trim().is_empty() => format!("The user answered: {reply}"),
            Ok(_) | Err(None) => "The user gave no answer. Use your own judgement.".into(),
            Err(Some(reason)) => format!("There is no answer: {reason}"),
        }))
    }
}
