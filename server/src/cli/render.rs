//! Shows a turn's events in a terminal: the answer on stdout, and the work on stderr.

use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anstream::adapter::strip_str;
use anstyle::Style;
use tenon_agent::language::{Verdict, VerdictStatus};
use tenon_agent::log::{Body, Outcome, Todo, TodoStatus, ToolResult, ToolStatus};
use tenon_agent::{Overview, Update};
use tenon_models::Usage;

use super::terminal::{BOLD, DIM, GREEN, RED, YELLOW, block, diff, paint, plain};

const DIFF_LINES: usize = 60;
const ERROR_LINES: usize = 8;
const INDENT: &str = "  ";

pub struct Renderer {
    root: PathBuf,
    /// The part of the current reply that is on stdout, and what the model has sent of it. They
    /// differ only while a retry says again what a failed attempt had said.
    printed: String,
    received: String,
    /// The stream whose last line is unfinished.
    open: Option<Stream>,
    /// The calls whose output was shown as it came.
    streamed: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stream {
    Answer,
    Thinking,
    Output,
}

impl Renderer {
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            printed: String::new(),
            received: String::new(),
            open: None,
            streamed: HashSet::new(),
        }
    }

    pub fn show(&mut self, update: &Update) -> io::Result<()> {
        match update {
            Update::Text { text } => self.answer(text),
            Update::Thinking { text } if io::stderr().is_terminal() => {
                self.stream(Stream::Thinking, text)
            }
            Update::ToolStarted { title, .. } => {
                let first = title.lines().next().unwrap_or_default();
                let more = if first.len() < title.trim_end().len() { " …" } else { "" };
                self.lines(&block("● ", BOLD, &format!("{first}{more}")))
            }
            Update::ToolOutput { call_id, text } => {
                self.streamed.insert(call_id.clone());
                self.stream(Stream::Output, &strip_str(text).to_string().replace('\r', ""))
            }
            Update::Retry { attempt, delay_ms, reason } => {
                self.received.clear();
                let seconds = *delay_ms as f64 / 1000.0;
                self.warn(&format!("{reason} Attempt {attempt} follows in {seconds:.1} s."))
            }
            Update::Activity { text: Some(text) } => self.progress(&format!("{text}…")),
            Update::Notice { text } => self.warn(text),
            Update::Entry { entry } => self.entry(&entry.body),
            _ => Ok(()),
        }
    }

    pub fn progress(&mut self, text: &str) -> io::Result<()> {
        self.lines(&block(INDENT, DIM, text))
    }

    /// The session's tokens and cost so far.
    pub fn usage(&mut self, overview: &Overview) -> io::Result<()> {
        let Usage { input, output, cache_read, cache_write, cost, .. } = overview.spent;
        let (input, cost) = (
            input + cache_read + cache_write,
            cost.map(|it| format!(", ${it:.4}")).unwrap_or_default(),
        );
        if input == 0 {
            return Ok(());
        }
        self.lines(&block(
            "",
            DIM,
            &format!("Tokens: {input} in ({cache_read} cached), {output} out{cost}."),
        ))
    }

    pub fn warn(&mut self, text: &str) -> io::Result<()> {
        self.lines(&block("", YELLOW, text))
    }

    /// Writes text that is already safe and styled.
    pub fn lines(&mut self, styled: &str) -> io::Result<()> {
        self.end_line()?;
        anstream::stderr().write_all(styled.as_bytes())
    }

    fn entry(&mut self, body: &Body) -> io::Result<()> {
        match body {
            Body::Assistant(_) => {
                self.printed.clear();
                self.received.clear();
                self.end_line()
            }
            Body::ToolResult(result) => self.result(result),
            Body::Note(note) => note.verdict.iter().try_for_each(|it| self.verdict(INDENT, it)),
            Body::Compaction { .. } => {
                self.progress("Compacted the older messages into a summary.")
            }
            Body::Report(report) => {
                self.end_line()?;
                let diffs: String =
                    report.diffs.iter().map(|it| diff("", it, &self.root, usize::MAX)).collect();
                write!(anstream::stdout(), "{diffs}{}", block("", Style::new(), &report.text))
            }
            Body::TurnEnd(end) => {
                self.end_line()?;
                end.verdict.iter().try_for_each(|it| self.verdict("", it))?;
                end.error.iter().try_for_each(|it| self.lines(&block("", RED, it)))?;
                if end.outcome == Outcome::Aborted { self.warn("Aborted.") } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    fn result(&mut self, result: &ToolResult) -> io::Result<()> {
        let mut out: String =
            result.diffs.iter().map(|it| diff(INDENT, it, &self.root, DIFF_LINES)).collect();
        if result.status != ToolStatus::Ok {
            let verdict = result.verdict.as_ref().map_or("", |it| &it.text);
            let lines = result.output.strip_suffix(verdict).unwrap_or(&result.output).lines();
            // What a command printed has been seen; how it ended follows that.
            let ending =
                lines.clone().collect::<Vec<_>>().iter().rposition(|it| it.starts_with('('));
            let skipped = ending.filter(|_| self.streamed.remove(&result.call_id)).unwrap_or(0);
            out.extend(lines.skip(skipped).take(ERROR_LINES).map(|it| block(INDENT, RED, it)));
        }
        for Todo { text, status } in result.todos.iter().flatten() {
            let (mark, style) = match status {
                TodoStatus::Pending => ("[ ]", Style::new()),
                TodoStatus::Doing => ("[>]", BOLD),
                TodoStatus::Done => ("[x]", DIM),
            };
            out += &block(INDENT, style, &format!("{mark} {text}"));
        }
        self.lines(&out)?;
        result.verdict.iter().try_for_each(|it| self.verdict(INDENT, it))
    }

    fn verdict(&mut self, indent: &str, verdict: &Verdict) -> io::Result<()> {
        let style = match verdict.status {
            VerdictStatus::Checked if verdict.new == 0 => GREEN,
            VerdictStatus::Checked => RED,
            VerdictStatus::StillChecking | VerdictStatus::NotChecked => YELLOW,
        };
        let older = verdict.older_here.iter().map(|it| {
            let path = tenon_agent::shown(&it.path, &self.root);
            let message = it.message.lines().next().unwrap_or_default();
            let line = format!("older: {path} L{}:{} {} {message}", it.line, it.column, it.code);
            block(indent, DIM, &line)
        });
        let text = block(indent, style, &verdict.text) + &older.collect::<String>();
        self.lines(&text)
    }

    fn answer(&mut self, text: &str) -> io::Result<()> {
        let known = self.received.len();
        self.received += text;
        if known == self.printed.len() && self.received.starts_with(&self.printed) {
            self.printed += text;
            return self.stream(Stream::Answer, text);
        }
        if self.printed.starts_with(&self.received) {
            return Ok(());
        }
        let fresh = self.received.strip_prefix(&self.printed).unwrap_or(&self.received).to_owned();
        self.printed.clone_from(&self.received);
        self.stream(Stream::Answer, &fresh)
    }

    fn stream(&mut self, stream: Stream, text: &str) -> io::Result<()> {
        if self.open != Some(stream) {
            self.end_line()?;
        }
        let mut out = String::new();
        for piece in text.split_inclusive('\n') {
            let line = piece.trim_end_matches(['\r', '\n']);
            out += &match stream {
                Stream::Answer => plain(line).into_owned(),
                _ if self.open.is_some() => paint(DIM, line),
                _ => format!("{INDENT}{}", paint(DIM, line)),
            };
            self.open = (!piece.ends_with('\n')).then_some(stream);
            if self.open.is_none() {
                out.push('\n');
            }
        }
        write(stream, &out)
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.open.take().map_or(Ok(()), |stream| write(stream, "\n"))
    }
}

fn write(stream: Stream, text: &str) -> io::Result<()> {
    if stream != Stream::Answer {
        return anstream::stderr().write_all(text.as_bytes());
    }
    let mut stdout = io::stdout();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}
