//! `tenon lsp`: the life of the connection, and the editor's reports about its buffers.

mod abilities;
mod chat;
mod devices;
mod documents;
mod editor;
mod edits;
mod fix;
mod language;
pub mod paths;
mod protocol;
mod providers;
mod publish;
mod settings;
mod status;
mod transport;
mod voice;

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};
use tenon_agent::Home;
use tenon_diagnostics::Workspace;
use tower_lsp_server::ls_types::{
    DidChangeConfigurationParams, DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, DidSaveTextDocumentParams,
    InitializeParams, InitializeResult,
};
use tower_lsp_server::{Client, LanguageServer, LspService, jsonrpc};

use self::abilities::Abilities;
use self::chat::Chat;
use self::documents::Documents;
use self::editor::Buffers;
use self::paths::Paths;
use self::protocol::ModifiedParams;
use self::publish::Publisher;
use crate::typescript::TypeScript;

pub async fn main(home: Home) -> anyhow::Result<ExitCode> {
    let typescript = Arc::new(TypeScript::new(&home, false));
    let service = LspService::build(|client| Backend::new(client, home, typescript.clone()));
    let service = service.custom_method("tenon/didChangeModified", Backend::did_change_modified);
    let (service, socket) = language::register(chat::register(service)).finish();
    let chat = service.inner().chat.clone();
    let orderly = transport::serve(service, socket).await;
    chat.shutdown().await;
    typescript.workspace.shutdown().await;
    Ok(if orderly { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[derive(Clone)]
pub struct Backend {
    client: Client,
    abilities: Arc<OnceLock<Abilities>>,
    workspace: Workspace,
    paths: Arc<Paths>,
    documents: Arc<Documents>,
    publisher: Arc<Publisher>,
    chat: Arc<Chat>,
}

impl Backend {
    fn new(client: Client, home: Home, typescript: Arc<TypeScript>) -> Self {
        let workspace = typescript.workspace.clone();
        let (documents, abilities) =
            (Arc::new(Documents::new(workspace.clone(), home.clone())), Arc::default());
        let buffers = Buffers {
            client: client.clone(),
            documents: documents.clone(),
            abilities: Arc::clone(&abilities),
        };
        let chat = Arc::new(Chat::new(home, typescript, buffers));
        Self {
            client,
            abilities,
            workspace,
            documents,
            chat,
            paths: Arc::default(),
            publisher: Arc::default(),
        }
    }

    fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_default()
    }

    fn add_folder(&self, uri: &str) {
        self.paths.add_folder(uri);
        paths::real(uri).iter().for_each(|path| self.workspace.add_folder(path));
    }

    async fn did_change_modified(&self, ModifiedParams { uri, modified }: ModifiedParams) {
        paths::real(uri.as_str())
            .iter()
            .for_each(|path| self.documents.set_modified(path, modified));
    }

    fn capabilities(&self) -> Value {
        let abilities = self.abilities();
        let mut all = if abilities.shares { json!({}) } else { tenon_diagnostics::capabilities() };
        all["textDocumentSync"] = json!({ "openClose": true, "change": 2, "save": true });
        all["workspace"]["workspaceFolders"] =
            json!({ "supported": true, "changeNotifications": true });
        // An editor that pulls and cannot be told to pull again would keep stale errors. It gets pushes.
        if !abilities.shares && abilities.pulls == abilities.pulls_again {
            all["diagnosticProvider"] =
                json!({ "interFileDependencies": true, "workspaceDiagnostics": false });
        }
        fix::announce(&mut all);
        all
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> jsonrpc::Result<InitializeResult> {
        let params = json!(params);
        let _ = self.abilities.set(Abilities::of(&params));
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
        let folders: Vec<_> = folders.filter_map(Value::as_str).collect();
        let root = params["rootUri"].as_str().filter(|_| folders.is_empty());
        folders.into_iter().chain(root).for_each(|uri| self.add_folder(uri));
        self.workspace.set_capabilities(params["capabilities"].clone());
        tokio::spawn(self.clone().relay(self.workspace.subscribe()));
        tokio::spawn(self.clone().publish());

        let server = json!({ "name": "tenon", "version": env!("CARGO_PKG_VERSION") });
        serde_json::from_value(json!({ "capabilities": self.capabilities(), "serverInfo": server }))
            .map_err(|_| jsonrpc::Error::internal_error())
    }

    async fn shutdown(&self) -> jsonrpc::Result<()> {
        Ok(())
    }

    async fn did_open(
        &self,
        DidOpenTextDocumentParams { text_document: it }: DidOpenTextDocumentParams,
    ) {
        if let Some(path) = self.paths.adopt(it.uri.as_str()) {
            self.documents.open(path.clone(), it.uri, it.version, &it.text);
            self.publisher.touch(path);
        }
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        if let Some(path) = paths::real(params.text_document.uri.as_str()) {
            let changes: Vec<_> =
                serde_json::from_value(json!(params.content_changes)).unwrap_or_default();
            self.documents.change(&path, params.text_document.version, &changes);
            self.publisher.touch(path);
        }
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        paths::real(params.text_document.uri.as_str())
            .iter()
            .for_each(|path| self.documents.save(path));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some(path) = paths::real(params.text_document.uri.as_str()) {
            self.documents.close(&path);
            self.publisher.touch(path);
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.workspace.set_settings(params.settings);
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        for uri in params.event.removed.iter().map(|it| it.uri.as_str()) {
            self.paths.remove_folder(uri);
            paths::real(uri).iter().for_each(|path| self.workspace.remove_folder(path));
        }
        params.event.added.iter().for_each(|it| self.add_folder(it.uri.as_str()));
    }
}
