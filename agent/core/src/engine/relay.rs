//! Turns an engine's updates into the events and entries that Tenon's own agent would make.

use serde_json::{Value, json};
use tenon_models::{Image, Stop, ToolCall, items};

use crate::event::Update;
use crate::files::{self, text};
use crate::log::{Body, FileDiff, Todo, ToolResult, ToolStatus};
use crate::{Error, Session};

const MAX_OUTPUT_CHARS: usize = 60_000;

pub struct Relay<'a> {
    session: &'a Session,
    /// The calls that have not ended, each with all that has been told of it, and its live output.
    running: Vec<(Value, String)>,
}

impl<'a> Relay<'a> {
    pub fn new(session: &'a Session) -> Self {
        Self { session, running: Vec::new() }
    }

    pub fn is_waiting_for_a_tool(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn take(&mut self, update: &Value) -> Result<(), Error> {
        let text = update["content"]["text"].as_str().unwrap_or_default().into();
        match update["sessionUpdate"].as_str().unwrap_or_default() {
            "agent_message_chunk" => self.session.emit(Update::Text { text }),
            "agent_thought_chunk" => self.session.emit(Update::Thinking { text }),
            "tool_call" | "tool_call_update" => drop(self.call(update)?),
            "plan" => {
                let todo = |it: &Value| {
                    let status = serde_json::from_value(it["status"].clone()).ok()?;
                    Some(Todo { text: it["content"].as_str()?.into(), status })
                };
                let todos = Some(items(&update["entries"]).iter().filter_map(todo).collect());
                let (call_id, title) = (uuid::Uuid::new_v4().to_string(), "To-do list".into());
                self.record(
                    "todo",
                    &update["entries"],
                    ToolResult { call_id, title, todos, ..ToolResult::default() },
                )?;
            }
            "usage_update" => self.session.change_standing(|it| {
                it.engine.context = update["used"].as_u64().zip(update["size"].as_u64());
                let cost = update["cost"]["amount"]
                    .as_f64()
                    .filter(|_| update["cost"]["currency"] == "USD");
                it.engine.cost = cost.or(it.engine.cost);
            })?,
            _ => {}
        }
        Ok(())
    }

    /// Takes in news of a call, and returns all that is known of it.
    pub fn call(&mut self, news: &Value) -> Result<Value, Error> {
        let call_id = news["toolCallId"].as_str().unwrap_or_default().to_owned();
        let known = self.running.iter().position(|it| it.0["toolCallId"] == call_id);
        if known.is_none() {
            // Some engines go on about a call that has ended.
            if news["sessionUpdate"] == "tool_call_update" {
                return Ok(news.clone());
            }
            self.session.log_streamed(None, Stop::Complete)?;
            self.running.push((json!({}), String::new()));
        }
        let at = known.unwrap_or(self.running.len() - 1);
        let (call, output) = &mut self.running[at];
        let is_retitled =
            known.is_none() || news["title"].as_str().is_some_and(|it| call["title"] != it);
        for (key, value) in news.as_object().into_iter().flatten().filter(|it| !it.1.is_null()) {
            call[key] = value.clone();
        }
        if is_retitled {
            self.session.emit(Update::ToolStarted { call_id: call_id.clone(), title: title(call) });
        }
        let mut more = ["terminal_output", "terminal_output_delta"].iter();
        if let Some(text) = more.find_map(|it| news["_meta"][it]["data"].as_str()) {
            *output +=
                &text[..text.floor_char_boundary(MAX_OUTPUT_CHARS.saturating_sub(output.len()))];
            self.session.emit(Update::ToolOutput { call_id, text: text.into() });
        }
        let call = call.clone();
        match call["status"].as_str() {
            Some("completed") => self.end(at, ToolStatus::Ok)?,
            Some("failed") => self.end(at, ToolStatus::Error)?,
            _ => {}
        }
        Ok(call)
    }

    pub fn finish(mut self) -> Result<(), Error> {
        while !self.running.is_empty() {
            self.end(0, ToolStatus::Interrupted)?;
        }
        self.session.log_streamed(None, Stop::Complete)
    }

    fn end(&mut self, at: usize, status: ToolStatus) -> Result<(), Error> {
        let (call, streamed) = self.running.remove(at);
        let blocks = items(&call["content"]).iter().map(|it| &it["content"]);
        let told = Vec::from_iter(blocks.clone().filter_map(|it| it["text"].as_str())).join("\n");
        let raw = match &call["rawOutput"] {
            Value::Null => String::new(),
            raw => raw.as_str().map_or_else(|| format!("{raw:#}"), Into::into),
        };
        let output =
            [told, streamed, raw].into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        let result = ToolResult {
            call_id: call["toolCallId"].as_str().unwrap_or_default().into(),
            title: title(&call),
            output: text::shorten(&output, MAX_OUTPUT_CHARS).into(),
            images: blocks.filter_map(|it| Image::from_base64(it["data"].as_str()?).ok()).collect(),
            diffs: diffs(&call)
                .into_iter()
                .filter(|_| status == ToolStatus::Ok)
                .map(FileDiff::bounded)
                .collect(),
            status,
            ..ToolResult::default()
        };
        self.record(
            call["name"].as_str().or(call["kind"].as_str()).unwrap_or("tool"),
            &call["rawInput"],
            result,
        )
    }

    fn record(&self, name: &str, input: &Value, result: ToolResult) -> Result<(), Error> {
        let arguments = if input.is_null() { String::new() } else { input.to_string() };
        let call =
            ToolCall { id: result.call_id.clone(), name: name.into(), arguments, provider: None };
        self.session.log_streamed(Some(call), Stop::Complete)?;
        self.session.append(Body::ToolResult(result.into()))
    }
}

pub fn title(call: &Value) -> String {
    call["title"].as_str().unwrap_or("A tool").into()
}

pub fn diffs(call: &Value) -> Vec<FileDiff> {
    let diff = |it: &Value| {
        let [before, after] =
            ["oldText", "newText"].map(|side| it[side].as_str().map(str::as_bytes));
        Some(files::diff::between(it["path"].as_str()?.as_ref(), before, after))
    };
    items(&call["content"]).iter().filter_map(diff).collect()
}
