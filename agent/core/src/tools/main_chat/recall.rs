//! `query_sessions` and `read_session`.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::files::text;
use crate::log::Body;
use crate::tools::{Action, Call, Tool, ToolError};

const MAX_FOUND: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    #[serde(default)]
    query: String,
    /// A project's path, or MAIN
    #[serde(alias = "projectPath")]
    project: Option<String>,
    #[serde(default)]
    titles_only: bool,
}

#[async_trait]
impl Tool for Query {
    fn title(&self) -> String {
        format!("Search the sessions: {}", self.query)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let root = self.project.as_deref().map(|it| super::direct::root(call, it));
        let found =
            call.session.agent()?.search(root.as_deref(), &self.query, !self.titles_only)?;
        let lines =
            found.into_iter().filter(|it| it.id != call.session.id).take(MAX_FOUND).map(|it| {
                let time = jiff::Timestamp::from_millisecond(it.updated).unwrap_or_default();
                format!(
                    "{} {time:.0} {} {}: {}\n",
                    it.id,
                    json!(it.status),
                    it.root.display(),
                    it.title
                )
            });
        Ok(Action::text(
            Some(String::from_iter(lines)).filter(|it| !it.is_empty()).unwrap_or("None.".into()),
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Read {
    session: String,
}

#[async_trait]
impl Tool for Read {
    fn title(&self) -> String {
        "Read a session".into()
    }

    fn other_session(&self) -> Option<&str> {
        Some(&self.session)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let (snapshot, mut count) = (call.session.agent()?.open(&self.session)?.snapshot()?, 0..);
        let said = snapshot.entries.iter().filter_map(|entry| match &entry.body {
            Body::User(message) => {
                Some(format!("User message {}: {}", count.next()?, message.text))
            }
            Body::Assistant(reply) => {
                Some(reply.text()).filter(|it| !it.is_empty()).map(|it| format!("Agent: {it}"))
            }
            Body::ToolResult(result) => {
                Some(format!("({:.200}: {:?})", result.title, result.status))
            }
            Body::TurnEnd(end) => end.error.clone(),
            _ => None,
        });
        let (info, said) = (&snapshot.info, text::digest(&Vec::from_iter(said), 2000, 30_000));
        Ok(Action::text(format!(
            "{} ({:?}, in {})\n{said}",
            info.title,
            info.status,
            info.root.display()
        )))
    }
}
