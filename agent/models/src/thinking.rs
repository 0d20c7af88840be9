//! The one scale of thinking, and how it maps to the levels that a model has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How hard the model thinks before it answers. A model that lacks a level uses its nearest.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ThinkingLevel")]
pub enum Thinking {
    /// Leave it to the model.
    #[default]
    Auto,
    Off,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

impl Thinking {
    /// Every level but `Auto`, from least to most.
    pub const LEVELS: [Self; 7] =
        [Self::Off, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::Xhigh, Self::Max];
    /// What a model is taken to have when nothing says.
    pub(crate) const USUAL: [Self; 4] = [Self::Off, Self::Low, Self::Medium, Self::High];

    /// The least of `levels` that is at least this one, or else the greatest.
    pub(crate) fn within(self, levels: &[Self]) -> Self {
        if self == Self::Auto {
            return self;
        }
        let above = levels.iter().filter(|it| **it >= self).min();
        above.or(levels.iter().max()).copied().unwrap_or_default()
    }

    /// The level's name as an effort, on which the providers agree.
    pub(crate) fn effort(self) -> Option<&'static str> {
        Some(match self {
            Self::Auto => return None,
            Self::Off => "none",
            Self::Minimal => "minimal",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Xhigh => "xhigh",
            Self::Max => "max",
        })
    }

    /// The level in tokens, for the models that take a budget.
    pub(crate) fn budget(self) -> Option<u32> {
        Some(match self {
            Self::Auto => return None,
            Self::Off => 0,
            Self::Minimal => 1024,
            Self::Low => 4096,
            Self::Medium => 8192,
            Self::High => 16_384,
            Self::Xhigh | Self::Max => 24_576,
        })
    }
}
