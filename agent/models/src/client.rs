//! Sends a request, reads its event stream, and tries again after failures that pass.

use std::sync::OnceLock;
use std::time::Duration;

use futures::StreamExt;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Response, redirect};
use serde_json::Value;
use sse_stream::SseByteStream;
use url::Host;

use crate::wire::{self, Decoder};
use crate::{Error, Model, Reply, Request};

const ATTEMPTS: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// A server that asks for a longer wait than this is reported instead.
const LONGEST_DELAY: Duration = Duration::from_secs(120);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Long, because a local model can read a prompt for minutes before its first token.
const STALL_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_STREAM_BYTES: usize = 128 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;

/// What happens while a reply is on its way.
pub enum Progress<'a> {
    Text(&'a str),
    Thinking(&'a str),
    /// All that was streamed so far is void, and the request is sent again after `delay`.
    Retry {
        attempt: u32,
        delay: Duration,
        reason: &'a Error,
    },
}

#[derive(Default)]
pub struct Client {
    remote: OnceLock<reqwest::Result<reqwest::Client>>,
    /// Skips proxies, and the certificate store, whose loading is most of a start-up.
    loopback: OnceLock<reqwest::Result<reqwest::Client>>,
}

impl Client {
    /// Gets one reply. Dropping the future abandons the request.
    pub async fn reply(
        &self,
        model: &Model,
        request: &Request<'_>,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Reply, Error> {
        let mut attempt = 1;
        loop {
            let error = match self.attempt(model, request, progress).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let delay = error.retry_after.unwrap_or(FIRST_DELAY * 2u32.pow(attempt - 1));
            if !error.transient || attempt == ATTEMPTS || delay > LONGEST_DELAY {
                return Err(error);
            }
            attempt += 1;
            progress(Progress::Retry { attempt, delay, reason: &error });
            tokio::time::sleep(delay).await;
        }
    }

    async fn attempt(
        &self,
        model: &Model,
        request: &Request<'_>,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Reply, Error> {
        let http = self.http(model).as_ref().map_err(|error| Error::transport(model, error))?;
        let (post, decoder) = wire::prepare(http, model, request);
        let response = post.send().await.map_err(|error| Error::transport(model, &error))?;
        if !response.status().is_success() {
            return Err(refusal(model, response).await);
        }
        let kind = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        if let Some(kind) = kind.filter(|it| it.contains("html") || it.contains("json")) {
            return Err(Error::fatal(format!(
                "{model} answered with {kind} instead of an event stream. Check the endpoint's baseUrl and api."
            )));
        }
        read_stream(response, decoder, progress).await
    }

    fn http(&self, model: &Model) -> &reqwest::Result<reqwest::Client> {
        // A redirect could carry the key to another host.
        let builder = || {
            reqwest::Client::builder()
                .user_agent(concat!("tenon/", env!("CARGO_PKG_VERSION")))
                .redirect(redirect::Policy::none())
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(STALL_TIMEOUT)
        };
        let local = match model.base_url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        if local && model.base_url.scheme() == "http" {
            self.loopback.get_or_init(|| builder().no_proxy().tls_certs_only([]).build())
        } else {
            self.remote.get_or_init(|| builder().build())
        }
    }
}

async fn refusal(model: &Model, mut response: Response) -> Error {
    let retry_after = response
        .headers()
        .get(RETRY_AFTER)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds.to_str().ok()?.parse().ok()?).ok());
    let mut body = Vec::new();
    while body.len() < MAX_ERROR_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    let mut error = Error::status(model, response.status(), &String::from_utf8_lossy(&body));
    error.retry_after = retry_after;
    error
}

async fn read_stream(
    response: Response,
    mut decoder: Box<dyn Decoder>,
    progress: &mut (dyn FnMut(Progress<'_>) + Send),
) -> Result<Reply, Error> {
    let mut size = 0;
    let bytes = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| std::io::Error::other(error.without_url()))?;
        size += chunk.len();
        if size > MAX_STREAM_BYTES {
            return Err(std::io::Error::other("it is larger than 128 MiB"));
        }
        Ok(chunk)
    });
    let mut events = std::pin::pin!(SseByteStream::new(bytes));
    while let Some(event) = events.next().await {
        let event =
            event.map_err(|error| Error::transient(format!("The reply broke off: {error}.")))?;
        let data = match event.data.as_deref().map(str::trim) {
            None | Some("") => continue,
            Some("[DONE]") => return decoder.finish(true),
            Some(data) => data,
        };
        let event: Value = serde_json::from_str(data).map_err(|error| {
            Error::fatal(format!("The model's server sent an event that is not JSON: {error}."))
        })?;
        if !event["error"].is_null() {
            return Err(Error::in_stream(&event));
        }
        decoder.feed(&event, progress);
    }
    decoder.finish(false)
}
