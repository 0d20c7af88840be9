//! Signing in: it starts with something for the user to do, and finishes when they have done it.

use std::fmt;
use std::time::Duration;

use futures::future::{self, BoxFuture, FutureExt};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Credential, Store, chatgpt, github, oauth};
use crate::{Client, Endpoints, Error, Vendor};

const PATIENCE: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SignInMethod {
    /// The user gives a key.
    Key,
    /// The user opens a page, in a browser on this machine.
    Browser,
    /// The user opens a page anywhere, and enters a code.
    Device,
    /// Tenon uses the sign-in of the vendor's own command-line program.
    Cli,
}

impl fmt::Display for SignInMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What the user must do to sign in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SignInPrompt {
    /// The http or https page to open.
    pub url: String,
    /// The code to enter there.
    pub user_code: Option<String>,
}

pub(super) type Pending = BoxFuture<'static, Result<Credential, Error>>;

/// A sign-in that has started. Dropping it cancels it.
pub struct SignIn {
    /// Absent when there is nothing for the user to do.
    pub prompt: Option<SignInPrompt>,
    pending: Pending,
    store: Store,
    slot: String,
}

impl SignIn {
    /// Waits for the user, and saves the result.
    pub async fn finish(self) -> Result<(), Error> {
        let credential = tokio::time::timeout(PATIENCE, self.pending).await;
        let credential = credential
            .map_err(|_| Error::fatal("The sign-in was not finished in 15 minutes.".into()))??;
        let save = move || self.store.lock()?.put(&self.slot, Some(credential));
        tokio::task::spawn_blocking(save).await.map_err(oauth::stopped)?
    }
}

impl Client {
    /// Starts a sign-in by any method but a key, which [`Endpoints::set_key`] takes.
    pub async fn sign_in(
        &self,
        endpoints: &Endpoints,
        provider: &str,
        method: SignInMethod,
    ) -> Result<SignIn, Error> {
        let route = endpoints.route(provider)?;
        endpoints.require(&route, method)?;
        let done = |credential| (None, future::ok(credential).boxed());
        let waiting = |(prompt, pending)| (Some(prompt), pending);
        let (prompt, pending) = match (method, route.vendor()) {
            (SignInMethod::Key, _) => {
                return Err(Error::invalid("This method needs a key.".into()));
            }
            (SignInMethod::Browser, _) => waiting(chatgpt::browser(&self.http, endpoints).await?),
            (SignInMethod::Device, _) => waiting(github::device(&self.http, endpoints).await?),
            (SignInMethod::Cli, Some(Vendor::Codex)) => done(chatgpt::cli(endpoints)?),
            (SignInMethod::Cli, _) => done(github::cli(endpoints).await?),
        };
        Ok(SignIn { prompt, pending, store: Store::new(&route.folder), slot: route.slot.clone() })
    }
}
