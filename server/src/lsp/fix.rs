//! "Fix with Tenon": a code action that starts a session, in any editor.

use std::sync::Arc;

use serde_json::{Value, json};
use tenon_agent::log::{Body, TurnEnd};
use tenon_agent::{Answer, Approval, Attachment, Draft, Error, Event, Session, Update};
use tokio::sync::mpsc;
use tower_lsp_server::ls_types::{MessageActionItem, MessageType};
use tower_lsp_server::{Client, jsonrpc};

use super::protocol::{Reveal, SessionParams};
use super::{Backend, paths};
use crate::cli::prompt;

pub const COMMAND: &str = "tenon.fix";

pub fn announce(capabilities: &mut Value) {
    if capabilities["codeActionProvider"].is_null() {
        capabilities["codeActionProvider"] = json!({ "codeActionKinds": ["quickfix"] });
    }
    let commands = &mut capabilities["executeCommandProvider"]["commands"];
    *commands =
        commands.as_array().into_iter().flatten().cloned().chain([COMMAND.into()]).collect();
}

/// The action for a `textDocument/codeAction` request, if there is an error or a warning to fix.
pub fn action(params: &Value) -> Option<Value> {
    let context = &params["context"];
    let wanted =
        context["only"].as_array().is_none_or(|kinds| kinds.iter().any(|it| it == "quickfix"));
    let diagnostics = context["diagnostics"].as_array()?.iter();
    let diagnostics: Vec<_> =
        diagnostics.filter(|it| it["severity"].as_u64().is_none_or(|it| it <= 2)).collect();
    let arguments = json!([{ "uri": params["textDocument"]["uri"], "diagnostics": diagnostics }]);
    let command = json!({ "title": "Fix with Tenon", "command": COMMAND, "arguments": arguments });
    (wanted && !diagnostics.is_empty())
        .then(|| json!({ "title": command["title"], "kind": "quickfix", "command": command }))
}

impl Backend {
    pub(super) async fn fix(&self, argument: &Value) -> jsonrpc::Result<Value> {
        let path = argument["uri"].as_str().and_then(paths::real);
        let path = path
            .ok_or_else(|| jsonrpc::Error::invalid_params("tenon.fix needs the uri of a file"))?;
        let folders = self.paths.folders();
        let root = folders.iter().filter(|it| path.starts_with(it)).max().cloned();
        let root = root.or(path.parent().map(Into::into)).unwrap_or_default();
        let places = argument["diagnostics"].as_array().into_iter().flatten().map(|it| {
            let line = it["range"]["start"]["line"].as_u64().unwrap_or(0) + 1;
            format!(
                "\n- {}:{line}: {}",
                tenon_agent::shown(&path, &root),
                it["message"].as_str().unwrap_or_default()
            )
        });
        let text = format!("Fix this at its cause:{}", places.collect::<String>());
        let draft =
            Draft { text, attachments: Some(vec![Attachment::File { path }]), ..Draft::default() };

        let start = self.chat.clone().with(folders, move |cx| {
            let (session, events) = (cx.agent.create(&root, None)?, cx.agent.subscribe());
            session.send(draft)?;
            Ok::<_, Error>((session, events))
        });
        let (session, events) = start.await?;
        if self.abilities().chats {
            self.client
                .send_notification::<Reveal>(SessionParams { session: session.id.clone() })
                .await;
        } else {
            tokio::spawn(attend(self.client.clone(), session, events));
        }
        Ok(Value::Null)
    }
}

/// Stands in for the chat, in an editor that has none.
async fn attend(client: Client, session: Arc<Session>, mut events: mpsc::UnboundedReceiver<Event>) {
    client.show_message(MessageType::INFO, "Tenon is working on it.").await;
    while let Some(event) = events.recv().await {
        match event.update {
            _ if event.session != session.id => {}
            Update::ApprovalRequested { approval } => {
                let _ = session.answer(&approval.id, ask(&client, &session, &approval).await);
            }
            Update::Entry { entry } => {
                if let Body::TurnEnd(TurnEnd { error, verdict, changes, .. }) = &entry.body {
                    let changes = changes.iter().map(|it| it.summary(session.root()));
                    let parts: Vec<_> = changes
                        .chain(verdict.iter().map(|it| it.text.clone()))
                        .chain(error.clone())
                        .collect();
                    let text =
                        format!("Tenon has finished (session {}). {}", session.id, parts.join(" "));
                    return client
                        .show_message(
                            if error.is_some() { MessageType::ERROR } else { MessageType::INFO },
                            text,
                        )
                        .await;
                }
            }
            _ => {}
        }
    }
}

async fn ask(client: &Client, session: &Session, approval: &Approval) -> Answer {
    let answers = approval.answers();
    let actions = answers
        .iter()
        .map(|it| MessageActionItem { title: it.0.clone(), properties: Default::default() });
    let text = prompt::describe_plainly(approval, session.root());
    let chosen = client
        .show_message_request(MessageType::INFO, text, Some(actions.collect()))
        .await
        .ok()
        .flatten();
    let answer = chosen.and_then(|chosen| answers.into_iter().find(|it| it.0 == chosen.title));
    answer.map_or(Answer::Reject { reason: None }, |it| it.1)
}
