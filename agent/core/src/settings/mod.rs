//! What `settings.json` can say. It is read afresh whenever it matters, so changes apply live.

mod foreign;
mod layers;
mod save;
mod sections;

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use tenon_models::{Endpoint, Endpoints, ProviderSettings, Thinking, Vendor};

pub use layers::{Loaded, Overrides, load, own_values, read_json};
pub use save::{Remember, change_file, remember};
pub use sections::*;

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
    pub engines: Engines,
    pub main_chat: MainChat,
    pub devices: Devices,
    pub voice: tenon_dictation::Settings,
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
