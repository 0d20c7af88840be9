//! Tells the editor what the compilers are doing, and carries their requests to it.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tenon_diagnostics::Event;
use tokio::sync::mpsc;
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::request::Request;
use tower_lsp_server::ls_types::{MessageType, ProgressToken};

use super::Backend;
use super::protocol::{CompilerStatus, StatusNotification};

enum Progress {}

impl Notification for Progress {
    type Params = Value;
    const METHOD: &str = "$/progress";
}

enum ApplyEdit {}

impl Request for ApplyEdit {
    type Params = Value;
    type Result = Value;
    const METHOD: &str = "workspace/applyEdit";
}

/// A piece of slow work. Its percentages go to the task that shows it, which ends it when this is dropped.
struct Work {
    title: String,
    percents: mpsc::UnboundedSender<u32>,
}

impl Backend {
    pub(super) async fn relay(self, mut events: mpsc::UnboundedReceiver<Event>) {
        let (mut status, mut told) = (CompilerStatus::default(), CompilerStatus::default());
        let mut works = BTreeMap::new();
        while let Some(event) = events.recv().await {
            match event {
                Event::Diagnostics { path, diagnostics } => {
                    status.errors =
                        status.errors.saturating_add_signed(self.publisher.set(path, diagnostics));
                }
                Event::Progress { id, done: true, .. } => drop(works.remove(&id)),
                Event::Progress { id, title, percent, .. } => {
                    let work = works.entry(id).or_insert_with(|| self.begin(id, title));
                    percent.and_then(|it| work.percents.send(it).ok());
                }
                Event::Note(note) if !status.notes.contains(&note) => {
                    self.client.show_message(MessageType::WARNING, format!("Tenon: {note}")).await;
                    status.notes.push(note);
                }
                Event::Request { mut params, reply, .. } => {
                    self.paths.to_editor(&mut params);
                    let client = self.client.clone();
                    tokio::spawn(async move {
                        client.send_request::<ApplyEdit>(params).await.map(|it| reply.send(it))
                    });
                }
                Event::Note(_) | Event::Checked { .. } => {}
            }
            status.activity = works.values().next_back().map(|it: &Work| it.title.clone());
            if events.is_empty() && status != told {
                told = status.clone();
                self.client.send_notification::<StatusNotification>(status.clone()).await;
            }
        }
    }

    fn begin(&self, id: u64, title: String) -> Work {
        let (percents, mut updates) = mpsc::unbounded_channel();
        let (client, token, shown) = (self.client.clone(), format!("tenon/{id}"), title.clone());
        if self.abilities().shows_progress {
            tokio::spawn(async move {
                if client
                    .create_work_done_progress(ProgressToken::String(token.clone()))
                    .await
                    .is_err()
                {
                    return;
                }
                let send = |value| {
                    client.send_notification::<Progress>(json!({ "token": token, "value": value }))
                };
                send(json!({ "kind": "begin", "title": shown })).await;
                while let Some(percent) = updates.recv().await {
                    send(json!({ "kind": "report", "percentage": percent })).await;
                }
                send(json!({ "kind": "end" })).await;
            });
        }
        Work { title, percents }
    }
}
