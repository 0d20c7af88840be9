//! Carries the places of diagnostics from one text to another.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use similar::{Algorithm, capture_diff_slices_deadline};
use tenon_impact::{Fault, Plan};

use super::ByFile;
use crate::Diagnostic;
use crate::text::Lines;

pub fn faults(diagnostics: &[Diagnostic], text: &str) -> Vec<Fault> {
    let lines = LazyCell::new(|| Lines::new(text.into()));
    let fault = |it: &Diagnostic| Fault {
        span: lines.byte(it.range.start)..lines.byte(it.range.end),
        code: it.code,
    };
    diagnostics.iter().map(fault).collect()
}

/// Moves the related places that lie in an edited file. Returns the files whose errors have some.
pub fn follow_edit(found: &mut ByFile, edited: &Path, before: &str, after: &str) -> Vec<PathBuf> {
    let hunks = LazyCell::new(|| {
        let [before, after] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
        let deadline = Instant::now() + Duration::from_millis(100);
        capture_diff_slices_deadline(Algorithm::Myers, &before, &after, Some(deadline))
    });
    let moved = |line: u32| {
        let hunk = hunks.get(hunks.partition_point(|it| it.old_range().end <= line as usize))?;
        let offset =
            (line as usize - hunk.old_range().start).min(hunk.new_range().len().saturating_sub(1));
        Some((hunk.new_range().start + offset) as u32)
    };
    let mut touched = Vec::new();
    for (path, diagnostics) in found {
        for related in
            diagnostics.iter_mut().flat_map(|it| &mut it.related).filter(|it| it.path == edited)
        {
            for position in [&mut related.range.start, &mut related.range.end] {
                position.line = moved(position.line).unwrap_or(position.line);
            }
            touched.extend((touched.last() != Some(path)).then(|| path.clone()));
        }
    }
    touched
}

/// Turns places in a plan's stand-ins into places in the files.
pub struct StandIns<'a> {
    plan: &'a Plan,
    lines: HashMap<usize, [Lines; 2]>,
}

impl<'a> StandIns<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        Self { plan, lines: HashMap::new() }
    }

    pub fn place_related(&mut self, diagnostic: &mut Diagnostic) {
        for related in &mut diagnostic.related {
            let Ok(at) = self.plan.checks.binary_search_by(|it| it.path.cmp(&related.path)) else {
                continue;
            };
            let check = &self.plan.checks[at];
            let Some(stand_in) = check.stand_in() else { continue };
            let [seen, real] = self
                .lines
                .entry(at)
                .or_insert_with(|| [stand_in.into(), check.text.clone()].map(Lines::new));
            let [start, end] =
                [related.range.start, related.range.end].map(|it| check.real_offset(seen.byte(it)));
            related.range = real.range(start..end.max(start));
        }
    }
}
