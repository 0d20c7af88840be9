//! One author's account of its changes, from which come the verdicts.

mod account;
mod matching;
mod verdict;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::timeout;

use self::account::Account;
pub use self::verdict::{Status, Verdict};
use crate::kind::Kind;
use crate::root::{Claim, Root, Step};

/// Bracket each change with [`before_change`](Self::before_change) and
/// [`after_change`](Self::after_change). What changes outside the brackets, and what the user types
/// inside them, is somebody else's work. Every method may be cancelled.
pub struct Ledger {
    root: Arc<Root>,
    /// Paths are shown from here.
    dir: PathBuf,
    /// Holds the steps since the last verdict.
    claim: Arc<Mutex<Claim>>,
    /// The steps before that.
    judged: Vec<Step>,
    /// How long a change may wait for the compilers to read the files as they were.
    patience: Duration,
    /// How many unused-name errors of this author's have been kept back.
    withheld: usize,
    told: HashSet<String>,
}

impl Ledger {
    pub(crate) fn new(root: Arc<Root>, dir: PathBuf) -> Self {
        let claim = Arc::default();
        root.history.lock().add_claim(&claim);
        let (judged, told) = Default::default();
        Self { root, dir, claim, judged, patience: Duration::from_secs(10), withheld: 0, told }
    }

    /// Call before changing `paths`, or with `None` before a command that may change anything.
    pub async fn before_change(&mut self, paths: Option<&[PathBuf]>) {
        self.claim.lock().close();
        let subjects = paths.unwrap_or_default();
        if paths.is_some() && subjects.iter().all(|path| Kind::of(path).is_none()) {
            return;
        }
        for path in subjects {
            self.root.history.lock().remember(path);
        }
        self.root.capture(subjects).await;
        let tip = self.root.history.lock().prepare(subjects, &self.root.state());
        // A step that goes on needs no check in its middle.
        let baseline = match self.claim.lock().steps.last() {
            Some(last) if Arc::ptr_eq(&last.to, &tip) => last.from.clone(),
            _ => tip,
        };
        self.root.start(&baseline);
        // An earlier text can be shown to a compiler later on, but a new file cannot be hidden.
        let is_plain_edit = paths.is_some()
            && subjects.iter().all(|path| path.exists() && Kind::of(path) != Some(Kind::Config));
        if !is_plain_edit && !self.root.state().is_worth_retrying() {
            timeout(self.patience, baseline.loaded()).await.ok();
            self.root.capture(&[]).await;
        }
        self.claim.lock().open(paths);
    }

    pub async fn after_change(&mut self, paths: Option<&[PathBuf]>) {
        if self.root.history.lock().has_begun() {
            self.root.capture(paths.unwrap_or_default()).await;
        }
        self.claim.lock().close();
    }

    /// Gives the next [`verdict`](Self::verdict) a head start.
    pub fn start_check(&self) {
        let version = self.claim.lock().steps.last().map(|it| it.to.clone());
        version.iter().for_each(|it| self.root.start(it));
    }

    /// The effect of all changes since the last verdict, or `None` if they mean nothing to
    /// TypeScript. After [`Status::StillChecking`], the next verdict covers them too.
    pub async fn verdict(&mut self, deadline: Duration) -> Option<Verdict> {
        self.patience = deadline;
        self.claim.lock().close();
        let steps = self.claim.lock().steps.clone();
        self.root.start(&steps.last()?.to);
        let Ok(account) = timeout(deadline, Account::of(&steps)).await else {
            return Some(Verdict::still_checking());
        };
        self.close_steps();
        let mut account = account.filter(Account::is_worth_telling)?;
        account.withhold_unused(&mut self.withheld);
        Some(Verdict::of(&account, &self.dir, &mut self.told))
    }

    /// Checks every file anew. The new errors are all that remain of this author's making,
    /// unused names too. `None` if it changed nothing that TypeScript reads.
    pub async fn finish(&mut self, deadline: Duration) -> Option<Verdict> {
        self.claim.lock().close();
        self.close_steps();
        self.root.start(&self.judged.last()?.to);
        match timeout(deadline, self.audit()).await {
            Ok(account) => Some(Verdict::of(&account?, &self.dir, &mut self.told)),
            Err(_) => Some(Verdict::still_checking()),
        }
    }

    async fn audit(&mut self) -> Option<Account> {
        Account::of(&self.judged).await.filter(Account::is_worth_telling)?;
        let known = self.root.history.lock().known();
        let from = self.root.capture(&known).await;
        self.root.start(&from);
        let state = from.checked().await;
        // What the full check finds and the quick ones missed is this author's, if it came last.
        if !state.is_audited || state.is_worth_retrying() {
            let to = {
                let mut history = self.root.history.lock();
                Arc::ptr_eq(&history.tip(), &from).then(|| history.audit())
            };
            let Some(to) = to else { return Box::pin(self.audit()).await };
            self.root.start(&to);
            if Arc::ptr_eq(&self.judged.last()?.to, &from) {
                Step::append(&mut self.judged, Step { from, to, edits: Default::default() });
                return Account::of(&self.judged).await;
            }
            return Some(Account::of(&self.judged).await?.carried_to(to.checked().await));
        }
        Some(Account::of(&self.judged).await?.carried_to(state))
    }

    fn close_steps(&mut self) {
        for step in std::mem::take(&mut self.claim.lock().steps) {
            Step::append(&mut self.judged, step);
        }
    }
}
