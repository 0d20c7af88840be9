//! An OAuth sign-in that Tenon holds, and its renewal.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Credential, Grant, Store, unauthorized};
use crate::error::{detail, excerpt};
use crate::http::{self, Http};
use crate::route::Route;
use crate::{Error, ErrorKind};

/// A token is renewed this many seconds before it runs out.
const MARGIN: u64 = 120;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub token_url: String,
    pub client_id: String,
    /// The API that the tokens are for, where the server asks to be told.
    pub resource: Option<String>,
    pub access: String,
    pub refresh: Option<String>,
    /// In seconds since 1970.
    pub expires: Option<u64>,
}

impl Session {
    /// Calls the token endpoint as this client.
    pub async fn ask(
        &self,
        http: &reqwest::Client,
        fields: &[(&str, &str)],
    ) -> Result<Value, Error> {
        let mut form = fields.to_vec();
        form.push(("client_id", &self.client_id));
        form.extend(self.resource.as_deref().map(|it| ("resource", it)));
        http::json(http.post(&self.token_url).form(&form)).await
    }

    /// This session with the tokens in the endpoint's `answer`.
    pub fn with(self, answer: &Value) -> Result<Self, Error> {
        Ok(Self {
            access: access_token(answer)?,
            refresh: answer["refresh_token"].as_str().map(str::to_owned).or(self.refresh),
            expires: answer["expires_in"].as_u64().map(|it| now().saturating_add(it)),
            ..self
        })
    }

    fn is_usable(&self, refused: Option<&str>) -> bool {
        let fresh = self.expires.is_none_or(|it| it > now() + MARGIN);
        self.refresh.is_none() || fresh && refused != Some(&self.access)
    }
}

pub fn access_token(answer: &Value) -> Result<String, Error> {
    answer["access_token"].as_str().map(str::to_owned).ok_or_else(|| {
        unauthorized(format!(
            "The sign-in was refused{}.",
            excerpt(detail(answer).unwrap_or_default())
        ))
    })
}

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

pub fn address(url: &str) -> Result<Url, Error> {
    let parsed = Url::parse(url).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    parsed.ok_or_else(|| Error::invalid(format!("{url:?} is not an http or https address.")))
}

pub async fn grant(http: &Http, route: &Route, refused: Option<&Grant>) -> Result<Grant, Error> {
    let (store, slot) = (Store::new(&route.folder), route.slot.clone());
    let refused = refused.map(|it| it.token.clone());
    let grant = async {
        let session = saved(&store, &slot)?;
        if session.is_usable(refused.as_deref()) {
            return Ok(session.access.into());
        }
        let http = http.to(&address(&session.token_url)?)?.clone();
        // A refresh token works once, so its successor must be saved even if the turn is aborted.
        tokio::spawn(renew(http, store, slot, refused)).await.map_err(stopped)?
    };
    grant.await.map_err(|error| match error.kind {
        ErrorKind::Unauthorized => {
            error.advise(&format!("Sign in again with `tenon auth login {}`.", route.id))
        }
        _ => error,
    })
}

async fn renew(
    http: reqwest::Client,
    store: Store,
    slot: String,
    refused: Option<String>,
) -> Result<Grant, Error> {
    let locked = tokio::task::spawn_blocking(|| store.lock()).await.map_err(stopped)??;
    // Another process may have renewed it while this one waited.
    let mut session = saved(&locked.store, &slot)?;
    if !session.is_usable(refused.as_deref()) {
        let refresh = session.refresh.as_deref().unwrap_or_default();
        let answer = session
            .ask(&http, &[("grant_type", "refresh_token"), ("refresh_token", refresh)])
            .await?;
        session = session.with(&answer)?;
        locked.put(&slot, Some(Credential::OAuth(session.clone())))?;
    }
    Ok(session.access.into())
}

fn saved(store: &Store, slot: &str) -> Result<Session, Error> {
    match store.read().unwrap_or_default().remove(slot) {
        Some(Credential::OAuth(session)) => Ok(session),
        _ => Err(unauthorized("You have signed out.".into())),
    }
}

pub fn stopped(error: tokio::task::JoinError) -> Error {
    Error::fatal(format!("The sign-in stopped: {error}."))
}
