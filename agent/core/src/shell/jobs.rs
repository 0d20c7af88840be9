//! A session's background commands. They live until they are stopped or Tenon exits.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tenon_sandbox::Process;

const MAX_RUNNING: usize = 16;

/// A job's id is its place in the list, from 1. The place of one that was seen to end is empty.
#[derive(Default)]
pub struct Jobs(Mutex<Vec<Option<Arc<Process>>>>);

impl Jobs {
    pub fn add(&self, process: Process) -> Result<usize, String> {
        let mut jobs = self.0.lock();
        if jobs.iter().flatten().filter(|it| it.outcome().is_none()).count() >= MAX_RUNNING {
            return Err(format!("{MAX_RUNNING} jobs are running already. Stop one first."));
        }
        jobs.push(Some(process.into()));
        Ok(jobs.len())
    }

    /// Waits up to `wait` for the job to end, and reports what is new.
    pub async fn look(&self, id: usize, wait: Duration, stop: bool) -> Result<String, String> {
        let place = id.wrapping_sub(1);
        let process = self.0.lock().get(place).cloned().flatten();
        let process = process.ok_or(format!("There is no job {id}. It may have ended already."))?;
        let outcome = if stop {
            process.stop();
            Some(process.wait().await)
        } else {
            tokio::time::timeout(wait, process.wait()).await.ok()
        };
        if outcome.is_some() {
            self.0.lock()[place] = None;
        }
        Ok(super::report(&process, outcome.as_ref()))
    }

    pub fn stop_all(&self) {
        self.0.lock().iter().flatten().for_each(|process| process.stop());
    }
}
