//! The `bash` tool, and `bash_job` for commands that it left in the background.

use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Action, Call, Definition, Tool, ToolError};
use crate::shell::Command;

const DEFAULT_SECONDS: f64 = 120.0;
const MAX_SECONDS: f64 = 3600.0;

#[derive(Deserialize, JsonSchema)]
struct Bash {
    command: String,
    /// In seconds; 120 by default
    timeout: Option<f64>,
    #[serde(default)]
    background: bool,
    /// Ask the user to run it outside the sandbox, after the sandbox has stopped it
    #[serde(default)]
    unsandboxed: bool,
}

pub fn definition() -> Definition {
    Definition::writing::<Bash>("bash", include_str!("descriptions/bash.md"))
}

#[async_trait]
impl Tool for Bash {
    fn title(&self) -> String {
        format!("Run {}", self.command)
    }

    async fn plan(&self, _: &Call<'_>) -> Result<Action, ToolError> {
        if self.command.trim().is_empty() {
            return Err("The command is empty.".to_owned().into());
        }
        Ok(Action::Command(Command {
            line: self.command.clone(),
            timeout: seconds(self.timeout.filter(|it| *it > 0.0).unwrap_or(DEFAULT_SECONDS)),
            background: self.background,
            unsandboxed: self.unsandboxed,
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Job {
    id: usize,
    /// Seconds to wait for it to end
    wait: Option<f64>,
    #[serde(default)]
    stop: bool,
}

pub fn job() -> Definition {
    Definition::writing::<Job>("bash_job", include_str!("descriptions/bash_job.md"))
}

#[async_trait]
impl Tool for Job {
    fn title(&self) -> String {
        format!("{} job {}", if self.stop { "Stop" } else { "Look at" }, self.id)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let wait = seconds(self.wait.unwrap_or(0.0));
        Ok(Action::text(call.session.jobs.look(self.id, wait, self.stop).await?))
    }
}

fn seconds(count: f64) -> Duration {
    Duration::from_secs_f64(count.clamp(0.0, MAX_SECONDS))
}
