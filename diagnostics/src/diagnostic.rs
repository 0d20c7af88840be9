//! What a compiler has to say about a place in a file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A zero-based line and a zero-based count of UTF-16 code units in it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Information,
    Hint,
}

impl Severity {
    /// The word that `tsc` prints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Information => "message",
            Self::Hint => "hint",
        }
    }
}

/// One finding. Diagnostics sort by file, then by place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Diagnostic {
    /// Absolute. A finding that belongs to no file is put at the start of its `tsconfig.json`.
    pub path: PathBuf,
    pub range: Range,
    pub severity: Severity,
    /// The number after `TS`.
    pub code: u32,
    /// A headline, then any indented lines that explain it.
    pub message: String,
    pub related: Vec<Related>,
    /// The code is unused or unreachable.
    pub unnecessary: bool,
    pub deprecated: bool,
}

/// Another place that helps to understand a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Related {
    pub path: PathBuf,
    pub range: Range,
    pub message: String,
}

impl Diagnostic {
    /// The first line of the message.
    pub fn headline(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// Whether it says that a name is declared and never used.
    pub fn is_unused_name(&self) -> bool {
        matches!(self.code, 6133 | 6138 | 6192 | 6196 | 6198 | 6199 | 6205)
    }

    /// Whether the parser or the grammar checks raised it.
    pub(crate) fn is_syntax(&self) -> bool {
        matches!(self.code, 1000..1200 | 17000..18000)
    }

    /// `src/a.ts L4:9 error TS2554 Expected…`, with a bounded part of the explanation.
    pub fn render(&self, root: &Path) -> String {
        const LINES: usize = 4;
        let Position { line, character } = self.range.start;
        let severity = self.severity.name();
        let mut lines: Vec<_> = self.message.lines().map(crate::text::clip).collect();
        // The last line of a chain names the root cause.
        if lines.len() > LINES {
            lines.drain(LINES - 1..lines.len() - 1);
        }
        let (path, message) = (relative(&self.path, root), lines.join("\n"));
        format!("{path} L{}:{} {severity} TS{} {message}", line + 1, character + 1, self.code)
    }
}

/// A path as it is shown: from `root` if it lies there, and with forward slashes.
pub(crate) fn relative(path: &Path, root: &Path) -> String {
    let shown = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
    if shown.is_empty() { ".".into() } else { shown.replace(std::path::MAIN_SEPARATOR, "/") }
}

/// `1 error`, `2 errors`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a.ts, b.ts and 7 more`.
pub(crate) fn some_of(paths: &[impl AsRef<Path>], root: &Path) -> String {
    const NAMED: usize = 8;
    let named: Vec<_> =
        paths.iter().take(NAMED).map(|path| relative(path.as_ref(), root)).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
