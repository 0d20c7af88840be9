//! `tenon acp`: Tenon's agent for an ACP client. Its sessions are the editors' sessions.

mod approval;
mod files;
mod modes;
mod requests;
mod updates;

use std::collections::HashMap;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use serde_json::{Value, json};
use tenon_acp::{Failure, Incoming, Peer, Responder};
use tenon_agent::log::{Body, Outcome, TurnEnd};
use tenon_agent::settings::Overrides;
use tenon_agent::{Agent, Error, Event, Home, Session, Status, Update};

use self::files::ClientFiles;
use self::updates::Updates;
use crate::typescript::TypeScript;

struct Server {
    agent: Arc<Agent>,
    peer: Peer,
    files: Arc<ClientFiles>,
    attached: HashMap<String, Attached>,
}

/// A session that the client has made or loaded.
struct Attached {
    session: Arc<Session>,
    updates: Updates,
    /// The prompts that wait for the session to come to rest.
    prompts: Vec<Responder>,
    last_end: Option<TurnEnd>,
    /// The mode that the client was last told.
    mode: &'static str,
}

pub async fn main(home: Home) -> anyhow::Result<ExitCode> {
    let connected = Peer::connect(tokio::io::stdin(), tokio::io::stdout()).await;
    let (peer, mut inbox) = connected.context("The client has gone.")?;
    let typescript = Arc::new(TypeScript::new(&home, false));
    let files = Arc::new(ClientFiles::new(peer.clone(), typescript.workspace.clone()));
    let agent = Agent::new(home, Overrides::default(), typescript.clone(), files.clone())?;
    let (mut events, follower) = (agent.subscribe(), agent.clone());
    tokio::spawn(async move { follower.follow().await });
    let mut server = Server { agent, peer, files, attached: HashMap::new() };
    loop {
        tokio::select! {
            biased;
            Some(event) = events.recv() => server.relay(event),
            message = inbox.recv() => match message {
                Some(Incoming { method, params, responder: Some(responder) }) => {
                    let handled = server.handle(&method, &params);
                    // What a request has caused is told before its response.
                    if !matches!(handled, Ok(None)) {
                        std::iter::from_fn(|| events.try_recv().ok()).for_each(|it| server.relay(it));
                    }
                    server.respond(&params, handled, responder);
                }
                Some(Incoming { method, params, .. }) if method == "session/cancel" => {
                    server.find(&params).iter().for_each(|it| it.session.abort());
                }
                Some(_) => {}
                None => break,
            },
        }
    }
    server.agent.shutdown().await;
    typescript.workspace.shutdown().await;
    Ok(ExitCode::SUCCESS)
}

impl Server {
    fn find(&mut self, params: &Value) -> Result<&mut Attached, Error> {
        let id = params["sessionId"].as_str().unwrap_or_default();
        self.attached
            .get_mut(id)
            .ok_or_else(|| Error::Invalid(format!("Session {id} is not loaded.")))
    }

    fn respond(
        &mut self,
        params: &Value,
        handled: Result<Option<Value>, Failure>,
        responder: Responder,
    ) {
        let Some(result) = handled.transpose() else {
            return self
                .find(params)
                .into_iter()
                .zip([responder])
                .for_each(|(it, new)| it.prompts.push(new));
        };
        let id = result.as_ref().ok().and_then(|it| it["sessionId"].as_str()).map(String::from);
        responder.answer(result);
        // A client learns a new session's id from the response, so its commands come after that.
        if let Some(attached) = id.and_then(|id| self.attached.get(&id)) {
            tell(&self.peer, &attached.session, updates::commands(&attached.session));
        }
    }

    fn relay(&mut self, Event { session, update, .. }: Event) {
        let Some(attached) = self.attached.get_mut(&session) else { return };
        let (peer, session) = (&self.peer, &attached.session);
        attached.updates.of(&update).into_iter().for_each(|it| tell(peer, session, it));
        match update {
            Update::ApprovalRequested { approval } => {
                tokio::spawn(approval::ask(peer.clone(), session.clone(), approval));
            }
            Update::Overview { overview } if modes::of(&overview) != attached.mode => {
                attached.mode = modes::of(&overview);
                tell(
                    peer,
                    session,
                    json!({ "sessionUpdate": "current_mode_update", "currentModeId": attached.mode }),
                );
            }
            Update::Entry { entry } => {
                if let Body::TurnEnd(end) = &entry.body {
                    attached.last_end = Some(end.clone());
                }
            }
            Update::Session { info }
                if matches!(info.status, Status::Idle | Status::Interrupted) =>
            {
                self.files.forget();
                attached
                    .prompts
                    .drain(..)
                    .for_each(|it| it.answer(ending(attached.last_end.as_ref())));
            }
            _ => {}
        }
    }
}

fn tell(peer: &Peer, session: &Session, update: Value) {
    peer.notify("session/update", json!({ "sessionId": session.id, "update": update }));
}

fn ending(end: Option<&TurnEnd>) -> Result<Value, Failure> {
    match end {
        Some(TurnEnd { error: Some(error), .. }) => {
            Err(Failure { code: tenon_acp::FAILED, message: error.clone() })
        }
        Some(TurnEnd { outcome: Outcome::Aborted, .. }) => Ok(json!({ "stopReason": "cancelled" })),
        _ => Ok(json!({ "stopReason": "end_turn" })),
    }
}
