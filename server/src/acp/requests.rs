//! Answers the client's requests.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use tenon_acp::Failure;
use tenon_agent::{Attachment, Draft, Error, McpServer, Session, fenced};
use tenon_models::{items, text};

use super::updates::{self, Updates};
use super::{Attached, Server, modes, tell};
use crate::lsp::paths;

const PAGE: usize = 200;

impl Server {
    /// `None` is a prompt whose response comes when its work has ended.
    pub(super) fn handle(
        &mut self,
        method: &str,
        params: &Value,
    ) -> Result<Option<Value>, Failure> {
        let handled = match method {
            "initialize" => Ok(self.initialize(params)),
            "session/list" => self.list(params),
            "session/new" => self
                .agent
                .create(text(&params["cwd"]).as_ref(), None)
                .and_then(|it| self.attach(it, params, false)),
            "session/load" | "session/resume" => self
                .agent
                .open(text(&params["sessionId"]))
                .and_then(|it| self.attach(it, params, method == "session/load")),
            "session/set_mode" => self.choose(params, "mode", text(&params["modeId"])),
            "session/set_model" => self.choose(params, "model", text(&params["modelId"])),
            "session/set_config_option" => {
                self.choose(params, text(&params["configId"]), text(&params["value"]))
            }
            "session/prompt" => match self.prompt(params) {
                Ok(true) => return Ok(None),
                done => done.map(|_| json!({ "stopReason": "end_turn" })),
            },
            _ => {
                return Err(Failure {
                    code: tenon_acp::UNKNOWN_METHOD,
                    message: format!("There is no {method}."),
                });
            }
        };
        handled.map(Some).map_err(|error| {
            let code = match error {
                Error::NoModel(_) => tenon_acp::AUTH_REQUIRED,
                _ if error.is_usage() => tenon_acp::INVALID,
                _ => tenon_acp::FAILED,
            };
            Failure { code, message: error.to_string() }
        })
    }

    fn initialize(&self, params: &Value) -> Value {
        let files = &params["clientCapabilities"]["fs"];
        self.files.set_abilities(files["readTextFile"] == true, files["writeTextFile"] == true);
        json!({
            "protocolVersion": tenon_acp::VERSION,
            "agentInfo": { "name": "tenon", "title": "Tenon", "version": env!("CARGO_PKG_VERSION") },
            "agentCapabilities": {
                "loadSession": true,
                "promptCapabilities": { "image": true, "embeddedContext": true },
                "mcpCapabilities": { "http": true },
                "sessionCapabilities": { "list": {}, "resume": {} },
            },
        })
    }

    fn list(&self, params: &Value) -> Result<Value, Error> {
        let mut all = self.agent.list(params["cwd"].as_str().map(Path::new), "", false)?;
        all.retain(|it| !it.main);
        let first = text(&params["cursor"]).parse().unwrap_or(0);
        let sessions = all.iter().skip(first).take(PAGE).map(|it| {
            let updated =
                jiff::Timestamp::from_millisecond(it.updated).unwrap_or_default().to_string();
            json!({ "sessionId": it.id, "cwd": it.root, "title": it.title, "updatedAt": updated })
        });
        let next = (all.len().saturating_sub(first) > PAGE).then(|| (first + PAGE).to_string());
        Ok(json!({ "sessions": Vec::from_iter(sessions), "nextCursor": next }))
    }

    fn attach(
        &mut self,
        session: Arc<Session>,
        params: &Value,
        replays: bool,
    ) -> Result<Value, Error> {
        let snapshot = session.snapshot()?;
        if let Some(engine) = snapshot.info.engine {
            return Err(Error::Invalid(format!(
                "This session runs on {engine}. Go on with it in Tenon's own chat."
            )));
        }
        session.host_servers(items(&params["mcpServers"]).iter().map(server).collect());
        if replays {
            updates::replay(&snapshot.entries).for_each(|it| tell(&self.peer, &session, it));
        }
        let mode = modes::of(&snapshot.overview);
        let new = Attached {
            session: session.clone(),
            updates: Updates::default(),
            prompts: Vec::new(),
            last_end: None,
            mode,
        };
        self.attached.entry(session.id.clone()).or_insert(new);
        let mut result = modes::describe(&self.agent, &session)?;
        result["sessionId"] = json!(session.id);
        Ok(result)
    }

    fn choose(&mut self, params: &Value, option: &str, value: &str) -> Result<Value, Error> {
        let session = self.find(params)?.session.clone();
        modes::set(&session, option, value)?;
        modes::describe(&self.agent, &session)
    }

    /// Says whether there is work to wait for.
    fn prompt(&mut self, params: &Value) -> Result<bool, Error> {
        let session = self.find(params)?.session.clone();
        let (mut words, mut attachments) = (String::new(), Vec::new());
        for block in items(&params["prompt"]) {
            let uri =
                block["uri"].as_str().or(block["resource"]["uri"].as_str()).unwrap_or_default();
            let place = paths::real(uri)
                .map_or(uri.into(), |it| format!("@{}", tenon_agent::shown(&it, session.root())));
            match (text(&block["type"]), block["resource"]["text"].as_str()) {
                ("text", _) => words += text(&block["text"]),
                ("image", _) => {
                    attachments.push(Attachment::Image { data: text(&block["data"]).into() })
                }
                (_, Some(content)) => words += &format!(" {place}:\n{}", fenced("", content)),
                _ => words += &format!(" {place} "),
            }
        }
        self.files.serve(&session);
        let sent = session.send(Draft {
            text: words,
            attachments: Some(attachments),
            ..Draft::default()
        })?;
        Ok(sent.turn.or(sent.queued).is_some())
    }
}

fn server(entry: &Value) -> (String, McpServer) {
    let pairs = |key: &str| {
        items(&entry[key])
            .iter()
            .map(|it| (text(&it["name"]).into(), text(&it["value"]).into()))
            .collect()
    };
    let server = McpServer {
        command: entry["command"].as_str().map(Into::into),
        args: items(&entry["args"]).iter().filter_map(Value::as_str).map(Into::into).collect(),
        env: pairs("env"),
        url: entry["url"].as_str().map(Into::into),
        headers: pairs("headers"),
        timeout_seconds: None,
    };
    (text(&entry["name"]).into(), server)
}
