//! What the editor said at `initialize` that it can do, and wants.

use serde_json::Value;

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    /// It answers `tenon/applyEdit`.
    pub saves: bool,
    /// It shows sessions and answers approvals.
    pub chats: bool,
    pub takes_edits: bool,
    pub checks_versions: bool,
    pub shows_progress: bool,
    pub pulls: bool,
    /// It can be told to pull again, which an edit in another file makes necessary.
    pub pulls_again: bool,
    /// Another server speaks for the open files.
    pub shares: bool,
}

impl Abilities {
    pub fn of(initialize: &Value) -> Self {
        let has = |pointer: &str| {
            initialize["capabilities"]
                .pointer(pointer)
                .is_some_and(|it| it == true || it.is_object())
        };
        let pulls = has("/textDocument/diagnostic");
        Self {
            saves: has("/experimental/tenon/applyEdit"),
            chats: has("/experimental/tenon/chat"),
            takes_edits: has("/workspace/applyEdit"),
            checks_versions: has("/workspace/workspaceEdit/documentChanges"),
            shows_progress: has("/window/workDoneProgress"),
            pulls,
            pulls_again: pulls && has("/workspace/diagnostics/refreshSupport"),
            shares: initialize["initializationOptions"]["languageFeatures"] == "diagnostics",
        }
    }
}
