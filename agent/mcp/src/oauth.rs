//! Signing in to a server, and keeping its tokens where only their owner can read them.

use std::fs;
use std::path::PathBuf;

use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, CredentialStore, OAuthState,
    StoredCredentials,
};
use sha2::{Digest, Sha256};

use crate::config::expand;
use crate::{Config, Surroundings, words};

/// By address, so that a token never follows a name to another server.
struct TokenFile(PathBuf);

impl TokenFile {
    fn of(url: &str, around: &Surroundings) -> Self {
        Self(around.tokens.join(format!("{:x}.json", Sha256::digest(url))))
    }
}

#[async_trait::async_trait]
impl CredentialStore for TokenFile {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(fs::read(&self.0).ok().and_then(|it| serde_json::from_slice(&it).ok()))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let write = || -> std::io::Result<()> {
            let folder = self.0.with_file_name("");
            fs::create_dir_all(&folder)?;
            let file = tempfile::NamedTempFile::new_in(folder)?;
            serde_json::to_writer(&file, &credentials)?;
            Ok(file.persist(&self.0).map(drop)?)
        };
        write().map_err(|error| AuthError::InternalError(error.to_string()))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        fs::remove_file(&self.0).ok();
        Ok(())
    }
}

async fn manager(url: &str, around: &Surroundings) -> Result<AuthorizationManager, String> {
    let mut manager = AuthorizationManager::new(url).await.map_err(words)?;
    manager.set_credential_store(TokenFile::of(url, around));
    Ok(manager)
}

pub async fn saved(
    url: &str,
    around: &Surroundings,
) -> Result<Option<AuthorizationManager>, String> {
    if !TokenFile::of(url, around).0.exists() {
        return Ok(None);
    }
    let mut manager = manager(url, around).await?;
    Ok(manager.initialize_from_store().await.map_err(words)?.then_some(manager))
}

pub struct SignIn {
    /// The page for the user to open.
    pub url: String,
    state: OAuthState,
}

impl SignIn {
    /// Registers Tenon with the server. The browser will come back to `redirect`.
    pub async fn start(
        config: &Config,
        around: &Surroundings,
        redirect: &str,
    ) -> Result<Self, String> {
        let url = expand(config.url.as_ref().ok_or("only a server with a url has a sign-in")?)?;
        let mut state = OAuthState::Unauthorized(manager(&url, around).await?);
        state
            .start_authorization(AuthorizationRequest::new(redirect).with_client_name("Tenon"))
            .await
            .map_err(words)?;
        Ok(Self { url: state.get_authorization_url().await.map_err(words)?, state })
    }

    pub async fn finish(
        mut self,
        code: &str,
        state: &str,
        issuer: Option<&str>,
    ) -> Result<(), String> {
        self.state.handle_callback_with_issuer(code, state, issuer).await.map_err(words)
    }
}
