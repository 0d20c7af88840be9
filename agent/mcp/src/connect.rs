//! Opens a connection to a server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmcp::model::{ClientConfig, Implementation};
use rmcp::service::{NotificationContext, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{AuthClient, StreamableHttpClientTransport};
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use tenon_sandbox::Leashed;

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
pub type Connection = RunningService<RoleClient, Client>;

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
    let line = [program].into_iter().chain(config.args.iter().map(String::as_str));
    let line = line.map(|it| expand(it).map(Into::into)).collect::<Result<_, _>>()?;
    let mut env = around.env.clone();
    for (name, value) in &config.env {
        env.push((name.clone(), expand(value)?.into()));
    }
    let leashed = Leashed { line, env, folder: &around.root, hidden: &around.secret_variables };
    let (stdout, stdin, complaint) = leashed.spawn().map_err(words)?;
    match Client::default().serve((stdout, stdin)).await {
        Ok(service) => Ok(service),
        Err(error) => Err(complaint.words().await.unwrap_or(error.to_string())),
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
    service.map_err(explain)
}
