//! Sends a request, reads its event stream, and tries again after failures that pass.

use std::collections::HashSet;
use std::io;
use std::time::Duration;

use futures::stream::{self, StreamExt};
use parking_lot::Mutex;
use reqwest::header::CONTENT_TYPE;
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::timeout;

use crate::auth::{Grant, Tokens};
use crate::http::{self, Http};
use crate::wire::{self, Decoder};
use crate::{Error, ErrorKind, Model, Reply, Request};

const ATTEMPTS: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// A server that asks for a longer wait than this is reported instead.
const LONGEST_DELAY: Duration = Duration::from_secs(120);
const PROVIDER_PATIENCE: Duration = Duration::from_secs(300);
/// Longer, because a local model can read a prompt for minutes before its first token.
const ENDPOINT_PATIENCE: Duration = Duration::from_secs(600);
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

/// A use of a model beyond conversation, such as the provider's own search.
pub(crate) trait Errand: Send {
    /// Changes the body of the request. Each attempt starts with it.
    fn prepare(&mut self, _body: &mut Value) {}

    fn watch(&mut self, _event: &Value) {}
}

impl Errand for () {}

#[derive(Default)]
pub struct Client {
    pub(crate) http: Http,
    pub(crate) tokens: Tokens,
    /// The models that turned out to refuse images.
    blind: Mutex<HashSet<String>>,
}

impl Client {
    /// Gets one reply. Dropping the future abandons the request.
    pub async fn reply(
        &self,
        model: &Model,
        request: &Request<'_>,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Reply, Error> {
        self.exchange(model, request, &mut (), progress).await
    }

    /// Whether `model` is sent images. One that nothing is known about is, until it refuses them.
    pub fn sees(&self, model: &Model) -> bool {
        model.facts.vision.unwrap_or_else(|| !self.blind.lock().contains(&model.to_string()))
    }

    pub(crate) async fn exchange(
        &self,
        model: &Model,
        request: &Request<'_>,
        errand: &mut dyn Errand,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Reply, Error> {
        let mut attempt = 1;
        loop {
            let mut error = match self.attempt(model, request, errand, progress).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            if error.kind == ErrorKind::NoVision {
                let learned = request.images().next().is_some()
                    && self.blind.lock().insert(model.to_string());
                error.kind = if learned { error.kind } else { ErrorKind::Other };
            }
            if error.kind != ErrorKind::Transient || attempt == ATTEMPTS {
                return Err(error);
            }
            // The random part keeps parallel agents from coming back together.
            let backoff =
                (FIRST_DELAY * 2u32.pow(attempt - 1)).mul_f64(rand::random_range(1.0..1.25));
            let delay = error.retry_after.unwrap_or(backoff);
            if delay > LONGEST_DELAY {
                return Err(error
                    .advise(&format!("Try again in {} minutes.", delay.as_secs().div_ceil(60))));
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
        errand: &mut dyn Errand,
        progress: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Reply, Error> {
        let mut call = wire::prepare(model, request, self.sees(model));
        errand.prepare(&mut call.body);
        let post = self.http.to(&model.base_url)?.post(call.url).json(&call.body);
        let post = call.headers.iter().fold(post, |post, (name, value)| post.header(*name, value));
        let response = self.send(model, post).await?;
        let kind = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        if let Some(kind) = kind.filter(|it| it.contains("html") || it.contains("json")) {
            return Err(Error::fatal(format!(
                "{model} answered with {kind} instead of an event stream. Check the endpoint's baseUrl and api."
            )));
        }
        let mut reply = read_stream(model, response, call.decoder, errand, progress).await?;
        reply.usage.cost = reply.usage.cost.or(model.facts.cost(&reply.usage));
        Ok(reply)
    }

    /// Calls one of the provider's methods that answer with plain JSON.
    pub(crate) async fn call(
        &self,
        model: &Model,
        build: impl FnOnce(&reqwest::Client) -> RequestBuilder,
    ) -> Result<Value, Error> {
        let request = build(self.http.to(&model.base_url)?).timeout(patience(model));
        let body = http::body(self.send(model, request).await?, http::MAX_BYTES).await;
        serde_json::from_slice(&body).map_err(|_| {
            Error::fatal(format!("{} did not answer with JSON. Check its baseUrl.", model.provider))
        })
    }

    /// Sends `request` with the model's credentials, and once more if they can be renewed.
    async fn send(&self, model: &Model, request: RequestBuilder) -> Result<Response, Error> {
        let grant = self.grant(model, None).await?;
        let again = request.try_clone();
        let result = send_with(model, request, grant.as_ref()).await;
        if let (Err(error), Some(again)) = (&result, again)
            && error.kind == ErrorKind::Unauthorized
        {
            let renewed = self.grant(model, grant.as_ref()).await?;
            if renewed != grant {
                return send_with(model, again, renewed.as_ref()).await;
            }
        }
        result
    }
}

fn patience(model: &Model) -> Duration {
    let usual = if model.route.profile.is_some() { PROVIDER_PATIENCE } else { ENDPOINT_PATIENCE };
    model.route.timeout.unwrap_or(usual)
}

fn silence(model: &Model) -> String {
    format!("{model} sent nothing for {} s", patience(model).as_secs())
}

async fn send_with(
    model: &Model,
    request: RequestBuilder,
    grant: Option<&Grant>,
) -> Result<Response, Error> {
    let exchange = async {
        let sent = wire::authorize(request, model, grant).send().await;
        let response = sent.map_err(|error| Error::transport(model, &error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, retry_after) =
            (response.status().as_u16(), http::retry_after(response.headers()));
        let body =
            String::from_utf8_lossy(&http::body(response, MAX_ERROR_BYTES).await).into_owned();
        // Some servers quote the token that they refuse. A short one is a placeholder, and a word.
        let token = grant.map(|it| &it.token).filter(|it| it.len() >= 16);
        let body = token.map(|it| body.replace(it, "[key]")).unwrap_or(body);
        let mut error = Error::status(model, status, &body);
        error.retry_after = retry_after.or(error.retry_after);
        Err(error)
    };
    timeout(patience(model), exchange).await.map_err(|_| Error::transient(silence(model) + "."))?
}

async fn read_stream(
    model: &Model,
    response: Response,
    mut decoder: Box<dyn Decoder>,
    errand: &mut dyn Errand,
    progress: &mut (dyn FnMut(Progress<'_>) + Send),
) -> Result<Reply, Error> {
    let bytes = stream::try_unfold((response, 0), |(mut response, size)| async move {
        let chunk = timeout(patience(model), response.chunk()).await;
        let chunk = chunk.map_err(|_| io::Error::other(silence(model)))?;
        let Some(chunk) = chunk.map_err(io::Error::other)? else { return Ok(None) };
        let size = size + chunk.len();
        if size > http::MAX_BYTES {
            return Err(io::Error::other("it is larger than 128 MiB"));
        }
        Ok(Some((chunk, (response, size))))
    });
    let mut events = SseByteStream::new(bytes).boxed();
    while let Some(event) = events.next().await {
        let event = event.map_err(|it| {
            Error::transient(format!("The reply broke off: {}.", http::cause(&it)))
        })?;
        let data = match event.data.as_deref().map(str::trim) {
            None | Some("") => continue,
            Some("[DONE]") => return decoder.finish(true),
            Some(data) => data,
        };
        let event: Value = serde_json::from_str(data).map_err(|error| {
            Error::fatal(format!("The model's server sent an event that is not JSON: {error}."))
        })?;
        if let Some(error) = Error::in_stream(model, &event) {
            return Err(error);
        }
        errand.watch(&event);
        decoder.feed(&event, progress);
    }
    decoder.finish(false)
}
