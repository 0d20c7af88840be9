//! The sessions of sub-agents. No client follows one: its progress and questions go to its parent.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Session;
use crate::Error;
use crate::event::Update;
use crate::log::{Body, ToolResult};
use crate::tools::Selection;

const MAX_TRACE: usize = 16 << 10;

pub(crate) struct Parent {
    pub session: Arc<Session>,
    pub call_id: String,
    /// Nothing may change, as in plan mode.
    pub read_only: bool,
    tools: Selection,
    trace: Mutex<String>,
}

impl Parent {
    pub(super) fn hear(&self, update: Update) {
        match update {
            Update::ToolStarted { title, .. } => {
                let text = format!("{:.200}\n", title.replace('\n', " "));
                keep(&mut self.trace.lock(), &text);
                self.session.emit(Update::ToolOutput { call_id: self.call_id.clone(), text });
            }
            Update::Notice { .. } => self.session.emit(update),
            _ => {}
        }
    }
}

fn keep(trace: &mut String, text: &str) {
    *trace += &text[..text.floor_char_boundary(MAX_TRACE.saturating_sub(trace.len()))];
}

impl Session {
    pub(crate) fn child(
        self: &Arc<Self>,
        call_id: &str,
        title: &str,
        read_only: bool,
        tools: Selection,
    ) -> Result<Arc<Self>, Error> {
        let row = self.services.new_row(&self.root().to_string_lossy(), None, Some(&self.id))?;
        self.append(Body::SubAgent { session: row.id.clone(), title: title.into() })?;
        let parent = Some(Parent {
            session: self.clone(),
            call_id: call_id.into(),
            read_only,
            tools,
            trace: Mutex::default(),
        });
        Ok(Arc::new(Self {
            parent,
            guests: self.guests.lock().clone().into(),
            ..Self::load(self.services.clone(), self.project.clone(), row)?
        }))
    }

    /// Whether nothing may change: in plan mode, and for a read-only sub-agent.
    pub(crate) fn is_planning(&self) -> Result<bool, Error> {
        match &self.parent {
            Some(parent) => Ok(parent.read_only || parent.session.is_planning()?),
            None => Ok(self.standing()?.planning),
        }
    }

    /// False for a tool that a sub-agent's file leaves out.
    pub(crate) fn has_tool(&self, name: &str) -> bool {
        self.parent.as_ref().is_none_or(|it| it.tools.has(name))
    }

    /// The calls that this sub-agent has made, a line each.
    pub(crate) fn take_trace(&self) -> String {
        self.parent.as_ref().map(|it| std::mem::take(&mut *it.trace.lock())).unwrap_or_default()
    }

    /// Shows the user a line about a call in progress, and keeps it with the result.
    pub(crate) fn trace(&self, result: &mut ToolResult, line: &str) {
        let text = format!("{line}\n");
        keep(result.trace.get_or_insert_default(), &text);
        self.emit(Update::ToolOutput { call_id: result.call_id.clone(), text });
    }
}
