//! Turns HTML and PDF into text, in a process of its own: a page made to crash or stall a parser
//! then costs one page.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

/// The subcommand under which the program must call [`extract_stdio`].
pub const EXTRACT: &str = "extract";
const PATIENCE: Duration = Duration::from_secs(30);
const SKIPPED: [&str; 7] = ["head", "script", "style", "noscript", "svg", "img", "template"];

pub async fn extract(program: &Path, bytes: &[u8]) -> Result<String, String> {
    let run = async {
        let mut command = Command::new(program);
        command
            .arg(EXTRACT)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.kill_on_drop(true).spawn().ok()?;
        child.stdin.take()?.write_all(bytes).await.ok()?;
        // The PDF reader prints remarks of its own before the answer.
        let output = child.wait_with_output().await.ok()?.stdout;
        serde_json::from_slice(output.rsplit(|it| *it == b'\n').next()?).ok()
    };
    tokio::time::timeout(PATIENCE, run)
        .await
        .ok()
        .flatten()
        .ok_or("its content could not be read".into())
}

/// Reads a PDF, or HTML in UTF-8, from stdin. The last line on stdout is its text, as JSON.
pub fn extract_stdio() -> io::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    let text = match bytes.starts_with(b"%PDF") {
        true => pdf_extract::extract_text_from_mem(&bytes).map_err(io::Error::other)?,
        false => {
            let converter = htmd::HtmlToMarkdown::builder().skip_tags(SKIPPED.into()).build();
            converter.convert(String::from_utf8_lossy(&bytes)).map_err(io::Error::other)?
        }
    };
    write!(io::stdout(), "\n{}", serde_json::Value::from(text))?;
    io::stdout().flush()
}
