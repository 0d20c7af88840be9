//! The tools of MCP servers: offered one by one while they are few, and else found by a search.

use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tenon_models::Image;

use super::{Action, Call, Definition, Tool, ToolError};
use crate::approval::{Approval, Subject};
use crate::files::text;
use crate::log::{ToolResult, ToolStatus};
use crate::mcp::{Remote, Servers};
use crate::settings::{Remember, Settings};

/// Past this many bytes of schemas, none of them is carried in every request.
const MAX_LISTED_BYTES: usize = 6000;
const MAX_FOUND: usize = 6;
const MAX_OUTPUT_CHARS: usize = 60_000;

/// The two tools that reach all the others.
pub fn gateway(settings: &Settings) -> Vec<Definition> {
    if settings.mcp_servers.is_empty() {
        return Vec::new();
    }
    let names = Vec::from_iter(settings.mcp_servers.keys().map(String::as_str)).join(", ");
    let about = format!("Finds the tools of these MCP servers, with their arguments: {names}.");
    vec![Definition::reading::<Search>("mcp_search", &about), caller()]
}

pub fn definitions(settings: &Settings, servers: &Servers) -> Vec<Definition> {
    let mut all = gateway(settings);
    let specs: Vec<_> = servers.tools().into_iter().map(|it| it.spec).collect();
    if json!(specs).to_string().len() <= MAX_LISTED_BYTES {
        all.extend(specs.into_iter().map(|spec| {
            let name = spec.name.clone();
            let parse = move |input| {
                Ok(Box::new(McpCall {
                    name: name.clone(),
                    input: serde_json::from_value(input).unwrap_or_default(),
                }) as _)
            };
            Definition { spec, parse: Arc::new(parse), ..caller() }
        }));
    }
    all
}

fn caller() -> Definition {
    Definition {
        changes: true,
        ..Definition::reading::<McpCall>("mcp_call", "Calls a tool that mcp_search found.")
    }
}

#[derive(Deserialize, JsonSchema)]
struct Search {
    query: String,
}

#[async_trait]
impl Tool for Search {
    fn title(&self) -> String {
        format!("Find tools: {}", self.query)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let (servers, query) = (call.session.servers(), self.query.to_lowercase());
        servers.settle(None).await;
        let score = |it: &Remote| -> usize {
            let (name, about) = (it.spec.name.to_lowercase(), it.spec.description.to_lowercase());
            query
                .split_whitespace()
                .map(|word| {
                    3 * usize::from(name.contains(word)) + usize::from(about.contains(word))
                })
                .sum()
        };
        let mut tools = servers.tools();
        tools.retain(|it| call.session.has_tool(&it.spec.name));
        tools.sort_by_cached_key(|it| std::cmp::Reverse(score(it)));
        let (found, others) =
            tools.split_at(tools.iter().take(MAX_FOUND).take_while(|it| score(it) > 0).count());
        let mut lines: Vec<_> = found.iter().map(|it| json!(it.spec).to_string()).collect();
        let names = Vec::from_iter(others.iter().map(|it| it.spec.name.as_str())).join(", ");
        lines.extend(
            (!others.is_empty()).then(|| format!("Others: {}", text::shorten(&names, 3000))),
        );
        lines.extend(
            servers
                .infos(&call.settings)
                .iter()
                .filter(|it| !it.ready)
                .map(|it| format!("{} {}", it.name, it.status)),
        );
        Ok(Action::text(lines.join("\n")))
    }
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct McpCall {
    pub name: String,
    #[serde(default, alias = "arguments")]
    pub input: Map<String, Value>,
}

#[async_trait]
impl Tool for McpCall {
    fn title(&self) -> String {
        self.name.trim_start_matches("mcp__").replacen("__", ": ", 1)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        if call.planning {
            return Err(ToolError::Rejected("MCP tools are blocked in plan mode.".into()));
        }
        let servers = call.session.servers();
        servers.settle(Some(&self.name)).await;
        let remote = servers.tools().into_iter().find(|it| it.spec.name == self.name);
        let remote = remote
            .filter(|_| call.session.has_tool(&self.name))
            .ok_or(format!("There is no tool {} now. mcp_search says what there is.", self.name))?;
        if !call.settings.approvals.tools.iter().any(|it| super::is_called(&self.name, it)) {
            let subject = Subject::Tool {
                name: self.name.clone(),
                arguments: format!("{:#}", json!(self.input)),
            };
            let approval = Approval {
                always: Some(format!("Always allow `{}` in this project", self.title())),
                ..Approval::new(Some(call.id), "Run this tool?", subject)
            };
            call.ask(
                approval,
                Some(Remember::Add(&["approvals", "tools"], std::slice::from_ref(&self.name))),
            )
            .await?;
        }
        Ok(Action::Mcp(remote, self.input.clone()))
    }
}

pub async fn run(
    remote: Remote,
    input: Map<String, Value>,
    call: &Call<'_>,
    result: &mut ToolResult,
) -> Result<(), ToolError> {
    let outcome = call.until_aborted(remote.server.call(&remote.own_name, input)).await?;
    let outcome = outcome.map_err(|why| format!("The MCP server failed: {why}."))?;
    result.say(&text::shorten(
        if outcome.text.is_empty() { "(No text.)" } else { &outcome.text },
        MAX_OUTPUT_CHARS,
    ));
    for (_, data) in outcome.images {
        match super::blocking(move || Image::from_base64(&data)).await? {
            Ok(image) => result.images.push(image),
            Err(error) => result.say(&format!("An image was left out: {error}.")),
        }
    }
    result.status = if outcome.is_error { ToolStatus::Error } else { ToolStatus::Ok };
    Ok(())
}
