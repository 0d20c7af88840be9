//! What Tenon and a compiler tell each other about themselves, and what Tenon promises the editor
//! on behalf of all compilers.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::rpc::{Connection, Incoming};
use crate::Event;
use crate::host::Host;

const TOKEN_TYPES: &[&str] = &[
    "namespace",
    "class",
    "enum",
    "interface",
    "struct",
    "typeParameter",
    "type",
    "parameter",
    "variable",
    "property",
    "enumMember",
    "decorator",
    "event",
    "function",
    "method",
    "macro",
    "label",
    "comment",
    "string",
    "keyword",
    "number",
    "regexp",
    "operator",
];
const TOKEN_MODIFIERS: &[&str] = &[
    "declaration",
    "definition",
    "readonly",
    "static",
    "deprecated",
    "abstract",
    "async",
    "modification",
    "documentation",
    "defaultLibrary",
    "local",
];

/// The LSP `ServerCapabilities` that `Workspace::request` serves, whatever the compiler.
/// Synchronisation, position encoding and diagnostics are for the caller to add.
pub fn capabilities() -> Value {
    json!({
        "hoverProvider": true,
        "completionProvider": {
            "triggerCharacters": [".", "\"", "'", "`", "/", "@", "<", "#"],
            "resolveProvider": true,
        },
        "signatureHelpProvider": {
            "triggerCharacters": ["(", ",", "<"],
            "retriggerCharacters": [")"],
        },
        "definitionProvider": true,
        "typeDefinitionProvider": true,
        "implementationProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "codeActionProvider": {
            "codeActionKinds": [
                "quickfix", "refactor", "source.organizeImports", "source.removeUnusedImports",
                "source.sortImports", "source.fixAll",
            ],
            "resolveProvider": true,
        },
        "executeCommandProvider": {
            "commands": [
                "_typescript.applyRefactoring", "_typescript.applyCodeAction",
                "_typescript.applyCompletionCodeAction", "_typescript.organizeImports",
            ],
        },
        "documentFormattingProvider": true,
        "documentRangeFormattingProvider": true,
        "renameProvider": { "prepareProvider": true },
        "foldingRangeProvider": true,
        "selectionRangeProvider": true,
        "linkedEditingRangeProvider": true,
        "callHierarchyProvider": true,
        "inlayHintProvider": true,
        "semanticTokensProvider": {
            "legend": { "tokenTypes": TOKEN_TYPES, "tokenModifiers": TOKEN_MODIFIERS },
            "full": true,
            "range": true,
        },
        "workspace": { "fileOperations": { "willRename": { "filters": [
            { "scheme": "file", "pattern": { "glob": "**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}" } },
            { "scheme": "file", "pattern": { "glob": "**", "matches": "folder" } },
        ] } } },
    })
}

/// The editor's capabilities, so that answers have the shapes that it reads, with Tenon's on top.
pub fn client_capabilities(editor: &Value, is_native: bool) -> Value {
    let mut capabilities = json!({ "textDocument": {
        "hover": { "contentFormat": ["markdown"] },
        "callHierarchy": {},
        "linkedEditingRange": {},
    } });
    merge(&mut capabilities, &json!({ "textDocument": editor["textDocument"] }));
    let workspace = &editor["workspace"];
    let details = json!({ "relatedInformation": true, "tagSupport": { "valueSet": [1, 2] } });
    let own = json!({
        "textDocument": {
            "diagnostic": details,
            "semanticTokens": {
                "requests": { "full": true, "range": true },
                "formats": ["relative"],
                "tokenTypes": TOKEN_TYPES,
                "tokenModifiers": TOKEN_MODIFIERS,
            },
        },
        "workspace": {
            "applyEdit": true,
            "workspaceEdit": workspace["workspaceEdit"],
            "symbol": workspace["symbol"],
            "configuration": is_native,
            // This keeps the native compiler from watching by itself.
            "didChangeWatchedFiles": { "dynamicRegistration": true },
        },
    });
    merge(&mut capabilities, &own);
    // With this, `typescript-language-server` would check open files on a timer of its own.
    if let Some(document) = capabilities["textDocument"].as_object_mut() {
        document.remove("publishDiagnostics");
    }
    capabilities
}

/// The editor's settings over Tenon's, in the sections that VS Code names.
pub fn settings(editor: &Value) -> Value {
    // An editor asks for inlay hints only if its user wants some.
    let language = json!({
        "inlayHints": {
            "parameterNames": { "enabled": "literals" },
            "variableTypes": { "enabled": true },
            "functionLikeReturnTypes": { "enabled": true },
        },
        "reportStyleChecksAsWarnings": false,
    });
    let mut settings = json!({ "typescript": language, "javascript": language });
    merge(&mut settings, editor);
    // `typescript-language-server` has other names for the same choices.
    for language in ["typescript", "javascript"] {
        let Some(hints) = settings.pointer_mut(&format!("/{language}/inlayHints")) else {
            continue;
        };
        let enabled = |name: &str| hints[name]["enabled"].clone();
        let renamed = json!({
            "includeInlayParameterNameHints": enabled("parameterNames"),
            "includeInlayFunctionParameterTypeHints": enabled("parameterTypes"),
            "includeInlayVariableTypeHints": enabled("variableTypes"),
            "includeInlayPropertyDeclarationTypeHints": enabled("propertyDeclarationTypes"),
            "includeInlayFunctionLikeReturnTypeHints": enabled("functionLikeReturnTypes"),
            "includeInlayEnumMemberValueHints": enabled("enumMemberValues"),
        });
        merge(hints, &renamed);
    }
    settings
}

/// Lays `over` on `base`, leaving out its nulls.
fn merge(base: &mut Value, over: &Value) {
    match over {
        Value::Null => {}
        Value::Object(fields) => {
            if !base.is_object() {
                *base = json!({});
            }
            for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
                merge(&mut base[key], value);
            }
        }
        _ => *base = over.clone(),
    }
}

/// Answers a compiler's request, or hands it to the editor.
pub fn answer(host: &Arc<Host>, connection: &Connection, incoming: Incoming) {
    let Incoming { id: Some(id), method, params } = incoming else { return };
    match method.as_str() {
        "workspace/configuration" => {
            let settings = settings(&host.editor.lock().settings);
            let items = params["items"].as_array().into_iter().flatten();
            let sections = items.map(|item| &settings[item["section"].as_str().unwrap_or("")]);
            connection.reply(&id, &sections.cloned().collect());
        }
        "workspace/applyEdit" => {
            let (reply, answer) = oneshot::channel();
            host.emit(|| Event::Request { method, params, reply });
            let connection = connection.clone();
            tokio::spawn(async move {
                connection.reply(&id, &answer.await.unwrap_or(json!({ "applied": false })));
            });
        }
        _ => connection.reply(&id, &Value::Null),
    }
}

/// For each of a compiler's token types and modifiers, its place in Tenon's legend.
#[derive(Default)]
pub struct Legend {
    types: Vec<u64>,
    modifier_bits: Vec<u64>,
}

impl Legend {
    pub fn new(server_capabilities: &Value) -> Self {
        let legend = &server_capabilities["semanticTokensProvider"]["legend"];
        let places = |key: &str, ours: &[&str]| -> Vec<_> {
            let names = legend[key].as_array().into_iter().flatten().filter_map(Value::as_str);
            let names = names.map(|name| if name == "member" { "method" } else { name });
            names.map(|name| ours.iter().position(|&our| our == name)).collect()
        };
        let types = places("tokenTypes", TOKEN_TYPES).into_iter();
        let modifiers = places("tokenModifiers", TOKEN_MODIFIERS).into_iter();
        Self {
            types: types.map(|place| place.unwrap_or(0) as u64).collect(),
            modifier_bits: modifiers.map(|place| place.map_or(0, |place| 1 << place)).collect(),
        }
    }

    pub fn translate(&self, tokens: &mut Value) {
        let Some(Value::Array(data)) = tokens.get_mut("data") else { return };
        for [.., kind, modifiers] in data.as_chunks_mut::<5>().0 {
            let theirs = kind.as_u64().unwrap_or(0) as usize;
            *kind = self.types.get(theirs).copied().unwrap_or(0).into();
            let theirs = modifiers.as_u64().unwrap_or(0);
            let bits = self.modifier_bits.iter().enumerate().take(64);
            let set = bits.filter(|(place, _)| theirs >> place & 1 == 1);
            *modifiers = set.fold(0, |all, (_, bit)| all | bit).into();
        }
    }
}
