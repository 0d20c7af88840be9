//! TypeScript before 7: `typescript-language-server` over the project's `tsserver`, into which
//! Tenon loads `plugin.js` to ask about whole programs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tenon_watch::Change;

use super::rpc::{Connection, Incoming};
use super::wire::{Found, Places};
use super::{Compiler, Program, View};
use crate::{Diagnostic, Result};

const PLUGIN: &str = "tenon-tsserver-plugin";

#[derive(Deserialize)]
struct Response<T> {
    body: T,
}

/// Puts the plugin in `scratch`, and returns the options that start the language server with it.
pub fn prepare(package: &Path, scratch: &Path) -> io::Result<Value> {
    let plugin = scratch.join("node_modules").join(PLUGIN);
    fs::create_dir_all(&plugin)?;
    fs::write(plugin.join("index.js"), include_str!("plugin.js"))?;
    Ok(json!({
        "hostInfo": "tenon",
        "disableAutomaticTypingAcquisition": true,
        "maxTsServerMemory": 8192,
        "plugins": [{ "name": PLUGIN, "location": scratch }],
        "tsserver": { "path": package.join("lib").join("tsserver.js"), "useSyntaxServer": "never" },
    }))
}

/// `tsserver` loads plugins with its first project, so this gives it an empty one.
pub async fn connect(lsp: &Connection, scratch: &Path) -> Result<()> {
    let name = scratch.join("empty");
    let project = json!({ "projectFileName": name, "rootFiles": [], "options": { "noLib": true } });
    send::<IgnoredAny>(lsp, "openExternalProject", project).await?;
    send::<IgnoredAny>(lsp, "closeExternalProject", json!({ "projectFileName": name })).await?;
    Ok(())
}

/// When `tsserver` is killed the language server lives on, and answers everything with nothing.
/// This line in its log is the only sign.
pub fn reports_exit(incoming: &Incoming) -> bool {
    incoming.method == "window/logMessage"
        && incoming.params["message"].as_str().is_some_and(|log| log.contains("[tsserver] Exited"))
}

pub async fn load(
    compiler: &Compiler,
    view: &dyn View,
    configs: &[PathBuf],
) -> Result<Vec<(Value, Arc<Value>)>> {
    let options: Vec<_> = ask(compiler, view, "tenon/load", json!({ "configs": configs })).await?;
    Ok(configs.iter().map(|config| json!(config)).zip(options).collect())
}

pub async fn files(program: &Program<'_>) -> Result<Vec<PathBuf>> {
    ask(program.compiler, program.view, "tenon/files", json!({ "config": program.handle })).await
}

pub async fn check_some(program: &Program<'_>, files: &[PathBuf]) -> Result<Vec<Vec<Found>>> {
    // Other texts must be put in place for each request, so they get only one.
    let count = if program.texts.is_empty() { files.len().min(64) } else { files.len() };
    ask(program.compiler, program.view, "tenon/check", about(program, &files[..count])).await
}

pub async fn declarations(program: &Program<'_>, files: &[PathBuf]) -> Result<Vec<Option<String>>> {
    ask(program.compiler, program.view, "tenon/declarations", about(program, files)).await
}

fn about(program: &Program<'_>, files: &[PathBuf]) -> Value {
    let texts = Some(&program.texts).filter(|it| !it.is_empty());
    json!({ "config": program.handle, "texts": texts, "files": files })
}

pub async fn project_diagnostics(program: &Program<'_>, which: &str) -> Result<Vec<Found>> {
    let arguments = json!({ "config": program.handle });
    ask(program.compiler, program.view, &format!("tenon/{which}"), arguments).await
}

pub async fn file_diagnostics(
    compiler: &Compiler,
    view: &dyn View,
    path: &Path,
) -> Result<Vec<Diagnostic>> {
    let found = ask(compiler, view, "tenon/editor", json!({ "path": path })).await?;
    Ok(Places::new(view, path).convert(found))
}

pub fn disk_changed(lsp: &Connection, changes: &BTreeMap<PathBuf, Change>) {
    let changes = changes.iter().map(|(path, change)| {
        let event = match change {
            Change::Created => "Created",
            Change::Changed => "Changed",
            Change::Removed => "Deleted",
        };
        json!([path, event])
    });
    let arguments = json!({ "changes": changes.collect::<Vec<_>>() });
    tokio::spawn(send::<IgnoredAny>(lsp, "tenon/disk", arguments));
}

/// The language server opens no JSON file, and `tsserver` reads configuration only from disk.
pub fn overlay_json(lsp: &Connection, path: &Path, text: Option<&str>) {
    tokio::spawn(send::<IgnoredAny>(lsp, "tenon/overlay", json!({ "path": path, "text": text })));
}

/// `tsserver` has no snapshots, so each question is preceded by the view that it is about.
async fn ask<T: DeserializeOwned>(
    compiler: &Compiler,
    view: &dyn View,
    command: &str,
    arguments: Value,
) -> Result<T> {
    let answer = {
        let _shown = compiler.show(view);
        send::<Response<T>>(&compiler.lsp, command, arguments)
    };
    Ok(answer.await?.body)
}

fn send<T: DeserializeOwned>(
    lsp: &Connection,
    command: &str,
    arguments: Value,
) -> impl Future<Output = Result<T>> + Send + use<T> {
    let params =
        json!({ "command": "typescript.tsserverRequest", "arguments": [command, arguments] });
    lsp.request("workspace/executeCommand", &params)
}
