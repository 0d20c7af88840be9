//! A project's MCP servers, and their tools under the names that the model knows.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;
use tenon_mcp::{Server, State, Surroundings};
use tenon_models::ToolSpec;
use ts_rs::TS;

use crate::files;
use crate::settings::Settings;

/// The longest tool name that every provider accepts.
const MAX_NAME: usize = 64;

/// The servers that an ACP client brings to a session, by name.
pub type Guests = BTreeMap<String, tenon_mcp::Config>;

/// A project's running servers. Sessions share them if they have the same guests.
#[derive(Default)]
pub struct Pools(Mutex<Vec<(Guests, Arc<Servers>)>>);

#[derive(Default)]
pub struct Servers(Mutex<BTreeMap<String, Arc<Server>>>);

#[derive(Serialize, TS)]
pub struct ServerInfo {
    pub name: String,
    /// In words: starting, its count of tools, or why it failed.
    pub status: String,
    pub ready: bool,
    /// Whether it has an address, and so may have a sign-in.
    pub remote: bool,
    /// The file that names it, unless that is a plugin's.
    pub file: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Remote {
    pub spec: ToolSpec,
    pub server: Arc<Server>,
    /// What its server calls it.
    pub own_name: String,
}

impl Pools {
    fn with(&self, guests: &Guests) -> Arc<Servers> {
        let mut pools = self.0.lock();
        match pools.iter().find(|it| it.0 == *guests) {
            Some(pool) => pool.1.clone(),
            None => pools.push_mut((guests.clone(), Arc::default())).1.clone(),
        }
    }

    pub fn stop(&self) {
        self.0.lock().iter().for_each(|it| it.1.stop(None));
    }
}

impl Servers {
    /// Starts and stops servers to match the settings, and waits for none.
    pub fn sync(&self, settings: &Settings, around: &Surroundings) {
        let mut running = self.0.lock();
        running.retain(|name, server| settings.mcp_servers.get(name) == Some(&server.config));
        running
            .values()
            .filter(|it| matches!(it.state(), State::Ready(_)))
            .for_each(Server::refresh);
        for (name, config) in &settings.mcp_servers {
            running
                .entry(name.clone())
                .or_insert_with(|| Server::start(config.clone(), around.clone()));
        }
    }

    /// The next [`Servers::sync`] starts it anew.
    pub fn stop(&self, name: Option<&str>) {
        self.0.lock().retain(|known, _| name.is_some_and(|it| it != known));
    }

    pub fn infos(&self, settings: &Settings) -> Vec<ServerInfo> {
        let info = |(name, server): (&String, &Arc<Server>)| {
            let (ready, status) = match server.state() {
                State::Starting => (false, "starting".into()),
                State::Ready(tools) => (true, format!("{} tools", tools.len())),
                State::Failed(why) => (false, format!("failed: {why}")),
            };
            let file = settings.server_files.get(name).cloned();
            ServerInfo {
                name: name.clone(),
                status,
                ready,
                remote: server.config.url.is_some(),
                file,
            }
        };
        self.0.lock().iter().map(info).collect()
    }

    /// Waits for the servers that could have `tool`, or for all, to start or to fail.
    pub async fn settle(&self, tool: Option<&str>) {
        let servers = self.0.lock().clone();
        let wanted =
            servers.iter().filter(|(name, _)| tool.is_none_or(|it| it.starts_with(&prefix(name))));
        futures::future::join_all(wanted.map(|it| it.1.settled()).collect::<Vec<_>>()).await;
    }

    /// The tools of the servers that are ready now.
    pub fn tools(&self) -> Vec<Remote> {
        let mut all = Vec::new();
        for (name, server) in self.0.lock().iter() {
            let State::Ready(tools) = server.state() else { continue };
            for tool in tools.iter() {
                let mut name = prefix(name) + &fitted(&tool.name);
                if name.len() > MAX_NAME || all.iter().any(|it: &Remote| it.spec.name == name) {
                    name = format!("{name:.55}_{:.8}", files::hash(tool.name.as_bytes()));
                }
                let spec = ToolSpec {
                    name,
                    description: tool.description.clone(),
                    parameters: tool.input_schema.clone(),
                };
                all.push(Remote { spec, server: server.clone(), own_name: tool.name.clone() });
            }
        }
        all
    }
}

impl crate::Session {
    /// Gives this session and its sub-agents a client's servers, for as long as this process runs.
    pub fn host_servers(&self, guests: Guests) {
        *self.guests.lock() = guests;
    }

    pub(crate) fn servers(&self) -> Arc<Servers> {
        self.project.servers.with(&self.guests.lock())
    }

    pub(crate) fn surroundings(&self, settings: &Settings) -> Surroundings {
        Surroundings {
            root: self.root().into(),
            secret_variables: settings.endpoints().key_variables(),
            env: crate::bricks::environment(self),
            tokens: self.services.home.data.join("mcp"),
        }
    }

    pub(crate) fn start_servers(&self, settings: &Settings) {
        self.servers().sync(settings, &self.surroundings(settings));
    }
}

fn prefix(server: &str) -> String {
    format!("mcp__{:.30}__", fitted(server))
}

fn fitted(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_")
}
