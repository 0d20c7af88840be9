//! The messages under `tenon/`, as `docs/protocol.md` describes them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_agent::settings::Chat;
use tenon_agent::{Answer, Draft, Event, Format, LibraryChange, SandboxMode};
use tenon_models::{SignInPrompt, Thinking};
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::request::Request;
use tower_lsp_server::ls_types::{TextEdit, Uri};
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct RootParams {
    /// A folder's path.
    pub root: Option<PathBuf>,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct CreateParams {
    /// A folder's path. The default is the first workspace folder. `MAIN` is the main chat.
    pub root: Option<PathBuf>,
    pub model: Option<String>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct SessionParams {
    pub session: String,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ListParams {
    pub root: Option<PathBuf>,
    pub query: Option<String>,
    pub archived: Option<bool>,
}

#[derive(Deserialize, TS)]
pub struct SendParams {
    pub session: String,
    #[serde(flatten)]
    pub draft: Draft,
}

#[derive(Deserialize, TS)]
pub struct WithdrawParams {
    pub session: String,
    pub id: i64,
}

#[derive(Deserialize, TS)]
pub struct AnswerParams {
    pub session: String,
    pub approval: String,
    #[serde(flatten)]
    pub answer: Answer,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct SetParams {
    pub session: String,
    pub title: Option<String>,
    pub archived: Option<bool>,
    pub model: Option<String>,
    pub thinking: Option<Thinking>,
    pub sandbox: Option<SandboxMode>,
    /// The id of one of a CLI engine's options, and its new value.
    pub option: Option<(String, String)>,
    /// The main chat's BRICKS profile.
    pub profile: Option<String>,
}

#[derive(Deserialize, TS)]
pub struct ProjectParams {
    pub path: PathBuf,
    pub registered: bool,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ForkParams {
    pub session: String,
    pub turn: Option<i64>,
}

#[derive(Deserialize, TS)]
pub struct LibraryParams {
    pub session: String,
    pub change: LibraryChange,
}

#[derive(Deserialize, TS)]
pub struct MentionsParams {
    pub session: String,
    pub query: String,
}

#[derive(Deserialize, TS)]
pub struct ExportParams {
    pub session: String,
    pub format: Format,
}

#[derive(Serialize, TS)]
pub struct SettingsView {
    /// The user's settings file. It may not exist yet.
    pub path: PathBuf,
    /// Its JSON Schema, with descriptions and defaults.
    pub schema: Value,
    /// What the file says, with keys masked.
    pub values: Value,
    /// What applies in this project.
    pub chat: Chat,
    /// Whether to offer voice input.
    pub voice: bool,
    /// Why the settings cannot be used.
    pub error: Option<String>,
}

#[derive(Deserialize, TS)]
pub struct SetSettingParams {
    pub key: Vec<String>,
    #[serde(default)]
    pub value: Value,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct CompilerStatus {
    /// What it is busy with, such as loading a project.
    pub activity: Option<String>,
    /// In all files, open or not.
    pub errors: usize,
    /// What is not checked, and why.
    pub notes: Vec<String>,
}

#[derive(Deserialize, TS)]
pub struct ChangesParams {
    pub session: String,
    pub turn: i64,
}

#[derive(Deserialize, TS)]
pub struct ModifiedParams {
    #[ts(type = "string")]
    pub uri: Uri,
    pub modified: bool,
}

#[derive(Serialize, Deserialize, TS)]
pub struct ApplyEditParams {
    #[ts(type = "string")]
    pub uri: Uri,
    /// The version that the edits are for.
    pub version: i32,
    #[ts(
        type = "Array<{ range: Record<'start' | 'end', { line: number, character: number }>, newText: string }>"
    )]
    pub edits: Vec<TextEdit>,
}

#[derive(Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ApplyEditResult {
    /// The version that was saved. Absent if the buffer was at another version, and is unchanged.
    pub version: Option<i32>,
}

pub enum ApplyEdit {}

impl Request for ApplyEdit {
    type Params = ApplyEditParams;
    type Result = ApplyEditResult;
    const METHOD: &str = "tenon/applyEdit";
}

macro_rules! notifications {
    ($($name:ident $method:literal $params:ty;)*) => {$(
        pub enum $name {}

        impl Notification for $name {
            type Params = $params;
            const METHOD: &str = $method;
        }
    )*};
}

notifications! {
    EventNotification "tenon/event" Event;
    StatusNotification "tenon/status" CompilerStatus;
    SettingsChanged "tenon/settingsChanged" Value;
    SignInNotification "tenon/signInPrompt" SignInPrompt;
    DevicesNotification "tenon/devices" Value;
    DictationNotification "tenon/dictation" tenon_dictation::Dictation;
    Reveal "tenon/reveal" SessionParams;
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::path::Path;

    use tenon_agent::{CommandInfo, FileVersions, Sent, Snapshot, Transcript};
    use ts_rs::{Config, TypeVisitor};

    use super::*;
    use crate::lsp::devices::{DevToolsParams, DevicePromptParams, ScanParams};
    use crate::lsp::voice::{ListenParams, VoiceChangeParams};

    struct Declarations(Config, BTreeMap<String, String>);

    impl TypeVisitor for Declarations {
        fn visit<T: TS + 'static + ?Sized>(&mut self) {
            if T::output_path().is_some() && !self.1.contains_key(&T::ident(&self.0)) {
                let text =
                    format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.0));
                self.1.insert(T::ident(&self.0), text);
                T::visit_dependencies(self);
            }
            T::visit_generics(self);
        }
    }

    fn assert_current(name: &str, expected: &str) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../schema").join(name);
        if std::env::var_os("TENON_GENERATE").is_some() {
            std::fs::write(&path, expected).unwrap();
        }
        let current = std::fs::read_to_string(path).unwrap() == expected;
        assert!(current, "schema/{name} is out of date: run `cargo xtask generate`");
    }

    #[test]
    fn generated_types_are_current() {
        let mut all = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
        all.visit::<(RootParams, CreateParams, SessionParams, SendParams, Sent, ListParams)>();
        all.visit::<(WithdrawParams, ForkParams, MentionsParams, ExportParams, Transcript)>();
        all.visit::<(
            SettingsView,
            SetSettingParams,
            CompilerStatus,
            LibraryParams,
            tenon_agent::LibraryView,
        )>();
        all.visit::<(AnswerParams, SetParams, ChangesParams, ModifiedParams)>();
        all.visit::<(ApplyEditParams, ApplyEditResult, Event, Snapshot, CommandInfo, FileVersions)>();
        all.visit::<(ProjectParams, tenon_agent::EngineInfo, tenon_agent::DeviceList, tenon_agent::DevTools)>();
        all.visit::<(ScanParams, DevicePromptParams, DevToolsParams)>();
        all.visit::<(ListenParams, VoiceChangeParams, tenon_dictation::PartView, tenon_dictation::Dictation)>();
        super::super::providers::visit_types(&mut all);
        let head = "// Generated from the Rust types by `cargo xtask generate`.\n".to_owned();
        let text = [head].into_iter().chain(all.1.into_values()).collect::<Vec<_>>().join("\n");
        assert_current(
            "protocol.ts",
            &text.lines().map(|it| it.trim_end().to_owned() + "\n").collect::<String>(),
        );
    }

    #[test]
    fn generated_settings_schema_is_current() {
        let schema = tenon_agent::settings::schema();
        assert_current("settings.json", &(serde_json::to_string_pretty(&schema).unwrap() + "\n"));
    }
}
