//! Gives the checker's verdicts to the agent, in the agent's own types.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use tenon_agent::language::{self, Problem, Verdict, VerdictStatus};
use tenon_diagnostics::{Diagnostic, Status};

pub struct Ledger(pub tenon_diagnostics::Ledger);

#[async_trait]
impl language::Ledger for Ledger {
    async fn before_change(&mut self, paths: Option<&[PathBuf]>) {
        self.0.before_change(paths).await;
    }

    async fn after_change(&mut self, paths: Option<&[PathBuf]>) {
        self.0.after_change(paths).await;
    }

    fn start_check(&self) {
        self.0.start_check();
    }

    async fn verdict(&mut self, deadline: Duration) -> Option<Verdict> {
        self.0.verdict(deadline).await.map(verdict)
    }

    async fn finish(&mut self, deadline: Duration) -> Option<Verdict> {
        self.0.finish(deadline).await.map(verdict)
    }
}

fn verdict(verdict: tenon_diagnostics::Verdict) -> Verdict {
    let tenon_diagnostics::Verdict { status, text, new, fixed, older, errors, older_here } =
        verdict;
    let status = match status {
        Status::Checked => VerdictStatus::Checked,
        Status::StillChecking => VerdictStatus::StillChecking,
        Status::NotChecked => VerdictStatus::NotChecked,
    };
    Verdict {
        status,
        text,
        new,
        fixed,
        older,
        errors: problems(errors),
        older_here: problems(older_here),
    }
}

pub fn problems(diagnostics: Vec<Diagnostic>) -> Vec<Problem> {
    let problem = |it: Diagnostic| Problem {
        line: it.range.start.line + 1,
        column: it.range.start.character + 1,
        severity: it.severity.name().into(),
        code: format!("TS{}", it.code),
        message: it.message,
        path: it.path,
    };
    diagnostics.into_iter().map(problem).collect()
}
