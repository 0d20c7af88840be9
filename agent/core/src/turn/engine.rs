//! A turn that a CLI engine takes. It gets a checkpoint and a verdict like any other.

use std::pin::{Pin, pin};
use std::time::Duration;

use serde_json::{Value, json};
use tenon_acp::{Failure, Incoming, Responder};
use tenon_mcp::Asked;

use super::Turn;
use crate::Error;
use crate::engine::{self, Connection, Engine, Relay};
use crate::language::Verdict;
use crate::log::Body;

/// How long an engine has to wind down after an abort.
const GRACE: Duration = Duration::from_secs(3);

/// Why the engine has stopped working. While it waits, other sessions may change files.
enum Pause {
    Permission(Value, Responder),
    Call(Asked),
    Done(Value),
}

impl Turn {
    pub(super) async fn converse_through(&self, engine: Engine) -> Result<Option<Verdict>, Error> {
        let (session, history) = (&self.session, self.session.history());
        let opening = history.open_turn().first().map_or(0, |it| it.id);
        let messages = history.entries().iter().filter(|it| matches!(it.body, Body::User(_)));
        let last = messages.clone().map(|it| it.id).rfind(|id| *id < opening);
        let latest = messages.map(|it| it.id).next_back();
        drop(history);
        let mut connection = self.until_aborted(Connection::of(session, engine, last)).await??;
        let (mut prompt, mut nudges) = (engine::opening(session, &connection)?, 0);
        connection.last = latest;
        session
            .change_standing(|it| it.engine.link = latest.map(|id| (connection.id.clone(), id)))?;
        loop {
            let mut relay = Relay::new(session);
            let prompted = self.prompt(&mut connection, &mut relay, prompt).await;
            relay.finish()?;
            prompted?;
            let verdict = self.full_check().await?;
            let Some(note) = self.nudge(verdict.as_ref(), &mut nudges)? else {
                connection.rest(session);
                return Ok(verdict);
            };
            prompt = vec![engine::text_block(&note)];
        }
    }

    async fn prompt(
        &self,
        connection: &mut Connection,
        relay: &mut Relay<'_>,
        prompt: Vec<Value>,
    ) -> Result<(), Error> {
        let (peer, params) =
            (connection.peer.clone(), json!({ "sessionId": connection.id, "prompt": prompt }));
        let mut answer = pin!(peer.request("session/prompt", params));
        // It is let go on only once its changes are being watched again.
        let mut release: Box<dyn FnOnce() + Send> = Box::new(|| {});
        loop {
            let mut pause = Err(Error::Aborted);
            let work = async {
                release();
                pause = self.listen(connection, relay, answer.as_mut()).await;
                Ok(())
            };
            self.effects.command(Box::pin(work)).await?;
            release = match pause? {
                Pause::Permission(params, responder) => {
                    let call = relay.call(&params["toolCall"])?;
                    let decided =
                        engine::decide(&self.session, &call, &params["options"], &self.tools);
                    let response = self.until_aborted(decided).await??;
                    Box::new(|| responder.answer(Ok(response)))
                }
                Pause::Call(Asked { name, arguments, answer }) => {
                    let outcome = self.serve(name, &arguments).await?;
                    Box::new(|| drop(answer.send(outcome)))
                }
                Pause::Done(done) => {
                    return match done["stopReason"].as_str().unwrap_or("end_turn") {
                        "end_turn" => Ok(()),
                        "cancelled" => Err(Error::Aborted),
                        why => Err(Error::Failed(format!("The engine stopped early: {why}."))),
                    };
                }
            };
        }
    }

    async fn listen(
        &self,
        connection: &mut Connection,
        relay: &mut Relay<'_>,
        mut answer: Pin<&mut impl Future<Output = Result<Value, Failure>>>,
    ) -> Result<Pause, Error> {
        let seconds = self.settings.engines.timeout_seconds;
        loop {
            tokio::select! {
                biased;
                () = self.cancel.cancelled() => {
                    connection.peer.notify("session/cancel", json!({ "sessionId": connection.id }));
                    tokio::time::timeout(GRACE, answer).await.ok();
                    return Err(Error::Aborted);
                }
                message = connection.inbox.recv() => match message {
                    Some(message) => if let Some(pause) = self.hear(connection, relay, message)? {
                        return Ok(pause);
                    },
                    None => return Err(connection.failure(None).await),
                },
                Some(asked) = connection.bridge.calls.recv() => return Ok(Pause::Call(asked)),
                done = &mut answer => {
                    while let Ok(message) = connection.inbox.try_recv() {
                        self.hear(connection, relay, message)?;
                    }
                    return match done {
                        Ok(done) => Ok(Pause::Done(done)),
                        Err(failure) => Err(connection.failure(Some(failure)).await),
                    };
                }
                () = tokio::time::sleep(Duration::from_secs(seconds.into())), if !relay.is_waiting_for_a_tool() => {
                    let name = connection.engine.name();
                    return Err(Error::Failed(format!("{name} said nothing for {seconds} s, and was ended.")));
                }
            }
        }
    }

    fn hear(
        &self,
        connection: &mut Connection,
        relay: &mut Relay<'_>,
        Incoming { method, params, responder }: Incoming,
    ) -> Result<Option<Pause>, Error> {
        match (method.as_str(), responder) {
            ("session/request_permission", Some(responder)) => {
                return Ok(Some(Pause::Permission(params, responder)));
            }
            (_, Some(responder)) => responder.refuse(&method),
            ("session/update", None) if params["sessionId"] == connection.id => {
                let update = &params["update"];
                relay.take(update)?;
                if ["config_option_update", "current_mode_update"]
                    .iter()
                    .any(|it| update["sessionUpdate"] == *it)
                {
                    connection.options.take_in(update);
                    self.session.change_standing(|it| {
                        it.engine.options.clone_from(&connection.options.all)
                    })?;
                }
            }
            _ => {}
        }
        Ok(None)
    }
}
