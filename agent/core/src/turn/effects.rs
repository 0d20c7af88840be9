//! Brackets every change to files, so that it has one author, a checkpoint and a verdict.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tenon_checkpoint::Record;
use tokio::sync::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;

use super::showing;
use crate::Error;
use crate::files::{self, ApplyError, Change};
use crate::language::{Ledger, Verdict, VerdictStatus};
use crate::log::{Body, ToolResult};
use crate::session::Session;
use crate::settings::Settings;
use crate::tools::ToolError;

/// A result lists this many of the files that one call changed.
const LISTED_FILES: usize = 30;
const CHECKING: &str = "Checking TypeScript";

pub struct Effects {
    session: Arc<Session>,
    cancel: CancellationToken,
    deadline: Duration,
    /// Absent when verdicts are switched off.
    ledger: Option<Mutex<Box<dyn Ledger>>>,
    /// The call that the next verdict follows.
    last_call: parking_lot::Mutex<String>,
    ran_command: AtomicBool,
    /// The last verdict was "still checking".
    owed: AtomicBool,
}

impl Effects {
    pub fn new(session: Arc<Session>, cancel: CancellationToken, settings: &Settings) -> Self {
        let ledger = || Mutex::new(session.services.language.ledger(session.root()));
        Self {
            deadline: settings.typescript.deadline(),
            ledger: settings.typescript.enabled.then(ledger),
            last_call: parking_lot::Mutex::default(),
            ran_command: AtomicBool::new(false),
            owed: AtomicBool::new(false),
            session,
            cancel,
        }
    }

    pub fn expect_verdict_after(&self, call_id: &str) {
        *self.last_call.lock() = call_id.into();
    }

    /// Makes `changes`, and adds those that were made to `result`.
    pub async fn edit(
        &self,
        changes: &[Change],
        result: &mut ToolResult,
    ) -> Result<Result<(), ApplyError>, ToolError> {
        let _turn = self.take_turn().await?;
        let paths: Vec<_> = changes.iter().map(|change| change.path.clone()).collect();
        if let Some(ledger) = &self.ledger {
            ledger.lock().await.before_change(Some(&paths)).await;
        }
        let mut written = Vec::new();
        let applied = files::apply(&self.session.services.editor, changes, &mut written).await;
        self.session.project.accept_changes().await;
        if let Some(ledger) = &self.ledger {
            let paths: Vec<_> = written.iter().map(|it| it.change.path.clone()).collect();
            let mut ledger = ledger.lock().await;
            ledger.after_change(Some(&paths)).await;
            // The compiler can work while the diff and the checkpoint are made.
            if *self.last_call.lock() == result.call_id {
                ledger.start_check();
                tokio::task::yield_now().await;
            }
        }

        for (at, files::Written { change, unsaved, .. }) in written.iter().enumerate() {
            let diff = change.diff().bounded();
            if at < LISTED_FILES {
                result.say(&diff.summary(self.session.root()));
            }
            if *unsaved {
                result.say("It is open in the editor and not saved: commands see the old text.");
            }
            result.diffs.push(diff);
        }
        if written.len() > LISTED_FILES {
            result.say(&format!("And {} more files.", written.len() - LISTED_FILES));
        }
        let store = self.session.project.checkpoints();
        self.keep(
            store
                .and_then(|it| Ok(it.0.record_edits(written.iter().map(files::Written::sides))?)),
        )?;
        Ok(applied)
    }

    /// Runs something that may change any file.
    pub async fn command(
        &self,
        run: impl Future<Output = Result<(), ToolError>>,
    ) -> Result<(), ToolError> {
        let _turn = self.take_turn().await?;
        let tracker = self.session.project.checkpoints().map(|it| it.1);
        let ready = async {
            Ok(tracker.as_ref().map_err(|it| Error::Failed(it.to_string()))?.changes().await?)
        };
        let ready =
            self.cancel.run_until_cancelled(showing(&self.session, "Taking a checkpoint", ready));
        let ready: Result<Record, Error> = ready.await.ok_or(ToolError::Interrupted)?;
        let started = Instant::now();
        if let Some(ledger) = &self.ledger {
            ledger.lock().await.before_change(None).await;
        }
        let ran = run.await;
        if let Some(ledger) = &self.ledger {
            ledger.lock().await.after_change(None).await;
        }
        self.ran_command.store(true, Ordering::Relaxed);
        let record = async {
            let mut record = ready.and(tracker)?.changes().await?;
            record.0.retain(|path, _| !self.session.services.editor.saved_since(path, started));
            Ok(record)
        };
        self.keep(record.await)?;
        ran
    }

    /// The verdict on all changes since the last one.
    pub async fn verdict(&self) -> Option<Verdict> {
        let mut ledger = self.ledger.as_ref()?.lock().await;
        let verdict = showing(&self.session, CHECKING, ledger.verdict(self.deadline)).await;
        let owed = verdict.as_ref().is_some_and(|it| it.status == VerdictStatus::StillChecking);
        self.owed.store(owed, Ordering::Relaxed);
        verdict
    }

    /// A verdict that missed its deadline at an earlier step, if it is ready now.
    pub async fn late_verdict(&self) -> Option<Verdict> {
        if !self.owed.load(Ordering::Relaxed) {
            return None;
        }
        self.verdict().await.filter(|it| it.status != VerdictStatus::StillChecking)
    }

    pub async fn full_check(&self, deadline: Duration) -> Option<Verdict> {
        let mut ledger = self.ledger.as_ref()?.lock().await;
        self.owed.store(false, Ordering::Relaxed);
        showing(&self.session, CHECKING, ledger.finish(deadline)).await
    }

    /// Records what the watcher missed.
    pub async fn close(&self) -> Result<(), Error> {
        // While another session's command runs, what the scan finds would be that command's.
        match self.session.project.changing.try_lock() {
            Ok(_turn) if self.ran_command.load(Ordering::Relaxed) => {
                self.keep(async { Ok(self.session.project.checkpoints()?.1.missed().await?) }.await)
            }
            _ => Ok(()),
        }
    }

    fn keep(&self, record: Result<Record, Error>) -> Result<(), Error> {
        match record {
            Ok(record) if record.is_empty() => {}
            Ok(record) => self.session.append(Body::Checkpoint { record })?,
            Err(error) => self.session.notice(format!("This step cannot be reverted: {error}.")),
        }
        Ok(())
    }

    async fn take_turn(&self) -> Result<MutexGuard<'_, ()>, ToolError> {
        let waiting = "Waiting for another session's command";
        let turn = showing(&self.session, waiting, self.session.project.changing.lock());
        self.cancel.run_until_cancelled(turn).await.ok_or(ToolError::Interrupted)
    }
}
