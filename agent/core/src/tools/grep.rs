//! The `grep` tool.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use grep_regex::RegexMatcherBuilder;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::walk::{self, Pattern};
use super::{Action, Call, Definition, Tool, ToolError};
use crate::files::{shown, text};

const MAX_LINES: usize = 200;
const MAX_LINE_CHARS: usize = 250;
const MAX_CONTEXT: usize = 10;
/// A file with a longer line than this is searched up to that line.
const MAX_LINE_BYTES: usize = 32 << 20;

#[derive(Deserialize, JsonSchema)]
struct Grep {
    pattern: String,
    /// The file or folder to search; the project by default
    path: Option<String>,
    /// Only files that match this glob
    glob: Option<String>,
    #[serde(default)]
    ignore_case: bool,
    /// Lines to show around each match
    context: Option<usize>,
}

pub fn definition() -> Definition {
    Definition::reading::<Grep>("grep", include_str!("descriptions/grep.md"))
}

#[async_trait]
impl Tool for Grep {
    fn title(&self) -> String {
        format!("Search for {}", self.pattern)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let scope = call.existing(self.path.as_deref()).await?;
        let pattern = self.glob.as_deref().map(|it| Pattern::new(it, &scope)).transpose()?;
        let matcher = RegexMatcherBuilder::new()
            .case_insensitive(self.ignore_case)
            .multi_line(true)
            .crlf(true)
            .line_terminator(Some(b'\n'))
            .build(&self.pattern)
            .map_err(|error| format!("The pattern is not valid: {error}"))?;
        let context = self.context.unwrap_or(0).min(MAX_CONTEXT);
        let mut searcher = SearcherBuilder::new();
        searcher.binary_detection(BinaryDetection::quit(0)).heap_limit(Some(MAX_LINE_BYTES));
        searcher.before_context(context).after_context(context);

        let (session, cancel) = (call.session.clone(), call.cancel.clone());
        let may_show = call.search_filter(&scope).await?;
        let found = super::blocking(move || {
            let found = Mutex::new(Found::default());
            let (found_ref, matcher, session, may_show) = (&found, &matcher, &session, &may_show);
            walk::files(&scope, pattern.as_ref(), &cancel, || {
                let mut searcher = searcher.build();
                move |path| {
                    let mut hits = Hits::default();
                    // A file that vanishes or cannot be read has no matches to give.
                    let _ = match session.services.editor.buffer(path).filter(|it| it.modified) {
                        Some(buffer) => {
                            searcher.search_slice(matcher, buffer.text.as_bytes(), &mut hits)
                        }
                        None => searcher.search_path(matcher, path, &mut hits),
                    };
                    if hits.matches > 0 {
                        found_ref.lock().add(path, hits, may_show);
                    }
                }
            });
            found.into_inner()
        });
        Ok(Action::text(found.await?.render(call.root())))
    }
}

/// The first lines of one file's matches.
#[derive(Default)]
struct Hits {
    lines: Vec<String>,
    matches: usize,
}

impl Hits {
    fn push(&mut self, number: Option<u64>, separator: char, line: &[u8]) -> io::Result<bool> {
        if self.lines.len() < MAX_LINES {
            let line = String::from_utf8_lossy(&line[..line.len().min(4 * MAX_LINE_CHARS + 4)]);
            let line = text::shorten(line.trim_end(), MAX_LINE_CHARS);
            self.lines.push(format!("{separator}{}{separator}{line}", number.unwrap_or(0)));
        }
        Ok(true)
    }
}

impl Sink for Hits {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch<'_>) -> io::Result<bool> {
        self.matches += 1;
        self.push(found.line_number(), ':', found.bytes())
    }

    fn context(&mut self, _: &Searcher, near: &SinkContext<'_>) -> io::Result<bool> {
        self.push(near.line_number(), '-', near.bytes())
    }
}

/// The matches of the files that sort first, so that the answer does not depend on thread timing.
#[derive(Default)]
struct Found {
    files: BTreeMap<PathBuf, Vec<String>>,
    matches: usize,
    matching_files: usize,
    cut: bool,
}

impl Found {
    fn add(&mut self, path: &Path, hits: Hits, may_show: &impl Fn(&Path) -> bool) {
        if !may_show(path) {
            return;
        }
        self.matches += hits.matches;
        self.matching_files += 1;
        self.cut |= hits.lines.len() == MAX_LINES || self.matching_files > MAX_LINES;
        self.files.insert(path.to_owned(), hits.lines);
        if self.files.len() > MAX_LINES {
            self.files.pop_last();
        }
    }

    fn render(self, root: &Path) -> String {
        let mut all = self.files.iter().flat_map(|(path, lines)| {
            let path = shown(path, root);
            lines.iter().map(move |line| format!("{path}{line}"))
        });
        let mut lines: Vec<_> = all.by_ref().take(MAX_LINES).collect();
        if self.cut || all.next().is_some() {
            let (matches, files) = (self.matches, self.matching_files);
            lines.push(format!("({matches} matches in {files} files in all. Narrow the search.)"));
        }
        if lines.is_empty() { "No matches.".into() } else { lines.join("\n") }
    }
}
