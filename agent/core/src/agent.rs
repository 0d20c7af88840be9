//! The way in: creates, lists and opens the sessions of this process.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use tenon_models::{Client, Model, SelectError};
use tenon_store::{Filter, NewSession, SessionRow, Store};
use tokio::sync::mpsc;
use tokio_util::task::TaskTracker;

use crate::event::{Event, Hub, SessionInfo};
use crate::language::{Editor, Language};
use crate::project::Project;
use crate::secrets::Secrets;
use crate::session::{self, Session};
use crate::settings::{self, Loaded, Overrides, Settings};
use crate::{DeviceRow, EngineInfo, Error, Home, MAIN, engine, files};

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
    pub agent: Weak<Agent>,
    /// A task for each session that is running.
    pub drivers: TaskTracker,
    /// What the last scan found.
    pub devices: Mutex<Vec<DeviceRow>>,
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
    pub(crate) services: Arc<Services>,
    sessions: Mutex<HashMap<String, Arc<Session>>>,
    projects: Mutex<HashMap<(PathBuf, bool), Arc<Project>>>,
}

impl Agent {
    pub fn new(
        home: Home,
        overrides: Overrides,
        language: Arc<dyn Language>,
        editor: Arc<dyn Editor>,
    ) -> Result<Arc<Self>, Error> {
        let (store, drivers) = (Store::open(&home.data)?, TaskTracker::new());
        drivers.close();
        Ok(Arc::new_cyclic(|agent| {
            let services = Services {
                agent: agent.clone(),
                hub: Hub::default(),
                client: Client::default(),
                web: tenon_web::Reader::new(tenon_sandbox::own_executable()),
                secrets: RwLock::default(),
                devices: Mutex::default(),
                store,
                drivers,
                home,
                overrides,
                language,
                editor,
            };
            Self {
                services: services.into(),
                sessions: Mutex::default(),
                projects: Mutex::default(),
            }
        }))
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
        let root = root
            .filter(|it| *it != MAIN)
            .map_or(Ok(self.services.home.config.clone()), real_root)?;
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
        let known = self.sessions.lock().get(id).cloned();
        if let Some(session) = known {
            if !session.project.is_main
                || session.is_driving()
                || session.root() == self.main_folder()?
            {
                return Ok(session);
            }
            // The main chat's folder has been changed.
            self.sessions.lock().remove(id);
            session.close();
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
        let root = root.map(root_key).transpose()?;
        Ok(self.infos(self.services.store.sessions(&Filter {
            root: root.as_deref(),
            archived,
            query,
        })?))
    }

    /// Like [`Agent::list`], but any one word is enough, and the best match comes first.
    pub(crate) fn search(
        &self,
        root: Option<&Path>,
        query: &str,
        in_messages: bool,
    ) -> Result<Vec<SessionInfo>, Error> {
        if !query.contains(char::is_alphanumeric) {
            return self.list(root, "", false);
        }
        let root = root.map(root_key).transpose()?;
        Ok(self.infos(self.services.store.search(root.as_deref(), query, in_messages)?))
    }

    /// A session that no list shows, for using a project's tools without a conversation.
    pub fn unlisted(&self, root: &Path) -> Result<Arc<Session>, Error> {
        let row = self.services.new_row(&root_key(root)?, None, Some(""))?;
        let mut session = Session::load(self.services.clone(), self.project(&row.root)?, row)?;
        session.is_unlisted = true;
        Ok(session.into())
    }

    pub async fn engines(&self, root: Option<&Path>) -> Result<Vec<EngineInfo>, Error> {
        let engines = engine::all(&self.settings(root)?);
        Ok(futures::future::join_all(engines.iter().map(|it| it.info(&self.services.home))).await)
    }

    pub fn abort_all(&self) {
        self.open_sessions().iter().for_each(|session| session.abort());
    }

    /// Resolves once this process runs no session.
    pub async fn until_idle(&self) {
        self.services.drivers.wait().await;
    }

    /// Keeps open sessions up to date with what other processes add to them, and fires schedules.
    /// It never returns.
    pub async fn follow(&self) {
        loop {
            tokio::time::sleep(FOLLOW_INTERVAL).await;
            if let Err(error) = self.fire_schedules() {
                tracing::warn!("could not fire a schedule: {error}");
            }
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

    fn infos(&self, rows: Vec<SessionRow>) -> Vec<SessionInfo> {
        let open = self.sessions.lock().clone();
        let infos =
            rows.into_iter().filter(|row| row.head.is_some()).map(|row| match open.get(&row.id) {
                Some(session) => session.info(),
                None => session::info(&row, session::resting_status(&self.services.store, &row)),
            });
        infos.collect()
    }

    fn main_folder(&self) -> Result<PathBuf, Error> {
        let chosen = self.settings(None).ok().and_then(|it| it.main_chat.directory);
        let home = std::env::home_dir().unwrap_or_default();
        let folder = files::absolute(&home, &chosen.unwrap_or("tenon-chat".into()));
        std::fs::create_dir_all(&folder).ok();
        real_root(&folder)
    }

    fn project(&self, key: &str) -> Result<Arc<Project>, Error> {
        let place = if key == MAIN { (self.main_folder()?, true) } else { (key.into(), false) };
        let new = |(root, is_main): &(PathBuf, bool)| {
            Project::new(root.clone(), *is_main, self.services.home.clone()).into()
        };
        Ok(self.projects.lock().entry(place).or_insert_with_key(new).clone())
    }

    fn load(&self, row: SessionRow) -> Result<Arc<Session>, Error> {
        let project = self.project(&row.root)?;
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

pub(crate) fn root_key(root: &Path) -> Result<String, Error> {
    if root == MAIN {
        return Ok(MAIN.into());
    }
    real_root(root)?.into_os_string().into_string().map_err(|_| {
        Error::Invalid(format!("Cannot work in {}: its name is not UTF-8.", root.display()))
    })
}
