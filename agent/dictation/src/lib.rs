//! Voice input, on the device. The sound and the model are `tenon-voice`'s business: this crate
//! installs that program and its models, and runs it. Errors are words for a person.

mod listen;
mod names;
mod parts;
mod settings;
mod transfer;

use std::collections::HashMap;
use std::path::PathBuf;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub use listen::{Dictation, Start};
pub use parts::{Part, PartAction, PartView};
pub use settings::Settings;

pub struct Voice {
    /// Where runtimes and models are installed.
    folder: PathBuf,
    /// The installs that are under way, each with its percentage.
    installing: Mutex<HashMap<Part, (u8, CancellationToken)>>,
    /// Cancelling it ends the dictation that is under way.
    stop: Mutex<CancellationToken>,
}

impl Voice {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, installing: Mutex::default(), stop: Mutex::default() }
    }
}
