//! Adds up what one author's steps did, leaving out what others did between them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::matching::{Id, Matching};
use crate::Diagnostic;
use crate::kind::{self, Kind};
use crate::root::{Edits, State, Step};

pub struct Account {
    pub state: Arc<State>,
    /// The errors in `state` that the author made.
    pub new: BTreeSet<Id>,
    /// The errors from before that it took away.
    pub fixed: Vec<Diagnostic>,
    /// Its own errors that count neither as new nor as older.
    pub withheld: usize,
    /// The files that it changed, with whether a project held them before.
    pub touched: Vec<(PathBuf, bool)>,
    /// The errors from before are not known exactly.
    pub is_unsure: bool,
}

impl Account {
    /// Waits for the checks of `steps`. `None` if there are none.
    pub async fn of(steps: &[Step]) -> Option<Self> {
        let mut account = Self {
            state: steps.first()?.from.checked().await,
            new: BTreeSet::new(),
            fixed: Vec::new(),
            withheld: 0,
            touched: Vec::new(),
            is_unsure: false,
        };
        for step in steps {
            account = account.carried_to(step.from.checked().await);
            account.add(step.to.checked().await, &step.edits);
        }
        account.touched.sort();
        account.touched.dedup_by(|a, b| a.0 == b.0);
        Some(account)
    }

    /// Follows the author's errors through somebody else's changes.
    pub fn carried_to(mut self, state: Arc<State>) -> Self {
        if !self.new.is_empty() {
            let matching = Matching::between(&self.state, &state, &Edits::new());
            self.new = self.new.iter().filter_map(|id| matching.follow(id)).collect();
        }
        self.state = state;
        self
    }

    fn add(&mut self, state: Arc<State>, edits: &Edits) {
        let before = std::mem::replace(&mut self.state, state);
        let matching = Matching::between(&before, &self.state, edits);
        let fixed = matching.gone.iter().filter(|id| !self.new.contains(id));
        self.fixed.extend(fixed.map(|(path, at)| before.errors_in(path)[*at].clone()));
        self.new = self.new.iter().filter_map(|id| matching.follow(id)).collect();
        let was_unchecked = |id: &Id| before.gap_at(&id.0).is_some_and(|gap| gap.is_failure);
        self.is_unsure |= before.is_blurred || matching.new.iter().any(was_unchecked);
        self.new.extend(matching.new);
        self.touched.extend(edits.keys().map(|path| (path.clone(), before.coverage.covers(path))));
    }

    /// Build output, and data that no program imports, get no verdict.
    pub fn is_worth_telling(&self) -> bool {
        let has_projects = !self.state.coverage.0.is_empty() || !self.state.gaps.is_empty();
        let matters = |(path, was_covered): &(PathBuf, bool)| {
            *was_covered
                || self.state.coverage.covers(path)
                || match Kind::of(path) {
                    _ if kind::in_node_modules(path) => has_projects,
                    Some(Kind::TypeScript) => !kind::is_declaration(path),
                    Some(Kind::Config | Kind::Component) => has_projects,
                    _ => self.state.gap_at(path).is_some_and(|gap| gap.is_failure),
                }
        };
        !self.new.is_empty() || !self.fixed.is_empty() || self.touched.iter().any(matters)
    }

    /// An import is unused until the next edit uses it, so such errors wait for the end.
    /// `withheld` counts those that have been kept back so far.
    pub fn withhold_unused(&mut self, withheld: &mut usize) {
        self.fixed.retain(|error| {
            let was_withheld = error.is_unused_name() && *withheld > 0;
            *withheld -= usize::from(was_withheld);
            !was_withheld
        });
        let state = &self.state;
        let unused =
            self.new.extract_if(.., |(path, at)| state.errors_in(path)[*at].is_unused_name());
        *withheld += unused.count();
        self.withheld = *withheld;
    }

    pub fn error(&self, (path, at): &Id) -> &Diagnostic {
        &self.state.errors_in(path)[*at]
    }
}
