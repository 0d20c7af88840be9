//! The tools. Each works out what it would do; only [`crate::turn`] makes that happen.

mod ask_user;
mod bash;
mod call;
mod codemode;
mod diagnostics;
mod edit_file;
mod generate_image;
mod glob;
mod grep;
mod library;
mod main_chat;
pub mod mcp;
mod names;
mod present_plan;
mod read_file;
mod rename;
mod symbols;
mod todo;
mod walk;
mod web_read;
mod web_search;
mod write_file;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenon_models::{Image, Model, ToolSpec};

pub use call::Call;
pub use codemode::classifier;
pub use library::Task;
pub use names::{Selection, foreign_name, is_called};

use crate::files::{self, Change};
use crate::library::Library;
use crate::log::Todo;
use crate::mcp::Remote;
use crate::settings::Settings;
use crate::shell::Command;
use crate::{Agent, Error, Session};

/// The tools that the model is offered under `settings`.
pub fn available(
    settings: &Settings,
    model: &Model,
    library: &Library,
    session: &Session,
) -> Vec<Definition> {
    let mut tools = vec![
        read_file::definition(),
        write_file::definition(),
        edit_file::definition(),
        bash::definition(),
        bash::job(),
        glob::definition(),
        grep::definition(),
        todo::definition(),
        library::skill(library),
    ];
    let with_turn = [ask_user::definition(), present_plan::definition(), library::agent(library)];
    tools.extend(with_turn.map(|it| Definition { needs_turn: true, ..it }));
    tools.extend(settings.codemode.enabled.then(codemode::definition));
    if settings.typescript.enabled {
        tools.extend(typescript());
    }
    if settings.web.enabled {
        tools.extend(
            web_search::definition(settings, model).into_iter().chain([web_read::definition()]),
        );
    }
    tools.extend(generate_image::definition(settings, model));
    tools.extend(mcp::definitions(settings, &session.servers()));
    tools.extend(main_chat::definitions().filter(|_| session.project.is_main));
    tools
}

/// The tools that a CLI engine is offered beside its own.
pub fn bridged(session: &Session, settings: &Settings) -> Result<Vec<Definition>, Error> {
    let mut tools = vec![ask_user::definition(), library::skill(&session.library()?)];
    tools.extend(typescript().into_iter().filter(|_| settings.typescript.enabled));
    let mut servers = settings.clone();
    // Claude Code reads that file itself.
    if session.info().engine.as_deref() == Some("claude") {
        let theirs =
            crate::settings::read_json(&session.root().join(".mcp.json")).unwrap_or_default();
        servers.mcp_servers.retain(|name, _| theirs["mcpServers"][name].is_null());
    }
    tools.extend(mcp::gateway(&servers));
    tools.extend(main_chat::definitions().filter(|_| session.project.is_main));
    Ok(tools)
}

pub fn typescript() -> Vec<Definition> {
    vec![
        diagnostics::definition(),
        symbols::definition(),
        symbols::references(),
        rename::definition(),
    ]
}

/// One call's arguments.
#[async_trait]
pub trait Tool: Send + Sync {
    /// One line for the user.
    fn title(&self) -> String;

    /// The id of the session that the call is about.
    fn other_session(&self) -> Option<&str> {
        None
    }

    /// The title, with that session's: users do not know ids.
    fn full_title(&self, store: &tenon_store::Store) -> String {
        let Some(id) = self.other_session() else { return self.title() };
        let name = store.session(id).ok().flatten().map_or(id.into(), |it| it.title);
        format!("{}: {name}", self.title())
    }

    /// Works out the call's effect, and has none itself.
    async fn plan(&self, call: &Call<'_>) -> Result<Action, ToolError>;
}

pub enum Action {
    Answer(Answer),
    Edit(Edit),
    Command(Command),
    /// A call that has been approved.
    Mcp(Remote, serde_json::Map<String, Value>),
    Script(String),
    Delegate(Task),
    Direct(Direction),
}

/// Something that is done to other sessions. It returns the text of its result.
pub type Direction = Box<dyn FnOnce(&Agent) -> Result<String, Error> + Send>;

impl Action {
    fn text(text: String) -> Self {
        Self::Answer(Answer { text, ..Answer::default() })
    }
}

#[derive(Default)]
pub struct Answer {
    pub text: String,
    pub images: Vec<Image>,
    pub todos: Option<Vec<Todo>>,
    pub links: Vec<String>,
    pub seen: BTreeMap<PathBuf, String>,
}

/// Changes that are approved and made together.
#[derive(Default)]
pub struct Edit {
    pub changes: Vec<Change>,
    /// What else the model should know once they are made.
    pub remarks: Vec<String>,
    pub seen: BTreeMap<PathBuf, String>,
}

impl Edit {
    /// Adds a change to part of a file. The model knows the result only if it knew what came before.
    fn push_keeping_track(&mut self, call: &Call<'_>, change: Change) {
        if let (Some(before), Some(after)) = (&change.before, &change.after)
            && !call.changed_since_seen(&change.path, before)
        {
            self.seen.insert(change.path.clone(), files::hash(after));
        }
        self.changes.push(change);
    }
}

/// A call that did not succeed. The model reads why, and the turn goes on.
#[derive(Debug)]
pub enum ToolError {
    Failed(String),
    Rejected(String),
    Interrupted,
}

impl From<String> for ToolError {
    fn from(why: String) -> Self {
        Self::Failed(why)
    }
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        match error {
            Error::Aborted => Self::Interrupted,
            error => Self::Failed(error.to_string()),
        }
    }
}

impl From<ToolError> for Error {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::Failed(why) | ToolError::Rejected(why) => Self::Failed(why),
            ToolError::Interrupted => Self::Aborted,
        }
    }
}

type Parse = dyn Fn(Value) -> Result<Box<dyn Tool>, String> + Send + Sync;

#[derive(Clone)]
pub struct Definition {
    pub spec: ToolSpec,
    /// Whether it may change files, so that a verdict follows.
    pub changes: bool,
    /// Whether it must not run beside other calls.
    pub runs_alone: bool,
    /// Whether it is for the main agent itself, and not for a script or a sub-agent.
    pub needs_turn: bool,
    parse: Arc<Parse>,
}

impl Definition {
    fn reading<T: Tool + DeserializeOwned + JsonSchema + 'static>(name: &str, about: &str) -> Self {
        let spec = ToolSpec {
            name: name.into(),
            description: about.trim().into(),
            parameters: schema::<T>(),
        };
        let parse = |arguments| match serde_path_to_error::deserialize::<_, T>(arguments) {
            Ok(tool) => Ok(Box::new(tool) as Box<dyn Tool>),
            Err(error) => Err(error.to_string()),
        };
        Self { spec, changes: false, runs_alone: false, needs_turn: false, parse: Arc::new(parse) }
    }

    fn writing<T: Tool + DeserializeOwned + JsonSchema + 'static>(name: &str, about: &str) -> Self {
        Self { changes: true, runs_alone: true, ..Self::reading::<T>(name, about) }
    }

    pub fn parse(&self, arguments: &str) -> Result<Box<dyn Tool>, String> {
        let name = &self.spec.name;
        let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
        let mut fields: serde_json::Map<_, _> =
            serde_json::from_str(arguments).map_err(|error| {
                format!("The arguments of {name} are not a complete JSON object: {error}.")
            })?;
        // Models send null for what they mean to leave out.
        fields.retain(|_, value| !value.is_null());
        (self.parse)(fields.into()).map_err(|error| {
            let known = self.spec.parameters["properties"].as_object().into_iter().flatten();
            let known: Vec<_> = known.map(|it| it.0.as_str()).collect();
            format!("Bad arguments for {name}: {error}. It takes: {}.", known.join(", "))
        })
    }
}

/// The arguments' schema with only what a model needs, since every request carries it.
fn schema<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft07()
        .with(|it| (it.meta_schema, it.inline_subschemas) = (None, true))
        .into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    schema.remove("title");
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flatten().filter_map(|it| it.1.as_object_mut()) {
        property.retain(|key, _| matches!(key.as_str(), "type" | "description" | "items" | "enum"));
        if let Some(Value::Array(kinds)) = property.get("type") {
            property.insert("type".into(), kinds[0].clone());
        }
    }
    schema.to_value()
}

/// Runs slow file work where it cannot hold up other requests.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ToolError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| format!("Tenon failed: {error}").into())
}
