//! The native compiler, TypeScript 7 and later: LSP on stdio, and its API on a socket beside it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::try_join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tenon_watch::Change;
use tokio_util::sync::CancellationToken;

use super::rpc::Connection;
use super::wire::Found;
use super::{Compiler, Program, Texts, View};
use crate::text::{from_uri, to_uri};
use crate::{Diagnostic, Error, Range, Related, Result, Severity};

/// The editor's own diagnostics use the same checker, and wait for one batch at most.
const BATCH: usize = 24;
/// The compiler swaps one changed file into a program, and builds the program anew for two. That
/// costs as much as this many swaps.
const MOST_SWAPS: usize = 12;

pub struct Native {
    api: Connection,
    /// 7.0 takes snapshots by another call, and checks one file in a request.
    is_7_0: bool,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    snapshot: Option<u64>,
    configs: Vec<PathBuf>,
    /// The handle and options of each project, since a snapshot lists only those that changed.
    projects: HashMap<PathBuf, (Value, Arc<Value>)>,
}

#[derive(Deserialize)]
struct Handle {
    snapshot: u64,
}

#[derive(Deserialize)]
struct Snapshot {
    snapshot: u64,
    projects: Option<Vec<Project>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    id: Value,
    handle: Option<Value>,
    config_file_name: Option<PathBuf>,
    compiler_options: Option<Value>,
    parsed_command_line: Option<CommandLine>,
}

#[derive(Deserialize)]
struct CommandLine {
    options: Value,
}

impl Native {
    pub async fn connect(
        lsp: &Connection,
        scratch: &Path,
        is_7_0: bool,
        closed: CancellationToken,
    ) -> Result<Self> {
        // On Windows the compiler names a pipe itself.
        let params = if cfg!(unix) { json!({ "pipe": scratch.join("api") }) } else { json!({}) };
        let session: Value = lsp.request("custom/initializeAPISession", &params).await?;
        let address = session["pipe"].as_str().unwrap_or_default();
        #[cfg(unix)]
        let stream = tokio::net::UnixStream::connect(address).await;
        #[cfg(windows)]
        let stream = tokio::net::windows::named_pipe::ClientOptions::new().open(address);
        let (reader, writer) = tokio::io::split(stream.map_err(|error| {
            Error::Unavailable(format!("could not reach the compiler at {address}: {error}"))
        })?);
        let api = Connection::new(reader, writer, closed, |_, _| {});
        api.request::<IgnoredAny>("initialize", &Value::Null).await?;
        Ok(Self { api, is_7_0, loaded: Mutex::default() })
    }

    async fn load(
        &self,
        lsp: &Connection,
        configs: &[PathBuf],
    ) -> Result<Vec<(Value, Arc<Value>)>> {
        // The socket could overtake stdio. Any answer there, even a refusal, comes after all that
        // was sent before.
        if let Err(Error::Crashed) = lsp.request::<IgnoredAny>("tenon/ping", &json!({})).await {
            return Err(Error::Crashed);
        }
        let (base, mut changes) = {
            let loaded = self.loaded.lock();
            let open: Vec<_> = configs.iter().filter(|c| !loaded.configs.contains(c)).collect();
            let close: Vec<_> = loaded.configs.iter().filter(|c| !configs.contains(c)).collect();
            (loaded.snapshot, json!({ "openProjects": open, "closeProjects": close }))
        };
        let snapshot: Snapshot = if self.is_7_0 {
            self.api.request("updateSnapshot", &changes).await?
        } else {
            changes["ensurePrograms"] = true.into();
            let mut params = json!({ "changes": changes });
            if let Some(base) = base {
                params["baseSnapshot"] = base.into();
            }
            self.api.request("getCurrentLanguageServerSnapshot", &params).await?
        };
        if let Some(base) = base {
            self.release(&base.into());
        }

        let mut loaded = self.loaded.lock();
        loaded.snapshot = Some(snapshot.snapshot);
        loaded.configs = configs.to_vec();
        for project in snapshot.projects.unwrap_or_default() {
            let options = project.parsed_command_line.map(|line| line.options);
            let options = Arc::new(options.or(project.compiler_options).unwrap_or_default());
            if let Some(config) = project.config_file_name {
                loaded.projects.insert(config, (project.handle.unwrap_or(project.id), options));
            }
        }
        let projects = configs.iter().map(|config| {
            let (project, options) = loaded.projects.get(config).ok_or_else(|| {
                Error::Unavailable(format!("the compiler did not load {}", config.display()))
            })?;
            Ok((json!({ "snapshot": snapshot.snapshot, "project": project }), options.clone()))
        });
        projects.collect()
    }

    pub fn has_variants(&self) -> bool {
        !self.is_7_0
    }

    /// The handle of a snapshot of its own, with `texts` laid over that of `program`.
    pub async fn variant(&self, program: &Program<'_>, texts: &Texts) -> Result<Value> {
        let (mut handle, texts) = (program.handle.clone(), Vec::from_iter(texts));
        for layer in texts.chunks(if texts.len() <= MOST_SWAPS { 1 } else { texts.len() }) {
            let files: HashMap<_, _> = layer.iter().copied().collect();
            let changes = json!({ "fileSystem": { "kind": "layer", "files": files }, "ensurePrograms": true });
            let params = json!({ "snapshot": handle["snapshot"], "changes": changes });
            let snapshot = self.api.request::<Handle>("updateSnapshot", &params).await;
            if handle != program.handle {
                self.release(&handle["snapshot"]);
            }
            handle["snapshot"] = snapshot?.snapshot.into();
        }
        Ok(handle)
    }

    pub fn release(&self, snapshot: &Value) {
        tokio::spawn(self.api.request::<IgnoredAny>("release", &json!({ "snapshot": snapshot })));
    }

    pub async fn declarations(
        &self,
        program: &Program<'_>,
        files: &[PathBuf],
    ) -> Result<Vec<Option<String>>> {
        let emit = |file: &PathBuf| {
            let mut params = program.handle.clone();
            params["files"] = json!([file]);
            self.api.request::<Value>("getDeclarationEmit", &params)
        };
        let text = |emitted: Value| {
            let is_clean = emitted["diagnostics"].as_array().is_none_or(Vec::is_empty);
            let mut outputs = emitted["outputFiles"].as_array().filter(|_| is_clean)?.iter();
            let output = outputs
                .find(|it| it["fileName"].as_str().is_some_and(|name| !name.ends_with(".map")))?;
            output["text"].as_str().map(String::from)
        };
        Ok(try_join_all(files.iter().map(emit)).await?.into_iter().map(text).collect())
    }

    pub async fn files(&self, program: &Program<'_>) -> Result<Vec<PathBuf>> {
        let files: Option<_> = self.api.request("getSourceFileNames", &program.handle).await?;
        Ok(files.unwrap_or_default())
    }

    pub async fn check_some(
        &self,
        program: &Program<'_>,
        files: &[PathBuf],
    ) -> Result<Vec<Vec<Found>>> {
        let files = &files[..files.len().min(BATCH)];
        let requests = files.chunks(if self.is_7_0 { 1 } else { BATCH }).flat_map(|files| {
            ["getSyntacticDiagnostics", "getSemanticDiagnostics"]
                .map(|method| self.diagnostics(program, method, Some(files)))
        });
        let mut checked: Vec<_> = files.iter().map(|_| Vec::new()).collect();
        for found in try_join_all(requests).await?.into_iter().flatten() {
            let file = files.iter().position(|file| found.file_name.as_ref() == Some(file));
            checked[file.unwrap_or(0)].push(found);
        }
        Ok(checked)
    }

    pub async fn config_diagnostics(&self, program: &Program<'_>) -> Result<Vec<Found>> {
        let requests = ["getConfigFileParsingDiagnostics", "getProgramDiagnostics"]
            .map(|method| self.diagnostics(program, method, None));
        Ok(try_join_all(requests).await?.into_iter().flatten().collect())
    }

    pub async fn diagnostics(
        &self,
        program: &Program<'_>,
        method: &str,
        files: Option<&[PathBuf]>,
    ) -> Result<Vec<Found>> {
        let mut params = program.handle.clone();
        match files {
            Some([file]) if self.is_7_0 => params["file"] = json!(file),
            Some(files) => params["files"] = json!(files),
            None => {}
        }
        Ok(self.api.request::<Option<_>>(method, &params).await?.unwrap_or_default())
    }
}

pub async fn load(
    compiler: &Compiler,
    native: &Native,
    view: &dyn View,
    configs: &[PathBuf],
) -> Result<Vec<(Value, Arc<Value>)>> {
    loop {
        let (revision, settings) = {
            let mut shown = compiler.show(view);
            (shown.revision, shown.fresh_settings.take())
        };
        // A snapshot for the API drops the settings that no LSP request has put into effect yet.
        if let Some(settings) = settings {
            compiler.send_settings(&settings);
            let nothing = json!({ "query": "\0" });
            compiler.lsp.request::<IgnoredAny>("workspace/symbol", &nothing).await.ok();
        }
        let loaded = native.load(&compiler.lsp, configs).await?;
        // A request from the editor may have put its own view in place before the snapshot.
        if compiler.shown.lock().revision == revision {
            return Ok(loaded);
        }
    }
}

pub fn disk_changed(lsp: &Connection, changes: &BTreeMap<PathBuf, Change>) {
    let changes = changes.iter().map(|(path, change)| {
        let number = match change {
            Change::Created => 1,
            Change::Changed => 2,
            Change::Removed => 3,
        };
        json!({ "uri": to_uri(path), "type": number })
    });
    let params = json!({ "changes": changes.collect::<Vec<_>>() });
    lsp.notify("workspace/didChangeWatchedFiles", &params);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pulled {
    range: Range,
    severity: u8,
    code: u32,
    message: String,
    #[serde(default)]
    tags: Vec<u8>,
    #[serde(default)]
    related_information: Vec<Value>,
}

pub async fn file_diagnostics(
    compiler: &Compiler,
    view: &dyn View,
    path: &Path,
) -> Result<Vec<Diagnostic>> {
    let params = json!({ "textDocument": { "uri": to_uri(path) } });
    let mut report = compiler.request(view, "textDocument/diagnostic", &params).await?;
    let related = |related: &Value| {
        Some(Related {
            path: from_uri(related["location"]["uri"].as_str()?).ok()?,
            range: Range::deserialize(&related["location"]["range"]).ok()?,
            message: related["message"].as_str()?.into(),
        })
    };
    let items: Vec<Pulled> = serde_json::from_value(report["items"].take())?;
    let diagnostics = items.into_iter().map(|item| Diagnostic {
        path: path.into(),
        range: item.range,
        severity: match item.severity {
            1 => Severity::Error,
            2 => Severity::Warning,
            3 => Severity::Information,
            _ => Severity::Hint,
        },
        code: item.code,
        message: item.message,
        related: item.related_information.iter().filter_map(related).collect(),
        unnecessary: item.tags.contains(&1),
        deprecated: item.tags.contains(&2),
    });
    Ok(diagnostics.collect())
}
