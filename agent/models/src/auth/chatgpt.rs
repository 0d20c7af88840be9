//! A ChatGPT subscription: Sign in with ChatGPT under Tenon's own name, or the Codex CLI's sign-in.

use std::path::{Path, PathBuf};

use super::Callback;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures::FutureExt;
use serde_json::Value;
use sha2::{Digest, Sha256};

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

pub async fn browser(http: &Http, endpoints: &Endpoints) -> Result<(SignInPrompt, Pending), Error> {
    let base = endpoints.settings(Vendor::Codex).auth_url.unwrap_or(AUTH_URL.into());
    let base = base.trim_end_matches('/');
    let mut url = address(&format!("{base}/api/accounts/authorize"))?;
    let token_url = format!("{base}/api/accounts/oauth/token");
    let http = http.to(&url)?.clone();

    let callback = Callback::open(CALLBACK_PORT).await?;
    let redirect = callback.url.clone();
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
        let mut query = callback.wait(&state).await?;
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
