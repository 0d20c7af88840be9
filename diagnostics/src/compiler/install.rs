//! Finds the compiler that a folder's code is meant for.

use std::env::consts;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::fetch::PINNED_VERSION;
use crate::{Origin, text};

/// A TypeScript compiler.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Install {
    pub version: String,
    /// The project's `typescript` package, or `None` for the compiler that Tenon fetches.
    pub package: Option<PathBuf>,
}

impl Install {
    pub(crate) fn pinned() -> Self {
        Self { version: PINNED_VERSION.into(), package: None }
    }

    /// The nearest `node_modules/typescript` at or above `dir`, or else the pinned compiler.
    pub(crate) fn for_dir(dir: &Path) -> Self {
        let installed = dir.ancestors().find_map(|dir| {
            let package = dir.join("node_modules/typescript").canonicalize().ok()?;
            let manifest = text::read_json(&package.join("package.json"));
            Some(Self { version: manifest["version"].as_str()?.into(), package: Some(package) })
        });
        installed.unwrap_or_else(Self::pinned)
    }

    pub fn origin(&self) -> Origin {
        if self.package.is_some() { Origin::Project } else { Origin::Pinned }
    }

    /// Before 7, TypeScript is written in JavaScript.
    pub fn needs_node(&self) -> bool {
        self.release() < (7, 0)
    }

    /// The major and minor version.
    pub(crate) fn release(&self) -> (u32, u32) {
        let mut parts = self.version.split('.').map(|part| part.parse().unwrap_or(0));
        (parts.next().unwrap_or(0), parts.next().unwrap_or(0))
    }
}

/// npm's name for this system, such as `linux-x64`.
pub fn platform() -> String {
    let os = match consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let arch = match consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{os}-{arch}")
}

/// The executable in an unpacked `@typescript/typescript-<platform>`.
pub fn executable(platform_package: &Path) -> PathBuf {
    platform_package.join("lib").join(format!("tsc{}", consts::EXE_SUFFIX))
}

/// The executable that a native `typescript` package would run.
pub fn native_executable(package: &Path) -> Option<PathBuf> {
    let name = format!("node_modules/@typescript/typescript-{}", platform());
    package.ancestors().find_map(|dir| executable(&dir.join(&name)).canonicalize().ok())
}
