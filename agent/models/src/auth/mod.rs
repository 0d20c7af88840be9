//! Credentials: where they are kept, how the user gets them, and how they are renewed.

mod callback;
mod chatgpt;
mod github;
pub mod google;
mod oauth;
mod sign_in;
mod store;

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

pub use callback::Callback;
pub use sign_in::{SignIn, SignInMethod, SignInPrompt};
pub use store::{Credential, Store, write_private};

use crate::error::excerpt;
use crate::{Client, Error, ErrorKind, Model};

/// Shorter than any borrowed token lives. One that ends sooner is replaced when it is refused.
const BORROW_TIME: Duration = Duration::from_secs(30 * 60);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);

/// How a provider's requests are authorized.
#[derive(Default)]
pub enum Auth {
    #[default]
    None,
    /// A key, sent as the wire format sends one.
    Key(String),
    Bearer(String),
    /// Tenon's own sign-in, in the store.
    SignedIn,
    /// The sign-in in this file of the Codex CLI.
    CodexCli(PathBuf),
    /// The GitHub CLI's sign-in to this host.
    GitHubCli(String),
    /// Application default credentials, with their file if there is one.
    Google(Option<PathBuf>),
}

/// What one request is authorized with.
#[derive(Clone, PartialEq)]
pub struct Grant {
    pub token: String,
    /// A header that names the account to bill.
    pub account: Option<(&'static str, String)>,
}

impl From<String> for Grant {
    fn from(token: String) -> Self {
        Self { token, account: None }
    }
}

/// Tokens that other programs and services handed out, by where they came from.
#[derive(Default)]
pub struct Tokens(Mutex<HashMap<String, (Grant, Instant)>>);

impl Tokens {
    async fn get(
        &self,
        origin: String,
        refused: Option<&Grant>,
        fetch: impl Future<Output = Result<Grant, Error>>,
    ) -> Result<Grant, Error> {
        let mut tokens = self.0.lock().await;
        if let Some((grant, since)) = tokens.get(&origin)
            && since.elapsed() < BORROW_TIME
            && Some(grant) != refused
        {
            return Ok(grant.clone());
        }
        let grant = fetch.await?;
        tokens.insert(origin, (grant.clone(), Instant::now()));
        Ok(grant)
    }
}

impl Client {
    /// The model's credentials, renewed if they have run out or are those that were `refused`.
    pub(crate) async fn grant(
        &self,
        model: &Model,
        refused: Option<&Grant>,
    ) -> Result<Option<Grant>, Error> {
        Ok(Some(match &model.route.auth {
            Auth::None => return Ok(None),
            Auth::Key(key) | Auth::Bearer(key) => key.clone().into(),
            Auth::SignedIn => oauth::grant(&self.http, &model.route, refused).await?,
            Auth::CodexCli(file) => chatgpt::cli_grant(file)?,
            Auth::GitHubCli(host) => {
                self.tokens.get(format!("gh {host}"), refused, github::cli_grant(host)).await?
            }
            Auth::Google(file) => {
                let fetch = google::grant(&self.http, file.as_deref());
                self.tokens.get(format!("google {file:?}"), refused, fetch).await?
            }
        }))
    }
}

fn unauthorized(message: String) -> Error {
    Error::new(ErrorKind::Unauthorized, message)
}

/// The token that a vendor's own program prints.
async fn token_from(program: &str, arguments: &[&str], advice: &str) -> Result<Grant, Error> {
    let fail = |why: &str| {
        unauthorized(format!(
            "`{program} {}` gave no token{}. {advice}",
            arguments.join(" "),
            excerpt(why)
        ))
    };
    let mut command = tokio::process::Command::new(program);
    command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(COMMAND_TIMEOUT, command.output()).await;
    let output = output.map_err(|_| fail("it timed out"))?.map_err(|it| fail(&it.to_string()))?;
    let token = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    if !output.status.success() || token.is_empty() {
        return Err(fail(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(token.into())
}
