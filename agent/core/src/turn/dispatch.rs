//! The one path of every tool call: validate, plan, approve, run, verdict, record.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;

use futures::FutureExt;
use futures::future::try_join_all;
use tenon_models::ToolCall;

use super::Turn;
use crate::event::Update;
use crate::files::ApplyError;
use crate::log::{Body, Note, ToolResult, ToolStatus};
use crate::prompt::instructions;
use crate::tools::{Action, Call, Definition, Edit, Tool, ToolError};
use crate::{Error, shell};

/// How often an edit is worked out again when its file changes before it can be made.
const MAX_REPLANS: usize = 3;

impl Turn {
    /// Runs the calls of one reply. Neighbouring reads run together and writes alone, in order.
    pub(super) async fn run_calls(&self, calls: &[&ToolCall]) -> Result<(), Error> {
        let writes = |call: &ToolCall| self.definition(call).is_ok_and(|tool| tool.writes);
        let last_write = calls.iter().rfind(|call| writes(call)).map(|call| &call.id);
        let mut touched = Vec::new();
        for group in calls.chunk_by(|a, b| !writes(a) && !writes(b)).collect::<Vec<_>>() {
            let running: Vec<_> = group
                .iter()
                .map(|call| self.dispatch(call, last_write == Some(&call.id)))
                .collect();
            // Results are logged in the order of their calls, whichever finished first.
            for (result, paths) in try_join_all(running).await? {
                self.session.append(Body::ToolResult(result))?;
                touched.extend(paths);
            }
        }
        if last_write.is_none()
            && let Some(verdict) = self.until_aborted(self.effects.late_verdict()).await?
        {
            self.tell("The verdict on your earlier changes:", verdict)?;
        }
        self.load_instructions(touched)
    }

    /// Also returns the paths that the call touched.
    async fn dispatch(
        &self,
        request: &ToolCall,
        with_verdict: bool,
    ) -> Result<(ToolResult, Vec<PathBuf>), Error> {
        tracing::debug!("calling {}", request.name);
        let tool = self.definition(request).and_then(|it| it.parse(&request.arguments));
        let title = tool.as_ref().map_or_else(|_| request.name.clone(), |tool| tool.title());
        let mut result = ToolResult { call_id: request.id.clone(), title, ..ToolResult::default() };
        let (call_id, title) = (result.call_id.clone(), result.title.clone());
        self.session.emit(Update::ToolStarted { call_id, title });

        let call = Call::new(&request.id, &self.session, &self.cancel, &self.model)?;
        let attempt = async { self.perform(&*tool?, &call, &mut result).await };
        let crashed = |_| Err(ToolError::Failed("Tenon hit a bug in this tool.".into()));
        if let Err(error) = AssertUnwindSafe(attempt).catch_unwind().await.unwrap_or_else(crashed) {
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
        if with_verdict && let Ok(Some(verdict)) = self.until_aborted(self.effects.verdict()).await
        {
            result.say(&verdict.text);
            result.verdict = Some(verdict);
        }
        tracing::debug!("{} has its result", request.name);
        Ok((result, call.touched()))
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

    fn definition(&self, call: &ToolCall) -> Result<&Definition, String> {
        self.tools.iter().find(|tool| tool.spec.name == call.name).ok_or_else(|| {
            let names: Vec<_> = self.tools.iter().map(|tool| tool.spec.name.as_str()).collect();
            format!("There is no tool {}. The tools are: {}.", call.name, names.join(", "))
        })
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
