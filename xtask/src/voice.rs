//! Builds the voice runtime, which is a workspace of its own.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};
use xshell::{Cmd, Shell, cmd};

/// Each build lies here with its checksum, as the server installs it.
pub const BUILDS: &str = "target/voice/builds";

pub fn cargo<'a>(sh: &'a Shell, task: &str) -> Cmd<'a> {
    cmd!(
        sh,
        "cargo {task} --manifest-path agent/voice/Cargo.toml --target-dir target/voice --release --locked"
    )
}

/// The CPU's build, Metal's on macOS, and `more`.
pub fn build(sh: &Shell, more: &[String]) -> Result<()> {
    let metal = cfg!(target_os = "macos").then_some("metal");
    for name in more.iter().map(String::as_str).chain(metal).chain(["cpu"]) {
        cargo(sh, "build").args((name != "cpu").then(|| format!("--features={name}"))).run()?;
        let (built, target) = (
            &format!("target/voice/release/tenon-voice{EXE_SUFFIX}"),
            format!("{BUILDS}/tenon-voice-{name}{EXE_SUFFIX}"),
        );
        sh.write_file(
            format!("{target}.sha256"),
            format!("{:x}\n", Sha256::digest(sh.read_binary_file(built)?)),
        )?;
        sh.copy_file(built, target)?;
    }
    Ok(())
}

pub fn copy_to(sh: &Shell, folder: &Path) -> Result<()> {
    sh.read_dir(BUILDS)?.iter().try_for_each(|it: &PathBuf| Ok(sh.copy_file(it, folder)?))
}
