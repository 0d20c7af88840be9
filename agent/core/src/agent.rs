//! The way in: creates, lists and opens the sessions of this process.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use tenon_models::{Client, Model, SelectError};
use tenon_store::{Filter, NewSession, SessionRow, Store};
use tokio::sync::mpsc;

use crate::event::{Event, Hub, SessionInfo};
use crate::language::{Editor, Language};
use crate::project::Project;
use crate::secrets::Secrets;
use crate::session::{self, Session};
use crate::settings::{self, Loaded, Overrides, Settings};
use crate::{Error, Home};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(300);

/// What all sessions of a process share.
pub(crate) struct Services {
    pub home: Home,
    pub overrides: Overrides,
    pub store: Store,
    pub hub: Hub,
    pub client: Client,
    pub web: tenon_web::Reader,
    pub secrets: RwLock<Secrets>,
    pub language: Arc<dyn Language>,
    pub editor: Arc<dyn Editor>,
}

impl Services {
    pub fn settings(&self, root: &Path) -> Result<Loaded, Error> {
        let loaded = settings::load(&self.home, root, self.overrides)?;
        self.secrets.write().learn(loaded.settings.endpoints().keys());
        Ok(loaded)
    }

    pub fn new_row(
        &self,
        root: &str,
        model: Option<&str>,
        owner: Option<&str>,
    ) -> Result<SessionRow, Error> {
        let id = uuid::Uuid::new_v4().simple().to_string();
        Ok(self.store.create(NewSession { id: &id[..12], root, model, owner })?)
    }

    /// The model called `name`, or without one the default.
    pub fn model(&self, settings: &Settings, name: Option<&str>) -> Result<Model, Error> {
        settings.endpoints().select(name.or(settings.model.as_deref())).map_err(|error| match error
        {
            SelectError::NoModel => Error::NoModel(self.home.settings()),
            error => Error::Select(error),
        })
    }
}

pub struct Agent {
    services: Arc<Services>,
    sessions: Mutex<HashMap<String, Arc<Session>>>,
    projects: Mutex<HashMap<PathBuf, Arc<Project>>>,
}

impl Agent {
    pub fn new(
        home: Home,
        overrides: Overrides,
        language: Arc<dyn Language>,
        editor: Arc<dyn Editor>,
    ) -> Result<Self, Error> {
        let services = Services {
            store: Store::open(&home.data)?,
            home,
            overrides,
            hub: Hub::default(),
            client: Client::default(),
            web: tenon_web::Reader::new(tenon_sandbox::own_executable()),
            secrets: RwLock::default(),
            language,
            editor,
        };
        Ok(Self {
            services: services.into(),
            sessions: Mutex::default(),
            projects: Mutex::default(),
        })
    }

    /// What the user should be told about this start.
    pub fn warning(&self) -> Option<String> {
        self.services.store.set_aside().map(|path| {
            let path = path.display();
            format!("The session store could not be read, so a new one was started. The old one is at {path}.")
        })
    }

    pub fn client(&self) -> &Client {
        &self.services.client
    }

    /// Every event from now on, of all sessions that this process has opened.
    pub fn subscribe(&self) -> mpsc::UnboundedReceiver<Event> {
        self.services.hub.subscribe()
    }

    /// The settings that apply in a project, or with no project the user's own.
    pub fn settings(&self, root: Option<&Path>) -> Result<Settings, Error> {
        let root = root.map_or(Ok(self.services.home.config.clone()), real_root)?;
        Ok(self.services.settings(&root)?.settings)
    }

    /// The model that a new session in `root` would use.
    pub fn default_model(&self, root: &Path) -> Result<Model, Error> {
        self.services.model(&self.settings(Some(root))?, None)
    }

    /// Without `model`, the session takes the default at its first message.
    pub fn create(&self, root: &Path, model: Option<&str>) -> Result<Arc<Session>, Error> {
        self.load(self.services.new_row(&root_key(root)?, model, None)?)
    }

    /// Copies a session up to the end of `turn`, or of its last finished turn.
    pub fn fork(&self, id: &str, turn: Option<i64>) -> Result<Arc<Session>, Error> {
        self.open(&self.open(id)?.fork(turn)?)
    }

    pub fn open(&self, id: &str) -> Result<Arc<Session>, Error> {
        if let Some(session) = self.sessions.lock().get(id) {
            return Ok(session.clone());
        }
        let row = self.services.store.session(id)?;
        self.load(row.ok_or_else(|| Error::Invalid(format!("There is no session {id}.")))?)
    }

    /// The sessions of `root`, or all, that match `query`, latest first. Those that were left
    /// empty are not listed.
    pub fn list(
        &self,
        root: Option<&Path>,
        query: &str,
        archived: bool,
    ) -> Result<Vec<SessionInfo>, Error> {
        let (store, root) = (&self.services.store, root.map(root_key).transpose()?);
        let rows = store.sessions(&Filter { root: root.as_deref(), archived, query })?;
        let open = self.sessions.lock().clone();
        let infos =
            rows.into_iter().filter(|row| row.head.is_some()).map(|row| match open.get(&row.id) {
                Some(session) => session.info(),
                None => session::info(&row, session::resting_status(store, &row)),
            });
        Ok(infos.collect())
    }

    /// Keeps open sessions up to date with what other processes add to them. It never returns.
    pub async fn follow(&self) {
        loop {
            tokio::time::sleep(FOLLOW_INTERVAL).await;
            for session in self.open_sessions() {
                if let Err(error) = session.refresh() {
                    tracing::warn!("could not follow a session: {error}");
                }
            }
        }
    }

    /// Ends all commands. A turn that is running stays open in the log, and so can be resumed.
    pub async fn shutdown(&self) {
        self.open_sessions().iter().for_each(|session| session.close());
        let projects: Vec<_> = self.projects.lock().values().cloned().collect();
        futures::future::join_all(projects.iter().map(|project| project.close())).await;
    }

    fn open_sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().values().cloned().collect()
    }

    fn project(&self, root: PathBuf) -> Arc<Project> {
        let new = |root: &PathBuf| Project::new(root.clone(), self.services.home.clone()).into();
        self.projects.lock().entry(root).or_insert_with_key(new).clone()
    }

    fn load(&self, row: SessionRow) -> Result<Arc<Session>, Error> {
        let project = self.project(row.root.clone().into());
        let id = row.id.clone();
        let session = Session::load(self.services.clone(), project, row)?;
        Ok(self.sessions.lock().entry(id).or_insert(session.into()).clone())
    }
}

fn real_root(root: &Path) -> Result<PathBuf, Error> {
    let invalid =
        |why: String| Error::Invalid(format!("Cannot work in {}: {why}.", root.display()));
    let real = dunce::canonicalize(root).map_err(|error| invalid(error.to_string()))?;
    if real.is_dir() { Ok(real) } else { Err(invalid("it is not a folder".into())) }
}

fn root_key(root: &Path) -> Result<String, Error> {
    real_root(root)?.into_os_string().into_string().map_err(|_| {
        Error::Invalid(format!("Cannot work in {}: its name is not UTF-8.", root.display()))
    })
}
