//! Keeps a command's output in bounded memory.

use std::fs::File;
use std::io::Write;
use std::mem::take;
use std::path::PathBuf;
use std::sync::Arc;

use anstream::adapter::strip_str;
use encoding_rs::{Decoder, UTF_8};
use tempfile::TempDir;

const HEAD: usize = 8 << 10;
const TAIL: usize = 16 << 10;
const MAX_FILE: usize = 1 << 30;

pub struct Capture {
    decoder: Decoder,
    /// What has not been read: its start, how much was dropped after that, and its end.
    head: String,
    dropped: usize,
    tail: String,
    live: String,
    /// All the output, once it has outgrown memory, and how much that is.
    file: Option<(File, PathBuf, usize)>,
    tmp: Arc<TempDir>,
}

impl Capture {
    pub fn new(tmp: Arc<TempDir>) -> Self {
        let (head, dropped, tail, live, file) = Default::default();
        Self { decoder: UTF_8.new_decoder(), head, dropped, tail, live, file, tmp }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let mut text =
            String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let _ = self.decoder.decode_to_string(bytes, &mut text, false);
        self.live += &text;
        keep_end(&mut self.live);

        let room = if self.tail.is_empty() { HEAD - self.head.len() } else { 0 };
        let (start, rest) = text.split_at(text.floor_char_boundary(room));
        self.head += start;
        self.tail += rest;
        if let Some((file, _, size)) = self.file.as_mut().filter(|it| it.2 < MAX_FILE) {
            *size += text.len();
            file.write_all(text.as_bytes()).ok();
        } else if self.file.is_none() && self.tail.len() > TAIL {
            self.file = self.spill().ok();
        }
        self.dropped += keep_end(&mut self.tail);
    }

    fn spill(&self) -> std::io::Result<(File, PathBuf, usize)> {
        let file = tempfile::Builder::new()
            .prefix("output-")
            .suffix(".log")
            .tempfile_in(self.tmp.path())?;
        let (mut file, path) = file.keep()?;
        write!(file, "{}{}", self.head, self.tail)?;
        Ok((file, path, self.head.len() + self.tail.len()))
    }

    pub fn take_live(&mut self) -> String {
        plain(&take(&mut self.live))
    }

    pub fn take_unread(&mut self) -> String {
        let place = self.file.as_ref().map(|(_, path, size)| {
            let extent = if *size < MAX_FILE { "All the output" } else { "The first GiB" };
            format!(" {extent} is in {}", path.display())
        });
        let gap = match take(&mut self.dropped) {
            0 => String::new(),
            count => format!("\n[{count} bytes left out.{}]\n", place.unwrap_or_default()),
        };
        plain(&[take(&mut self.head), gap, take(&mut self.tail)].concat())
    }

    /// The unread output, which stays unread.
    pub fn end(&self) -> String {
        [self.head.as_str(), &self.tail].concat()
    }
}

/// Returns how many bytes it cut.
fn keep_end(text: &mut String) -> usize {
    let cut = text.ceil_char_boundary(text.len().saturating_sub(TAIL));
    text.drain(..cut);
    cut
}

fn plain(text: &str) -> String {
    strip_str(text).to_string()
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn any_chunking_keeps_whole_characters_and_loses_nothing() {
        let mut random = StdRng::seed_from_u64(7);
        for _ in 0..40 {
            let length = random.random_range(0..30_000);
            let text: String = (0..length)
                .map(|_| *['a', '\n', 'é', '語', '😀'].choose(&mut random).unwrap())
                .collect();
            let mut capture = Capture::new(tempfile::tempdir().unwrap().into());
            text.as_bytes()
                .chunks(random.random_range(1..9000))
                .for_each(|chunk| capture.push(chunk));

            let read = capture.take_unread();
            match read.split_once("\n[") {
                None => assert_eq!(read, text),
                Some((head, rest)) => {
                    assert!(
                        text.starts_with(head) && text.ends_with(rest.split_once("]\n").unwrap().1)
                    );
                    assert!(read.len() < HEAD + TAIL + 200);
                    assert_eq!(
                        std::fs::read_to_string(&capture.file.as_ref().unwrap().1).unwrap(),
                        text
                    );
                }
            }
        }
    }
}
