//! GitHub Copilot: the device flow with a registered client id, or the GitHub CLI's sign-in.

use std::time::Duration;

use futures::FutureExt;

use super::oauth::{Session, access_token, address};
use super::sign_in::Pending;
use super::{Credential, Grant, SignInPrompt, token_from};
use crate::http::{self, Http};
use crate::wire::text;
use crate::{Endpoints, Error, ErrorKind, Vendor};

const AUTH_URL: &str = "https://github.com";
/// What RFC 8628 sets as the first interval, and adds when the server says to slow down.
const INTERVAL_SECONDS: u64 = 5;

fn base(endpoints: &Endpoints) -> String {
    let url = endpoints.settings(Vendor::Copilot).auth_url.unwrap_or(AUTH_URL.into());
    url.trim_end_matches('/').to_owned()
}

pub async fn device(http: &Http, endpoints: &Endpoints) -> Result<(SignInPrompt, Pending), Error> {
    let base = base(endpoints);
    let session = Session {
        token_url: format!("{base}/login/oauth/access_token"),
        client_id: endpoints.settings(Vendor::Copilot).client_id.unwrap_or_default(),
        ..Session::default()
    };
    let url = address(&format!("{base}/login/device/code"))?;
    let http = http.to(&url)?.clone();
    let form = [("client_id", session.client_id.as_str()), ("scope", "read:user")];
    let start = http::json(http.post(url).form(&form)).await?;
    if !start["device_code"].is_string() {
        access_token(&start)?;
    }
    let prompt = SignInPrompt {
        url: address(text(&start["verification_uri"]))?.into(),
        user_code: Some(text(&start["user_code"]).replace(char::is_control, "")),
    };

    let pending = async move {
        let mut interval = start["interval"].as_u64().unwrap_or(INTERVAL_SECONDS);
        let fields = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:device_code"),
            ("device_code", text(&start["device_code"])),
        ];
        loop {
            tokio::time::sleep(Duration::from_secs(interval).max(Duration::from_millis(100))).await;
            let answer = match session.ask(&http, &fields).await {
                Err(error) if error.kind == ErrorKind::Transient => continue,
                answer => answer?,
            };
            match text(&answer["error"]) {
                "authorization_pending" => {}
                "slow_down" => {
                    interval = answer["interval"]
                        .as_u64()
                        .unwrap_or(interval.saturating_add(INTERVAL_SECONDS));
                }
                _ => return session.with(&answer).map(Credential::OAuth),
            }
        }
    };
    Ok((prompt, pending.boxed()))
}

pub async fn cli(endpoints: &Endpoints) -> Result<Credential, Error> {
    let host = address(&base(endpoints))?.host_str().unwrap_or_default().to_owned();
    cli_grant(&host).await?;
    Ok(Credential::GitHubCli { host })
}

pub async fn cli_grant(host: &str) -> Result<Grant, Error> {
    let advice = "Install the GitHub CLI and run `gh auth login`.";
    token_from("gh", &["auth", "token", "--hostname", host], advice).await
}
