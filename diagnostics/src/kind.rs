//! Tells from a file's name what it means to a compiler.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    TypeScript,
    JavaScript,
    /// A JSON file that decides how projects are laid out or built.
    Config,
    Json,
    /// Holds TypeScript that only a framework's own checker can read.
    Component,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let is_config = ["tsconfig", "jsconfig"].iter().any(|stem| name.starts_with(stem))
            || matches!(name, "package.json" | "deno.json" | "deno.jsonc");
        match name.rsplit_once('.')?.1 {
            "ts" | "tsx" | "mts" | "cts" => Some(Self::TypeScript),
            "js" | "jsx" | "mjs" | "cjs" => Some(Self::JavaScript),
            "json" | "jsonc" if is_config => Some(Self::Config),
            "json" => Some(Self::Json),
            "vue" | "svelte" | "astro" => Some(Self::Component),
            _ => None,
        }
    }

    /// Whether a compiler can read the file.
    pub fn is_compiled(path: &Path) -> bool {
        Self::of(path).is_some_and(|kind| kind != Self::Component)
    }
}

/// Whether the language server answers for this file: TypeScript or JavaScript.
pub fn is_source(path: &Path) -> bool {
    matches!(Kind::of(path), Some(Kind::TypeScript | Kind::JavaScript))
}

pub(crate) fn is_declaration(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    Kind::of(path) == Some(Kind::TypeScript) && Path::new(stem).extension() == Some("d".as_ref())
}

pub(crate) fn in_node_modules(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules")
}

/// A file of an installed package or of the standard library.
pub(crate) fn is_library(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_standard = name.starts_with("lib.") && is_declaration(path);
    in_node_modules(path) || (is_standard && folder(path).join("lib.es5.d.ts").exists())
}

/// The language's name in LSP.
pub(crate) fn language(path: &Path) -> &'static str {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("tsx") => "typescriptreact",
        Some("jsx") => "javascriptreact",
        Some("js" | "mjs" | "cjs") => "javascript",
        Some("json" | "jsonc") => "json",
        _ => "typescript",
    }
}

/// The folder that holds a file.
pub(crate) fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
