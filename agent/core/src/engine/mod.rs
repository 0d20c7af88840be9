//! Other coding agents that can back a session, driven over ACP.

mod bridge;
mod catalogue;
mod connection;
mod options;
mod permission;
mod prompt;
mod relay;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use bridge::{offer, outcome};
pub use catalogue::{Engine, EngineInfo, all};
pub use connection::Connection;
pub use options::EngineOption;
pub use permission::decide;
pub use prompt::{opening, text_block};
pub use relay::Relay;

use crate::log::Body;
use crate::{Error, Session};

/// What a session keeps about its engine, so that it reopens with no process running.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The engine's own session, and the last message of ours that it was given.
    pub link: Option<(String, i64)>,
    pub options: Vec<EngineOption>,
    pub context: Option<(u64, u64)>,
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct EngineView {
    pub name: String,
    /// Its own models, modes and the like.
    pub options: Vec<EngineOption>,
}

impl Session {
    /// `None` is Tenon's own agent. The first message locks the choice.
    pub fn set_engine(&self, id: Option<&str>) -> Result<(), Error> {
        if self.info().engine.as_deref() == id {
            return Ok(());
        }
        if self.history().bodies().any(|it| matches!(it, Body::User(_))) {
            let why = "The engine is fixed once there is a message. Start a new session.";
            return Err(Error::Invalid(why.into()));
        }
        id.map(|id| Engine::named(&self.settings()?, id)).transpose()?;
        self.connection.lock().take();
        self.change_standing(|it| (it.engine, it.planning, it.goal) = Default::default())?;
        self.change_row(|row| row.engine = id.map(Into::into))
    }

    /// Takes effect at the next turn.
    pub fn set_option(&self, id: &str, value: &str) -> Result<(), Error> {
        self.change_standing(|standing| {
            let option = standing.engine.options.iter_mut().find(|it| it.id == id);
            let option = option.filter(|it| it.choices.iter().any(|it| it.value == value));
            let missing = || Error::Invalid(format!("The engine offers no {id} called {value}."));
            option.map(|it| it.current = value.into()).ok_or_else(missing)
        })?
    }

    pub(crate) fn engine(&self) -> Result<Option<Engine>, Error> {
        self.info().engine.map(|id| Engine::named(&self.settings()?, &id)).transpose()
    }
}
