//! Tells what a command changed from what others did before and after it.

use std::path::PathBuf;
use std::sync::Arc;

use tenon_store::Result;
use tenon_watch::{Changes, Cursor};
use tokio::sync::Mutex;
use tokio::task::{JoinError, JoinHandle};

use crate::baseline::Baseline;
use crate::{Record, Store};

/// One project's. It does nothing until the first command, and its calls must take turns.
#[derive(Clone)]
pub struct Tracker {
    root: PathBuf,
    store: Store,
    state: Arc<Mutex<Option<(Cursor, Baseline)>>>,
}

impl Tracker {
    pub fn new(root: PathBuf, store: Store) -> Self {
        Self { root, store, state: Arc::default() }
    }

    /// What has changed since the last call. Before a command that is other people's work, and
    /// after one it is the command's.
    pub async fn changes(&self) -> Result<Record> {
        self.refresh(false).await
    }

    /// What the watcher has missed since the last scan.
    pub async fn missed(&self) -> Result<Record> {
        self.refresh(true).await
    }

    /// In a task of its own, so that a caller who stops waiting loses no snapshot.
    async fn refresh(&self, scan: bool) -> Result<Record> {
        let Self { root, store, state } = self.clone();
        let mut slot = state.lock_owned().await;
        let work = async move {
            let Some((mut cursor, mut baseline)) = slot.take() else {
                let cursor = Cursor::open(&root).await;
                *slot = Some((cursor, blocking(|| Baseline::take(root, store)).await?));
                return Ok(Record::default());
            };
            let changes = cursor.changes().await;
            if !scan && matches!(&changes, Changes::Paths(paths) if paths.is_empty()) {
                baseline.refresh(&changes)?;
                *slot = Some((cursor, baseline));
                return Ok(Record::default());
            }
            let (mut record, baseline) = blocking(move || {
                let reported = baseline.refresh(&changes)?;
                Result::<_>::Ok((
                    if scan { baseline.refresh(&Changes::Rescan)? } else { reported },
                    baseline,
                ))
            })
            .await?;
            // What changed while the scan ran was not missed, and is not the turn's.
            let mut baseline = baseline;
            if scan && !record.is_empty() {
                let meanwhile = cursor.changes().await;
                if let Changes::Paths(paths) = &meanwhile {
                    record.0.retain(|path, _| !paths.contains_key(path));
                }
                baseline = blocking(move || baseline.refresh(&meanwhile).map(|_| baseline)).await?;
            }
            *slot = Some((cursor, baseline));
            Ok(record)
        };
        joined(tokio::spawn(work)).await
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    joined(tokio::task::spawn_blocking(work)).await
}

async fn joined<T>(task: JoinHandle<T>) -> T {
    match task.await.map_err(JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and drops the caller too.
        Err(Err(_)) => std::future::pending().await,
    }
}
