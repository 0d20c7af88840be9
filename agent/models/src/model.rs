//! A model together with the way to reach it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::Url;

use crate::route::Route;
use crate::{Api, Facts, Price, Thinking, Vendor};

/// What a client shows about a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo {
    /// As `provider/model`.
    pub id: String,
    pub name: String,
    pub provider: String,
    pub provider_name: String,
    pub context_window: Option<u32>,
    pub max_output_tokens: Option<u32>,
    /// Whether it can see images, if that is known.
    pub vision: Option<bool>,
    /// Its levels besides `auto`, from least to most. Empty if it does not think.
    pub thinking: Vec<Thinking>,
    pub price: Option<Price>,
}

/// It displays as `provider/model`.
#[derive(Clone)]
pub struct Model {
    pub provider: String,
    pub id: String,
    pub base_url: Url,
    pub(crate) api: Api,
    pub(crate) facts: Facts,
    /// The limit that the user set on a reply.
    pub(crate) output_limit: Option<u32>,
    pub(crate) route: Arc<Route>,
}

impl Model {
    pub fn info(&self) -> ModelInfo {
        self.route.info(self.facts.clone())
    }

    pub fn context_window(&self) -> Option<u64> {
        self.facts.context_window.map(u64::from)
    }

    /// The level that this model uses when `wanted` is asked for.
    pub fn thinking(&self, wanted: Thinking) -> Thinking {
        wanted.within(self.facts.thinking.as_deref().unwrap_or(&Thinking::USUAL))
    }

    /// The least thinking that is safe to ask for, for work on the side.
    pub fn light_thinking(&self) -> Thinking {
        Thinking::Low.within(self.facts.thinking.as_deref().unwrap_or_default())
    }

    pub(crate) fn is_from(&self, vendor: Vendor) -> bool {
        self.route.vendor() == Some(vendor)
    }

    /// The base address with `segments` added to its path.
    pub(crate) fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.base_url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// A vendor's own base address has no version in it; compatible servers often show one.
    pub(crate) fn versioned_url(&self, version: &str, segments: &[&str]) -> Url {
        let last = self.base_url.path().trim_end_matches('/').rsplit('/').next();
        if last.is_some_and(|it| it.starts_with("v1")) {
            self.url(segments)
        } else {
            self.url(&[&[version], segments].concat())
        }
    }

    /// The address of one of this model's methods, if Vertex AI serves it.
    pub(crate) fn vertex_url(&self, publisher: &str, method: &str) -> Option<Url> {
        let (project, location) = self.route.place.as_ref()?;
        let call = format!("{}:{method}", self.id);
        let place = ["projects", project, "locations", location];
        Some(
            self.versioned_url("v1", &[place, ["publishers", publisher, "models", &call]].concat()),
        )
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.provider, self.id)
    }
}
