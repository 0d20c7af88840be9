//! Formatters and linters on all code, and type checkers on the source.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{extension, tools, voice};

pub fn run(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check").run()?;
    cmd!(sh, "cargo clippy --workspace --all-targets --locked -- -D warnings").run()?;
    cmd!(sh, "cargo fmt --manifest-path agent/voice/Cargo.toml --check").run()?;
    voice::cargo(sh, "clippy").args(["--all-targets", "--", "-D", "warnings"]).run()?;
    lua(sh)?;
    extension::prepare(sh)?;
    scripts(sh)?;
    let _dir = sh.push_dir(extension::FOLDER);
    Ok(cmd!(sh, "npm run --silent check").run()?)
}

/// The JavaScript that is embedded in the binary, or that plays a part in tests.
fn scripts(sh: &Shell) -> Result<()> {
    let (bin, files) = (
        "vscode-extension/node_modules/.bin",
        ["agent/**/*.js", "diagnostics/**/*.js", "tests/**/*.mjs"],
    );
    cmd!(sh, "{bin}/prettier --check --print-width=100 {files...}").run()?;
    Ok(cmd!(sh, "{bin}/eslint --config vscode-extension/eslint.scripts.js {files...}").run()?)
}

fn lua(sh: &Shell) -> Result<()> {
    let _dir = sh.push_dir("neovim-plugin");
    cmd!(sh, "stylua --check .").run()?;
    cmd!(sh, "selene .").run()?;
    let (runtime, log) = (tools::dir().join("env/share/nvim/runtime"), tools::dir().join("luals"));
    Ok(cmd!(sh, "lua-language-server --check . --logpath {log}")
        .env("VIMRUNTIME", runtime)
        .run()?)
}
