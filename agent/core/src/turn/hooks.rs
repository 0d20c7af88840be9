//! Runs the user's hooks, in Claude Code's format: JSON on stdin, and exit code 2 to block.

use std::time::Duration;

use serde_json::{Value, json};
use tenon_sandbox::{Ending, Mode, Request};

use super::Turn;
use crate::Error;
use crate::log::{Body, Note};
use crate::settings::Hook;
use crate::tools::{self, ToolError};

#[derive(Default)]
pub(super) struct Said {
    /// Why the action may not go on.
    pub block: Option<String>,
    /// The user must approve it.
    pub asks: bool,
    /// For the model to read.
    pub context: Vec<String>,
}

impl Turn {
    /// `PreToolUse`, or with the call's output `PostToolUse`.
    pub(super) async fn tool_hooks(
        &self,
        name: &str,
        arguments: &str,
        output: Option<&str>,
    ) -> Result<Said, ToolError> {
        let event = if output.is_some() { "PostToolUse" } else { "PreToolUse" };
        let theirs = tools::foreign_name(name);
        let fields = || {
            let mut input: serde_json::Map<_, _> =
                serde_json::from_str(arguments).unwrap_or_default();
            let path = input
                .get("path")
                .and_then(Value::as_str)
                .map(|it| json!(self.session.root().join(it)));
            let renamed = [
                ("file_path", path),
                ("old_string", input.get("old_text").cloned()),
                ("new_string", input.get("new_text").cloned()),
            ];
            input.extend(renamed.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
            json!({ "tool_name": theirs, "tool_input": input, "tool_response": output })
        };
        self.hooks(event, &[name, theirs], fields).await
    }

    /// The hooks for a start and for a prompt. Either may add context, and the second may block.
    pub(super) async fn opening_hooks(&self, is_first: bool) -> Result<(), Error> {
        let history = self.session.history();
        let opening = history.open_turn().first().cloned();
        let source = if history.turns().count() > 1 { "resume" } else { "startup" };
        drop(history);
        let mut said = Said::default();
        if is_first {
            said.context = self
                .hooks("SessionStart", &[source], || json!({ "source": source }))
                .await?
                .context;
        }
        if let Some(Body::User(message)) = opening.as_ref().map(|it| &it.body) {
            let more =
                self.hooks("UserPromptSubmit", &[], || json!({ "prompt": message.text })).await?;
            if let Some(why) = more.block {
                // The model must not read it in a later turn either.
                let report = Body::Command { text: "(blocked by a hook)".into() };
                self.session.append_after(opening.as_ref().and_then(|it| it.parent), report)?;
                return Err(Error::Failed(format!(
                    "A hook blocked this message: {why}\n\n{}",
                    message.text
                )));
            }
            said.context.extend(more.context);
        }
        said.context.iter().try_for_each(|text| self.session.append(Body::Note(Note::new(text))))
    }

    /// Says whether a hook sent the model back to work.
    pub(super) async fn stop_hooks(&self, is_again: bool) -> Result<bool, Error> {
        let Some(why) =
            self.hooks("Stop", &[], || json!({ "stop_hook_active": is_again })).await?.block
        else {
            return Ok(false);
        };
        self.session
            .append(Body::Note(Note::new(&format!(
                "A hook of the user's says that you are not done: {why}"
            ))))
            .map(|()| true)
    }

    /// A matcher must fit one of `subjects`, if there are any.
    async fn hooks(
        &self,
        event: &str,
        subjects: &[&str],
        fields: impl Fn() -> Value,
    ) -> Result<Said, ToolError> {
        let mut said = Said::default();
        if !self.settings.hooks.contains_key(event) {
            return Ok(said);
        }
        // Read afresh, since trust in a project's hook ends when its script changes.
        let settings = self.session.settings()?;
        let groups = settings
            .hooks
            .get(event)
            .into_iter()
            .flatten()
            .filter(|group| subjects.is_empty() || self.fits(&group.matcher, subjects));
        for hook in
            groups.flat_map(|it| &it.hooks).filter(|it| !it.command.is_empty()).collect::<Vec<_>>()
        {
            let mut input = fields();
            (input["hook_event_name"], input["session_id"], input["cwd"]) =
                (json!(event), json!(self.session.id), json!(self.session.root()));
            let run = Box::pin(async {
                self.run_hook(hook, event, &input, &mut said)
                    .await
                    .map_err(|it| format!("A hook could not run: {it}.").into())
            });
            self.effects
                .command(async {
                    self.cancel
                        .run_until_cancelled(run)
                        .await
                        .unwrap_or(Err(ToolError::Interrupted))
                })
                .await?;
        }
        Ok(said)
    }

    fn fits(&self, matcher: &str, subjects: &[&str]) -> bool {
        let pattern = if matches!(matcher, "" | "*") { ".*" } else { matcher };
        let Ok(pattern) = regex::Regex::new(&format!("^(?:{pattern})$")) else {
            self.session.notice(format!("A hook did not run: its matcher `{matcher}` cannot be read as a regular expression."));
            return false;
        };
        subjects.iter().any(|name| pattern.is_match(name))
    }

    async fn run_hook(
        &self,
        hook: &Hook,
        event: &str,
        input: &Value,
        said: &mut Said,
    ) -> std::io::Result<()> {
        let files = tempfile::tempdir()?;
        let [stdin, stderr] = ["in", "err"].map(|it| files.path().join(it));
        std::fs::write(&stdin, input.to_string())?;
        let [from, to] = [&stdin, &stderr]
            .map(|it| format!("'{}'", it.to_string_lossy().replace('\'', r"'\''")));
        let line = format!("exec <{from} 2>{to}\n{}", hook.command);
        let timeout = Some(Duration::from_secs(hook.timeout.unwrap_or(60)));
        let sandbox = self.session.project.sandbox(&self.settings).await?;
        let process = sandbox.spawn(Request {
            line: &line,
            mode: Mode::Unconfined,
            timeout,
            ask: None,
            env: vec![("CLAUDE_PROJECT_DIR".into(), self.session.root().into())],
            revealed: Vec::new(),
        })?;
        let (ending, output) = (process.wait().await.ending, process.read());
        let complaint = crate::files::text::read_regular(&stderr, 64 << 10).unwrap_or_default();
        let complaint = String::from_utf8_lossy(&complaint).trim().to_owned();
        match (ending, serde_json::from_str::<Value>(&output).ok().filter(Value::is_object)) {
            (Ending::Exited(0), Some(answer)) => said.take_in(&answer),
            (Ending::Exited(0), None) if matches!(event, "SessionStart" | "UserPromptSubmit") => {
                said.context.extend(Some(output).filter(|it| !it.trim().is_empty()));
            }
            (Ending::Exited(0), None) => {}
            (Ending::Exited(2), _) => said.block = Some(complaint),
            (Ending::Exited(code), _) => {
                self.session.notice(format!("A {event} hook failed with code {code}. {complaint}"))
            }
            _ => self.session.notice(format!("A {event} hook timed out: {}", hook.command)),
        }
        Ok(())
    }
}

impl Said {
    /// A hook can make things stricter. Its `allow` skips no approval.
    fn take_in(&mut self, answer: &Value) {
        let more = &answer["hookSpecificOutput"];
        if answer["decision"] == "block" || more["permissionDecision"] == "deny" {
            self.block = Some(
                more["permissionDecisionReason"]
                    .as_str()
                    .or(answer["reason"].as_str())
                    .unwrap_or_default()
                    .into(),
            );
        }
        self.asks |= more["permissionDecision"] == "ask";
        self.context.extend(more["additionalContext"].as_str().map(String::from));
    }
}
