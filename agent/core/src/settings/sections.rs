//! The sections of the settings. Their comments are the descriptions in the schema.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The agent's use of TypeScript. The language server works either way.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct TypeScript {
    /// Whether changes get a verdict and the agent has the TypeScript tools.
    pub enabled: bool,
    /// How long a tool's result waits for its verdict before it says "still checking".
    pub deadline_ms: u32,
}

impl Default for TypeScript {
    fn default() -> Self {
        Self { enabled: true, deadline_ms: 10_000 }
    }
}

impl TypeScript {
    pub fn deadline(&self) -> Duration {
        Duration::from_millis(self.deadline_ms.into())
    }
}

/// What the agent must ask before it does.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Approvals {
    pub commands: CommandMode,
    pub edits: EditMode,
    /// Command prefixes that run without asking, such as `npm test`.
    pub allow: Vec<String>,
    /// Command prefixes that never run. These win over everything else.
    pub deny: Vec<String>,
    /// MCP tools that run without asking, as `mcp__server__tool`, or `mcp__server` for all of one server.
    pub tools: Vec<String>,
}

/// When a shell command needs approval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum CommandMode {
    /// Ask unless a rule allows the command.
    #[default]
    Ask,
    /// Run whatever the sandbox contains without asking.
    Sandboxed,
}

/// When an edit inside the project needs approval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum EditMode {
    /// Apply it at once. It can be reverted.
    #[default]
    Auto,
    /// Show its diff and ask.
    Ask,
}

/// Scripts that call the agent's tools.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Codemode {
    /// Whether the agent may write scripts that call its tools.
    pub enabled: bool,
}

impl Default for Codemode {
    fn default() -> Self {
        Self { enabled: true }
    }
}

/// Hooks for the tools whose names fit a pattern.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HookGroup {
    /// A regular expression. Without one, every tool.
    pub matcher: String,
    pub hooks: Vec<Hook>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Hook {
    /// A line of shell. It runs outside the sandbox.
    pub command: String,
    /// In seconds. The default is 60.
    pub timeout: Option<u64>,
}

/// Searching and reading the web.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Web {
    /// Whether the agent has the web tools.
    pub enabled: bool,
    /// The address of a SearXNG server, for searching without a provider.
    pub search_url: Option<String>,
    /// Hosts whose pages are read without asking, even at an address that the model wrote itself.
    pub hosts: Vec<String>,
}

impl Default for Web {
    fn default() -> Self {
        Self { enabled: true, search_url: None, hosts: Vec::new() }
    }
}

/// When a `/goal` pauses by itself.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GoalLimits {
    /// The most turns that a goal takes before it pauses.
    pub max_turns: u32,
    /// The most US dollars that a goal spends before it pauses.
    pub max_cost: f64,
}

impl Default for GoalLimits {
    fn default() -> Self {
        Self { max_turns: 25, max_cost: 20.0 }
    }
}

/// How the editors show the chat.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[ts(rename = "ChatSettings")]
pub struct Chat {
    /// Enter sends a message. Otherwise Ctrl+Enter does.
    pub enter_sends: bool,
    /// Show the model's thinking.
    pub show_thinking: bool,
    /// Offer the panel that shows what is exchanged with the model.
    pub show_messages: bool,
}

/// The bounds of shell commands and file tools.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Sandbox {
    /// `false` is Full Access: commands run with all your rights.
    pub enabled: bool,
    /// Hosts that commands may reach without asking.
    pub hosts: Vec<String>,
    /// More folders that may be read.
    pub readable: Vec<PathBuf>,
    /// More folders that may be written.
    pub writable: Vec<PathBuf>,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self { enabled: true, hosts: Vec::new(), readable: Vec::new(), writable: Vec::new() }
    }
}

/// Other agents that can back a session.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Engines {
    /// Whether sessions on a CLI engine take messages.
    pub enabled: bool,
    /// The `claude` to run, in place of the one that is found.
    pub claude_path: Option<PathBuf>,
    /// The `codex` to run, in place of the one that is found.
    pub codex_path: Option<PathBuf>,
    /// The `pi` to run, in place of the one that is found.
    pub pi_path: Option<PathBuf>,
    /// The `cursor-agent` to run, in place of the one that is found.
    pub cursor_path: Option<PathBuf>,
    /// How long an engine may be silent, outside a tool call, before it is ended.
    pub timeout_seconds: u32,
    /// The engines that may run although they never ask.
    pub accepted: Vec<String>,
    /// Any other ACP agents, by name.
    pub custom: BTreeMap<String, CustomEngine>,
}

impl Default for Engines {
    fn default() -> Self {
        let (claude_path, codex_path, pi_path, cursor_path, accepted, custom) = Default::default();
        Self {
            enabled: true,
            timeout_seconds: 600,
            claude_path,
            codex_path,
            pi_path,
            cursor_path,
            accepted,
            custom,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CustomEngine {
    /// A program that speaks ACP on stdio.
    pub command: String,
    pub args: Vec<String>,
    /// `${NAME}` stands for one of Tenon's own variables, such as a provider's key.
    pub env: BTreeMap<String, String>,
    /// Its mode that asks before it runs commands. Without one, it counts as never asking.
    pub mode: Option<String>,
}

/// The chat that belongs to no project.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MainChat {
    /// The folder that it works in. Without one, `~/tenon-chat`.
    pub directory: Option<PathBuf>,
}

/// Finding devices on a network that drops broadcasts.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Devices {
    /// Hosts to probe at every scan, as `host` or `host:port`.
    pub addresses: Vec<String>,
    /// The DNS-SD service types to browse.
    pub service_types: Vec<String>,
}

impl Default for Devices {
    fn default() -> Self {
        Self { addresses: Vec::new(), service_types: vec!["_http._tcp".into()] }
    }
}
