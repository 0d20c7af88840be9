//! Source text as a compiler reads it, and places in it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use url::Url;

use crate::{Error, Position, Range, Result};

/// A file's text without its byte order mark.
pub(crate) fn read(path: &Path) -> Option<Arc<str>> {
    // Reading a pipe or a device would never end.
    let bytes = path.is_file().then(|| std::fs::read(path).ok())??;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into())
}

/// A line cut to a length that is worth showing.
pub(crate) fn clip(line: &str) -> Cow<'_, str> {
    match line.char_indices().nth(400) {
        Some((end, _)) => format!("{}…", &line[..end]).into(),
        None => line.into(),
    }
}

pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The byte offsets at which `word` stands whole in `text`.
pub(crate) fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    text.match_indices(word).map(|(at, _)| at).filter(move |&at| {
        !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word)
    })
}

/// A JSON file that may have comments and trailing commas; null if it is missing or broken.
pub(crate) fn read_json(path: &Path) -> serde_json::Value {
    let parse =
        |text: Arc<str>| jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok();
    read(path).and_then(parse).unwrap_or_default()
}

pub(crate) fn to_uri(path: &Path) -> String {
    Url::from_file_path(path).map_or_else(|()| path.display().to_string(), String::from)
}

pub(crate) fn from_uri(uri: &str) -> Result<PathBuf> {
    let path = Url::parse(uri).ok().and_then(|url| url.to_file_path().ok());
    path.ok_or_else(|| Error::Invalid(format!("{uri} is not a file")))
}

/// Converts between offsets and positions in one text.
pub(crate) struct Lines {
    text: Arc<str>,
    /// Where each line starts, in bytes and in UTF-16 code units.
    starts: Vec<(usize, u32)>,
}

impl Lines {
    pub fn new(text: Arc<str>) -> Self {
        let (mut starts, mut start, mut units) = (vec![(0, 0)], 0, 0);
        let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
        for end in ends.filter(|&at| !text[at..].starts_with("\r\n")) {
            let line = &text[start..=end];
            units += if line.is_ascii() { line.len() } else { line.encode_utf16().count() } as u32;
            start = end + 1;
            starts.push((start, units));
        }
        Self { text, starts }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// A line without its ending; empty past the end of the text.
    pub fn line(&self, line: u32) -> &str {
        self.text[self.start(line)..self.start(line + 1)].trim_end_matches(['\r', '\n'])
    }

    pub fn position_of_unit(&self, unit: u32) -> Position {
        let line = self.starts.partition_point(|start| start.1 <= unit) - 1;
        Position { line: line as u32, character: unit - self.starts[line].1 }
    }

    pub fn position_of_byte(&self, byte: usize) -> Position {
        let line = self.starts.partition_point(|start| start.0 <= byte) - 1;
        let character = self.text[self.starts[line].0..byte].encode_utf16().count();
        Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range { start: self.position_of_byte(bytes.start), end: self.position_of_byte(bytes.end) }
    }

    /// A position past the end of its line means that end.
    pub fn byte(&self, position: Position) -> usize {
        let mut units = 0;
        let before = self.line(position.line).chars().take_while(|c| {
            units += c.len_utf16() as u32;
            units <= position.character
        });
        self.start(position.line) + before.map(char::len_utf8).sum::<usize>()
    }

    fn start(&self, line: u32) -> usize {
        self.starts.get(line as usize).map_or(self.text.len(), |start| start.0)
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn offsets_and_positions_agree() {
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..200 {
            let pieces = ["a", "é", "😀", "\n", "\r\n", "\rx", " "];
            let pieces: Vec<_> = (0..20).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            let lines = Lines::new(pieces.concat().into());
            for count in 0..=pieces.len() {
                let before = pieces[..count].concat();
                let position = lines.position_of_byte(before.len());
                assert_eq!(lines.position_of_unit(before.encode_utf16().count() as u32), position);
                assert_eq!(lines.byte(position), before.len());
            }
        }
    }
}
