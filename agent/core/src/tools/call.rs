//! A tool's only way to files: it resolves each path, and asks the user where the bounds require it.

use std::collections::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use futures::FutureExt;
use parking_lot::Mutex;
use tenon_models::Model;
use tenon_sandbox::{Access, Place, Sandbox, Zone};
use tokio_util::sync::CancellationToken;

use super::ToolError;
use crate::Error;
use crate::approval::{Approval, Subject};
use crate::files::{self, Change};
use crate::language::{Editor, Language};
use crate::secrets::MASK;
use crate::session::Session;
use crate::settings::{EditMode, Remember, Settings};

/// The folder for plans, under the root.
pub const PLANS: &str = "plan";

pub struct Call<'a> {
    pub id: &'a str,
    pub session: &'a Arc<Session>,
    pub cancel: &'a CancellationToken,
    pub settings: Settings,
    model: Option<&'a Model>,
    /// In plan mode, nothing may change but the files under [`PLANS`].
    pub planning: bool,
    /// The paths that the call has been cleared to read.
    cleared: Mutex<HashSet<PathBuf>>,
}

impl<'a> Call<'a> {
    pub fn new(
        id: &'a str,
        session: &'a Arc<Session>,
        cancel: &'a CancellationToken,
        model: Option<&'a Model>,
    ) -> Result<Self, Error> {
        let (settings, planning) = (session.settings()?, session.is_planning()?);
        Ok(Self { id, session, cancel, settings, model, planning, cleared: Mutex::default() })
    }

    pub fn root(&self) -> &Path {
        self.session.root()
    }

    pub fn editor(&self) -> &dyn Editor {
        &*self.session.services.editor
    }

    pub fn language(&self) -> &dyn Language {
        &*self.session.services.language
    }

    /// The conversation's. Only the tools that need none are offered where there is none.
    pub fn model(&self) -> Result<&Model, Error> {
        self.model.ok_or_else(|| Error::NoModel(self.session.services.home.settings()))
    }

    /// For work on the side. What it reads never leaves the conversation's provider.
    pub fn fast_model(&self) -> Result<Model, Error> {
        let own = self.model()?;
        let fast = self.settings.endpoints().fast_models(own).into_iter().next();
        Ok(fast.filter(|it| it.provider == own.provider).unwrap_or_else(|| own.clone()))
    }

    pub fn touched(self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.cleared.into_inner().into_iter().collect();
        paths.sort();
        paths
    }

    pub async fn sandbox(&self) -> Result<Arc<Sandbox>, ToolError> {
        let sandbox = self.session.project.sandbox(&self.settings).await;
        Ok(sandbox.map_err(|error| format!("The sandbox could not be set up: {error}."))?)
    }

    /// The real path behind `path`, once the agent may read it.
    pub async fn readable(&self, path: impl AsRef<Path>) -> Result<PathBuf, ToolError> {
        let Place { path, zone } = self.place(path.as_ref(), Access::Read).await?;
        if let Some(warning) = self.concern(zone, Access::Read)
            && !self.cleared.lock().contains(&path)
        {
            let approval =
                Approval::new(Some(self.id), "Read this?", Subject::Read { path: path.clone() });
            let (warning, leaves_sandbox) = (Some(warning.into()), self.is_out_of_bounds(&path));
            self.ask(Approval { warning, leaves_sandbox, ..approval }, None).await?;
        }
        self.editor().look_at(&path).await;
        if self.settings.typescript.enabled {
            self.language().warm(&path);
        }
        self.cleared.lock().insert(path.clone());
        Ok(path)
    }

    /// Like [`Call::readable`], for a file or folder that must exist. The default is the root.
    pub async fn existing(&self, path: Option<&str>) -> Result<PathBuf, ToolError> {
        let path = self.readable(path.unwrap_or(".")).await?;
        let exists = path.exists() || self.editor().buffer(&path).is_some();
        if exists { Ok(path) } else { Err(self.missing(&path)) }
    }

    /// The real path and content of a file that is to be changed.
    pub async fn editable(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<(PathBuf, Option<Vec<u8>>), ToolError> {
        let mut path = self.place(path.as_ref(), Access::Write).await?.path;
        // Planning an edit tells the model about a file's content, as reading does.
        if path.exists() {
            path = self.readable(path).await?;
        }
        self.cleared.lock().insert(path.clone());
        let content = files::view(self.editor(), &path)
            .map_err(|error| self.cannot("change", &path, error))?;
        Ok((path, content))
    }

    /// Says which files a search of `scope` may quote: none that would have needed an approval of its own.
    pub async fn search_filter(
        &self,
        scope: &Path,
    ) -> Result<impl Fn(&Path) -> bool + Send + Sync + use<>, ToolError> {
        let (sandbox, scope) = (self.sandbox().await?, scope.to_owned());
        let cleared = self.place(&scope, Access::Read).await?.zone;
        let unbounded = !self.settings.sandbox.enabled;
        Ok(move |path: &Path| {
            sandbox.classify(path, Access::Read).is_ok_and(|place| match place.zone {
                Zone::Forbidden => false,
                Zone::Secrets => path == scope,
                Zone::Hidden => unbounded || cleared == Zone::Hidden,
                Zone::Inside | Zone::Outside | Zone::Protected => true,
            })
        })
    }

    pub async fn approve_edit(&self, changes: &[Change]) -> Result<(), ToolError> {
        let (mut warning, mut leaves_sandbox) = (None, false);
        for change in changes {
            if self.planning && !change.path.starts_with(self.root().join(PLANS)) {
                return Err(self.cannot(
                    "write",
                    &change.path,
                    format!("plan mode allows writing under {PLANS}/ alone"),
                ));
            }
            if files::unsaved::is_unsaved_elsewhere(&self.session.services.home, &change.path) {
                return Err(self.cannot(
                    "write",
                    &change.path,
                    "it has unsaved changes in another window",
                ));
            }
            let masked =
                |bytes: &Option<Arc<[u8]>>| bytes.as_ref().is_some_and(|it| it.contains_str(MASK));
            if masked(&change.after) && !masked(&change.before) {
                let why = "the new text has the mark of a hidden key where the key itself belongs";
                return Err(self.cannot("write", &change.path, why));
            }
            let zone = self.place(&change.path, Access::Write).await?.zone;
            if let Some(concern) = self.concern(zone, Access::Write) {
                warning = Some(concern.to_owned());
                leaves_sandbox |= self.is_out_of_bounds(&change.path);
            }
        }
        if warning.is_none() && self.settings.approvals.edits == EditMode::Auto {
            return Ok(());
        }
        let subject = Subject::Edit { diffs: changes.iter().map(Change::diff).collect() };
        let approval = Approval::new(Some(self.id), "Make this change?", subject);
        self.ask(Approval { warning, leaves_sandbox, ..approval }, None).await.map(drop)
    }

    pub async fn ask(
        &self,
        approval: Approval,
        always: Option<Remember<'_>>,
    ) -> Result<String, ToolError> {
        self.session.ask(approval, always).await.map_err(|reason| {
            let reason = reason.map(|it| format!(" Reason: {it}")).unwrap_or_default();
            ToolError::Rejected(format!("The user rejected this.{reason}"))
        })
    }

    /// Whether the model has seen `path`, and with other content than `now`.
    pub fn changed_since_seen(&self, path: &Path, now: &[u8]) -> bool {
        self.session.history().seen(path).is_some_and(|seen| seen != files::hash(now))
    }

    pub fn until_aborted<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> impl Future<Output = Result<T, ToolError>> {
        self.cancel
            .run_until_cancelled(Box::pin(work))
            .map(|done| done.ok_or(ToolError::Interrupted))
    }

    pub fn shown(&self, path: &Path) -> String {
        files::shown(path, self.root())
    }

    pub fn cannot(&self, verb: &str, path: &Path, why: impl Display) -> ToolError {
        format!("Cannot {verb} {}: {why}.", self.shown(path)).into()
    }

    pub fn missing(&self, path: &Path) -> ToolError {
        format!("{} does not exist. Use glob to find the right path.", self.shown(path)).into()
    }

    async fn place(&self, path: &Path, access: Access) -> Result<Place, ToolError> {
        let path = files::absolute(self.root(), path);
        match self.sandbox().await?.classify(&path, access) {
            Ok(place) if place.zone == Zone::Forbidden => {
                Err(self.cannot("use", &path, "it belongs to Tenon or to the system"))
            }
            placed => placed.map_err(|error| self.cannot("use", &path, error)),
        }
    }

    fn is_out_of_bounds(&self, path: &Path) -> bool {
        self.settings.sandbox.enabled && !path.starts_with(self.root())
    }

    /// Why the user must be asked, if they must.
    fn concern(&self, zone: Zone, access: Access) -> Option<&'static str> {
        match (zone, access) {
            (Zone::Secrets, _) => Some("It may hold secrets."),
            (Zone::Protected, Access::Write) => {
                Some("It can make programs run outside the sandbox.")
            }
            (Zone::Hidden, _) | (Zone::Outside, Access::Write) if self.settings.sandbox.enabled => {
                Some("It is outside the project.")
            }
            _ => None,
        }
    }
}
