//! Installs the pinned programs that tests and benchmarks run.

use std::env::{self, consts};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

const MICROMAMBA: &str =
    "https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0";

const PROGRAMS: &[&str] = &[
    "nvim=0.12.2",
    "helix=25.07.1",
    "lua-language-server=3.17.1",
    "selene=0.29.0",
    "stylua=2.5.2",
    "code-server=4.114.0",
    "nodejs=22.22.3",
    "ripgrep=15.2.0",
    "cmake=4.4.4",
    "pkg-config=0.29.2",
    #[cfg(target_os = "linux")]
    "alsa-lib=1.2.16.1",
    #[cfg(target_os = "linux")]
    "bubblewrap=0.11.1",
];

pub fn dir() -> &'static Path {
    Path::new(env!("TENON_TEST_TOOLS"))
}

/// The pinned one where the tools are installed, and else the machine's.
pub fn program(name: &str) -> PathBuf {
    which::which(dir().join("env/bin").join(name))
        .or_else(|_| which::which(name))
        .unwrap_or(name.into())
}

/// Brings the tools up to date and returns a `PATH` that finds them first.
pub fn install(sh: &Shell) -> Result<OsString> {
    let prefix = dir().join("env");
    unless_current(sh, "env", &PROGRAMS.join(" "), || {
        let micromamba = micromamba(sh)?;
        sh.remove_path(&prefix)?;
        cmd!(sh, "{micromamba} create -y -q -p {prefix} -c conda-forge --override-channels")
            .args(PROGRAMS)
            .run()?;
        Ok(())
    })?;

    let inherited = env::var_os("PATH").unwrap_or_default();
    let path =
        env::join_paths([prefix.join("bin")].into_iter().chain(env::split_paths(&inherited)))?;

    let _path = sh.push_env("PATH", &path);
    packages(sh, "tests/tools", "")?;
    Ok(path)
}

/// Installs the npm packages that are locked in `source`, under `folder` among the tools.
pub fn packages(sh: &Shell, source: &str, folder: &str) -> Result<()> {
    let (source, target) = (Path::new(source), dir().join(folder));
    unless_current(
        sh,
        &format!("npm{folder}"),
        &sh.read_file(source.join("package-lock.json"))?,
        || {
            sh.create_dir(&target)?;
            sh.copy_file(source.join("package.json"), &target)?;
            sh.copy_file(source.join("package-lock.json"), &target)?;
            let (_dir, npm) = (sh.push_dir(&target), program("npm"));
            Ok(cmd!(sh, "{npm} ci --ignore-scripts --no-bin-links").run()?)
        },
    )
}

/// Runs `install` when the pins differ from those of its last success.
pub fn unless_current(
    sh: &Shell,
    name: &str,
    pins: &str,
    install: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let stamp = dir().join(format!("{name}.stamp"));
    if sh.read_file(&stamp).ok().as_deref() != Some(pins) {
        sh.create_dir(dir())?;
        install()?;
        sh.write_file(stamp, pins)?;
    }
    Ok(())
}

fn micromamba(sh: &Shell) -> Result<PathBuf> {
    if let Ok(installed) = which::which("micromamba") {
        return Ok(installed);
    }
    let platform = match (consts::OS, consts::ARCH) {
        ("linux", "x86_64") => "linux-64",
        ("linux", "aarch64") => "linux-aarch64",
        ("macos", "x86_64") => "osx-64",
        ("macos", "aarch64") => "osx-arm64",
        (os, arch) => bail!("the test tools are not packaged for {os} on {arch}"),
    };
    let program = dir().join("micromamba");
    cmd!(sh, "curl -fsSL -o {program} {MICROMAMBA}/micromamba-{platform}")
        .run()
        .context("could not download micromamba; put it on PATH and try again")?;
    cmd!(sh, "chmod +x {program}").run()?;
    Ok(program)
}
