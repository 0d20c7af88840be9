//! What a client shows around the transcript, worked out here so that no client has to.

use serde::{Deserialize, Serialize};
use tenon_models::{Thinking, Usage};
use ts_rs::TS;

use super::queue::Queued;
use super::standing::{Goal, Standing};
use super::{Session, State};
use crate::bricks::{self, Profile};
use crate::engine::{Engine, EngineView};
use crate::log::Todo;
use crate::main_chat::{ProjectInfo, Schedule};
use crate::settings::{CommandMode, Settings};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// The model of the next turn, as `provider/model`. Absent while none is set up.
    pub model: Option<String>,
    pub thinking: Thinking,
    pub sandbox: SandboxMode,
    pub planning: bool,
    pub goal: Option<Goal>,
    pub queue: Vec<Queued>,
    pub todos: Vec<Todo>,
    /// About how many tokens the next request has, and how many the model takes.
    pub context_tokens: u64,
    pub context_window: Option<u64>,
    /// All of the session's requests added up.
    pub spent: Usage,
    /// Present if a CLI engine backs the session. Then its options stand for the model, the
    /// thinking level and the sandbox mode.
    pub engine: Option<EngineView>,
    pub schedules: Vec<Schedule>,
    /// The projects that this main chat has registered.
    pub created: Vec<ProjectInfo>,
    /// Present where BRICKS is in use.
    pub profile: Option<Profile>,
    /// Those that the session could switch to.
    pub profiles: Vec<Profile>,
}

/// The choices of `/sandbox`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SandboxMode {
    /// Commands ask, and run in the sandbox.
    #[default]
    Ask,
    /// Commands that the sandbox contains run without asking.
    Auto,
    /// Full Access: commands ask, and run with all of the user's rights.
    Off,
}

impl SandboxMode {
    pub(crate) fn of(settings: &Settings) -> Self {
        match (settings.sandbox.enabled, settings.approvals.commands) {
            (false, _) => Self::Off,
            (true, CommandMode::Ask) => Self::Ask,
            (true, CommandMode::Sandboxed) => Self::Auto,
        }
    }
}

impl Session {
    /// Bad settings show as the defaults here. Sending a message reports them.
    pub(super) fn overview(&self, state: &State) -> Overview {
        let settings = self.settings().ok();
        let model = settings
            .as_ref()
            .and_then(|it| self.services.model(it, state.row.model.as_deref()).ok());
        let settings = settings.unwrap_or_default();
        let Standing { thinking, planning, goal, engine: memory, created, .. } =
            Standing::of(&state.row);
        let engine = state.row.engine.as_ref().map(|id| EngineView {
            name: Engine::named(&settings, id).map_or(id.clone(), |it| it.name().into()),
            options: memory.options,
        });
        let model = model.filter(|_| engine.is_none());
        let schedules = self.services.store.schedules(Some(&self.id)).unwrap_or_default();
        Overview {
            context_window: model
                .as_ref()
                .and_then(|it| it.context_window())
                .or(memory.context.map(|it| it.1)),
            schedules: schedules.into_iter().map(|it| it.1.into()).collect(),
            profile: self.profile(),
            profiles: if self.project.is_main { bricks::profiles() } else { Vec::new() },
            engine,
            created,
            model: model.map(|it| it.to_string()),
            thinking: thinking.unwrap_or(settings.thinking),
            sandbox: SandboxMode::of(&settings),
            planning,
            goal,
            queue: self.queue(&state.overview.queue).unwrap_or_default(),
            todos: state.history.todos.to_vec(),
            context_tokens: memory.context.map_or(state.history.context_tokens, |it| it.0),
            spent: Usage { cost: memory.cost.or(state.history.spent.cost), ..state.history.spent },
        }
    }
}
