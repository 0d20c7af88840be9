//! What `settings.json` can say. It is read afresh whenever it matters, so changes apply live.

mod foreign;
mod layers;
mod save;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_models::{Endpoint, Endpoints, ProviderSettings, Thinking, Vendor};
use ts_rs::TS;

pub use layers::{Loaded, Overrides, load, own_values, read_json};
pub use save::{Remember, remember, remove_from};

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct SettingsError {
    path: PathBuf,
    cause: String,
}

impl SettingsError {
    fn new(path: &std::path::Path, cause: impl ToString) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Tenon's settings.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Settings {
    /// The schema that an editor checks this file against.
    #[serde(rename = "$schema")]
    pub schema: Option<String>,
    /// The model of new sessions, as `provider/model`. Without it, the first that is set up.
    pub model: Option<String>,
    /// How hard models think, where a session has not chosen.
    pub thinking: Thinking,
    /// Describes images for a model that cannot see them, as `provider/model`.
    pub vision_model: Option<String>,
    /// Makes images, as `provider/model`. Without it, the first provider that can.
    pub image_model: Option<String>,
    /// Model servers by name. The name is the `provider` in `provider/model`.
    pub endpoints: BTreeMap<String, Endpoint>,
    /// Adjustments to the built-in providers.
    pub providers: BTreeMap<Vendor, ProviderSettings>,
    pub typescript: TypeScript,
    pub approvals: Approvals,
    pub sandbox: Sandbox,
    pub web: Web,
    pub codemode: Codemode,
    /// MCP servers by name.
    pub mcp_servers: BTreeMap<String, tenon_mcp::Config>,
    /// Commands to run at `PreToolUse`, `PostToolUse`, `UserPromptSubmit`, `SessionStart` and `Stop`.
    pub hooks: BTreeMap<String, Vec<HookGroup>>,
    pub goal: GoalLimits,
    pub chat: Chat,
    /// Settings for single projects, by the project's absolute path. Only in your own settings.
    pub projects: BTreeMap<PathBuf, Settings>,
    /// What you have trusted a project with, as it was shown to you. Only under `projects`.
    pub trusted: Vec<String>,
    /// Where credentials are kept.
    #[serde(skip)]
    data: PathBuf,
    /// The file that names each MCP server, unless that is a plugin's.
    #[serde(skip)]
    pub(crate) server_files: BTreeMap<String, PathBuf>,
}

/// The JSON Schema of `settings.json`.
pub fn schema() -> serde_json::Value {
    schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Settings>()
        .to_value()
}

impl Settings {
    pub fn endpoints(&self) -> Endpoints {
        Endpoints::new(&self.endpoints, &self.providers, &self.data)
    }
}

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
