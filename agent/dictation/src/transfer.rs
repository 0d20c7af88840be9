//! Brings a file from the web or a folder. It resumes, and installs only what has the right hash.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};

const PATIENCE: Duration = Duration::from_secs(60);

pub enum Source {
    Url(String),
    File(PathBuf),
}

/// The SHA-256 that lies beside a file.
pub fn recorded_hash(file: &Path) -> Option<String> {
    Some(
        fs::read_to_string(file.with_added_extension("sha256"))
            .ok()?
            .split_whitespace()
            .next()?
            .into(),
    )
}

pub fn remove(file: &Path) {
    for path in
        [file.into(), file.with_added_extension("sha256"), file.with_added_extension("part")]
    {
        fs::remove_file(path).ok();
    }
}

pub async fn get(url: &str, from: u64) -> io::Result<reqwest::Response> {
    let client =
        reqwest::Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE).build();
    let mut request = client.map_err(io::Error::other)?.get(url);
    if from > 0 {
        request = request.header("range", format!("bytes={from}-"));
    }
    request.send().await.and_then(|it| it.error_for_status()).map_err(io::Error::other)
}

pub async fn install(
    source: Source,
    hash: &str,
    size: u64,
    target: &Path,
    progress: impl Fn(u8),
) -> io::Result<()> {
    let part = target.with_added_extension("part");
    fs::create_dir_all(target.with_file_name(""))?;
    let mut file = File::options().create(true).append(true).read(true).open(&part)?;
    file.try_lock().map_err(|_| io::Error::other("another window is installing it"))?;
    let mut length = file.metadata()?.len();
    match source {
        Source::File(path) => drop(tokio::fs::copy(path, &part).await?),
        Source::Url(_) if length >= size => {}
        Source::Url(url) => {
            let mut response = get(&url, length).await?;
            if response.status() != reqwest::StatusCode::PARTIAL_CONTENT {
                file.set_len(0)?;
                length = 0;
            }
            while length < size {
                let chunk = response.chunk().await.map_err(io::Error::other)?;
                let chunk = chunk.ok_or(io::Error::other(
                    "it was cut off. Installing again goes on from there",
                ))?;
                file.write_all(&chunk)?;
                length += chunk.len() as u64;
                progress((length.min(size) * 100 / size) as u8);
            }
        }
    }
    let verify = move || {
        let mut hasher = Sha256::new();
        file.rewind().and_then(|()| io::copy(&mut file, &mut hasher))?;
        file.sync_all().map(|()| format!("{:x}", hasher.finalize()))
    };
    if tokio::task::spawn_blocking(verify).await?? != hash {
        fs::remove_file(part)?;
        return Err(io::Error::other("its checksum is wrong, so it was thrown away"));
    }
    fs::rename(part, target)?;
    fs::write(target.with_added_extension("sha256"), hash)
}
