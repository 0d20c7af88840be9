//! The one path of every tool call: validate, hooks, plan, approve, run, verdict, record.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;

use futures::FutureExt;
use futures::future::{BoxFuture, try_join_all};
use serde_json::json;
use tenon_models::ToolCall;

use super::Turn;
use crate::approval::{Approval, Subject};
use crate::event::Update;
use crate::files::ApplyError;
use crate::log::{Body, Note, ToolResult, ToolStatus};
use crate::prompt::instructions;
use crate::tools::mcp::{self, McpCall};
use crate::tools::{self, Action, Call, Definition, Edit, Tool, ToolError};
use crate::{Error, shell};

/// How often an edit is worked out again when its file changes before it can be made.
const MAX_REPLANS: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Caller<'a> {
    Model,
    /// With the id of the script's own call.
    Script(&'a str),
    /// A client over MCP, which shows its calls itself.
    Client,
}

impl Turn {
    /// Runs the calls of one reply. Neighbouring reads run together and writes alone, in order.
    pub(super) async fn run_calls(&self, calls: &[&ToolCall]) -> Result<(), Error> {
        // A sub-agent's changes share the verdict of the call that started it.
        let is_judged = self.session.parent.is_none();
        let changes =
            |call: &&&ToolCall| self.definition(call, Caller::Model).is_ok_and(|tool| tool.changes);
        let last_change = calls.iter().rfind(changes).map(|call| &call.id).filter(|_| is_judged);
        last_change.iter().for_each(|it| self.effects.expect_verdict_after(it));
        let mut touched = Vec::new();
        for group in
            calls.chunk_by(|a, b| !self.runs_alone(a) && !self.runs_alone(b)).collect::<Vec<_>>()
        {
            let running: Vec<_> =
                group.iter().map(|call| self.dispatch(call, Caller::Model)).collect();
            // Results are logged in the order of their calls, whichever finished first.
            for (mut result, paths) in try_join_all(running).await? {
                if last_change == Some(&result.call_id)
                    && let Ok(Some(verdict)) = self.until_aborted(self.effects.verdict()).await
                {
                    result.say(&verdict.text);
                    result.verdict = Some(verdict);
                }
                tracing::debug!("a call has its result");
                self.session.append(Body::ToolResult(result.into()))?;
                touched.extend(paths);
            }
        }
        if is_judged
            && last_change.is_none()
            && let Some(verdict) = self.until_aborted(self.effects.late_verdict()).await?
        {
            self.tell("The verdict on your earlier changes:", verdict)?;
        }
        self.load_instructions(touched)
    }

    pub(super) fn runs_alone(&self, call: &ToolCall) -> bool {
        self.definition(call, Caller::Model).is_ok_and(|tool| tool.runs_alone)
    }

    /// Also returns the paths that the call touched. Boxed, since a script's calls come back here.
    pub(super) fn dispatch<'a>(
        &'a self,
        request: &'a ToolCall,
        caller: Caller<'a>,
    ) -> BoxFuture<'a, Result<(ToolResult, Vec<PathBuf>), Error>> {
        async move {
            tracing::debug!("calling {}", request.name);
            let tool = self
                .definition(request, caller)
                .and_then(|it| it.parse(&self.arguments_for(&it, request)));
            let title = tool.as_ref().map_or_else(
                |_| request.name.clone(),
                |tool| tool.full_title(&self.session.services.store),
            );
            let mut result = ToolResult {
                call_id: request.id.clone(),
                title: title.clone(),
                ..ToolResult::default()
            };
            let started = match caller {
                Caller::Model => Some(Update::ToolStarted { call_id: request.id.clone(), title }),
                Caller::Script(outer) => Some(Update::ToolOutput {
                    call_id: outer.into(),
                    text: format!("… {title:.200}\n"),
                }),
                Caller::Client => None,
            };
            started.into_iter().for_each(|it| self.session.emit(it));

            let call = Call::new(&request.id, &self.session, &self.cancel, self.model.as_ref())?;
            let attempt = async { self.between_hooks(request, &*tool?, &call, &mut result).await };
            let crashed = |_| Err(ToolError::Failed("Tenon hit a bug in this tool.".into()));
            if let Err(error) =
                AssertUnwindSafe(attempt).catch_unwind().await.unwrap_or_else(crashed)
            {
                let (status, why) = match error {
                    ToolError::Failed(why) => (ToolStatus::Error, why),
                    ToolError::Rejected(why) => (ToolStatus::Rejected, why),
                    ToolError::Interrupted => {
                        (ToolStatus::Interrupted, "The user aborted this.".into())
                    }
                };
                result.status = status;
                result.say(&why);
            }
            Ok((result, call.touched()))
        }
        .boxed()
    }

    async fn between_hooks(
        &self,
        request: &ToolCall,
        tool: &dyn Tool,
        call: &Call<'_>,
        result: &mut ToolResult,
    ) -> Result<(), ToolError> {
        // A hook sees an MCP tool under its own name, however it is called.
        let inner = serde_json::from_str::<McpCall>(&request.arguments)
            .ok()
            .filter(|_| request.name == "mcp_call");
        let (name, arguments) = inner
            .map_or((request.name.clone(), request.arguments.clone()), |it| {
                (it.name, json!(it.input).to_string())
            });
        let before = self.tool_hooks(&name, &arguments, None).await?;
        if let Some(why) = before.block {
            return Err(ToolError::Rejected(format!("A hook of the user's blocked this: {why}")));
        } else if before.asks {
            let subject = Subject::Tool { name: name.clone(), arguments: arguments.clone() };
            call.until_aborted(
                call.ask(Approval::new(Some(call.id), "A hook asks: run this?", subject), None),
            )
            .await??;
        }
        self.perform(tool, call, result).await?;
        let after = self.tool_hooks(&name, &arguments, Some(&result.output)).await?;
        for text in before.context.into_iter().chain(after.context).chain(after.block) {
            result.say(&format!("A hook of the user's says: {text}"));
        }
        Ok(())
    }

    async fn perform(
        &self,
        tool: &dyn Tool,
        call: &Call<'_>,
        result: &mut ToolResult,
    ) -> Result<(), ToolError> {
        let mut replans = 0;
        loop {
            let edit = match call.until_aborted(tool.plan(call)).await?? {
                Action::Answer(answer) => {
                    (result.output, result.images) = (answer.text, answer.images);
                    (result.seen, result.todos, result.links) =
                        (answer.seen, answer.todos, answer.links);
                    return Ok(());
                }
                Action::Command(command) => {
                    let approved = call.until_aborted(shell::approve(call, command)).await??;
                    return self.effects.command(approved.run(call, result)).await;
                }
                Action::Mcp(remote, input) => {
                    return self
                        .effects
                        .command(Box::pin(mcp::run(remote, input, call, result)))
                        .await;
                }
                Action::Script(code) => return self.run_script(code, result).await,
                Action::Delegate(task) => return self.delegate(task, call, result).await,
                Action::Direct(_) if call.planning => {
                    return Err(ToolError::Rejected(
                        "Plan mode leaves other sessions alone.".into(),
                    ));
                }
                Action::Direct(direct) => {
                    result.say(&direct(&*self.session.agent()?)?);
                    return Ok(());
                }
                Action::Edit(edit) => edit,
            };
            let Edit { mut changes, remarks, seen } = edit;
            changes.retain(|change| change.before != change.after);
            if changes.is_empty() {
                result.say("Nothing changed: that is already the content.");
                return Ok(());
            }
            call.until_aborted(call.approve_edit(&changes)).await??;
            match self.effects.edit(&changes, result).await? {
                Ok(()) => {
                    remarks.iter().for_each(|remark| result.say(remark));
                    result.seen = seen;
                    return Ok(());
                }
                Err(ApplyError::Stale(_)) if result.diffs.is_empty() && replans < MAX_REPLANS => {
                    replans += 1;
                }
                Err(ApplyError::Stale(path)) => {
                    return Err(call.cannot("write", &path, "somebody else is changing it"));
                }
                Err(ApplyError::Failed(path, why)) => return Err(call.cannot("write", &path, why)),
            }
        }
    }

    fn definition(&self, call: &ToolCall, caller: Caller<'_>) -> Result<Definition, String> {
        let in_script = matches!(caller, Caller::Script(_));
        if in_script && call.name == "classify" {
            return Ok(tools::classifier());
        }
        let tools = || {
            self.tools
                .iter()
                .filter(|it| !in_script || !(it.needs_turn || it.spec.name == "codemode"))
        };
        let find = |name: &str| tools().find(|tool| tool.spec.name == name);
        // An MCP tool that is not listed is still called by its name.
        let found = find(&call.name)
            .or_else(|| find("mcp_call").filter(|_| call.name.starts_with("mcp__")));
        found.cloned().ok_or_else(|| {
            let names: Vec<_> = tools().map(|tool| tool.spec.name.as_str()).collect();
            format!("There is no tool {}. The tools are: {}.", call.name, names.join(", "))
        })
    }

    fn arguments_for(&self, tool: &Definition, call: &ToolCall) -> String {
        match tool.spec.name == call.name {
            true => call.arguments.clone(),
            false => format!(r#"{{ "name": {}, "input": {} }}"#, json!(call.name), call.arguments),
        }
    }

    /// Tells the model the instructions of folders that it has reached for the first time.
    fn load_instructions(&self, mut touched: Vec<PathBuf>) -> Result<(), Error> {
        touched.dedup();
        for found in touched.iter().flat_map(|path| instructions::nested(self.session.root(), path))
        {
            if !self
                .session
                .history()
                .context()
                .notes()
                .any(|it| it.instructions.as_ref() == Some(&found.path))
            {
                let text = format!("These apply to files in their folder:\n{}", found.text);
                let note = Note { instructions: Some(found.path), ..Note::new(&text) };
                self.session.append(Body::Note(note))?;
            }
        }
        Ok(())
    }
}
