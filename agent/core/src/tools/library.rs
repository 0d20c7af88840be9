//! The `skill` and `agent` tools.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Tool, ToolError};
use crate::files::text;
use crate::library::{Kind, Library};

#[derive(Deserialize, JsonSchema)]
struct Skill {
    name: String,
}

pub fn skill(library: &Library) -> Definition {
    let about =
        include_str!("descriptions/skill.md").trim().to_owned() + &library.listing(Kind::Skill);
    Definition::reading::<Skill>("skill", &about)
}

#[async_trait]
impl Tool for Skill {
    fn title(&self) -> String {
        format!("Load the skill {}", self.name)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let library = call.session.library()?;
        let skill = library.find(Kind::Skill, &self.name)?;
        let folder = skill
            .path
            .as_ref()
            .and_then(|it| it.parent())
            .map(|it| format!("\n\nIts files are in {}.", it.display()));
        Ok(Action::text(skill.body.clone() + &folder.unwrap_or_default()))
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Task {
    pub agent: String,
    /// The whole task: it sees nothing else
    pub prompt: String,
}

pub fn agent(library: &Library) -> Definition {
    let about =
        include_str!("descriptions/agent.md").trim().to_owned() + &library.listing(Kind::Agent);
    Definition { changes: true, ..Definition::reading::<Task>("agent", &about) }
}

#[async_trait]
impl Tool for Task {
    fn title(&self) -> String {
        format!(
            "{}: {}",
            self.agent,
            text::shorten(self.prompt.lines().next().unwrap_or_default(), 60)
        )
    }

    async fn plan(&self, _: &Call<'_>) -> Result<Action, ToolError> {
        Ok(Action::Delegate(self.clone()))
    }
}
