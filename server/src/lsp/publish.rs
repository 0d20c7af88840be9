//! Gets each file's diagnostics to the editor, open or not, and by exactly one way.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tenon_diagnostics::{Diagnostic, Severity};
use tokio::sync::Notify;
use tower_lsp_server::ls_types::notification::Notification;

use super::Backend;

#[derive(Default)]
pub struct Publisher {
    /// Each file's errors, as the checker last gave them.
    errors: Mutex<HashMap<PathBuf, Vec<Diagnostic>>>,
    /// The files that the editor may have an old view of, and whether their errors have changed.
    stale: Mutex<(BTreeSet<PathBuf>, HashSet<PathBuf>)>,
    wake: Notify,
}

enum Publish {}

impl Notification for Publish {
    type Params = Value;
    const METHOD: &str = "textDocument/publishDiagnostics";
}

impl Publisher {
    /// The file was opened, changed or closed.
    pub fn touch(&self, path: PathBuf) {
        self.stale.lock().0.insert(path);
        self.wake.notify_one();
    }

    /// Returns by how many the file's errors went up.
    pub fn set(&self, path: PathBuf, errors: Vec<Diagnostic>) -> isize {
        let (mut all, count) = (self.errors.lock(), errors.len());
        let old =
            if errors.is_empty() { all.remove(&path) } else { all.insert(path.clone(), errors) };
        self.stale.lock().1.insert(path.clone());
        self.touch(path);
        count as isize - old.map_or(0, |it| it.len()) as isize
    }
}

impl Backend {
    /// It never returns. Changes that arrive while the compiler works are sent together.
    pub(super) async fn publish(self) {
        let (abilities, mut shown) = (self.abilities(), HashSet::new());
        loop {
            self.publisher.wake.notified().await;
            let (stale, changed) = std::mem::take(&mut *self.publisher.stale.lock());
            let mut must_pull = false;
            for path in stale {
                let document =
                    self.documents.get(&path).filter(|_| tenon_diagnostics::is_source(&path));
                let known = || self.publisher.errors.lock().get(&path).cloned().unwrap_or_default();
                let diagnostics = match &document {
                    None => known(),
                    Some(_) if abilities.shares || abilities.pulls_again => {
                        must_pull |= !abilities.shares && changed.contains(&path);
                        Vec::new()
                    }
                    // An open file also gets hints, such as for a name that is never used.
                    Some(_) => {
                        self.workspace.file_diagnostics(&path).await.unwrap_or_else(|_| known())
                    }
                };
                let pushed = document.is_some() && !abilities.shares && !abilities.pulls_again;
                let had_some = if diagnostics.is_empty() {
                    shown.remove(&path)
                } else {
                    !shown.insert(path.clone())
                };
                if had_some || pushed || !diagnostics.is_empty() {
                    let mut params = json!({ "uri": self.paths.uri(&path), "diagnostics": self.encode(&diagnostics) });
                    if let Some(document) = document.filter(|_| pushed) {
                        (params["uri"], params["version"]) =
                            (json!(document.uri), document.buffer.version.into());
                    }
                    self.client.send_notification::<Publish>(params).await;
                }
            }
            if must_pull {
                let client = self.client.clone();
                tokio::spawn(async move { client.workspace_diagnostic_refresh().await });
            }
        }
    }

    pub(super) fn encode(&self, diagnostics: &[Diagnostic]) -> Vec<Value> {
        let encode = |it: &Diagnostic| {
            let severity = match it.severity {
                Severity::Error => 1,
                Severity::Warning => 2,
                Severity::Information => 3,
                Severity::Hint => 4,
            };
            let tags = [(1, it.unnecessary), (2, it.deprecated)]
                .into_iter()
                .filter_map(|(tag, has)| has.then_some(tag));
            let related = it.related.iter().map(|it| {
                json!({ "location": { "uri": self.paths.uri(&it.path), "range": it.range }, "message": it.message })
            });
            json!({
                "range": it.range,
                "severity": severity,
                "code": it.code,
                "source": "ts",
                "message": it.message,
                "tags": tags.collect::<Vec<_>>(),
                "relatedInformation": related.collect::<Vec<_>>(),
            })
        };
        diagnostics.iter().map(encode).collect()
    }
}
