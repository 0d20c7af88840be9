//! Turns events and entries into ACP's session updates.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};
use tenon_agent::log::{Body, Entry, FileDiff, ToolResult, ToolStatus};
use tenon_agent::{Session, Update, fenced};
use tenon_models::{Block, ToolCall};

const OUTPUT_TAIL: usize = 8 << 10;

#[derive(Default)]
pub struct Updates {
    /// The calls that have no result yet, each with the end of its output.
    calls: HashMap<String, (ToolCall, String)>,
}

impl Updates {
    pub fn of(&mut self, update: &Update) -> Vec<Value> {
        match update {
            Update::Text { text } => vec![chunk("agent_message", text)],
            Update::Thinking { text } => vec![chunk("agent_thought", text)],
            Update::Notice { text } | Update::Retry { reason: text, .. } => vec![remark(text)],
            Update::ToolStarted { call_id, title } => vec![self.started(call_id, title)],
            Update::ToolOutput { call_id, text } => Vec::from_iter(self.calls.get_mut(call_id).map(|(_, output)| {
                *output += text;
                output.drain(..output.ceil_char_boundary(output.len().saturating_sub(OUTPUT_TAIL)));
                json!({ "sessionUpdate": "tool_call_update", "toolCallId": call_id, "content": [plain(output)] })
            })),
            Update::Overview { overview } => Vec::from_iter(overview.context_window.map(|size| {
                let cost = overview.spent.cost.map(|amount| json!({ "amount": amount, "currency": "USD" }));
                json!({ "sessionUpdate": "usage_update", "used": overview.context_tokens, "size": size, "cost": cost })
            })),
            Update::Session { info } => vec![json!({ "sessionUpdate": "session_info_update", "title": info.title })],
            Update::Entry { entry } => self.entry(&entry.body),
            _ => Vec::new(),
        }
    }

    fn started(&self, id: &str, title: &str) -> Value {
        let call = self.calls.get(id).map(|it| &it.0);
        let kind = match call.map_or("", |it| &it.name) {
            "read_file" | "diagnostics" | "skill" => "read",
            "edit_file" | "write_file" | "rename" => "edit",
            "glob" | "grep" | "definition" | "references" => "search",
            "bash" | "bash_job" | "codemode" => "execute",
            "web_search" | "web_read" => "fetch",
            _ => "other",
        };
        let input = call.and_then(|it| it.arguments.parse::<Value>().ok());
        json!({ "sessionUpdate": "tool_call", "toolCallId": id, "title": title, "kind": kind, "status": "in_progress", "rawInput": input })
    }

    /// What an entry adds to what has been streamed.
    fn entry(&mut self, body: &Body) -> Vec<Value> {
        match body {
            Body::Assistant(reply) => {
                self.calls
                    .extend(reply.calls().map(|it| (it.id.clone(), (it.clone(), String::new()))));
                Vec::new()
            }
            Body::ToolResult(result) => {
                self.calls.remove(&result.call_id);
                let plan = result.todos.as_ref().map(|todos| {
                    let status = |it| ["pending", "in_progress", "completed"][it as usize];
                    let entries = todos.iter().map(|it| json!({ "content": it.text, "priority": "medium", "status": status(it.status) }));
                    json!({ "sessionUpdate": "plan", "entries": Vec::from_iter(entries) })
                });
                [ended(result)].into_iter().chain(plan).collect()
            }
            Body::Report(report) => {
                let patches = report
                    .diffs
                    .iter()
                    .map(|it| format!("{}\n{}", it.path.display(), fenced("diff", &it.patch)));
                vec![remark(&(String::from_iter(patches) + &report.text))]
            }
            Body::TurnEnd(end) => end.verdict.iter().map(|it| remark(&it.text)).collect(),
            _ => Vec::new(),
        }
    }
}

pub fn replay(entries: &[Arc<Entry>]) -> impl Iterator<Item = Value> {
    let mut updates = Updates::default();
    entries.iter().flat_map(move |entry| {
        let said = |block: &Block| match block {
            Block::Text { text, .. } => Some(chunk("agent_message", text)),
            Block::Thinking { text, .. } => Some(chunk("agent_thought", text)),
            Block::ToolCall(_) => None,
        };
        let streamed = match &entry.body {
            Body::User(message) => vec![chunk("user_message", &message.text)],
            Body::Command { text } => vec![chunk("user_message", text)],
            Body::Assistant(reply) => reply.blocks.iter().filter_map(said).collect(),
            Body::ToolResult(result) => vec![updates.started(&result.call_id, &result.title)],
            _ => Vec::new(),
        };
        [streamed, updates.entry(&entry.body)].concat()
    })
}

pub fn commands(session: &Session) -> Value {
    let commands = session.commands().into_iter().filter(|it| it.name != "engine").map(|it| {
        let input = Some(json!({ "hint": it.arguments })).filter(|_| !it.arguments.is_empty());
        json!({ "name": it.name, "description": it.description, "input": input })
    });
    json!({ "sessionUpdate": "available_commands_update", "availableCommands": Vec::from_iter(commands) })
}

fn ended(result: &ToolResult) -> Value {
    let images = result.images.iter();
    let images = images.map(|it| json!({ "type": "content", "content": { "type": "image", "mimeType": it.media_type, "data": it.data } }));
    json!({
        "sessionUpdate": "tool_call_update",
        "toolCallId": result.call_id,
        "status": if result.status == ToolStatus::Ok { "completed" } else { "failed" },
        "content": Vec::from_iter(result.diffs.iter().flat_map(hunks).chain([plain(&result.output)]).chain(images)),
        "locations": Vec::from_iter(result.diffs.iter().map(|it| json!({ "path": it.path }))),
    })
}

/// ACP wants both sides of a change as texts.
pub fn hunks(diff: &FileDiff) -> Vec<Value> {
    let hunk = |hunk: &str| {
        let side = |mark| {
            String::from_iter(
                hunk.split_inclusive('\n').skip(1).filter_map(|it| it.strip_prefix([' ', mark])),
            )
        };
        let before = Some(side('-')).filter(|it| !it.is_empty());
        json!({ "type": "diff", "path": diff.path, "oldText": before, "newText": side('+') })
    };
    let mut all = vec![String::new()];
    for line in diff.patch.split_inclusive('\n') {
        all.extend(line.starts_with("@@").then(String::new));
        all.last_mut().into_iter().for_each(|it| *it += line);
    }
    all.iter().skip(1).map(|it| hunk(it)).collect()
}

/// Text that the client does not read as Markdown.
pub fn plain(text: &str) -> Value {
    json!({ "type": "content", "content": { "type": "text", "text": fenced("", text) } })
}

fn remark(text: &str) -> Value {
    chunk("agent_message", &format!("\n\n{text}\n\n"))
}

fn chunk(kind: &str, text: &str) -> Value {
    json!({ "sessionUpdate": format!("{kind}_chunk"), "content": { "type": "text", "text": text } })
}
