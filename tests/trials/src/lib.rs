//! Trials on real projects: the differential test, and what the benchmark shares with it.
#![allow(clippy::unwrap_used)]

pub mod differential;
pub mod mutate;
pub mod projects;
pub mod syntax;
