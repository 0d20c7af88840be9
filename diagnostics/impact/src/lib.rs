//! Decides which parts of a TypeScript project an edit can reach.
//!
//! A [`Graph`] holds a summary of every declaration in one program. An edit gives a [`Change`],
//! which spreads into a [`Reach`], which ends as a [`Plan`]: the files to check again, and shorter
//! texts to check in place of the big ones. Whatever cannot be proved harmless widens the plan, up
//! to [`Everything`]. Nothing here runs the compiler.

mod change;
mod focus;
mod graph;
mod needs;
mod options;
mod plan;
mod probe;
mod reach;
mod resolve;
mod summary;

use std::fmt;
use std::path::PathBuf;

pub use change::Change;
pub use focus::{Fault, Origin};
pub use graph::Graph;
pub use options::Options;
pub use plan::{Check, Plan};
pub use probe::Probe;
pub use reach::Reach;

/// Why every file must be checked again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Everything {
    /// A global declaration or an augmentation in this file is affected.
    Global(PathBuf),
    /// This file does not parse, or did not before the edit.
    Unparsed(PathBuf),
    /// The libraries and global files of the program, or their order, differ.
    Libraries,
    /// With `preserveSymlinks`, one file can be in the program under several names.
    PreservedSymlinks,
}

impl fmt::Display for Everything {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global(path) => write!(f, "globals in {} are affected", path.display()),
            Self::Unparsed(path) => write!(f, "{} does not parse", path.display()),
            Self::Libraries => f.write_str("the program's libraries or global files changed"),
            Self::PreservedSymlinks => f.write_str("preserveSymlinks is on"),
        }
    }
}

impl std::error::Error for Everything {}
