//! Colours, and making other people's text safe to print.

use std::borrow::Cow;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use tenon_agent::log::FileDiff;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Spells out the characters that could move the cursor, hide text or reorder it.
pub fn plain(text: &str) -> Cow<'_, str> {
    let acts = |it: char| {
        (it.is_control() && !matches!(it, '\n' | '\t'))
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(acts) {
        return text.into();
    }
    let spelled = |it: char| if acts(it) { it.escape_default().to_string() } else { it.into() };
    text.chars().map(spelled).collect::<String>().into()
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// Each line of `text` behind `indent`, with a line break after it.
pub fn block(indent: &str, style: Style, text: &str) -> String {
    text.lines().map(|line| format!("{indent}{}\n", paint(style, line))).collect()
}

/// A file's summary and up to `max_lines` of its patch.
pub fn diff(indent: &str, diff: &FileDiff, root: &Path, max_lines: usize) -> String {
    let mut out = block(indent, BOLD, &diff.summary(root));
    let mut lines = diff.patch.lines();
    for line in lines.by_ref().take(max_lines) {
        let style = match line.as_bytes().first() {
            Some(b'+') => GREEN,
            Some(b'-') => RED,
            Some(b'@') => CYAN,
            _ => Style::new(),
        };
        out += &block(indent, style, line);
    }
    match lines.count() {
        0 => out,
        more => out + &block(indent, DIM, &format!("… {more} more lines")),
    }
}
