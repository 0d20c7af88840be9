//! A search endpoint with SearXNG's JSON interface.

use serde::Deserialize;

use crate::cause;

#[derive(Deserialize)]
pub struct Hit {
    pub url: String,
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub content: String,
}

/// `endpoint` is the user's own choice, so it may be a private address.
pub async fn search(endpoint: &str, query: &str) -> Result<Vec<Hit>, String> {
    #[derive(Deserialize)]
    struct Answer {
        results: Vec<Hit>,
    }

    let url = format!("{}/search", endpoint.trim_end_matches('/').trim_end_matches("/search"));
    let is_local = crate::parse(&url, None).is_some_and(|it| !crate::guard::looks_public(&it));
    let client = if is_local { crate::client().no_proxy() } else { crate::client() }
        .build()
        .map_err(cause)?;
    let response =
        client.get(url).query(&[("q", query), ("format", "json")]).send().await.map_err(cause)?;
    match response.status().as_u16() {
        200 => Ok(response.json::<Answer>().await.map_err(cause)?.results),
        403 => Err("it answered HTTP 403; SearXNG needs `json` among its `search.formats`".into()),
        status => Err(format!("it answered HTTP {status}")),
    }
}
