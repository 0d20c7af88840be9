//! Runs the calls that arrive over MCP, through the same path as the model's own.

use std::sync::Arc;

use serde_json::Value;
use tenon_mcp::{Asked, Outcome};
use tenon_models::ToolCall;
use tokio::io::{stdin, stdout};
use tokio_util::sync::CancellationToken;

use super::Turn;
use super::dispatch::Caller;
use crate::{Error, Session, engine, tools};

impl Turn {
    pub(super) async fn serve(&self, name: String, arguments: &Value) -> Result<Outcome, Error> {
        let id = uuid::Uuid::new_v4().to_string();
        let call = ToolCall { id, name, arguments: arguments.to_string(), provider: None };
        let mut result = self.dispatch(&call, Caller::Client).await?.0;
        if !result.diffs.is_empty() {
            self.effects.verdict().await.iter().for_each(|it| result.say(&it.text));
        }
        Ok(engine::outcome(self.session.services.secrets.read().scrub(result)))
    }
}

impl Session {
    /// Serves the TypeScript tools to an MCP client on stdio, until it goes away.
    pub async fn serve_tools(self: &Arc<Self>) -> Result<(), Error> {
        let (offer, mut calls) = engine::offer(&tools::typescript());
        tokio::spawn(offer.serve_on(stdin(), stdout()));
        while let Some(Asked { name, arguments, answer }) = calls.recv().await {
            let turn = Turn::new(
                self.clone(),
                CancellationToken::new(),
                self.settings()?,
                tools::typescript(),
            );
            answer.send(turn.serve(name, &arguments).await?).ok();
        }
        Ok(())
    }
}
