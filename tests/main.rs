//! End-to-end tests: the built `tenon`, real compilers and editors, and a scripted model.
#![allow(clippy::unwrap_used)]

mod acp;
mod approvals;
mod auth;
mod bricks;
mod chat;
mod check;
mod checkpoints;
mod codemode;
mod commands;
mod editor_edits;
mod engines;
mod files;
mod hooks;
mod images;
mod instructions;
mod language;
mod layouts;
mod library;
mod main_chat;
mod mcp;
mod neovim;
mod providers;
mod sandbox;
mod search;
mod sessions;
mod settings;
mod shell;
mod steering;
mod stress;
mod symbols;
mod verdict;
mod voice;
mod vscode;
mod web;

use tenon_harness as harness;
