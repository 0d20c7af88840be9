//! The `glob` tool.

use async_trait::async_trait;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::walk::{self, Pattern};
use super::{Action, Call, Definition, Tool, ToolError};

const MAX_PATHS: usize = 200;

#[derive(Deserialize, JsonSchema)]
struct Glob {
    pattern: String,
    /// The folder to search; the project by default
    path: Option<String>,
}

pub fn definition() -> Definition {
    Definition::reading::<Glob>("glob", include_str!("descriptions/glob.md"))
}

#[async_trait]
impl Tool for Glob {
    fn title(&self) -> String {
        format!("Find {}", self.pattern)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let folder = call.existing(self.path.as_deref()).await?;
        let pattern = Pattern::new(&self.pattern, &folder)?;
        let cancel = call.cancel.clone();
        let mut paths = super::blocking(move || {
            let found = Mutex::new(Vec::new());
            let found_ref = &found;
            walk::files(&folder, Some(&pattern), &cancel, || {
                |path| found_ref.lock().push(path.to_owned())
            });
            found.into_inner()
        })
        .await?;
        if paths.is_empty() {
            return Ok(Action::text("No files match.".into()));
        }
        paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        let mut lines: Vec<_> = paths.iter().take(MAX_PATHS).map(|it| call.shown(it)).collect();
        if paths.len() > MAX_PATHS {
            lines.push(format!(
                "({} more files match. Narrow the pattern.)",
                paths.len() - MAX_PATHS
            ));
        }
        Ok(Action::text(lines.join("\n")))
    }
}
