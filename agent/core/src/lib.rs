//! The coding agent: sessions, the turn loop, tools and approvals. It knows no LSP and no TypeScript.
//!
//! Start at [`Agent`]. Requests return at once, and all that follows arrives as [`Event`]s.

mod agent;
mod approval;
mod bricks;
mod commands;
mod engine;
mod error;
mod event;
mod files;
#[cfg(test)]
mod fuzz;
mod home;
pub mod language;
mod library;
pub mod log;
mod main_chat;
mod mcp;
mod mentions;
mod packages;
mod project;
mod prompt;
mod review;
mod secrets;
mod session;
pub mod settings;
mod shell;
mod tools;
mod turn;

pub use agent::Agent;
pub use approval::{Answer, Approval, Subject};
pub use bricks::{DevTools, DeviceAction, DeviceList, DeviceRow};
pub use commands::CommandInfo;
pub use engine::EngineInfo;
pub use error::Error;
pub use event::{Event, SessionInfo, Status, Update};
pub use files::unsaved::UnsavedMarks;
pub use files::{shown, text::decode, text::read_regular};
pub use home::Home;
pub use library::{LibraryChange, LibraryView};
pub use main_chat::{MAIN, ProjectInfo};
pub use review::FileVersions;
pub use session::{
    Attachment, Draft, Format, Live, Overview, SandboxMode, Sent, Session, Snapshot, Transcript,
    fenced,
};
pub use tenon_mcp::Config as McpServer;
