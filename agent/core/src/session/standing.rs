//! What a session keeps outside its messages, where compaction and going back do not reach.

use serde::{Deserialize, Serialize};
use tenon_models::Thinking;
use tenon_store::SessionRow;
use ts_rs::TS;

use super::Session;
use crate::Error;
use crate::language::Problem;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    /// Without it, the level of the settings.
    pub thinking: Option<Thinking>,
    pub planning: bool,
    pub goal: Option<Goal>,
    pub engine: crate::engine::Memory,
    /// The session that waits to hear how this one's work went.
    pub reports_to: Option<String>,
    /// The projects that this main chat has registered.
    pub created: Vec<crate::ProjectInfo>,
    /// The BRICKS profile that this main chat has chosen.
    pub profile: Option<String>,
}

/// An objective that the agent works toward, turn after turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Goal {
    pub objective: String,
    /// Milliseconds since 1970.
    pub started: i64,
    pub turns: u32,
    /// What is left to do, or why it is paused.
    pub reason: String,
    pub paused: bool,
    #[ts(skip)]
    pub tally: Tally,
}

/// What a goal's limits and its end are judged by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    /// The goal's turns and the session's cost when the goal was set or last resumed.
    pub turns_before: u32,
    pub cost_before: f64,
    /// Turns in a row that got nowhere.
    pub stalls: u32,
    /// The errors that the goal's turns have introduced, and that were still there at the last one.
    pub errors: Vec<Problem>,
}

impl Standing {
    pub(super) fn of(row: &SessionRow) -> Self {
        serde_json::from_str(&row.standing).unwrap_or_default()
    }
}

impl Session {
    /// Takes effect at the next request.
    pub fn set_thinking(&self, level: Thinking) -> Result<(), Error> {
        self.change_standing(|it| it.thinking = Some(level))
    }

    pub fn set_planning(&self, planning: bool) -> Result<(), Error> {
        self.change_standing(|it| it.planning = planning)
    }

    /// As the store has it now: any process may change it.
    pub(crate) fn standing(&self) -> Result<Standing, Error> {
        Ok(self.services.store.session(&self.id)?.as_ref().map(Standing::of).unwrap_or_default())
    }

    pub(crate) fn change_standing<T>(
        &self,
        change: impl FnOnce(&mut Standing) -> T,
    ) -> Result<T, Error> {
        self.change_row(|row| {
            let mut standing = Standing::of(row);
            let done = change(&mut standing);
            let json = serde_json::json!(standing).to_string();
            row.standing = self.services.secrets.read().scrub_text(&json).into_owned();
            done
        })
    }
}
