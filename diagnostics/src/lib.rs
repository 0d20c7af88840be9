//! Supervises TypeScript compilers and says what each edit broke. It knows no agent.
//!
//! One [`Workspace`] serves a whole process, and starts nothing until it is asked something.
//! Paths are absolute; positions count UTF-16 code units from zero.
//!
//! - **An editor** names its [folders](Workspace::add_folder), reports its buffers
//!   ([`open`](Workspace::open), [`change`](Workspace::change) and so on), has its LSP requests
//!   [passed on](Workspace::request), and [subscribes](Workspace::subscribe) to the errors of all
//!   files. With a subscriber, changes are checked in the background.
//! - **A command line** asks for a [`Report`] by [`check`](Workspace::check), and for [`Facts`].
//! - **An agent** brackets its changes in a [`Ledger`], which gives each [`Verdict`], and asks about
//!   symbols by name: [`definition`](Workspace::definition), [`references`](Workspace::references),
//!   [`rename_symbol`](Workspace::rename_symbol), [`move_file`](Workspace::move_file), [`outline`].
//!
//! Inside, a *root* is a watched folder. Its history cuts changes into *versions*, each with one
//! author. A *round* brings every project up to one version and yields its *state*, the errors of
//! all files. A verdict is the difference between two states.

mod buffers;
mod compiler;
mod diagnostic;
mod error;
mod facts;
pub mod framing;
mod host;
mod kind;
mod launch;
mod ledger;
mod project;
mod recheck;
mod report;
mod root;
mod symbols;
mod text;
mod workspace;

pub use buffers::{Buffer, TextChange};
pub use compiler::capabilities;
pub use compiler::install::Install;
pub use diagnostic::{Diagnostic, Position, Range, Related, Severity};
pub use error::{Error, Result};
pub use facts::{Facts, ProjectFacts};
pub use host::{Config, Event};
pub use kind::is_source;
pub use launch::{Launch, Launcher, Origin};
pub use ledger::{Ledger, Status, Verdict};
pub use report::Report;
pub use symbols::{Refactoring, Rewrite, Symbol, outline};
pub use workspace::Workspace;
