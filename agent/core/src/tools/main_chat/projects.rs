//! `open_created_project` and `list_projects`.

use std::path::Path;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::approval::{Approval, Subject};
use crate::files::{self, Change, text};
use crate::main_chat::ProjectInfo;
use crate::tools::{Action, Call, Edit, Tool, ToolError};

const LINK: &str = "@CONTEXT.md";

#[derive(Deserialize, JsonSchema)]
pub struct Open {
    path: String,
    /// What was decided here, for the project's own sessions. It is added to its CONTEXT.md
    context: Option<String>,
}

#[async_trait]
impl Tool for Open {
    fn title(&self) -> String {
        format!("Register {}", self.path)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let (agent, given) =
            (call.session.agent()?, files::absolute(call.root(), self.path.as_ref()));
        if call.planning {
            return Err(call.cannot("register", &given, "plan mode is on"));
        }
        let path =
            dunce::canonicalize(&given).map_err(|error| call.cannot("register", &given, error))?;
        if !path.starts_with(call.root()) && agent.projects()?.iter().all(|it| it.path != path) {
            let approval = Approval {
                warning: Some("The main chat can then read it, and start sessions in it.".into()),
                leaves_sandbox: call.settings.sandbox.enabled,
                ..Approval::new(
                    Some(call.id),
                    "Register this project?",
                    Subject::Read { path: path.clone() },
                )
            };
            call.ask(approval, None).await?;
        }
        agent.set_registered(&path, true)?;
        let info = ProjectInfo::of(path.clone());
        call.session.change_standing(|it| {
            it.created.retain(|known| known.path != path);
            it.created.push(info);
        })?;
        let done = format!("Registered {}.", path.display());
        let changes = match &self.context {
            Some(context) => hand_off(call, &path, context).await?,
            None => Vec::new(),
        };
        Ok(match changes.is_empty() {
            true => Action::text(done),
            false => Action::Edit(Edit { changes, remarks: vec![done], ..Edit::default() }),
        })
    }
}

/// Adds the note, and has the project's instructions name it. What either file held stays.
async fn hand_off(
    call: &Call<'_>,
    project: &Path,
    context: &str,
) -> Result<Vec<Change>, ToolError> {
    let instructions =
        crate::prompt::instructions::find(project).unwrap_or(project.join("AGENTS.md"));
    let mut changes = Vec::new();
    for (path, addition) in [(project.join("CONTEXT.md"), context.trim()), (instructions, LINK)] {
        let (path, before) = call.editable(path).await?;
        let bytes = before.clone().unwrap_or_default();
        let known = text::decode(&bytes).replace("\r\n", "\n");
        if !known.contains(addition) {
            let whole = format!("{known}{}{addition}\n", if known.is_empty() { "" } else { "\n" });
            changes.push(Change::new(path, before, Some(text::overwrite(&bytes, &whole))));
        }
    }
    Ok(changes)
}

#[derive(Deserialize, JsonSchema)]
pub struct List {}

#[async_trait]
impl Tool for List {
    fn title(&self) -> String {
        "List the projects".into()
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        Ok(Action::text(serde_json::json!(call.session.agent()?.projects()?).to_string()))
    }
}
