//! Checks only what a change can reach, and keeps every other result.

use std::path::PathBuf;

use futures::try_join;
use tenon_impact::{Check, Everything, Graph, Origin, Plan, Reach};
use tenon_watch::Change;

use super::places::{self, StandIns};
use super::{ByFile, Changed, Recheck};
use crate::compiler::{Program, Texts};
use crate::text::Lines;
use crate::{Diagnostic, Result};

impl Recheck {
    /// Takes the change into `graph`. Returns the files whose diagnostics may differ, or `None` if
    /// every file must be checked.
    pub(super) async fn narrow(
        &mut self,
        graph: &mut Graph,
        program: &Program<'_>,
        changed: &Changed,
        is_listing_stale: bool,
    ) -> Result<Option<Vec<PathBuf>>> {
        let edits = changed.keys().filter(|path| graph.contains(path));
        let edits: Vec<_> =
            edits.filter_map(|path| Some((path.as_path(), program.view.text(path)?))).collect();
        let earlier: Vec<_> = edits
            .iter()
            .filter_map(|(path, text)| Some((*path, graph.text(path)?.clone(), text.clone())))
            .collect();
        let mut change = graph.edit(edits);
        let (mut touched, is_relisted) = (Vec::new(), is_listing_stale || change.moves_imports());
        if is_relisted {
            let files = program.files().await?;
            graph.set_program(&mut change, &files, |path| program.view.text(path));
            self.set_files(files);
            touched
                .extend(self.found.extract_if(|path, _| !self.files.contains(path)).map(|it| it.0));
        }
        // A missing global type is reported once, for whichever code needs it first.
        if !self.global.is_empty() {
            return Ok(None);
        }
        if changed.iter().any(|(path, how)| *how != Change::Changed && graph.is_referenced(path)) {
            return Ok(None);
        }
        let plan = match self.plan(graph.reach(change), program).await? {
            Ok(plan) => plan,
            Err(reason) => {
                tracing::debug!("checking every file, as {reason}");
                return Ok(None);
            }
        };
        let stand_ins = plan.checks.iter().filter(|it| it.stand_in().is_some()).count();
        tracing::debug!("checking {} files, {stand_ins} of them in part", plan.checks.len());

        for (path, before, after) in &earlier {
            touched.extend(places::follow_edit(&mut self.found, path, before, after));
        }
        let checked = self.carry_out(&plan, program).await?;
        if checked.iter().any(|(path, found)| found.iter().any(|it| it.path != *path)) {
            return Ok(None);
        }
        for (path, found) in checked {
            touched.push(path.clone());
            match found.is_empty() {
                true => self.found.remove(&path),
                false => self.found.insert(path, found),
            };
        }
        if is_relisted || !self.of_config.is_empty() {
            self.of_config = program.config_diagnostics().await?;
        }
        Ok(Some(touched))
    }

    /// Settles the doubts that are worth a question to the compiler, and plans for the rest.
    async fn plan(
        &self,
        reach: Result<Reach<'_>, Everything>,
        program: &Program<'_>,
    ) -> Result<Result<Plan, Everything>> {
        let mut reach = match reach {
            Ok(reach) => reach,
            Err(reason) => return Ok(Err(reason)),
        };
        while let Some(probe) = program.has_variants().then(|| reach.probe()).flatten() {
            tracing::debug!("comparing the declarations of {} files", probe.files.len());
            let emit = |texts: Vec<_>| async {
                program.variant(Texts::from_iter(texts)).await?.declarations(&probe.files).await
            };
            let (after, before) = try_join!(emit(probe.after), emit(probe.before))?;
            for ((path, before), after) in probe.files.iter().zip(before).zip(after) {
                if let Err(reason) = reach.learn(path, before.as_deref().zip(after.as_deref())) {
                    return Ok(Err(reason));
                }
            }
        }
        Ok(reach.plan(|path, text| places::faults(self.found.get(path).map_or(&[], |it| it), text)))
    }

    /// Checks the plan's files: in part where that is enough, and else as they are.
    async fn carry_out(&self, plan: &Plan, program: &Program<'_>) -> Result<ByFile> {
        let stand_ins = plan.checks.iter().filter(|_| program.has_variants());
        let texts: Texts =
            stand_ins.filter_map(|it| Some((it.path.clone(), it.stand_in()?.into()))).collect();
        let mut whole: Vec<_> = plan.checks.iter().map(|it| it.path.clone()).collect();
        let mut checked = ByFile::new();
        if !texts.is_empty() {
            let found = program.variant(texts).await?.check(&whole).await?;
            let mut stand_ins = StandIns::new(plan);
            for (check, mut found) in plan.checks.iter().zip(found) {
                found.iter_mut().for_each(|it| stand_ins.place_related(it));
                checked.extend(self.merge(check, found).map(|merged| (check.path.clone(), merged)));
            }
            whole.retain(|path| !checked.contains_key(path));
        }
        let found = program.check(&whole).await?;
        checked.extend(whole.into_iter().zip(found));
        Ok(checked)
    }

    fn merge(&self, check: &Check, found: Vec<Diagnostic>) -> Option<Vec<Diagnostic>> {
        let known = self.found.get(&check.path).map_or(&[][..], |it| it);
        if found.iter().any(|it| it.path != check.path) {
            return None;
        }
        let seen = check.stand_in().unwrap_or(&check.text);
        let merged = check
            .merge(&places::faults(known, &check.text_before), &places::faults(&found, seen))?;
        let lines = std::cell::LazyCell::new(|| Lines::new(check.text.clone()));
        let placed = merged.into_iter().map(|(origin, span)| {
            let diagnostic = match origin {
                Origin::Known(at) => &known[at],
                Origin::Found(at) => &found[at],
            };
            Diagnostic { range: lines.range(span), ..diagnostic.clone() }
        });
        Some(placed.collect())
    }
}
