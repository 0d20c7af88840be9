//! An engine's process, with one session of its own that mirrors ours.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tenon_acp::{Failure, Inbox, Peer};
use tenon_sandbox::{Complaint, Leashed};

use super::Engine;
use super::bridge::Bridge;
use super::options::Options;
use crate::approval::{Approval, Subject};
use crate::log::Body;
use crate::settings::{self, Remember};
use crate::{Error, Session, bricks, tools};

const PATIENCE: Duration = Duration::from_secs(90);

/// Dropping it ends the process.
pub struct Connection {
    pub engine: Engine,
    pub peer: Peer,
    pub inbox: Inbox,
    pub bridge: Bridge,
    /// The engine's id for its session.
    pub id: String,
    /// The last message of ours that it has been given.
    pub last: Option<i64>,
    pub options: Options,
    pub used: Instant,
    complaint: Option<Complaint>,
}

impl Connection {
    /// One whose session ends with our message `last`, or else is new.
    pub async fn of(session: &Session, engine: Engine, last: Option<i64>) -> Result<Self, Error> {
        clear(session, &engine).await?;
        let kept = session.connection.lock().take();
        let mut connection = match kept.filter(|it| it.last == last && !it.inbox.is_closed()) {
            Some(kept) => kept,
            None => Self::open(session, engine, last).await?,
        };
        // What it has said since is a greeting, or a history that we have.
        while let Ok(message) = connection.inbox.try_recv() {
            connection.options.take_in(&message.params["update"]);
        }
        connection.apply_options(session).await?;
        Ok(connection)
    }

    /// Keeps it for the next turn.
    pub fn rest(mut self, session: &Session) {
        self.used = Instant::now();
        *session.connection.lock() = Some(self).filter(|_| !session.is_closed());
    }

    pub async fn failure(&mut self, failure: Option<Failure>) -> Error {
        let name = self.engine.name().to_owned();
        if failure.as_ref().is_some_and(|it| it.code == tenon_acp::AUTH_REQUIRED) {
            return Error::SignedOut { name, command: self.engine.login().map(Into::into) };
        }
        let said = match self.complaint.take() {
            Some(complaint) => complaint.words().await,
            None => None,
        };
        Error::Failed(match failure.filter(|it| it.code != tenon_acp::GONE) {
            Some(failure) => format!("{name} says: {:.1000}", failure.message),
            None => format!("{name} stopped. {}", said.unwrap_or_default()).trim_end().into(),
        })
    }

    async fn open(session: &Session, engine: Engine, last: Option<i64>) -> Result<Self, Error> {
        let (settings, mut start) =
            (session.settings()?, engine.start(&session.services.home).await?);
        let bridge = Bridge::open(&tools::bridged(session, &settings)?)?;
        start.env.extend((engine.id() == "pi" && cfg!(unix)).then(|| bridge.for_pi()).transpose()?);
        start.env.extend(bricks::environment(session));
        let mut hidden = settings.endpoints().key_variables();
        hidden.retain(|it| !engine.gets_key(it));
        let leashed =
            Leashed { line: start.line, env: start.env, folder: session.root(), hidden: &hidden };
        let (stdout, stdin, complaint) = leashed.spawn()?;
        let connected = Peer::connect(stdout, stdin).await;
        let (peer, inbox) =
            connected.ok_or(Error::Failed(format!("{} stopped.", engine.name())))?;
        let (id, options, used) = (String::new(), Options::default(), Instant::now());
        let mut this = Self {
            engine,
            peer,
            inbox,
            bridge,
            id,
            last: None,
            options,
            used,
            complaint: Some(complaint),
        };

        let client = json!({ "name": "tenon", "version": env!("CARGO_PKG_VERSION") });
        let hello = json!({ "protocolVersion": tenon_acp::VERSION, "clientCapabilities": {}, "clientInfo": client });
        let abilities = this.ask("initialize", hello).await?["agentCapabilities"].take();
        let method = match abilities["sessionCapabilities"]["resume"].is_object() {
            true => Some("session/resume"),
            false => Some("session/load").filter(|_| abilities["loadSession"] == true),
        };
        let params = json!({ "cwd": session.root(), "mcpServers": [this.bridge.server] });
        let link = session.standing()?.engine.link.filter(|it| Some(it.1) == last);
        if let Some((method, (id, _))) = method.zip(link) {
            let mut params = params.clone();
            params["sessionId"] = json!(id);
            if this.ask(method, params).await.is_ok() {
                (this.id, this.last) = (id, last);
                return Ok(this);
            }
        }
        this.id =
            this.ask("session/new", params).await?["sessionId"].as_str().unwrap_or_default().into();
        Ok(this)
    }

    /// The user's choices where there are any, and to begin with a mode that asks.
    async fn apply_options(&mut self, session: &Session) -> Result<(), Error> {
        let chosen = session.standing()?.engine.options.into_iter();
        let mut wanted = Vec::from_iter(chosen.map(|it| (it.id, it.current)));
        let mode = self.engine.mode().filter(|_| wanted.iter().all(|it| it.0 != "mode"));
        wanted.extend(mode.map(|it| ("mode".into(), it.into())));
        for (id, value) in wanted {
            let option = self.options.all.iter().find(|it| it.id == id);
            let is_gone = option.is_none_or(|it| it.choices.iter().all(|it| it.value != value));
            // A mode that cannot be set must stop the turn. Any other choice may lapse.
            if option.is_none_or(|it| it.current != value) && (!is_gone || id == "mode") {
                let (method, params) = self.options.request(&self.id, &id, &value);
                self.options.set(&id, &value);
                self.ask(&method, params).await?;
            }
        }
        session.change_standing(|it| it.engine.options.clone_from(&self.options.all))
    }

    async fn ask(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        match tokio::time::timeout(PATIENCE, self.peer.request(method, params)).await {
            Ok(Ok(answer)) => {
                self.options.take_in(&answer);
                Ok(answer)
            }
            Ok(Err(failure)) => Err(self.failure(Some(failure)).await),
            Err(_) => Err(Error::Failed(format!("{} did not answer.", self.engine.name()))),
        }
    }
}

/// Fails unless the settings, the project's trust and the user all let the engine run.
async fn clear(session: &Session, engine: &Engine) -> Result<(), Error> {
    let (loaded, name) = (session.loaded()?, engine.name());
    if !loaded.settings.engines.enabled {
        return Err(Error::Invalid("CLI engines are switched off: see `engines.enabled`.".into()));
    }
    if !loaded.untrusted.is_empty() {
        let why = "would load the project's servers and hooks itself, so the project needs `/trust` first";
        return Err(Error::Invalid(format!("{name} {why}.")));
    }
    if !engine.asks() && !loaded.settings.engines.accepted.iter().any(|it| it == engine.id()) {
        let claims = vec![format!(
            "{name} runs commands and edits files without asking, with all your rights."
        )];
        let approval = Approval::new(None, &format!("Use {name}?"), Subject::Trust { claims });
        let refusal = format!("{name} never asks. Accept that, or list it in `engines.accepted`.");
        session.ask(approval, None).await.map_err(|_| Error::Invalid(refusal))?;
        let accepted = Remember::Add(&["engines", "accepted"], &[engine.id().into()]);
        settings::remember(&session.services.home, None, accepted)?;
    }
    let notice = format!("{name} runs outside Tenon's sandbox, under its own permissions.");
    let is_told =
        session.history().bodies().any(|it| matches!(it, Body::Report(it) if it.text == notice));
    if is_told { Ok(()) } else { session.report(notice.into()) }
}
