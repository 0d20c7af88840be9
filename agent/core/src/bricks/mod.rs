//! What Tenon does where BRICKS is in use: profiles, the vendor's CLI, and devices.

mod devices;
mod devtools;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

pub use devices::{DeviceAction, DeviceList, DeviceRow};
pub use devtools::DevTools;

use crate::packages::Package;
use crate::settings::read_json;
use crate::{Error, Home, Session};

pub const CLI: Package = Package { name: "@fugood/bricks-cli", version: "2.25.8" };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Application {
    pub id: String,
    pub name: String,
    pub stage: Option<String>,
    workspace_id: Option<String>,
}

impl Application {
    pub fn of(root: &Path) -> Option<Self> {
        serde_json::from_value(read_json(&root.join("application.json")).ok()?).ok()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Profile {
    pub name: String,
    /// The workspace's name.
    pub workspace: String,
    #[serde(skip)]
    workspace_id: String,
}

/// Where the CLI keeps its sign-ins. Only the CLI writes there.
fn folder() -> PathBuf {
    std::env::home_dir().unwrap_or_default().join(".bricks-cli")
}

fn config() -> Value {
    read_json(&folder().join("config.json")).unwrap_or_default()
}

pub fn profiles() -> Vec<Profile> {
    profiles_in(&config())
}

fn profiles_in(config: &Value) -> Vec<Profile> {
    let profile = |(name, it): (&String, &Value)| Profile {
        name: name.clone(),
        workspace: it["workspaceName"].as_str().unwrap_or(name).into(),
        workspace_id: it["workspaceId"].as_str().unwrap_or_default().into(),
    };
    config["tokens"].as_object().into_iter().flatten().map(profile).collect()
}

/// The user's own `bricks`, or else the one that Tenon has installed.
pub fn program(home: &Home) -> Option<PathBuf> {
    tenon_sandbox::system_program("bricks").or_else(|| Some(CLI.modules(home)?.join(".bin/bricks")))
}

/// The vendor's MCP server, as a layer of a BRICKS project's settings.
pub fn server(home: &Home, root: &Path) -> Option<Value> {
    let command = Application::of(root).and_then(|_| program(home))?;
    let env = json!({ "BRICKS_CTOR_ENABLE_EDITING_TOOLS": "1" });
    Some(json!({ "command": command, "args": ["ctor", "mcp", "--project", "."], "env": env }))
}

/// What the programs that a session starts need, to find `bricks` and the right workspace.
pub fn environment(session: &Session) -> Vec<(String, OsString)> {
    let mut env =
        Vec::from_iter(session.profile().map(|it| ("BRICKS_PROFILE".into(), it.name.into())));
    if let Some(modules) = CLI.modules(&session.services.home) {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(std::env::split_paths(&path).chain([modules.join(".bin")]));
        env.extend(path.ok().map(|it| ("PATH".into(), it)));
    }
    env
}

/// What a sandboxed `bricks` must reach, and whether it writes there.
pub fn places(home: &Home) -> Vec<(PathBuf, bool)> {
    CLI.modules(home).map(|it| (it, false)).into_iter().chain([(folder(), true)]).collect()
}

/// Whether a line of shell runs `bricks`, and if so whether that is all that it runs.
pub fn use_in(line: &str) -> Option<bool> {
    let commands = Vec::from_iter(line.split([';', '&', '|', '(', '`', '\n']));
    let is_used = commands.iter().any(|it| it.split_whitespace().next() == Some("bricks"));
    is_used.then_some(commands.len() == 1)
}

impl Session {
    pub(crate) fn uses_bricks(&self) -> bool {
        match self.project.is_main {
            true => folder().exists() || program(&self.services.home).is_some(),
            false => Application::of(self.root()).is_some(),
        }
    }

    /// A project's is the one of its workspace, and the main chat's is chosen. Else it is the CLI's.
    pub(crate) fn profile(&self) -> Option<Profile> {
        let (app, is_main) = (Application::of(self.root()), self.project.is_main);
        let config = (is_main || app.is_some()).then(config)?;
        let all = profiles_in(&config);
        let (workspace, chosen) =
            (app.and_then(|it| it.workspace_id), self.standing().ok()?.profile);
        let is_own = |it: &&Profile| {
            if is_main {
                Some(&it.name) == chosen.as_ref()
            } else {
                Some(&it.workspace_id) == workspace.as_ref()
            }
        };
        all.iter()
            .find(is_own)
            .or(all.iter().find(|it| config["currentProfile"] == it.name))
            .cloned()
    }

    pub fn set_profile(&self, name: &str) -> Result<(), Error> {
        if !self.project.is_main || profiles().iter().all(|it| it.name != name) {
            return Err(Error::Invalid(
                "Only the main chat chooses a profile, among those of `bricks auth`.".into(),
            ));
        }
        if self.is_driving() {
            return Err(Error::Busy);
        }
        self.connection.lock().take();
        self.change_standing(|it| it.profile = Some(name.into()))
    }

    fn workspace(&self) -> Option<String> {
        let own = Application::of(self.root()).and_then(|it| it.workspace_id);
        own.or(self.profile().map(|it| it.workspace_id)).filter(|it| !it.is_empty())
    }
}
