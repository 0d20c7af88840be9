//! A server's entry in `.mcp.json` or the settings.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

/// An MCP server. `${NAME}` and `${NAME:-default}` stand for environment variables.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "McpServer")]
pub struct Config {
    /// The program of a server on stdio.
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The address of a server on streamable HTTP.
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// How long its start, or a call, may take. The default is 120.
    pub timeout_seconds: Option<u64>,
}

/// What a server runs among.
#[derive(Clone)]
pub struct Surroundings {
    pub root: PathBuf,
    /// Variables that a server gets only if its entry names them.
    pub secret_variables: Vec<String>,
    pub env: Vec<(String, std::ffi::OsString)>,
    /// Where sign-ins are kept.
    pub tokens: PathBuf,
}

impl Config {
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.unwrap_or(120))
    }
}

pub fn expand(text: &str) -> Result<String, String> {
    let Some((before, (inside, after))) =
        text.split_once("${").and_then(|it| Some((it.0, it.1.split_once('}')?)))
    else {
        return Ok(text.into());
    };
    let (name, default) =
        inside.split_once(":-").map_or((inside, None), |it| (it.0, Some(it.1.into())));
    let value =
        std::env::var(name).ok().or(default).ok_or(format!("the variable {name} is not set"))?;
    Ok(format!("{before}{value}{}", expand(after)?))
}
