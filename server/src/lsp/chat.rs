//! Serves the chat's requests. Each returns at once; what follows arrives as `tenon/event`.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_agent::settings::Overrides;
use tenon_agent::{Agent, Error, Home, SessionInfo};
use tenon_dictation::Voice;
use tokio::sync::Mutex;
use tower_lsp_server::jsonrpc::{self, ErrorCode};
use tower_lsp_server::ls_types::MessageType;
use tower_lsp_server::{Client, LspServiceBuilder};

use super::Backend;
use super::editor::Buffers;
use super::protocol::{
    AnswerParams, ChangesParams, CreateParams, EventNotification, ExportParams, ForkParams,
    LibraryParams, ListParams, MentionsParams, ProjectParams, RootParams, SendParams,
    SessionParams, SetParams, WithdrawParams,
};
use super::{devices, providers, settings, voice};
use crate::typescript::TypeScript;

/// LSP's code for a well-formed request that failed.
pub const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub fn register(service: LspServiceBuilder<Backend>) -> LspServiceBuilder<Backend> {
    let routes = Routes(service)
        .add("tenon/session/create", |cx, it: CreateParams| {
            cx.agent.create(&cx.root(it.root)?, it.model.as_deref())?.snapshot()
        })
        .add("tenon/session/list", |cx, it: ListParams| cx.list(it))
        .add("tenon/session/open", |cx, it: SessionParams| cx.agent.open(&it.session)?.snapshot())
        .add("tenon/session/send", |cx, it: SendParams| cx.agent.open(&it.session)?.send(it.draft))
        .add("tenon/session/withdraw", |cx, it: WithdrawParams| {
            cx.agent.open(&it.session)?.withdraw(it.id)
        })
        .add("tenon/session/resume", |cx, it: SessionParams| cx.agent.open(&it.session)?.resume())
        .add("tenon/session/abort", |cx, it: SessionParams| {
            cx.agent.open(&it.session).map(|it| it.abort())
        })
        .add("tenon/session/answer", |cx, it: AnswerParams| {
            cx.agent.open(&it.session)?.answer(&it.approval, it.answer)
        })
        .add("tenon/session/set", set)
        .add("tenon/session/fork", |cx, it: ForkParams| {
            cx.agent.fork(&it.session, it.turn)?.snapshot()
        })
        .add("tenon/session/changes", |cx, it: ChangesParams| {
            cx.agent.open(&it.session)?.changes(it.turn)
        })
        .add("tenon/session/commands", |cx, it: SessionParams| {
            Ok(cx.agent.open(&it.session)?.commands())
        })
        .add("tenon/session/mentions", |cx, it: MentionsParams| {
            Ok(cx.agent.open(&it.session)?.mentions(&it.query))
        })
        .add("tenon/session/messages", |cx, it: SessionParams| {
            cx.agent.open(&it.session)?.transcripts(false)
        })
        .add("tenon/session/export", |cx, it: ExportParams| {
            cx.agent.open(&it.session)?.export(it.format, false)
        })
        .add("tenon/session/library", |cx, it: SessionParams| {
            cx.agent.open(&it.session)?.library_view()
        })
        .add_slow("tenon/session/changeLibrary", |cx, it: LibraryParams| async move {
            let session = cx.agent.open(&it.session)?;
            let changed =
                tokio::task::spawn_blocking(move || session.change_library(it.change)).await;
            changed.map_err(|error| Error::Failed(error.to_string()))?
        })
        .add_slow("tenon/engines", |cx, it: RootParams| async move {
            cx.agent.engines(cx.root(it.root).ok().as_deref()).await
        })
        .add("tenon/projects", |cx, _: RootParams| cx.agent.projects())
        .add("tenon/projects/set", |cx, it: ProjectParams| {
            cx.agent.set_registered(&it.path, it.registered)
        })
        .add("tenon/settings", settings::view)
        .add("tenon/settings/set", settings::set);
    voice::register(devices::register(providers::register(routes))).0
}

fn set(
    cx: &Context,
    SetParams { session, title, archived, model, thinking, sandbox, option, profile }: SetParams,
) -> Result<(), Error> {
    let session = cx.agent.open(&session)?;
    title.map_or(Ok(()), |it| session.rename(&it))?;
    archived.map_or(Ok(()), |it| session.archive(it))?;
    model.map_or(Ok(()), |it| session.set_model(&it))?;
    thinking.map_or(Ok(()), |it| session.set_thinking(it))?;
    option.map_or(Ok(()), |(id, value)| session.set_option(&id, &value))?;
    profile.map_or(Ok(()), |it| session.set_profile(&it))?;
    sandbox.map_or(Ok(()), |it| session.set_sandbox(it))
}

/// The agent, which starts at the first chat request: the language server needs no store.
pub struct Chat {
    home: Home,
    typescript: Arc<TypeScript>,
    buffers: Arc<Buffers>,
    voice: Arc<Voice>,
    /// Held through each request, which keeps them in the order that they were sent in.
    agent: Arc<Mutex<Option<Arc<Agent>>>>,
}

impl Chat {
    pub fn new(home: Home, typescript: Arc<TypeScript>, buffers: Buffers) -> Self {
        let voice = Voice::new(home.cache.join("voice")).into();
        Self { home, typescript, voice, buffers: buffers.into(), agent: Arc::default() }
    }

    pub async fn shutdown(&self) {
        if let Some(agent) = self.agent.lock().await.take() {
            agent.shutdown().await;
        }
    }

    /// Runs `work` in the order of the calls, where it cannot hold up a language request.
    pub async fn with<T: Send + 'static>(
        self: Arc<Self>,
        folders: Vec<PathBuf>,
        work: impl FnOnce(Context) -> Result<T, Error> + Send + 'static,
    ) -> jsonrpc::Result<T> {
        let mut slot = self.agent.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let agent = slot.clone().map_or_else(|| self.start(), Ok)?;
            *slot = Some(agent.clone());
            work(Context {
                agent,
                folders,
                voice: self.voice.clone(),
                home: self.home.clone(),
                client: self.buffers.client.clone(),
            })
        });
        done.await.map_err(|_| jsonrpc::Error::internal_error())?.map_err(failure)
    }

    fn start(&self) -> Result<Arc<Agent>, Error> {
        let (language, editor) = (self.typescript.clone(), self.buffers.clone());
        let agent = Agent::new(self.home.clone(), Overrides::default(), language, editor)?;
        let (client, warning, mut events) =
            (self.buffers.client.clone(), agent.warning(), agent.subscribe());
        tokio::spawn(async move {
            if let Some(warning) = warning {
                client.show_message(MessageType::WARNING, warning).await;
            }
            while let Some(event) = events.recv().await {
                client.send_notification::<EventNotification>(event).await;
            }
        });
        let follower = agent.clone();
        tokio::spawn(async move { follower.follow().await });
        tokio::spawn(settings::watch(self.home.clone(), self.buffers.client.clone()));
        Ok(agent)
    }
}

pub struct Context {
    pub agent: Arc<Agent>,
    pub home: Home,
    pub client: Client,
    pub voice: Arc<Voice>,
    folders: Vec<PathBuf>,
}

impl Context {
    pub fn root(&self, given: Option<PathBuf>) -> Result<PathBuf, Error> {
        let none = || Error::Invalid("No folder is open. Name one as `root`.".into());
        given.or(self.folders.first().cloned()).ok_or_else(none)
    }

    fn list(
        &self,
        ListParams { root, query, archived }: ListParams,
    ) -> Result<Vec<SessionInfo>, Error> {
        let mut sessions = Vec::new();
        for root in root.map_or(self.folders.clone(), |root| vec![root]) {
            sessions.extend(self.agent.list(
                Some(&root),
                query.as_deref().unwrap_or_default(),
                archived == Some(true),
            )?);
        }
        sessions.sort_by_key(|session| std::cmp::Reverse(session.updated));
        Ok(sessions)
    }
}

pub struct Routes(LspServiceBuilder<Backend>);

impl Routes {
    pub fn add<P, R>(
        self,
        method: &'static str,
        handle: fn(&Context, P) -> Result<R, Error>,
    ) -> Self
    where
        P: DeserializeOwned + Send + 'static,
        R: Serialize + 'static,
    {
        self.route(method, move |chat, folders, params| {
            chat.with(folders, move |cx| handle(&cx, params).map(|result| json!(result)))
        })
    }

    /// For a request that waits on the network or a program. Later requests do not wait for it.
    pub fn add_slow<P, R, F>(self, method: &'static str, handle: fn(Context, P) -> F) -> Self
    where
        P: DeserializeOwned + Send + 'static,
        R: Serialize + 'static,
        F: Future<Output = Result<R, Error>> + Send + 'static,
    {
        self.route(method, move |chat, folders, params| async move {
            let cx = chat.with(folders, Ok).await?;
            handle(cx, params).await.map(|result| json!(result)).map_err(failure)
        })
    }

    fn route<P, F>(
        self,
        method: &'static str,
        handle: impl Fn(Arc<Chat>, Vec<PathBuf>, P) -> F + Copy + Send + Sync + 'static,
    ) -> Self
    where
        P: DeserializeOwned + Send + 'static,
        F: Future<Output = jsonrpc::Result<Value>> + Send + 'static,
    {
        Self(self.0.custom_method(method, move |backend: &Backend, params: Value| {
            let (chat, folders) = (backend.chat.clone(), backend.paths.folders());
            async move {
                // Lua has one value for an empty list and an empty object.
                let params = if params == json!([]) { json!({}) } else { params };
                let params = serde_json::from_value(params).map_err(|error| {
                    jsonrpc::Error::invalid_params(format!("{method}: {error}"))
                })?;
                handle(chat, folders, params).await
            }
        }))
    }
}

fn failure(error: Error) -> jsonrpc::Error {
    let kind = match error {
        Error::Settings(_) => "settings",
        Error::NoModel(_) => "noModel",
        Error::Select(_) | Error::Invalid(_) => "invalid",
        Error::Busy | Error::Elsewhere => "busy",
        _ => "failed",
    };
    jsonrpc::Error {
        code: REQUEST_FAILED,
        message: error.to_string().into(),
        data: Some(json!({ "kind": kind })),
    }
}
