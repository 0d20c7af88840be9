//! Records what a turn did to files, so that it can be reviewed and taken back.
//!
//! An edit brings its own before and after. For a command, a [`Tracker`] keeps a copy of every file
//! that ignore files allow, and a watcher tells it which ones to look at again. The user's `.git`
//! is neither read nor written.

mod baseline;
mod record;
mod store;
mod tracker;
mod undo;
mod walk;

pub use record::{Content, Kind, Record, Span, Version};
pub use store::Store;
pub use tenon_store::{Error, Result};
pub use tracker::Tracker;
pub use undo::Undone;
pub use walk::project_walk;
