//! The coding agent: sessions, the turn loop, tools and approvals. It knows no LSP and no TypeScript.
//!
//! Start at [`Agent`]. Requests return at once, and all that follows arrives as [`Event`]s.

mod agent;
mod approval;
mod commands;
mod error;
mod event;
mod files;
mod home;
pub mod language;
mod library;
pub mod log;
mod mcp;
mod mentions;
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
pub use commands::CommandInfo;
pub use error::Error;
pub use event::{Event, SessionInfo, Status, Update};
pub use files::{shown, text::decode, text::read_regular};
pub use home::Home;
pub use library::{LibraryChange, LibraryView};
pub use review::FileVersions;
pub use session::{
    Attachment, Draft, Format, Live, Overview, SandboxMode, Sent, Session, Snapshot, Transcript,
};
