//! The main chat: sessions that belong to no project, and direct those that do.

mod projects;
mod reports;
pub mod schedules;

pub use projects::ProjectInfo;
pub use schedules::Schedule;

/// Stands for the main chat wherever a session's root is named.
pub const MAIN: &str = "MAIN";
