//! Matches tools to the names that hooks, rules and agent files give them.

use crate::library::Item;

/// What hooks and agent files that were written for Claude Code call each tool.
const FOREIGN_NAMES: [(&str, &str); 12] = [
    ("read_file", "Read"),
    ("write_file", "Write"),
    ("edit_file", "Edit"),
    ("bash", "Bash"),
    ("bash_job", "BashOutput"),
    ("glob", "Glob"),
    ("grep", "Grep"),
    ("web_read", "WebFetch"),
    ("web_search", "WebSearch"),
    ("todo", "TodoWrite"),
    ("skill", "Skill"),
    ("agent", "Task"),
];

pub fn foreign_name(name: &str) -> &str {
    FOREIGN_NAMES.iter().find(|it| it.0 == name).map_or(name, |it| it.1)
}

/// Whether `given` names the tool: by either name, or as the MCP server that has it.
pub fn is_called(name: &str, given: &str) -> bool {
    let is_server = given.starts_with("mcp__")
        && name.strip_prefix(given.trim_end_matches("__*")).is_some_and(|it| it.starts_with("__"));
    name == given || foreign_name(name) == given || is_server
}

/// Which of its parent's tools a sub-agent has.
pub struct Selection {
    listed: Option<Vec<String>>,
    barred: Vec<String>,
}

impl Selection {
    pub fn of(role: &Item) -> Self {
        let barred = role.list("disallowedTools").unwrap_or_default();
        // `Bash(rm *)` bars part of a tool. That cannot be enforced, so all of it is barred.
        let barred = barred.iter().map(|it| it.split_once('(').map_or(*it, |it| it.0).into());
        let listed = role.list("tools").map(|it| it.into_iter().map(Into::into).collect());
        Self { listed, barred: barred.collect() }
    }

    /// An MCP tool is reached through the gateway, so listing either brings the other.
    pub fn has(&self, name: &str) -> bool {
        let brings = |given: &String| match name {
            "mcp_search" | "mcp_call" if given.starts_with("mcp__") => true,
            _ => is_called(name, given) || (given == "mcp_call" && name.starts_with("mcp__")),
        };
        self.listed.as_ref().is_none_or(|it| it.iter().any(brings))
            && !self.barred.iter().any(|it| is_called(name, it))
    }
}
