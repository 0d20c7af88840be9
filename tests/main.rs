//! End-to-end tests: the built `tenon`, real compilers and editors, and a scripted model.
#![allow(clippy::unwrap_used)]

mod approvals;
mod chat;
mod check;
mod editor_edits;
mod files;
mod instructions;
mod language;
mod layouts;
mod providers;
mod sandbox;
mod search;
mod sessions;
mod settings;
mod shell;
mod symbols;
mod verdict;

use tenon_harness as harness;
