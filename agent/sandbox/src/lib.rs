//! Judges shell commands, and runs them within bounds on files and the network.
//!
//! A [`Sandbox`] holds one project's bounds. The same rules answer for file tools, through
//! [`Sandbox::classify`], and become the mounts or the profile of a command. Every command starts
//! through a helper, which is this executable again: call [`run_helper_if_asked`] first in `main`.

mod bounds;
mod confinement;
mod environment;
mod git;
mod guard;
mod helper;
mod judge;
mod leashed;
#[cfg(target_os = "linux")]
mod linux;
mod network;
mod places;
mod process;
mod sandbox;
mod wrappers;

pub use bounds::system_program;
pub use confinement::{Confinement, Program};
pub use helper::{own_executable, run_helper_if_asked};
pub use judge::{Caution, Decision, Judgement, judge};
pub use leashed::{Complaint, Leashed};
pub use network::Ask;
pub use places::{Access, Place, Zone, is_secrets_file};
pub use process::{Ending, Outcome, Process};
pub use sandbox::{Config, Mode, Request, Sandbox};
