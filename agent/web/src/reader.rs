//! Fetches one public page.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};
use hyper_util::client::proxy::matcher::Matcher;
use mime::Mime;
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Response, redirect};
use url::Url;

use crate::cause;
use crate::extract::extract;
use crate::guard::{self, PublicOnly, System};

const MAX_REDIRECTS: usize = 10;
const MAX_BYTES: usize = 20 << 20;

pub struct Page {
    /// Where it was found, after redirects.
    pub url: Url,
    /// Markdown, for HTML.
    pub text: String,
}

pub struct Reader {
    /// Runs [`extract_stdio`](crate::extract_stdio) when it is given [`EXTRACT`](crate::EXTRACT).
    program: PathBuf,
    /// Direct, and through the user's proxy, whose own address may well be private.
    clients: [OnceLock<reqwest::Result<Client>>; 2],
}

/// A web address in the one form by which two are compared.
pub fn parse(address: &str, base: Option<&Url>) -> Option<Url> {
    let mut url = Url::options().base_url(base).parse(address).ok()?;
    url.set_fragment(None);
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// The addresses in a text: those that are spelled out, and the targets of Markdown links.
pub fn links_in<'a>(text: &'a str, base: Option<&'a Url>) -> impl Iterator<Item = Url> + 'a {
    let starts = text
        .match_indices("http")
        .map(|it| it.0)
        .chain(text.match_indices("](").map(|it| it.0 + 2));
    let words = starts.filter_map(|at| {
        text[at..text.ceil_char_boundary(at + 2048)]
            .split(|it: char| it.is_whitespace() || "<>\"`".contains(it))
            .next()
    });
    // Punctuation after an address may or may not be part of it.
    let readings = words.flat_map(|it| {
        [
            it,
            it.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '\'']),
            it.split([')', ']']).next().unwrap_or(it),
        ]
    });
    readings.filter_map(move |it| parse(it, base))
}

impl Reader {
    pub fn new(program: PathBuf) -> Self {
        Self { program, clients: Default::default() }
    }

    pub async fn read(&self, mut url: Url) -> Result<Page, String> {
        for _ in 0..=MAX_REDIRECTS {
            let response = self.get(&url).await?;
            let location = response.headers().get(LOCATION).and_then(|it| it.to_str().ok());
            match location.filter(|_| response.status().is_redirection()) {
                Some(next) => {
                    url = parse(next, Some(&url)).ok_or("it redirects to what is no web page")?
                }
                None if response.status().is_success() => {
                    return Ok(Page { text: self.text(response).await?, url });
                }
                None => return Err(format!("the server answered HTTP {}", response.status())),
            }
        }
        Err("it redirects too often".into())
    }

    async fn get(&self, url: &Url) -> Result<Response, String> {
        if !guard::looks_public(url) {
            return Err(guard::REFUSAL.into());
        }
        let is_proxied =
            url.as_str().parse().is_ok_and(|it| Matcher::from_system().intercept(&it).is_some());
        let client = self.clients[usize::from(is_proxied)].get_or_init(|| {
            let builder = crate::client().redirect(redirect::Policy::none());
            if is_proxied {
                builder
            } else {
                builder.no_proxy().dns_resolver(Arc::new(PublicOnly(System)))
            }
            .build()
        });
        let request = client.as_ref().map_err(cause)?.get(url.clone());
        request
            .header(ACCEPT, "text/markdown, text/html;q=0.9, */*;q=0.8")
            .send()
            .await
            .map_err(cause)
    }

    async fn text(&self, mut response: Response) -> Result<String, String> {
        let kind =
            response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()?.parse().ok());
        let kind: Mime = kind.unwrap_or(mime::TEXT_HTML);
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(cause)? {
            bytes.extend(chunk);
            if bytes.len() > MAX_BYTES {
                return Err("it is larger than 20 MiB".into());
            }
        }
        if bytes.starts_with(b"%PDF") {
            return extract(&self.program, &bytes).await;
        }
        let encoding = kind
            .get_param(mime::CHARSET)
            .and_then(|it| Encoding::for_label(it.as_str().as_bytes()));
        let text = encoding.unwrap_or(UTF_8).decode(&bytes).0;
        if kind.subtype().as_str().contains("html") {
            extract(&self.program, text.as_bytes()).await
        } else if text.contains('\0') {
            Err(format!("it is {}, which is not text", kind.essence_str()))
        } else {
            Ok(text.into())
        }
    }
}
