//! The `todo` tool: the list that the user sees on a long task.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Answer, Call, Definition, Tool, ToolError};
use crate::log::{Todo, TodoStatus};

const MAX_ITEMS: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct SetTodos {
    #[serde(alias = "todos")]
    items: Vec<Todo>,
}

pub fn definition() -> Definition {
    Definition::reading::<SetTodos>("todo", include_str!("descriptions/todo.md"))
}

#[async_trait]
impl Tool for SetTodos {
    fn title(&self) -> String {
        let done = self.items.iter().filter(|it| it.status == TodoStatus::Done).count();
        format!("To-do list: {done} of {} done", self.items.len())
    }

    async fn plan(&self, _: &Call<'_>) -> Result<Action, ToolError> {
        if self.items.len() > MAX_ITEMS {
            return Err(format!("The list can have {MAX_ITEMS} items at most.").into());
        }
        Ok(Action::Answer(Answer {
            text: "Saved.".into(),
            todos: Some(self.items.clone()),
            ..Answer::default()
        }))
    }
}
