//! Runs a sub-agent: a session of its own, within its parent's turn and rights.

use futures::FutureExt;
use futures::future::BoxFuture;
use tenon_models::Model;

use super::Turn;
use crate::library::{Item, Kind};
use crate::log::{Body, ToolResult, UserMessage};
use crate::tools::{Call, Selection, Task, ToolError};
use crate::{Error, prompt};

impl Turn {
    /// Boxed, since a turn's future cannot hold another.
    pub(super) fn delegate<'a>(
        &'a self,
        task: Task,
        call: &'a Call<'_>,
        result: &'a mut ToolResult,
    ) -> BoxFuture<'a, Result<(), ToolError>> {
        async move {
            let library = self.session.library()?;
            let role = library.find(Kind::Agent, &task.agent)?;
            let child = self.session.child(
                &result.call_id,
                &result.title,
                call.planning || role.field("permissionMode") == Some("plan"),
                Selection::of(role),
            )?;
            let level =
                role.field("thinking_level").and_then(|it| serde_json::from_value(it.into()).ok());
            level
                .or(self.session.standing()?.thinking)
                .into_iter()
                .try_for_each(|it| child.set_thinking(it))?;

            let tools =
                self.tools.iter().filter(|it| !it.needs_turn && child.has_tool(&it.spec.name));
            let turn = Turn {
                session: child.clone(),
                cancel: self.cancel.child_token(),
                settings: self.settings.clone(),
                model: Some(model_for(role, call)?),
                tools: tools.cloned().collect(),
                effects: self.effects.clone(),
            };
            child.append(Body::User(UserMessage { relayed: true, ..task.prompt.into() }))?;
            turn.begin_epoch(prompt::for_sub_agent(&self.system(), &role.body))?;
            let answer = turn.work().await;
            child.jobs.stop_all();
            result.trace = Some(child.take_trace());
            self.session.append(Body::Spent { usage: child.history().spent })?;
            result.say(&answer?);
            Ok(())
        }
        .boxed()
    }

    async fn work(&self) -> Result<String, Error> {
        loop {
            let reply = self.reply_within_window().await?;
            let calls: Vec<_> = reply.calls().collect();
            if calls.is_empty() {
                return Ok(Some(reply.text())
                    .filter(|it| !it.trim().is_empty())
                    .unwrap_or("(It gave no answer.)".into()));
            }
            self.run_calls(&calls).await?;
        }
    }
}

/// Another agent's aliases name no model here: `haiku` is the fast one, and the rest inherit.
fn model_for(role: &Item, call: &Call<'_>) -> Result<Model, Error> {
    match role.field("model") {
        Some("fast" | "haiku") => call.fast_model(),
        name => name
            .and_then(|it| call.settings.endpoints().select(Some(it)).ok())
            .map_or_else(|| call.model().cloned(), Ok),
    }
}
