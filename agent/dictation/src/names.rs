//! Picks the names in a file that a speaker may use and Whisper would not guess.

use std::collections::HashMap;

const MAX_NAMES: usize = 20;

/// The commonest names that are made of several words.
pub fn names(text: &str) -> String {
    let mut counts = HashMap::<_, usize>::new();
    for word in text.split(|it: char| !it.is_alphanumeric() && it != '_') {
        let has_hump = word
            .chars()
            .zip(word.chars().skip(1))
            .any(|(a, b)| a.is_lowercase() && b.is_uppercase());
        if word.len() <= 32 && (has_hump || word.trim_matches('_').contains('_')) {
            *counts.entry(word).or_default() += 1;
        }
    }
    let mut all = Vec::from_iter(counts);
    all.sort_by_key(|&(word, count)| (std::cmp::Reverse(count), word));
    let names = Vec::from_iter(all.into_iter().take(MAX_NAMES).map(|it| it.0));
    if names.is_empty() { String::new() } else { format!("The code has {}.", names.join(", ")) }
}
