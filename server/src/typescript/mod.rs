//! Joins the agent to the TypeScript checker. Neither knows the other.

mod launcher;
mod ledger;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use tenon_agent::Home;
use tenon_agent::language::{Language, Ledger, Problem, Refactoring, Rewrite, Symbol};
use tenon_diagnostics::{Config, Error, Origin, Workspace};
use tenon_sandbox::Confinement;

use self::launcher::{CLAIM, Confined};
pub use self::ledger::problems;

pub struct TypeScript {
    pub workspace: Workspace,
    launcher: Arc<Confined>,
}

impl TypeScript {
    pub fn new(home: &Home, trusts_all: bool) -> Self {
        let launcher = Arc::new(Confined::new(home.clone(), trusts_all));
        let config = Config { cache_dir: home.compilers(), launcher: launcher.clone() };
        Self { workspace: Workspace::new(config), launcher }
    }
}

#[async_trait]
impl Language for TypeScript {
    fn warm(&self, path: &Path) {
        self.workspace.warm(path);
    }

    async fn untrusted(&self, root: &Path) -> Vec<String> {
        if Confinement::detect().await.is_available() || self.launcher.trusts(root) {
            return Vec::new();
        }
        let projects = self.workspace.facts(root).await.projects;
        Vec::from_iter(
            projects.iter().any(|it| it.compiler.origin() == Origin::Project).then(|| CLAIM.into()),
        )
    }

    fn trust_changed(&self) {
        self.workspace.restart();
    }

    fn ledger(&self, root: &Path) -> Box<dyn Ledger> {
        Box::new(ledger::Ledger(self.workspace.ledger(root)))
    }

    async fn diagnostics(&self, root: &Path, path: &Path) -> Result<String, String> {
        let report = self.workspace.check(path).await;
        report.map(|it| it.text(root)).map_err(|error| format!("TypeScript: not checked: {error}."))
    }

    async fn errors(&self, path: &Path) -> Result<Vec<Problem>, String> {
        Ok(problems(self.workspace.check(path).await.map_err(sentence)?.errors))
    }

    async fn definition(&self, root: &Path, name: Symbol<'_>) -> Result<String, String> {
        self.workspace.definition(root, symbol(name)).await.map_err(sentence)
    }

    async fn references(&self, root: &Path, name: Symbol<'_>) -> Result<String, String> {
        self.workspace.references(root, symbol(name)).await.map_err(sentence)
    }

    async fn rename(&self, root: &Path, name: Symbol<'_>, to: &str) -> Result<Refactoring, String> {
        self.workspace
            .rename_symbol(root, symbol(name), to)
            .await
            .map(refactoring)
            .map_err(sentence)
    }

    async fn move_file(&self, root: &Path, from: &Path, to: &Path) -> Result<Refactoring, String> {
        self.workspace.move_file(root, from, to).await.map(refactoring).map_err(sentence)
    }

    fn outline(&self, path: &Path, text: &str) -> Result<String, String> {
        tenon_diagnostics::outline(path, text).map_err(sentence)
    }
}

fn symbol(Symbol { path, name, line }: Symbol<'_>) -> tenon_diagnostics::Symbol<'_> {
    tenon_diagnostics::Symbol { path, name, line }
}

fn refactoring(found: tenon_diagnostics::Refactoring) -> Refactoring {
    let rewrites = found.rewrites.into_iter().map(|it| Rewrite {
        path: it.path,
        before: it.before,
        after: it.after,
    });
    Refactoring { rewrites: rewrites.collect(), notes: found.notes }
}

fn sentence(error: Error) -> String {
    format!("No answer from TypeScript: {}.", error.to_string().trim_end_matches('.'))
}
