//! Builds the VS Code extension, and installs it with the binary.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{tools, voice};

pub const FOLDER: &str = "vscode-extension";
const EDITORS: [&str; 4] = ["code", "code-insiders", "codium", "cursor"];

pub fn prepare(sh: &Shell) -> Result<()> {
    let _dir = sh.push_dir(FOLDER);
    if !sh.path_exists("node_modules") {
        sh.remove_path(tools::dir().join("extension.stamp"))?;
    }
    tools::unless_current(sh, "extension", &sh.read_file("package-lock.json")?, || {
        let npm = tools::program("npm");
        Ok(cmd!(sh, "{npm} ci --ignore-scripts").run()?)
    })
}

/// Makes `tenon.vsix`, with `binary` and the voice runtime in it.
pub fn package(sh: &Shell, binary: &str) -> Result<()> {
    prepare(sh)?;
    sh.create_dir(Path::new(FOLDER).join("bin"))?;
    sh.copy_file(binary, Path::new(FOLDER).join("bin"))?;
    voice::build(sh, &[])?;
    voice::copy_to(sh, &Path::new(FOLDER).join("bin"))?;
    let (_dir, npm) = (sh.push_dir(FOLDER), tools::program("npm"));
    cmd!(sh, "{npm} run --silent build").run()?;
    Ok(cmd!(sh, "{npm} run --silent package").ignore_stdout().run()?)
}

pub fn install(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo install --locked --force --path server").run()?;
    package(sh, "target/release/tenon")?;
    if let Ok(installed) = which::which("tenon") {
        voice::copy_to(sh, &installed.with_file_name(""))?;
    }
    let file = Path::new(FOLDER).join("tenon.vsix");
    match EDITORS.into_iter().find_map(|it| which::which(it).ok()) {
        Some(editor) => cmd!(sh, "{editor} --force --install-extension {file}").run()?,
        None => eprintln!(
            "No `code` is on PATH. In VS Code, run \"Install from VSIX\" on {}.",
            file.display()
        ),
    }
    Ok(())
}

/// The system's Chromium or Chrome, or else the one that Playwright downloads.
pub fn browser(sh: &Shell) -> Result<String> {
    if let Some(found) =
        ["chromium", "google-chrome"].into_iter().find_map(|it| which::which(it).ok())
    {
        return Ok(found.display().to_string());
    }
    let (_dir, npx, node) = (sh.push_dir(FOLDER), tools::program("npx"), tools::program("node"));
    cmd!(sh, "{npx} playwright-core install chromium").run()?;
    Ok(cmd!(sh, "{node} -p").arg("require('playwright-core').chromium.executablePath()").read()?)
}
