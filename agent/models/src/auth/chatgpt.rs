//! A ChatGPT subscription: Sign in with ChatGPT under Tenon's own name, or the Codex CLI's sign-in.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::oauth::{Session, address};
use super::sign_in::Pending;
use super::{Credential, Grant, SignInPrompt, unauthorized, write_private};
use crate::error::excerpt;
use crate::http::Http;
use crate::{Endpoints, Error, Vendor};

const AUTH_URL: &str = "https://auth.openai.com";
/// Asks OpenAI to register a client for this sign-in. Its id comes back with the code.
const NEW_CLIENT: &str = "dynamic_agent_client";
const RESOURCE: &str = "https://api.openai.com/v1";
const SCOPE: &str = "openid profile email offline_access resource.invoke chatgpt.tokens.use.direct";
const CALLBACK_PORT: u16 = 1455;
const CALLBACK_PATH: &str = "/auth/callback";
const MAX_HEAD_BYTES: u64 = 64 << 10;

type Query = HashMap<String, String>;

pub async fn browser(http: &Http, endpoints: &Endpoints) -> Result<(SignInPrompt, Pending), Error> {
    let base = endpoints.settings(Vendor::Codex).auth_url.unwrap_or(AUTH_URL.into());
    let base = base.trim_end_matches('/');
    let mut url = address(&format!("{base}/api/accounts/authorize"))?;
    let token_url = format!("{base}/api/accounts/oauth/token");
    let http = http.to(&url)?.clone();

    let cannot_listen = |error| Error::fatal(format!("Cannot listen for the browser: {error}."));
    let listener = match TcpListener::bind((Ipv4Addr::LOCALHOST, CALLBACK_PORT)).await {
        Ok(listener) => listener,
        Err(_) => TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_listen)?,
    };
    let redirect =
        format!("http://{}{CALLBACK_PATH}", listener.local_addr().map_err(cannot_listen)?);
    let random = || BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>());
    let (verifier, state) = (random(), random());
    url.query_pairs_mut().extend_pairs([
        ("response_type", "code"),
        ("client_id", NEW_CLIENT),
        ("agent_name_hint", "Tenon"),
        ("ext_agent_host_id", &installation(&endpoints.folder)?),
        ("redirect_uri", &redirect),
        ("resource", RESOURCE),
        ("scope", SCOPE),
        ("state", &state),
        ("nonce", &random()),
        ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier))),
        ("code_challenge_method", "S256"),
    ]);

    let pending = async move {
        let mut query = callback(&listener, &state).await.map_err(cannot_listen)?;
        let (Some(code), Some(client_id)) = (query.remove("code"), query.remove("client_id"))
        else {
            let why = query.get("error_description").or(query.get("error"));
            return Err(unauthorized(format!(
                "The sign-in was refused{}.",
                excerpt(why.map_or("", |it| it))
            )));
        };
        let session =
            Session { token_url, client_id, resource: Some(RESOURCE.into()), ..Session::default() };
        let fields = [
            ("grant_type", "authorization_code"),
            ("code", &code),
            ("code_verifier", &verifier),
            ("redirect_uri", &redirect),
        ];
        let answer = session.ask(&http, &fields).await?;
        session.with(&answer).map(Credential::OAuth)
    };
    Ok((SignInPrompt { url: url.into(), user_code: None }, pending.boxed()))
}

/// The lasting, random name by which OpenAI tells this installation from the user's others.
fn installation(folder: &Path) -> Result<String, Error> {
    let path = folder.join("installation");
    std::fs::read_to_string(&path).or_else(|_| {
        let id = uuid::Uuid::new_v4().urn().to_string();
        write_private(&path, id.as_bytes()).map(|()| id)
    })
}

/// The query of the first visit that carries `state`. Browsers also open connections they never use.
async fn callback(listener: &TcpListener, state: &str) -> std::io::Result<Query> {
    let mut visits = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => visits.push(visit(accepted?.0, state)),
            Some(visited) = visits.next() => if let Some(query) = visited {
                return Ok(query);
            },
        }
    }
}

async fn visit(mut stream: TcpStream, state: &str) -> Option<Query> {
    let mut lines = BufReader::new((&mut stream).take(MAX_HEAD_BYTES)).lines();
    let first = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let query =
        first.split(' ').nth(1)?.strip_prefix(CALLBACK_PATH).and_then(|it| it.strip_prefix('?'));
    let query: Query =
        url::form_urlencoded::parse(query.unwrap_or("").as_bytes()).into_owned().collect();
    let ours = query.get("state").is_some_and(|it| it == state);
    let (status, page) = if ours {
        ("200 OK", "You can close this page and go back to Tenon.")
    } else {
        ("400 Bad Request", "This is not the sign-in that Tenon is waiting for.")
    };
    let response =
        format!("HTTP/1.1 {status}\r\ncontent-type: text/plain\r\nconnection: close\r\n\r\n{page}");
    // The sign-in stands even if the browser has gone.
    stream.write_all(response.as_bytes()).await.ok();
    ours.then_some(query)
}

pub fn cli(endpoints: &Endpoints) -> Result<Credential, Error> {
    let home = endpoints.variable("CODEX_HOME").map(PathBuf::from);
    let home = home.unwrap_or_else(|| endpoints.user_home().unwrap_or_default().join(".codex"));
    let file = home.join("auth.json");
    cli_grant(&file).map(|_| Credential::CodexCli { file })
}

/// Tenon only reads the file. Renewing the token is the CLI's right, and would sign the CLI out.
pub fn cli_grant(file: &Path) -> Result<Grant, Error> {
    let json: Value =
        serde_json::from_slice(&std::fs::read(file).unwrap_or_default()).unwrap_or_default();
    let field = |name: &str| json["tokens"][name].as_str().map(str::to_owned);
    let (token, account) = field("access_token").zip(field("account_id")).ok_or_else(|| {
        unauthorized(format!("{} holds no ChatGPT sign-in. Run `codex login`.", file.display()))
    })?;
    Ok(Grant { token, account: Some(("chatgpt-account-id", account)) })
}
