//! What can be said about a folder's projects without starting a compiler.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::compiler::engine::{find_node, is_fetched};
use crate::kind::{Kind, folder};
use crate::project::{BlindSpots, Layout, bounds};
use crate::{Install, Workspace};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub projects: Vec<ProjectFacts>,
    /// The Node.js that would run TypeScript 5 or 6. It is looked for only if a project needs it.
    pub node: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProjectFacts {
    /// `None` for TypeScript files that have no configuration at all.
    pub config: Option<PathBuf>,
    pub compiler: Install,
    /// False if the first check will download something.
    pub is_fetched: bool,
    /// Why it cannot be checked.
    pub refusal: Option<String>,
}

impl Workspace {
    /// The projects that a [ledger](Self::ledger) for `dir` would check, and their compilers.
    pub async fn facts(&self, dir: &Path) -> Facts {
        let (top, cache) = (bounds::top(dir), self.host.config.cache_dir.clone());
        let find = move || {
            let layout = Layout::find(&top);
            let mut configs: Vec<_> = layout.configs.into_iter().map(Some).collect();
            let is_typescript = |path: &PathBuf| Kind::of(path) == Some(Kind::TypeScript);
            if configs.is_empty() && layout.files.iter().any(is_typescript) {
                configs.push(None);
            }
            let projects = configs.into_iter().map(|config| {
                let dir = config.as_deref().map_or(top.as_path(), folder);
                let compiler = Install::for_dir(dir);
                let refusal = BlindSpots::of(dir).refusal.map(String::from);
                ProjectFacts {
                    is_fetched: is_fetched(&compiler, &cache),
                    config,
                    compiler,
                    refusal,
                }
            });
            let projects: Vec<_> = projects.collect();
            let needs_node = projects.iter().any(|project| project.compiler.needs_node());
            Facts { projects, node: needs_node.then(find_node).flatten() }
        };
        tokio::task::spawn_blocking(find).await.unwrap_or(Facts { projects: vec![], node: None })
    }
}
