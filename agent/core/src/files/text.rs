//! Reads files as text, and writes text back without disturbing the bytes that did not change.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";
/// Past this, a diff settles for a coarser answer.
pub const DIFF_TIME: Duration = Duration::from_millis(500);

/// The size of a regular file. Reading a pipe or a device could block or never end.
pub fn regular_size(path: &Path) -> io::Result<u64> {
    let metadata = std::fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(metadata.len())
}

pub fn read_regular(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    if regular_size(path)? > max_bytes {
        let message = format!("it is larger than {} KiB", max_bytes >> 10);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    std::fs::read(path)
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(8192)].contains(&0)
}

/// Splits a file into its BOM, if it has one, and the rest.
pub fn split_bom(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(if bytes.starts_with(BOM) { BOM.len() } else { 0 })
}

/// The ending of the line that holds `offset`, or of the line before if that one has none.
pub fn line_ending(bytes: &[u8], offset: usize) -> &'static str {
    let next = bytes[offset..].find_byte(b'\n').map(|at| offset + at);
    match next.or_else(|| bytes.rfind_byte(b'\n')) {
        Some(at) if bytes[..at].ends_with(b"\r") => "\r\n",
        _ => "\n",
    }
}

/// The whole file `original` with the content `new`, keeping its BOM and line endings.
pub fn overwrite(original: &[u8], new: &str) -> Vec<u8> {
    let (bom, body) = split_bom(original);
    let new = if bom.is_empty() { new } else { new.trim_start_matches('\u{feff}') };
    if !body.contains(&b'\n') {
        return [bom, new.as_bytes()].concat();
    }
    [bom, &rewrite(body, new, line_ending(body, 0))].concat()
}

/// `new` as bytes. Lines that read the same in `original` keep its bytes. A changed line keeps
/// its ending, and an added one gets `ending`.
pub fn rewrite(original: &[u8], new: &str, ending: &str) -> Vec<u8> {
    let new = new.replace("\r\n", "\n");
    if ending == "\n" && !original.contains(&b'\r') && original.is_utf8() {
        return new.into_bytes();
    }
    let bytes: Vec<_> = original.lines_with_terminator().collect();
    let read = String::from_utf8_lossy(original).replace("\r\n", "\n");
    let old: Vec<_> = read.split_inclusive('\n').collect();
    let new: Vec<_> = new.split_inclusive('\n').collect();
    let deadline = Some(Instant::now() + DIFF_TIME);
    let mut out = Vec::with_capacity(original.len());
    for op in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
        if op.tag() == DiffTag::Equal {
            bytes[op.old_range()].iter().for_each(|line| out.extend_from_slice(line));
        } else {
            let mut replaced = bytes[op.old_range()].iter().filter(|it| it.ends_with(b"\n"));
            for line in &new[op.new_range()] {
                let ending = replaced.next().map_or(ending, |it| line_ending(it, 0));
                out.extend(line.replace('\n', ending).bytes());
            }
        }
    }
    out
}

/// The first `max` characters of `text`, with an ellipsis if there were more.
pub fn shorten(text: &str, max: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The end of a conversation in at most `bytes`, with each message cut to `chars`.
pub fn digest(messages: &[String], chars: usize, bytes: usize) -> String {
    let all: String = messages.iter().map(|it| shorten(it, chars) + "\n").collect();
    all[all.ceil_char_boundary(all.len().saturating_sub(bytes))..].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overwriting_keeps_the_files_conventions() {
        let cases: [(&[u8], &str, &[u8]); 6] = [
            (b"\xEF\xBB\xBFa\n", "b\n", b"\xEF\xBB\xBFb\n"),
            (b"\xEF\xBB\xBFa\n", "\u{feff}b\n", b"\xEF\xBB\xBFb\n"),
            (b"a\r\nb\r\n", "a\nx\nb\n", b"a\r\nx\r\nb\r\n"),
            (b"a\r\nb\nc\r\n", "a\nb\nC\n", b"a\r\nb\nC\r\n"),
            (b"caf\xE9\nb\n", "caf\u{fffd}\nB\n", b"caf\xE9\nB\n"),
            (b"", "a\r\n", b"a\r\n"),
        ];
        for (original, new, expected) in cases {
            assert_eq!(overwrite(original, new).as_bstr(), expected.as_bstr());
        }
    }
}
