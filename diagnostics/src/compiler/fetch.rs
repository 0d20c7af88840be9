//! Fetches the pinned npm packages that Tenon brings itself, once for all its processes.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use sha2::{Digest, Sha512};
use tokio::task::spawn_blocking;

use super::install::platform;
use super::npmrc::Npmrc;
use crate::host::Host;
use crate::{Error, Result};

pub const PINNED_VERSION: &str = "7.1.2";
const MAX_BYTES: u64 = 200 << 20;

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Package {
    name: String,
    version: &'static str,
    sha512: &'static str,
}

impl Package {
    pub fn native_compiler() -> Result<Self> {
        let platform = platform();
        let sha512 = match platform.as_str() {
            "linux-x64" => {
                "LSv/JtN5OWFCbptROBUlqgGaYF1f7oF8jDCvrZiGIUQJZZEfCWI6QPVzV3L/o8at0PavPSzrjVhfUPdpJvg0cg=="
            }
            "linux-arm64" => {
                "zq0kYEeJC23DfgGqh8muxOJEAhNxbWpsHpjz1iSex7sO7mX5tGZsLPmIGQO7IkJPQYNLxSQRX4FHpvH094uT1w=="
            }
            "linux-arm" => {
                "FyanH4+/SarhqHEKDgTEObfKxoIWAlyMCwU37gAoZY9S3Fz6IOttqXQzL4QWac2hGZglbLw8RWyNiDcU9gGO0Q=="
            }
            "darwin-x64" => {
                "M6lYqP/RRk/R7qhC1/1w529Ta9j+xPmPC07VVqJffPRDcSeV6gapFu3z6kpjv8pt5D3ukjjonG7OZ+6laa4A9Q=="
            }
            "darwin-arm64" => {
                "ROVgh8dtipoZEPF/9iT0KXjmSYYqEvJkE0lZ04hCOXuJM7aaZk/cqorkjTTxTg5flNNmgTkinIMKLso7xsqQAA=="
            }
            "win32-x64" => {
                "SNVdGaIOq1Ju3DwgbFp6ZgO3mLjR2Glav8VZkTVcfl3yrVVnU5XXKHLHzSNuuQzh/eB72A/+ekqeJ3vr8ofvgQ=="
            }
            "win32-arm64" => {
                "rX04yghyJ/j+MHeTZ4tF+UEGxJd5ou3vN8/MhEP1HyiGwxDx+di6AWv7jfQppBW5L31d9eIraIgkI64SDwYiFA=="
            }
            _ => {
                let advice = "install typescript in the project";
                return Err(Error::Unavailable(format!("no compiler for {platform}; {advice}")));
            }
        };
        let name = format!("@typescript/typescript-{platform}");
        Ok(Self { name, version: PINNED_VERSION, sha512 })
    }

    /// The last release that runs on Node 20.
    pub fn language_server() -> Self {
        Self {
            name: "typescript-language-server".into(),
            version: "5.3.0",
            sha512: "5puofxZHgFdAYtfNpmwCAvgtaYgg8wrUnH30m7Ze3QuguId5RNRadKASpOpyDxTyUdAF51FjhTdjntLw/EuWcQ==",
        }
    }

    /// Where it is unpacked. The folder is whole or absent.
    pub fn dir(&self, cache: &Path) -> PathBuf {
        cache.join(self.label())
    }

    pub async fn ensure(&self, host: &Arc<Host>) -> Result<PathBuf> {
        let dir = self.dir(&host.config.cache_dir);
        if !dir.is_dir() {
            self.fetch(host, &Npmrc::of_user()).await?;
        }
        Ok(dir)
    }

    fn label(&self) -> String {
        format!("{}-{}", self.name.rsplit('/').next().unwrap_or_default(), self.version)
    }

    async fn fetch(&self, host: &Arc<Host>, npmrc: &Npmrc) -> Result<()> {
        self.install(host, npmrc).await.map_err(|failure| {
            let causes = std::iter::successors(failure.source(), |&cause| cause.source());
            let cause = causes.last().map_or(failure.to_string(), ToString::to_string);
            let Self { name, version, .. } = self;
            Error::Unavailable(format!(
                "could not fetch {name}@{version} from the npm registry: {cause}"
            ))
        })
    }

    async fn install(&self, host: &Arc<Host>, npmrc: &Npmrc) -> Result<(), Failure> {
        let cache = host.config.cache_dir.clone();
        let dir = self.dir(&cache);
        fs::create_dir_all(&cache)?;
        let lock = File::create(cache.join(self.label() + ".lock"))?;
        let _lock = spawn_blocking(move || lock.lock().map(|()| lock)).await??;
        if dir.is_dir() {
            return Ok(());
        }
        let archive = self.download(host, npmrc).await?;
        let unpack = move || {
            let unpacked = tempfile::tempdir_in(cache)?;
            tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(unpacked.path())?;
            fs::rename(unpacked.path().join("package"), dir)
        };
        Ok(spawn_blocking(unpack).await??)
    }

    async fn download(&self, host: &Arc<Host>, npmrc: &Npmrc) -> Result<File, Failure> {
        let mut progress = host.progress(format!("Downloading {}@{}", self.name, self.version));
        let url = npmrc.tarball(&self.name, self.version);
        let mut request = client(npmrc)?.get(&url);
        if let Some(authorization) = npmrc.authorization(&url) {
            request = request.header(reqwest::header::AUTHORIZATION, authorization);
        }
        // The address may hold a password.
        let mut response = request.send().await.map_err(reqwest::Error::without_url)?;
        if !response.status().is_success() {
            return Err(format!("it answered {}", response.status()).into());
        }
        let total = response.content_length();
        let mut archive = tempfile::tempfile_in(&host.config.cache_dir)?;
        let (mut hash, mut size) = (Sha512::new(), 0);
        while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)?
            && size <= MAX_BYTES
        {
            archive.write_all(&chunk)?;
            hash.update(&chunk);
            size += chunk.len() as u64;
            if let Some(total) = total {
                progress.advance(size, total);
            }
        }
        if BASE64_STANDARD.encode(hash.finalize()) != self.sha512 {
            return Err("the download does not match its pinned hash".into());
        }
        archive.rewind()?;
        Ok(archive)
    }
}

fn client(npmrc: &Npmrc) -> Result<reqwest::Client, Failure> {
    let mut client = reqwest::Client::builder()
        .connect_timeout(Duration::from_secs(8))
        .read_timeout(Duration::from_secs(30));
    if let Some(proxy) = npmrc.get("https-proxy").or(npmrc.get("proxy"))
        && !matches!(proxy, "false" | "null")
    {
        let direct = npmrc.get("noproxy").and_then(reqwest::NoProxy::from_string);
        let direct = direct.or_else(reqwest::NoProxy::from_env);
        client = client.proxy(reqwest::Proxy::all(proxy)?.no_proxy(direct));
    }
    if let Some(file) = npmrc.get("cafile") {
        client = client.tls_certs_merge(reqwest::Certificate::from_pem_bundle(&fs::read(file)?)?);
    }
    Ok(client.build()?)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;
    use crate::{Config, Launch, Launcher};

    struct NoLauncher;

    #[async_trait::async_trait]
    impl Launcher for NoLauncher {
        async fn command(&self, _: &Launch) -> Result<tokio::process::Command, String> {
            Err("nothing runs in this test".into())
        }
    }

    #[tokio::test]
    async fn fetches_once_with_the_users_token_and_checks_the_hash() {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(vec![], Default::default()));
        let mut header = tar::Header::new_gnu();
        header.set_size(2);
        header.set_mode(0o644);
        tar.append_data(&mut header, "package/a.txt", &b"hi"[..]).unwrap();
        let archive = tar.into_inner().unwrap().finish().unwrap();
        let sha512 = BASE64_STANDARD.encode(Sha512::digest(&archive)).leak();

        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let (seen, mut requests) = tokio::sync::mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                let mut request = [0; 2048];
                let length = stream.read(&mut request).await.unwrap();
                seen.send(String::from_utf8_lossy(&request[..length]).into_owned()).unwrap();
                let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", archive.len());
                stream.write_all(&[head.as_bytes(), &archive].concat()).await.unwrap();
            }
        });
        let file = format!("registry=http://{address}\n//{address}/:_authToken=secret");
        let npmrc = Npmrc::parse(&file, &HashMap::new());
        let cache = tempfile::tempdir().unwrap();
        let config = Config { cache_dir: cache.path().into(), launcher: Arc::new(NoLauncher) };
        let host = Arc::new(Host::new(config));

        let good = Package { name: "good".into(), version: "1.0.0", sha512 };
        tokio::try_join!(good.fetch(&host, &npmrc), good.fetch(&host, &npmrc)).unwrap();
        assert_eq!(fs::read(good.dir(cache.path()).join("a.txt")).unwrap(), b"hi");
        let request = requests.try_recv().unwrap();
        assert!(request.starts_with("GET /good/-/good-1.0.0.tgz") && request.contains("secret"));
        assert!(requests.is_empty());

        let bad = Package { name: "bad".into(), version: "1.0.0", sha512: "other" };
        assert!(bad.fetch(&host, &npmrc).await.unwrap_err().to_string().contains("pinned hash"));
        assert!(!bad.dir(cache.path()).exists());
    }
}
