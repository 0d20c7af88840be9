//! Diagnostics as the native compiler's API and Tenon's `tsserver` plugin send them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::View;
use crate::text::Lines;
use crate::{Diagnostic, Range, Related, Severity};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Found {
    pub file_name: Option<PathBuf>,
    /// In UTF-16 code units; negative without a file.
    pos: i64,
    end: i64,
    code: u32,
    category: u8,
    text: String,
    reports_unnecessary: bool,
    reports_deprecated: bool,
    message_chain: Vec<Found>,
    related_information: Vec<Found>,
}

impl Found {
    fn message(&self, depth: usize) -> String {
        let mut message = "  ".repeat(depth) + &self.text;
        for link in &self.message_chain {
            message.push('\n');
            message += &link.message(depth + 1);
        }
        message
    }
}

/// Turns offsets into lines and columns.
pub struct Places<'a> {
    view: &'a dyn View,
    /// Where a diagnostic without a file goes.
    fallback: &'a Path,
    lines: HashMap<PathBuf, Lines>,
}

impl<'a> Places<'a> {
    pub fn new(view: &'a dyn View, fallback: &'a Path) -> Self {
        Self { view, fallback, lines: HashMap::new() }
    }

    pub fn convert(&mut self, found: Vec<Found>) -> Vec<Diagnostic> {
        found.iter().map(|found| self.diagnostic(found)).collect()
    }

    fn diagnostic(&mut self, found: &Found) -> Diagnostic {
        let Related { path, range, message } = self.place(found);
        let severity = match found.category {
            0 => Severity::Warning,
            1 => Severity::Error,
            2 => Severity::Hint,
            _ => Severity::Information,
        };
        Diagnostic {
            path,
            range,
            severity,
            code: found.code,
            message,
            related: found.related_information.iter().map(|found| self.place(found)).collect(),
            unnecessary: found.reports_unnecessary,
            deprecated: found.reports_deprecated,
        }
    }

    fn place(&mut self, found: &Found) -> Related {
        let message = found.message(0);
        let Some(path) = found.file_name.clone() else {
            return Related { path: self.fallback.into(), range: Range::default(), message };
        };
        let lines = self.lines.entry(path.clone());
        let lines = lines.or_insert_with(|| Lines::new(self.view.text(&path).unwrap_or_default()));
        let [start, end] =
            [found.pos, found.end].map(|at| lines.position_of_unit(at.max(0) as u32));
        Related { path, range: Range { start, end }, message }
    }
}
