//! Keeps provider keys out of everything that is stored, shown or sent to a model.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub const MASK: &str = "[key hidden by Tenon]";
/// Local servers get placeholder keys such as `ollama`, which also occur as ordinary words.
const SHORTEST_KEY: usize = 16;

#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn learn(&mut self, keys: Vec<String>) {
        self.0.extend(keys.into_iter().filter(|key| key.len() >= SHORTEST_KEY));
        // Longest first, in case one key contains another.
        self.0.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        self.0.dedup();
    }

    pub fn scrub_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.0.iter().fold(text.into(), |text, key| {
            if text.contains(key) { text.replace(key, MASK).into() } else { text }
        })
    }

    /// `value` with the keys masked in every string inside it.
    pub fn scrub<T: Serialize + DeserializeOwned>(&self, value: T) -> T {
        if self.0.is_empty() {
            return value;
        }
        let json = serde_json::to_string(&value).unwrap_or_default();
        match self.scrub_text(&json) {
            Cow::Borrowed(_) => value,
            Cow::Owned(json) => serde_json::from_str(&json).unwrap_or(value),
        }
    }
}
