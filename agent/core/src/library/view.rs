//! What a client shows of skills, sub-agents, MCP servers and plugins, and how it changes them.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use super::plugins::{self, Plugin, PluginAction};
use super::{Item, Kind, Library, Tier};
use crate::mcp::ServerInfo;
use crate::settings::{self, Loaded, Remember};
use crate::{Error, Session};

#[derive(Serialize, TS)]
pub struct LibraryView {
    pub items: Vec<Item>,
    pub servers: Vec<ServerInfo>,
    pub plugins: Vec<Plugin>,
    pub marketplaces: Vec<String>,
    /// The files of MCP servers and hooks that could not be read.
    pub problems: Vec<String>,
}

#[derive(Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum LibraryChange {
    /// Starts a file for the user to fill in.
    Create {
        kind: Kind,
        name: String,
        global: bool,
    },
    Delete {
        path: PathBuf,
    },
    /// `line` is a name, and then a command with its arguments or a URL.
    AddServer {
        line: String,
        global: bool,
    },
    /// Takes an MCP server out of the file that names it.
    DeleteServer {
        name: String,
    },
    Plugin {
        action: PluginAction,
        name: String,
    },
}

impl Session {
    pub(crate) fn library(&self) -> Result<Library, Error> {
        Ok(self.library_if(self.loaded()?.trusts_library))
    }

    pub(crate) fn library_if(&self, is_trusted: bool) -> Library {
        let root = Some(self.root()).filter(|_| !self.project.is_main);
        Library::load(&self.services.home, root, is_trusted, self.uses_bricks())
    }

    /// Also starts the MCP servers, so that there is a state to show.
    pub fn library_view(&self) -> Result<LibraryView, Error> {
        let (home, Loaded { settings, mut problems, untrusted, trusts_library }) =
            (&self.services.home, self.loaded()?);
        self.start_servers(&settings);
        let waiting =
            untrusted.iter().filter_map(|it| it.strip_prefix("mcpServers.")?.split(':').next());
        problems.extend(
            waiting.map(|name| format!("{name} waits for the project to be trusted: send /trust.")),
        );
        let (servers, marketplaces) =
            (self.servers().infos(&settings), plugins::marketplaces(home));
        Ok(LibraryView {
            items: self
                .library_if(trusts_library)
                .0
                .into_iter()
                .filter(|it| !it.unlisted)
                .collect(),
            servers,
            plugins: plugins::all(home),
            marketplaces,
            problems,
        })
    }

    /// Returns the file to edit, if one was created. It may wait for git.
    pub fn change_library(&self, change: LibraryChange) -> Result<Option<PathBuf>, Error> {
        match change {
            LibraryChange::Create { kind, name, global } => {
                return self.create_item(kind, &name, global).map(Some);
            }
            LibraryChange::Delete { path } => {
                let is_own = |it: &Item| it.path.as_ref() == Some(&path) && it.tier != Tier::Plugin;
                if !self.library()?.0.iter().any(is_own) {
                    return Err(Error::Invalid("That is not a file of your own.".into()));
                }
                // A skill's other files stay, and its folder with them.
                fs::remove_file(&path)?;
                fs::remove_dir(path.with_file_name("")).ok();
            }
            LibraryChange::AddServer { line, global } => self.add_server(&line, global)?,
            LibraryChange::DeleteServer { name } => {
                let server =
                    self.servers().infos(&self.settings()?).into_iter().find(|it| it.name == name);
                let file = server
                    .and_then(|it| it.file)
                    .ok_or_else(|| Error::Invalid(format!("{name} is in no file of yours.")))?;
                settings::change_file(
                    &self.services.home,
                    &file,
                    None,
                    Remember::Set(&["mcpServers", &name], Value::Null),
                )?;
            }
            LibraryChange::Plugin { action, name } => {
                plugins::change(&self.services.home, self.root(), action, &name)?
            }
        }
        Ok(None)
    }

    fn add_server(&self, line: &str, global: bool) -> Result<(), Error> {
        let (home, words) = (&self.services.home, shlex::split(line).unwrap_or_default());
        let (name, server) = match &words[..] {
            [name, url] if url.contains("://") => (name, json!({ "type": "http", "url": url })),
            [name, command, args @ ..] => (name, json!({ "command": command, "args": args })),
            _ => return Err(Error::Invalid("Give a name, and then a command or a URL.".into())),
        };
        let file = if global { home.settings() } else { self.root().join(".mcp.json") };
        if !settings::read_json(&file)?["mcpServers"][name].is_null() {
            return Err(Error::Invalid(format!("There is a server called {name} already.")));
        }
        Ok(settings::change_file(home, &file, None, Remember::Set(&["mcpServers", name], server))?)
    }

    fn create_item(&self, kind: Kind, name: &str, global: bool) -> Result<PathBuf, Error> {
        if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it)) {
            return Err(Error::Invalid("A name has letters, digits and dashes.".into()));
        }
        let folder = if global || self.project.is_main {
            self.services.home.config.clone()
        } else {
            self.root().join(".agents")
        };
        let path = folder.join(match kind {
            Kind::Skill => format!("skills/{name}/SKILL.md"),
            Kind::Agent => format!("agents/{name}.md"),
            Kind::Prompt => format!("commands/{name}.md"),
        });
        fs::create_dir_all(path.with_file_name(""))?;
        let text = format!(
            "---\nname: {name}\ndescription: What it does, and when to use it.\n---\n\nThe instructions.\n"
        );
        std::io::Write::write_all(&mut fs::File::create_new(&path)?, text.as_bytes())?;
        Ok(path)
    }
}
