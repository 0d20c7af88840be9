//! The `read_file` tool.

use std::fmt::Write;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use async_trait::async_trait;
use encoding_rs_io::DecodeReaderBytesBuilder;
use schemars::JsonSchema;
use serde::Deserialize;
use tenon_models::Image;

use super::{Action, Answer, Call, Definition, Tool, ToolError};
use crate::files::{self, text};

const MAX_LINES: usize = 2000;
const MAX_LINE_CHARS: usize = 2000;
const MAX_OUTPUT_BYTES: usize = 60 << 10;

#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    path: String,
    /// The first line to show, from 1
    offset: Option<usize>,
    /// How many lines
    limit: Option<usize>,
    /// Show only the declarations of a source file, with their lines
    #[serde(default)]
    outline: bool,
}

pub fn definition() -> Definition {
    Definition::reading::<ReadFile>("read_file", include_str!("descriptions/read_file.md"))
}

#[async_trait]
impl Tool for ReadFile {
    fn title(&self) -> String {
        format!("Read {}", self.path)
    }

    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError> {
        let path = call.readable(&self.path).await?;
        let fail = |error: io::Error| call.cannot("read", &path, error);
        let first = self.offset.unwrap_or(1).max(1);
        let count = self.limit.unwrap_or(MAX_LINES).clamp(1, MAX_LINES);
        let mut answer = Answer::default();
        match files::view(call.editor(), &path) {
            Ok(None) => return Err(call.missing(&path)),
            Ok(Some(bytes)) if is_image(&path) => {
                answer
                    .images
                    .push(Image::new(&bytes).map_err(|error| call.cannot("read", &path, error))?);
                answer.text = format!("The image {}.", call.shown(&path));
            }
            Ok(Some(bytes)) => {
                answer.text = if self.outline {
                    call.language().outline(&path, &text::decode(&bytes))?
                } else {
                    window(&bytes[..], first, count).map_err(fail)?
                };
                answer.seen.insert(path.clone(), files::hash(&bytes));
            }
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge && !self.outline => {
                let path = path.clone();
                let read = super::blocking(move || huge_window(&path, first, count));
                answer.text = read.await?.map_err(fail)?;
            }
            Err(error) => return Err(fail(error)),
        }
        Ok(Action::Answer(answer))
    }
}

fn is_image(path: &Path) -> bool {
    path.extension().is_some_and(|it| {
        ["png", "jpg", "jpeg", "webp", "gif"].iter().any(|known| it.eq_ignore_ascii_case(known))
    })
}

fn huge_window(path: &Path, first: usize, count: usize) -> io::Result<String> {
    window(std::fs::File::open(path)?, first, count)
}

/// Up to `count` numbered lines from `first` on, in bounded memory whatever the file holds.
fn window(file: impl Read, first: usize, count: usize) -> io::Result<String> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let mut reader = BufReader::with_capacity(64 << 10, decoded);
    let mut out = String::new();
    let mut line = Vec::new();
    for number in 1.. {
        if reader.fill_buf()?.is_empty() {
            if out.is_empty() {
                out = format!("The file has {} lines.", number - 1);
            }
            break;
        }
        if number >= first.saturating_add(count) || out.len() > MAX_OUTPUT_BYTES {
            let _ = write!(out, "(The file goes on. Use offset {number} for more.)");
            break;
        }
        line.clear();
        reader.by_ref().take(4 * MAX_LINE_CHARS as u64 + 4).read_until(b'\n', &mut line)?;
        if text::is_binary(&line) {
            return Err(io::Error::other(
                "it is a binary file; a command such as `file` can say more",
            ));
        }
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        if number >= first {
            let line = String::from_utf8_lossy(&line);
            let line = text::shorten(line.trim_end_matches(['\r', '\n']), MAX_LINE_CHARS);
            let _ = writeln!(out, "{number}\t{line}");
        }
    }
    Ok(out)
}
