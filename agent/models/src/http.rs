//! The HTTP clients, built when they are first needed, and bounded ways to read a response.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use reqwest::header::{ACCEPT, HeaderMap, RETRY_AFTER};
use reqwest::{RequestBuilder, Response, redirect};
use serde_json::Value;
use url::{Host, Url};

use crate::error::{detail, excerpt};
use crate::{Error, ErrorKind};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const CALL_TIMEOUT: Duration = Duration::from_secs(60);
pub const MAX_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Http {
    remote: OnceLock<reqwest::Result<reqwest::Client>>,
    /// Skips proxies, and the certificate store, whose loading is most of a start-up.
    loopback: OnceLock<reqwest::Result<reqwest::Client>>,
}

impl Http {
    /// The client for requests to `url`.
    pub fn to(&self, url: &Url) -> Result<&reqwest::Client, Error> {
        // A redirect could carry the key to another host.
        let builder = || {
            reqwest::Client::builder()
                .user_agent(concat!("tenon/", env!("CARGO_PKG_VERSION")))
                .redirect(redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT)
        };
        let client = if is_loopback(url) && url.scheme() == "http" {
            self.loopback.get_or_init(|| builder().no_proxy().tls_certs_only([]).build())
        } else {
            self.remote.get_or_init(|| builder().build())
        };
        client
            .as_ref()
            .map_err(|it| Error::fatal(format!("HTTPS cannot be set up: {}.", cause(it))))
    }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

/// As much of the body as arrives, up to about `limit` bytes.
pub async fn body(mut response: Response, limit: usize) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    body
}

/// Calls a service that is not a model's. A refusal is `Unauthorized`.
pub async fn json(request: RequestBuilder) -> Result<Value, Error> {
    let request = request.header(ACCEPT, "application/json").timeout(CALL_TIMEOUT);
    let response = request.send().await.map_err(|error| {
        let host = error.url().and_then(Url::host_str).unwrap_or("the server");
        Error::transient(format!("Could not reach {host}: {}.", cause(&error)))
    })?;
    let (status, host) =
        (response.status(), response.url().host_str().unwrap_or_default().to_owned());
    let json = serde_json::from_slice(&body(response, MAX_BYTES).await);
    if status.is_success() {
        return json.map_err(|_| Error::fatal(format!("{host} did not answer with JSON.")));
    }
    let said = excerpt(json.as_ref().ok().and_then(detail).unwrap_or_default());
    let kind = match status.as_u16() {
        400 | 401 | 403 => ErrorKind::Unauthorized,
        429 | 500.. => ErrorKind::Transient,
        _ => ErrorKind::Other,
    };
    Err(Error::new(kind, format!("{host} answered HTTP {}{said}.", status.as_u16())))
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let exact = header("retry-after-ms").and_then(seconds).map(|it| it / 1000);
    exact.or_else(|| {
        let value = header(RETRY_AFTER.as_str())?;
        let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
        seconds(value).or_else(|| httpdate::parse_http_date(value).ok().map(until))
    })
}

pub fn seconds(number: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(number.trim().parse().ok()?).ok()
}
