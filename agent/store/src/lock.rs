//! The OS lock that says which process drives a session. A crash releases it.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use crate::{Result, at};

/// A follower's look at the lock holds it for an instant, so one refusal proves nothing.
const TRIES: u32 = 10;

pub struct SessionLock(File);

impl SessionLock {
    pub(crate) fn take(path: &Path) -> Result<Option<Self>> {
        let file = File::create(path).map_err(at(path))?;
        for _ in 0..TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
                Err(TryLockError::Error(error)) => return Err(at(path)(error)),
            }
        }
        Ok(None)
    }

    pub(crate) fn is_held(path: &Path) -> bool {
        let Ok(file) = File::open(path) else { return false };
        let probe = Self(file);
        matches!(probe.0.try_lock_shared(), Err(TryLockError::WouldBlock))
    }
}

impl Drop for SessionLock {
    /// Closing is not enough: a child that is being forked shares the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
