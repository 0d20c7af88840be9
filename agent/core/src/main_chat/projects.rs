//! The projects that are registered with the main chat.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::agent::root_key;
use crate::{Agent, Error, bricks};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ProjectInfo {
    pub path: PathBuf,
    pub name: String,
    /// A BRICKS app's id and stage.
    pub about: Option<String>,
}

impl ProjectInfo {
    pub fn of(path: PathBuf) -> Self {
        let (folder, app) = (path.file_name().unwrap_or_default(), bricks::Application::of(&path));
        let name =
            app.as_ref().map_or_else(|| folder.to_string_lossy().into(), |it| it.name.clone());
        let about =
            app.map(|it| [it.id].into_iter().chain(it.stage).collect::<Vec<_>>().join(" · "));
        Self { path, name, about }
    }
}

impl Agent {
    pub fn projects(&self) -> Result<Vec<ProjectInfo>, Error> {
        Ok(self
            .services
            .store
            .projects()?
            .into_iter()
            .map(|it| ProjectInfo::of(it.into()))
            .collect())
    }

    /// Taking a project off the list leaves its files and its sessions as they are.
    pub fn set_registered(&self, path: &Path, is_registered: bool) -> Result<(), Error> {
        let key = if is_registered { root_key(path)? } else { path.to_string_lossy().into() };
        Ok(self.services.store.set_registered(&key, is_registered)?)
    }
}
