//! Finds how far the code around a folder reaches.

use std::path::{Path, PathBuf};

pub use super::layout::is_too_wide;
use super::layout::{config_in, is_repository};
use crate::text;

/// `dir` and the folders above it, as far as the top of its repository.
pub fn around(dir: &Path) -> impl Iterator<Item = &Path> {
    std::iter::successors(Some(dir), |dir| {
        dir.parent().filter(|parent| !is_repository(dir) && !is_too_wide(parent))
    })
}

/// The folder of the project that `dir` is a part of: `dir`, unless it lies inside one.
pub fn project(dir: &Path) -> PathBuf {
    let mut places = around(dir).filter(|dir| is_package(dir) || config_in(dir).is_some());
    places.next().filter(|dir| config_in(dir).is_some()).unwrap_or(dir).into()
}

/// The nearest folder at or above `dir` that has a configuration or is a package.
pub fn package(dir: &Path) -> PathBuf {
    around(dir).find(|dir| is_package(dir) || config_in(dir).is_some()).unwrap_or(dir).into()
}

/// The top of the workspace of packages, or of the solution, that `dir` is in.
pub fn top(dir: &Path) -> PathBuf {
    let project = project(dir);
    let is_top = |dir: &&Path| {
        dir.join("pnpm-workspace.yaml").is_file()
            || !text::read_json(&dir.join("package.json"))["workspaces"].is_null()
            || !text::read_json(&dir.join("tsconfig.json"))["references"].is_null()
    };
    around(&project).filter(is_top).last().unwrap_or(&project).into()
}

fn is_package(dir: &Path) -> bool {
    ["package.json", "deno.json", "deno.jsonc"].iter().any(|name| dir.join(name).is_file())
}
