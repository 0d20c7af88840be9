//! An editor's end of `tenon lsp`. It fails a test that leaves a request or a warning unread, that
//! sees a gap in the events, or whose server does not shut down cleanly.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use super::{PATIENCE, Value, World, json};

pub struct Lsp {
    child: Child,
    stdin: ChildStdin,
    messages: Receiver<Value>,
    /// What has arrived and no test has taken yet.
    inbox: Vec<Value>,
    root: PathBuf,
    next_id: u64,
    killed: bool,
    pub capabilities: Value,
    /// Every `tenon/event` so far.
    pub events: Vec<Value>,
}

pub fn uri(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().into()
}

impl Lsp {
    pub fn start(world: &World, root: &Path, capabilities: Value) -> Self {
        Self::over(world.command(&["lsp"]), root, capabilities)
    }

    /// The client of any language server.
    pub fn over(mut command: Command, root: &Path, capabilities: Value) -> Self {
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (stdin, mut stdout) =
            (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while stdout.read_line(&mut header).unwrap() > 0 {
                let length: usize =
                    header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap();
                let mut rest = vec![0; length + 2];
                if stdout.read_exact(&mut rest).is_err()
                    || sender.send(serde_json::from_slice(&rest).unwrap()).is_err()
                {
                    return;
                }
                header.clear();
            }
        });
        let (inbox, events) = Default::default();
        let mut lsp = Self {
            child,
            stdin,
            messages,
            inbox,
            root: root.into(),
            next_id: 0,
            killed: false,
            capabilities: json!(null),
            events,
        };
        let folders = json!([{ "uri": uri(root), "name": "project" }]);
        let params = json!({ "processId": null, "rootUri": null, "capabilities": capabilities, "workspaceFolders": folders });
        lsp.capabilities = lsp.ask("initialize", params)["capabilities"].take();
        lsp.notify("initialized", json!({}));
        lsp
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn uri(&self, path: &str) -> String {
        uri(&self.root.join(path))
    }

    pub fn write_raw(&mut self, bytes: &[u8]) {
        self.stdin.write_all(bytes).unwrap();
    }

    pub fn write_frame(&mut self, body: &str) {
        self.write_raw(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        self.write_frame(&message.to_string());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({ "method": method, "params": params }));
    }

    pub fn respond(&mut self, request: &Value, result: Value) {
        self.write(json!({ "id": request["id"], "result": result }));
    }

    /// A request's result, or its error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.next_id += 1;
        let id = self.next_id;
        self.write(json!({ "id": id, "method": method, "params": params }));
        let mut response = self.take(|it| it["id"] == id && it["method"].is_null());
        response.get_mut("error").map(Value::take).map_or(Ok(response["result"].take()), Err)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, params).unwrap_or_else(|error| panic!("{method} failed: {error}"))
    }

    /// The first message that is `wanted`, whether it has arrived already or not.
    pub fn take(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(at) = self.inbox.iter().position(&wanted) {
            return self.inbox.remove(at);
        }
        loop {
            let message = self
                .messages
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|error| panic!("{error}: {:#?}", self.inbox));
            let method = message["method"].as_str().unwrap_or_default();
            if method == "tenon/event" {
                assert_eq!(message["params"]["seq"], self.events.len() + 1);
                self.events.push(message["params"].clone());
            }
            if wanted(&message) {
                return message;
            }
            if !method.is_empty() && !message["id"].is_null() && !method.ends_with("/applyEdit") {
                self.respond(&message, Value::Null);
            } else {
                self.inbox.push(message);
            }
        }
    }

    /// Drops what has arrived and was not taken, to keep a long run small.
    pub fn forget(&mut self) {
        self.inbox.clear();
    }

    pub fn open(&mut self, path: &str, text: &str) {
        let document = json!({ "uri": self.uri(path), "languageId": "typescript", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, path: &str, version: i32, changes: Value) {
        let document = json!({ "uri": self.uri(path), "version": version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    /// The parameters of a request about a place.
    pub fn at(&self, path: &str, line: u32, character: u32) -> Value {
        json!({ "textDocument": { "uri": self.uri(path) }, "position": { "line": line, "character": character } })
    }

    /// Creates a session and sends it a message.
    pub fn chat(&mut self, text: &str) -> String {
        let session =
            self.ask("tenon/session/create", json!({}))["info"]["id"].as_str().unwrap().to_owned();
        self.send(&session, text);
        session
    }

    pub fn send(&mut self, session: &str, text: &str) -> Value {
        self.ask("tenon/session/send", json!({ "session": session, "text": text }))["turn"].take()
    }

    pub fn snapshot(&mut self, session: &str) -> Value {
        self.ask("tenon/session/open", json!({ "session": session }))
    }

    pub fn event(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        self.take(|it| it["method"] == "tenon/event" && wanted(&it["params"]))["params"].take()
    }

    pub fn entry(&mut self, kind: &str) -> Value {
        self.event(|it| it["entry"]["type"] == kind)["entry"].take()
    }

    pub fn approval(&mut self) -> Value {
        self.event(|it| it["type"] == "approvalRequested")["approval"].take()
    }

    pub fn answer(&mut self, session: &str, approval: &Value, decision: &str) {
        let params =
            json!({ "session": session, "approval": approval["id"], "decision": decision });
        self.ask("tenon/session/answer", params);
    }

    /// Ends the server with SIGKILL.
    pub fn kill(mut self) {
        self.killed = true;
    }
}

impl Drop for Lsp {
    fn drop(&mut self) {
        if self.killed || std::thread::panicking() {
            let _ = (self.child.kill(), self.child.wait());
            return;
        }
        self.ask("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        assert!(self.child.wait().unwrap().success());
        let matters = |it: &&Value| it.get("id").is_some() || it["method"] == "window/showMessage";
        let unread: Vec<_> = self.inbox.iter().filter(matters).collect();
        assert!(unread.is_empty(), "messages were left unread: {unread:#?}");
    }
}
