//! Google's application default credentials, exchanged through the same proxies as every request.

use std::path::{Path, PathBuf};

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::oauth::{access_token, address, now};
use super::{Grant, token_from, unauthorized};
use crate::http::{self, Http};
use crate::wire::text;
use crate::{Endpoints, Error};

const TOKEN_URL: &str = "https://oauth2.googleapis.com/token";
const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";
const ADVICE: &str = "Run `gcloud auth application-default login`.";
const GCLOUD: &str = if cfg!(windows) { "gcloud.cmd" } else { "gcloud" };

pub fn credentials_file(endpoints: &Endpoints) -> Option<PathBuf> {
    let path = |name| endpoints.variable(name).map(PathBuf::from);
    path("GOOGLE_APPLICATION_CREDENTIALS").or_else(|| {
        let config = path("APPDATA").or_else(|| Some(endpoints.user_home()?.join(".config")));
        let folder = path("CLOUDSDK_CONFIG").or(config.map(|it| it.join("gcloud")))?;
        Some(folder.join("application_default_credentials.json")).filter(|it| it.exists())
    })
}

pub async fn grant(http: &Http, file: Option<&Path>) -> Result<Grant, Error> {
    let json = file.map(read).transpose()?.unwrap_or_default();
    let url = json["token_uri"].as_str().unwrap_or(TOKEN_URL);
    let field = |name: &'static str| (name, text(&json[name]).to_owned());
    let form = match text(&json["type"]) {
        "authorized_user" => vec![
            ("grant_type", "refresh_token".into()),
            field("refresh_token"),
            field("client_id"),
            field("client_secret"),
        ],
        "service_account" => {
            let bad_key = || unauthorized("The service account's private key is not valid.".into());
            vec![
                ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer".into()),
                ("assertion", assertion(&json, url).ok_or_else(bad_key)?),
            ]
        }
        // Federation, impersonation and a cloud machine's own account are left to Google's program.
        _ => {
            return token_from(
                GCLOUD,
                &["auth", "application-default", "print-access-token"],
                ADVICE,
            )
            .await;
        }
    };
    let url = address(url)?;
    let answer =
        http::json(http.to(&url)?.post(url).form(&form)).await.map_err(|it| it.advise(ADVICE))?;
    let account =
        json["quota_project_id"].as_str().map(|it| ("x-goog-user-project", it.to_owned()));
    Ok(Grant { token: access_token(&answer)?, account })
}

fn read(file: &Path) -> Result<Value, Error> {
    let fail =
        |why: String| unauthorized(format!("Cannot read {}: {why}. {ADVICE}", file.display()));
    let json = std::fs::read_to_string(file).map_err(|it| fail(it.to_string()))?;
    serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|it| fail(it.to_string()))
}

/// A JSON web token, signed with the service account's key, that asks for an hour's access.
fn assertion(account: &Value, audience: &str) -> Option<String> {
    let pem = text(&account["private_key"]).lines().filter(|it| !it.starts_with("-----"));
    let key =
        RsaKeyPair::from_pkcs8(&BASE64_STANDARD.decode(pem.collect::<String>()).ok()?).ok()?;
    let header = json!({ "alg": "RS256", "typ": "JWT", "kid": account["private_key_id"] });
    let (issuer, now) = (&account["client_email"], now());
    let claims =
        json!({ "iss": issuer, "scope": SCOPE, "aud": audience, "iat": now, "exp": now + 3600 });
    let signed = [header, claims].map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string())).join(".");
    let mut signature = vec![0; key.public_modulus_len()];
    key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature).ok()?;
    Some(format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
}
