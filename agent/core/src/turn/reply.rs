//! Gets one reply from the model and puts it in the log.

use std::collections::HashSet;

use tenon_models::{Block, Model, Progress, Reply, Request, Stop};

use super::Turn;
use crate::Error;
use crate::event::Update;
use crate::log::Body;
use crate::session::{History, Session};

/// The longest call id that every provider accepts.
const MAX_ID_BYTES: usize = 40;

impl Turn {
    pub(super) async fn next_reply(&self) -> Result<Reply, Error> {
        let session = &self.session;
        let history = session.history();
        let epoch = history.epoch().ok_or_else(|| Error::Failed("The log has no epoch.".into()))?;
        let request = Request {
            system: &epoch.system,
            tools: &epoch.tools,
            messages: history.context().messages(),
            thinking: session.standing()?.thinking.unwrap_or(self.settings.thinking),
        };
        let mut progress = |progress: Progress<'_>| {
            session.emit(match progress {
                Progress::Text(text) => Update::Text { text: text.into() },
                Progress::Thinking(text) => Update::Thinking { text: text.into() },
                Progress::Retry { attempt, delay, reason } => Update::Retry {
                    attempt,
                    delay_ms: delay.as_millis() as u64,
                    reason: reason.to_string(),
                },
            });
        };
        let streaming = session.services.client.reply(self.model()?, &request, &mut progress);
        match self.until_aborted(streaming).await.and_then(|reply| Ok(reply?)) {
            Ok(mut reply) => {
                make_calls_replayable(&mut reply, &history);
                // While this copy lives, adding to the log would copy all of it.
                drop(history);
                session.append(Body::Assistant(reply.clone()))?;
                Ok(reply)
            }
            Err(error) => {
                // What the user has read stays in the conversation.
                session.log_streamed(None, Stop::Interrupted)?;
                Err(error)
            }
        }
    }
}

/// Asks the model one thing beside the conversation.
pub async fn aside(
    session: &Session,
    model: &Model,
    system: &str,
    text: &str,
) -> Result<String, Error> {
    let request = Request { thinking: model.light_thinking(), ..Request::question(system, text) };
    let reply = session.services.client.reply(model, &request, &mut |_| {}).await?;
    session.append(Body::Spent { usage: reply.usage })?;
    Ok(reply.text())
}

/// Servers leave ids out or use them again, and models invent names. A provider would refuse
/// either in every later request.
fn make_calls_replayable(reply: &mut Reply, history: &History) {
    let mut used: HashSet<String> = history.context().calls().map(|call| call.id.clone()).collect();
    for block in &mut reply.blocks {
        let Block::ToolCall(call) = block else { continue };
        if call.id.is_empty() || call.id.len() > MAX_ID_BYTES || !used.insert(call.id.clone()) {
            call.id = format!("call_{}", uuid::Uuid::new_v4().simple());
        }
        let fit = |it: char| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' };
        call.name = call.name.chars().map(fit).take(64).collect();
        if call.name.is_empty() {
            call.name = "unnamed".into();
        }
    }
}
