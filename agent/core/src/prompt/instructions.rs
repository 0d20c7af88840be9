//! Finds `AGENTS.md` and `CLAUDE.md` files, and the files that they refer to with `@`.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::Home;
use crate::files::text;

/// A folder's instructions are in the first of these that it has, in any letter case.
const NAMES: [&str; 2] = ["agents.md", "claude.md"];
const MAX_DEPTH: usize = 5;
/// For one instructions file together with all that it refers to.
const MAX_BYTES: u64 = 128 << 10;

pub struct Instructions {
    pub path: PathBuf,
    /// Ready for a prompt.
    pub text: String,
}

/// The user's own instructions, then those from the top of the repository down to `root`.
pub fn at_start(home: &Home, root: &Path) -> Vec<Instructions> {
    let claude = std::env::home_dir().map(|it| it.join(".claude"));
    let own = find(&home.config).or_else(|| find(&claude?));
    let top = root.ancestors().find(|it| it.join(".git").exists()).unwrap_or(root);
    let own = own.map(|path| read(path, None));
    own.into_iter()
        .chain(in_folders(root.ancestors().take_while(|it| it.starts_with(top)), top))
        .collect()
}

/// The instructions of the folders below `root` that lead to `path`.
pub fn nested(root: &Path, path: &Path) -> Vec<Instructions> {
    let folders = path.ancestors().take_while(|it| it.starts_with(root) && *it != root);
    // A dependency's instructions are for those who work on the dependency.
    let in_dependency = |it: &Path| {
        it.strip_prefix(root).is_ok_and(|it| it.iter().any(|name| name == "node_modules"))
    };
    in_folders(folders.filter(|it| !in_dependency(it)), root)
}

fn in_folders<'a>(
    innermost_first: impl Iterator<Item = &'a Path>,
    top: &Path,
) -> Vec<Instructions> {
    let files = innermost_first.filter_map(|it| find(it).or_else(|| find(&it.join(".claude"))));
    let mut found: Vec<_> = files.map(|path| read(path, Some(top))).collect();
    found.reverse();
    found
}

pub fn find(folder: &Path) -> Option<PathBuf> {
    let entries = folder.read_dir().ok()?.flatten().filter_map(|entry| {
        let name = entry.file_name();
        Some((NAMES.iter().position(|it| name.eq_ignore_ascii_case(it))?, entry.path()))
    });
    entries.min().map(|it| it.1)
}

/// A project's file can only bring in files inside `bounds`, so that a clone cannot send the
/// user's other files to a model.
fn read(path: PathBuf, bounds: Option<&Path>) -> Instructions {
    let mut reader =
        Reader { bounds, visited: HashSet::new(), budget: MAX_BYTES, out: String::new() };
    reader.include(&path, 0);
    Instructions { path, text: reader.out }
}

struct Reader<'a> {
    bounds: Option<&'a Path>,
    visited: HashSet<PathBuf>,
    budget: u64,
    out: String,
}

impl Reader<'_> {
    fn include(&mut self, path: &Path, depth: usize) {
        // What names no file is a package scope or somebody's handle.
        let Some(real) = dunce::canonicalize(path).ok().filter(|it| it.is_file()) else { return };
        if depth > MAX_DEPTH || !self.visited.insert(real.clone()) {
            return;
        }
        let content = self.content(&real);
        let shown = path.display();
        let _ = match &content {
            Ok(text) => writeln!(
                self.out,
                "<instructions file=\"{shown}\">\n{}\n</instructions>",
                text.trim()
            ),
            Err(why) => writeln!(self.out, "The instructions in {shown} were not loaded: {why}."),
        };
        for reference in references(&content.unwrap_or_default()) {
            let target = match (reference.strip_prefix("~/"), std::env::home_dir()) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => path.with_file_name("").join(reference),
            };
            self.include(&target, depth + 1);
        }
    }

    fn content(&mut self, real: &Path) -> Result<String, String> {
        if let Some(bounds) = self.bounds {
            let inside = real.strip_prefix(bounds).map_err(|_| "it is outside the project")?;
            if tenon_sandbox::is_secrets_file(real) || inside.iter().any(|name| name == ".git") {
                return Err("it may hold secrets".into());
            }
        }
        let bytes = text::read_regular(real, self.budget).map_err(|error| error.to_string())?;
        self.budget = self.budget.saturating_sub(bytes.len() as u64);
        let content = text::decode(&bytes).replace("\r\n", "\n");
        if content.contains('\0') { Err("it is not text".into()) } else { Ok(content) }
    }
}

/// The words that start with `@`, outside code blocks and code spans.
fn references(markdown: &str) -> Vec<&str> {
    let mut fenced = false;
    let prose = markdown.lines().filter(|line| {
        let fence = ["```", "~~~"].iter().any(|it| line.trim_start().starts_with(it));
        fenced ^= fence;
        !fenced && !fence
    });
    prose
        .flat_map(|line| line.split('`').step_by(2))
        .flat_map(str::split_whitespace)
        .filter_map(|word| word.trim_start_matches(['(', '*', '_']).strip_prefix('@'))
        .map(|word| word.trim_end_matches(['.', ',', ';', ':', ')', '*', '_', '!', '?']))
        .collect()
}
