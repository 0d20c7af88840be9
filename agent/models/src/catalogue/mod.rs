//! What is known about models: a bundled list, what a refresh saved, and the user's overrides.

mod refresh;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::{Api, Thinking, Usage};

/// A model's limits, abilities and prices. What is left out comes from the catalogue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Facts {
    pub id: String,
    /// The name to show.
    pub name: Option<String>,
    /// The most tokens that a request may have.
    pub context_window: Option<u32>,
    /// The most tokens that one reply may have.
    pub max_output_tokens: Option<u32>,
    /// Whether the model can see images.
    pub vision: Option<bool>,
    /// The thinking levels that the model has. Empty if it does not think.
    pub thinking: Option<Vec<Thinking>>,
    pub price: Option<Price>,
    pub long_price: Option<LongPrice>,
    /// The wire format, where it differs from the provider's.
    pub api: Option<Api>,
}

/// US dollars for a million tokens. Cached tokens without a price of their own cost as input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

/// The price of a request that has more than `above` tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LongPrice {
    pub above: u64,
    pub price: Price,
}

impl Facts {
    /// These facts, with their gaps filled from `older`.
    pub(crate) fn over(self, older: Self) -> Self {
        Self {
            id: self.id,
            name: self.name.or(older.name),
            context_window: self.context_window.or(older.context_window),
            max_output_tokens: self.max_output_tokens.or(older.max_output_tokens),
            vision: self.vision.or(older.vision),
            thinking: self.thinking.or(older.thinking),
            long_price: self.long_price.or(older.long_price.filter(|_| self.price.is_none())),
            price: self.price.or(older.price),
            api: self.api.or(older.api),
        }
    }

    pub(crate) fn cost(&self, usage: &Usage) -> Option<f64> {
        let long = self.long_price.filter(|it| usage.prompt() > it.above);
        let price = long.map(|it| it.price).or(self.price)?;
        let millionths = usage.input as f64 * price.input
            + usage.output as f64 * price.output
            + usage.cache_read as f64 * price.cache_read.unwrap_or(price.input)
            + usage.cache_write as f64 * price.cache_write.unwrap_or(price.input);
        Some(millionths / 1e6)
    }
}

/// One provider's part of the bundled catalogue.
#[derive(Deserialize)]
pub(crate) struct Shelf {
    /// The model for work on the side, such as research.
    pub fast: String,
    /// The model that makes images.
    pub image: Option<String>,
    /// The first is the default.
    pub models: Vec<Facts>,
}

pub(crate) fn bundled(provider: &str) -> Option<&'static Shelf> {
    static SHELVES: LazyLock<BTreeMap<String, Shelf>> = LazyLock::new(|| {
        serde_json::from_str(include_str!("models.json")).expect("the bundled catalogue is valid")
    });
    SHELVES.get(provider)
}

/// What its maker says of a model that another host serves, at a price of its own.
pub(crate) fn from_maker(id: &str) -> Option<Facts> {
    let maker = match id.split('-').next()? {
        "claude" => "anthropic",
        "gpt" => "openai",
        "gemini" => "google",
        _ => return None,
    };
    let facts = bundled(maker)?.models.iter().find(|it| it.id == id)?;
    Some(Facts { price: None, long_price: None, ..facts.clone() })
}

/// What the last refresh saved. It is a cache, so a file that cannot be read is an empty one.
pub(crate) fn saved(folder: &Path, slot: &str) -> Vec<Facts> {
    let bytes = std::fs::read(file(folder, slot)).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

fn file(folder: &Path, slot: &str) -> PathBuf {
    folder.join(format!("models/{:.16x}.json", Sha256::digest(slot)))
}
