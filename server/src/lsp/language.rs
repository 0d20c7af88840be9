//! Hands the editor's language requests to the compiler, and its answers back, unread.

use std::path::PathBuf;

use serde_json::{Value, json};
use tenon_diagnostics::Error;
use tower_lsp_server::LspServiceBuilder;
use tower_lsp_server::jsonrpc::{self, ErrorCode};

use super::chat::REQUEST_FAILED;
use super::{Backend, fix, paths};

const METHODS: &[&str] = &[
    "callHierarchy/incomingCalls",
    "callHierarchy/outgoingCalls",
    "codeAction/resolve",
    "completionItem/resolve",
    "textDocument/codeAction",
    "textDocument/completion",
    "textDocument/definition",
    "textDocument/diagnostic",
    "textDocument/documentHighlight",
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/formatting",
    "textDocument/hover",
    "textDocument/implementation",
    "textDocument/inlayHint",
    "textDocument/linkedEditingRange",
    "textDocument/prepareCallHierarchy",
    "textDocument/prepareRename",
    "textDocument/rangeFormatting",
    "textDocument/references",
    "textDocument/rename",
    "textDocument/selectionRange",
    "textDocument/semanticTokens/full",
    "textDocument/semanticTokens/range",
    "textDocument/signatureHelp",
    "textDocument/typeDefinition",
    "workspace/executeCommand",
    "workspace/symbol",
    "workspace/willRenameFiles",
];

/// The name under which a method is served. tower-lsp keeps the standard names for its typed
/// handlers, which would drop the fields that they do not know.
pub fn route(method: &str) -> String {
    if METHODS.contains(&method) { format!("untyped/{method}") } else { method.into() }
}

pub fn register(service: LspServiceBuilder<Backend>) -> LspServiceBuilder<Backend> {
    METHODS.iter().fold(service, |service, &method| {
        service.custom_method(route(method).leak(), move |backend: &Backend, params: Value| {
            backend.clone().answer(method, params)
        })
    })
}

impl Backend {
    async fn answer(self, method: &'static str, params: Value) -> jsonrpc::Result<Value> {
        match method {
            "textDocument/diagnostic" => {
                let items = match subject(&params).filter(|it| tenon_diagnostics::is_source(it)) {
                    Some(path) => {
                        self.encode(&self.workspace.file_diagnostics(&path).await.map_err(failure)?)
                    }
                    None => Vec::new(),
                };
                Ok(json!({ "kind": "full", "items": items }))
            }
            "textDocument/codeAction" => {
                let ours = fix::action(&params);
                let theirs = if self.abilities().shares {
                    Value::Null
                } else {
                    self.pass(method, params).await?
                };
                Ok(theirs.as_array().into_iter().flatten().cloned().chain(ours).collect())
            }
            "codeAction/resolve" if params["command"]["command"] == fix::COMMAND => Ok(params),
            "workspace/executeCommand" if params["command"] == fix::COMMAND => {
                self.fix(&params["arguments"][0]).await
            }
            _ => self.pass(method, params).await,
        }
    }

    async fn pass(&self, method: &str, mut params: Value) -> jsonrpc::Result<Value> {
        let path = subject(&params);
        if params.get("textDocument").is_some()
            && !path.as_deref().is_some_and(tenon_diagnostics::is_source)
        {
            return Ok(Value::Null);
        }
        self.paths.to_compiler(&mut params);
        let mut answer =
            self.workspace.request(path.as_deref(), method, params).await.map_err(failure)?;
        self.paths.to_editor(&mut answer);
        Ok(answer)
    }
}

/// The file that a request is about.
fn subject(params: &Value) -> Option<PathBuf> {
    let uris = ["/textDocument/uri", "/item/uri", "/files/0/oldUri"].iter();
    uris.filter_map(|pointer| params.pointer(pointer)?.as_str()).find_map(paths::real)
}

fn failure(error: Error) -> jsonrpc::Error {
    let code = match error {
        Error::Compiler { code, .. } => ErrorCode::from(code),
        _ => REQUEST_FAILED,
    };
    jsonrpc::Error { code, message: error.to_string().into(), data: None }
}
