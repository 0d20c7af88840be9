//! Opens a connection to a server.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{ClientConfig, Implementation};
use rmcp::service::{NotificationContext, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{AuthClient, StreamableHttpClientTransport};
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::config::expand;
use crate::{Config, Surroundings, oauth, words};

#[derive(Clone, Default)]
pub struct Client {
    /// The server has said that its tools changed.
    pub is_outdated: Arc<AtomicBool>,
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.client_info = Implementation::new("tenon", env!("CARGO_PKG_VERSION"));
        info
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.is_outdated.store(true, Ordering::Relaxed);
    }
}

/// Dropping it ends the server's process.
pub struct Connection {
    pub service: RunningService<RoleClient, Client>,
    _child: Option<Child>,
}

pub async fn connect(config: &Config, around: &Surroundings) -> Result<Connection, String> {
    match (&config.command, &config.url) {
        (Some(program), _) => over_stdio(program, config, around).await,
        (None, Some(url)) => over_http(&expand(url)?, config, around).await,
        (None, None) => Err("it has neither a command nor a url".into()),
    }
}

async fn over_stdio(
    program: &str,
    config: &Config,
    around: &Surroundings,
) -> Result<Connection, String> {
    let mut command = Command::new(expand(program)?);
    for name in &around.secret_variables {
        command.env_remove(name);
    }
    for (name, value) in &config.env {
        command.env(name, expand(value)?);
    }
    command.args(config.args.iter().map(|it| expand(it)).collect::<Result<Vec<_>, _>>()?);
    command
        .current_dir(&around.root)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .process_group(0)
        .kill_on_drop(true)
        .spawn()
        .map_err(|error| format!("{program}: {error}"))?;
    let (Some(stdin), Some(stdout), Some(stderr)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err("its pipes could not be opened".into());
    };
    let complaint = tokio::spawn(async move {
        let (mut lines, mut found) = (BufReader::new(stderr).split(b'\n'), String::new());
        while let Ok(Some(line)) = lines.next_segment().await {
            if !found.to_lowercase().contains("error") && !line.trim_ascii().is_empty() {
                found = String::from_utf8_lossy(&line[..line.len().min(300)]).into();
            }
        }
        found
    });
    match Client::default().serve((stdout, stdin)).await {
        Ok(service) => Ok(Connection { service, _child: Some(child) }),
        Err(error) => {
            let said = tokio::time::timeout(Duration::from_millis(300), complaint)
                .await
                .ok()
                .and_then(Result::ok);
            Err(said.filter(|it| !it.is_empty()).unwrap_or(error.to_string()))
        }
    }
}

async fn over_http(
    url: &str,
    config: &Config,
    around: &Surroundings,
) -> Result<Connection, String> {
    let header = |(name, value): (&String, &String)| {
        Ok((name.parse().map_err(words)?, expand(value)?.parse().map_err(words)?))
    };
    // A redirect could carry the headers to another host.
    let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let http = http
        .default_headers(config.headers.iter().map(header).collect::<Result<_, String>>()?)
        .build()
        .map_err(words)?;
    let (target, client) = (StreamableHttpClientTransportConfig::with_uri(url), Client::default());
    let service = match oauth::saved(url, around).await? {
        Some(manager) => {
            client
                .serve(StreamableHttpClientTransport::with_client(
                    AuthClient::new(http, manager),
                    target,
                ))
                .await
        }
        None => client.serve(StreamableHttpClientTransport::with_client(http, target)).await,
    };
    let explain = |error| match words(error) {
        why if why.contains("Auth") || why.contains("401") => {
            "it needs a sign-in: see /mcp login".into()
        }
        why => why,
    };
    Ok(Connection { service: service.map_err(explain)?, _child: None })
}
