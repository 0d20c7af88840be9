//! The `tenon` program: the command line, and the edges that join the agent to the compiler.

mod acp;
mod cli;
mod lsp;
mod typescript;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tenon_agent::Home;
use tracing::level_filters::LevelFilter;

/// A TypeScript language server and a coding agent in one process
#[derive(Parser)]
#[command(name = "tenon", version)]
enum Command {
    /// Give the agent one prompt or slash command, and follow it to its end
    Run(cli::run::Args),
    /// List a project's TypeScript errors; needs no model
    Check(cli::check::Args),
    /// List, search or export sessions
    Sessions(cli::sessions::Args),
    /// Sign in to a provider, or list them
    Auth(cli::auth::Args),
    /// List the models on offer
    Models(cli::auth::ModelsArgs),
    #[command(name = tenon_web::EXTRACT, hide = true)]
    Extract,
    /// Say what works on this machine, and how to mend the rest
    Doctor(cli::doctor::Args),
    /// List the BRICKS devices and Buttress servers on the local network
    Devices(cli::devices::Args),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Serve the agent over the Agent Client Protocol on stdin and stdout
    Acp,
    /// Serve the TypeScript tools over MCP on stdin and stdout
    Mcp(cli::mcp::Args),
    /// Serve the Language Server Protocol and the chat on stdin and stdout
    Lsp {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
}

fn main() -> ExitCode {
    tenon_sandbox::run_helper_if_asked();
    let command = Command::parse();
    let level = std::env::var("TENON_LOG").ok().and_then(|it| it.parse().ok());
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr);
    log.with_max_level(level.unwrap_or(LevelFilter::ERROR)).init();

    run(command).unwrap_or_else(|error| {
        eprintln!("{}", cli::terminal::plain(&format!("{error:#}")));
        let usage = error.downcast_ref().is_some_and(tenon_agent::Error::is_usage);
        ExitCode::from(if usage { cli::USAGE } else { cli::FAILED })
    })
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    if let Command::Extract = command {
        return Ok(tenon_web::extract_stdio().map(|()| ExitCode::SUCCESS)?);
    }
    limit_arenas();
    let home = Home::locate()?;
    // The heavy work is the compiler's, in its own process.
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    // As much stack as the main thread has, since parsers recurse up to their limits of nesting.
    let runtime = builder.worker_threads(4).thread_stack_size(8 << 20).enable_all().build()?;
    let code = runtime.block_on(async {
        match command {
            Command::Run(args) => cli::run::main(args, home).await,
            Command::Check(args) => cli::check::main(args, home).await,
            Command::Sessions(args) => cli::sessions::main(args, home),
            Command::Doctor(args) => cli::doctor::main(args, home).await,
            Command::Auth(args) => cli::auth::main(args, home).await,
            Command::Models(args) => cli::auth::models(args, home).await,
            Command::Extract => unreachable!("it needs no runtime"),
            Command::Devices(args) => cli::devices::main(args, home).await,
            Command::Completions { shell } => {
                clap_complete::generate(
                    shell,
                    &mut Command::command(),
                    "tenon",
                    &mut std::io::stdout(),
                );
                Ok(ExitCode::SUCCESS)
            }
            Command::Acp => acp::main(home).await,
            Command::Mcp(args) => cli::mcp::main(args, home).await,
            Command::Lsp { .. } => lsp::main(home).await,
        }
    });
    // A thread that is blocked reading stdin would never let the runtime finish.
    runtime.shutdown_timeout(std::time::Duration::from_millis(50));
    code
}

/// glibc gives each thread an arena, and each would keep the memory of the largest file that it
/// has parsed. With only one, parallel searches wait for each other.
#[allow(unsafe_code, reason = "no safe wrapper offers mallopt")]
fn limit_arenas() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes two integers, and no other thread has started.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 2);
    }
}
