//! Shows what is exchanged with the model, for the messages panel, exports and summaries.

use serde::{Deserialize, Serialize};
use tenon_models::{Block, Message, ToolSpec};
use ts_rs::TS;

use super::{Context, History, Session};
use crate::Error;
use crate::log::Body;

/// One agent's side of a session.
#[derive(Serialize, TS)]
pub struct Transcript {
    /// `Main`, or a sub-agent's title.
    pub agent: String,
    pub model: String,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Said>,
}

#[derive(Serialize, TS)]
pub struct Said {
    pub role: Role,
    /// The tool's name and the call's id, for a call and for its result.
    pub call: Option<String>,
    pub text: String,
    /// How many images went with it.
    pub images: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    User,
    Thinking,
    Assistant,
    Call,
    Result,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    Markdown,
    Json,
}

impl Session {
    /// What the model is sent as things stand. With `whole`, nothing is left out for a compaction.
    pub fn transcripts(&self, whole: bool) -> Result<Vec<Transcript>, Error> {
        self.refresh()?;
        let (history, store) = (self.history(), &self.services.store);
        let mut all = vec![transcript("Main", &history, whole)];
        for body in history.bodies() {
            if let Body::SubAgent { session, title } = body
                && let Some(row) = store.session(session)?
            {
                all.push(transcript(
                    title,
                    &super::entries_after(store, &row, None)?.into_iter().collect(),
                    whole,
                ));
            }
        }
        Ok(all)
    }

    pub fn export(&self, format: Format, whole: bool) -> Result<String, Error> {
        let (info, agents) = (self.info(), self.transcripts(whole)?);
        Ok(match format {
            Format::Json => {
                format!("{:#}\n", serde_json::json!({ "session": info, "agents": agents }))
            }
            Format::Markdown => {
                let agents =
                    agents.iter().map(|Transcript { agent, model, system, messages, .. }| {
                        let messages: String = messages.iter().map(Said::markdown).collect();
                        format!(
                            "## {agent} ({model})\n\n### System\n\n{}{messages}",
                            fenced("", system)
                        )
                    });
                format!("# {}\n\n{}", info.title, agents.collect::<String>())
            }
        })
    }
}

/// Each message in Markdown, thinking aside.
pub fn markdown(context: Context<'_>) -> Vec<String> {
    said(context).iter().filter(|it| it.role != Role::Thinking).map(Said::markdown).collect()
}

fn transcript(agent: &str, history: &History, whole: bool) -> Transcript {
    let context = history.context();
    let context = if whole {
        Context { summary: None, entries: history.entries(), ..context }
    } else {
        context
    };
    let (model, system, tools) =
        history.epoch().cloned().map(|it| (it.model, it.system, it.tools)).unwrap_or_default();
    Transcript { agent: agent.into(), model, system, tools, messages: said(context) }
}

fn said(context: Context<'_>) -> Vec<Said> {
    let mut all = Vec::<Said>::new();
    for message in context.messages() {
        let mut add =
            |role, call, text: &str| all.push(Said { role, call, text: text.into(), images: 0 });
        match message {
            Message::User(text) => add(Role::User, None, text),
            Message::Image(_) => all.last_mut().into_iter().for_each(|it| it.images += 1),
            Message::Assistant { blocks, .. } => blocks.iter().for_each(|block| match block {
                Block::Text { text, .. } => add(Role::Assistant, None, text),
                Block::Thinking { text, .. } => add(Role::Thinking, None, text),
                Block::ToolCall(it) => {
                    add(Role::Call, Some(format!("{} {}", it.name, it.id)), &it.arguments)
                }
            }),
            Message::ToolResult { call_id, output, .. } => {
                add(Role::Result, Some(call_id.into()), output)
            }
        }
    }
    all
}

impl Said {
    fn markdown(&self) -> String {
        let Self { role, call, text, images } = self;
        let images = if *images > 0 { format!(" (images: {images})") } else { String::new() };
        match call {
            Some(call) => format!("### {role:?} {call}{images}\n\n{}", fenced("", text)),
            None => format!("### {role:?}{images}\n\n{}\n\n", text.trim_end()),
        }
    }
}

/// A code block with a fence that nothing in `text` can close.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n\n", text.trim_end())
}
