//! Development tasks, run as `cargo xtask`.

mod extension;
mod lint;
mod tools;
mod voice;
mod whisper;

use std::env::consts;
use std::path::Path;

use anyhow::Result;
use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Install the pinned programs that tests need, under target/tools
    Tools,
    /// Build and install the binary and the VS Code extension
    Install,
    /// Build the voice runtime into target/voice/builds
    Voice {
        /// Builds beside the CPU's. Each needs its vendor's SDK
        #[arg(value_parser = ["vulkan", "cuda"])]
        more: Vec<String>,
    },
    /// Build the binary, the voice runtime and the VS Code extension for a release
    Package,
    /// Run the formatters, linters and type checkers
    Lint,
    /// Write the files in schema/ from the Rust types
    Generate,
    /// Install those programs and run every test
    Test {
        /// Passed on to `cargo test`
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Time Tenon beside its peers on real projects
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
    /// Compare Tenon's errors with a fresh compiler's over many random edits
    #[command(disable_help_flag = true)]
    Differential {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
}

fn main() -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    let task = Task::parse();
    // A release is built with the machine's own Node.js, cmake and audio headers.
    let path = (!matches!(task, Task::Package)).then(|| tools::install(&sh)).transpose()?;
    let _path = path.map(|it| sh.push_env("PATH", it));
    match task {
        Task::Tools => whisper::prepare(&sh)?,
        Task::Install => extension::install(&sh)?,
        Task::Voice { more } => voice::build(&sh, &more)?,
        Task::Package => {
            cmd!(sh, "cargo build --release --locked --package tenon").run()?;
            extension::package(&sh, &format!("target/release/tenon{}", consts::EXE_SUFFIX))?;
        }
        Task::Lint => lint::run(&sh)?,
        Task::Bench { args } => trial(&sh, "bench", &args)?,
        Task::Differential { args } => trial(&sh, "differential", &args)?,
        Task::Generate => {
            cmd!(sh, "cargo test --workspace --bins generated_").env("TENON_GENERATE", "1").run()?
        }
        Task::Test { args } => {
            cmd!(sh, "cargo build --workspace --all-targets --locked").run()?;
            extension::package(&sh, "target/debug/tenon")?;
            let _browser = sh.push_env("TENON_CHROMIUM", extension::browser(&sh)?);
            whisper::prepare(&sh)?;
            voice::cargo(&sh, "test").args(&args).run()?;
            cmd!(sh, "cargo test --workspace --locked {args...}").run()?;
        }
    }
    Ok(())
}

fn trial(sh: &Shell, name: &str, args: &[String]) -> Result<()> {
    tools::packages(sh, "tests/trials/projects", "projects")?;
    cmd!(sh, "cargo build --release --locked --workspace").run()?;
    extension::package(sh, "target/release/tenon")?;
    whisper::prepare(sh)?;
    let _browser = sh.push_env("TENON_CHROMIUM", extension::browser(sh)?);
    Ok(cmd!(sh, "target/release/{name} {args...}").run()?)
}
