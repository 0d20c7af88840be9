//! `tenon mcp`: the TypeScript tools for any MCP client.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use interprocess::local_socket::GenericFilePath;
use interprocess::local_socket::tokio::prelude::*;
use tenon_agent::Home;
use tenon_agent::settings::Overrides;
use tokio::io::{copy, stdin, stdout};

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    #[arg(short = 'C', value_name = "DIR", default_value = ".")]
    dir: PathBuf,
    /// Run the project's own compiler even if this machine has no sandbox
    #[arg(long)]
    trust: bool,
    /// Join stdio to the socket of the Tenon that runs this engine
    #[arg(long, hide = true)]
    bridge: Option<PathBuf>,
}

pub async fn main(args: Args, home: Home) -> Result<ExitCode> {
    if let Some(socket) = args.bridge {
        let (mut from, mut to) = tokio::io::split(
            LocalSocketStream::connect(socket.to_fs_name::<GenericFilePath>()?).await?,
        );
        let (mut input, mut output) = (stdin(), stdout());
        tokio::select! {
            _ = copy(&mut input, &mut to) => {}
            _ = copy(&mut from, &mut output) => {}
        }
        return Ok(ExitCode::SUCCESS);
    }
    let (agent, typescript) =
        super::agent(home, Overrides { trust: args.trust, ..Overrides::default() })?;
    let served = agent.unlisted(&args.dir)?.serve_tools().await;
    agent.shutdown().await;
    typescript.workspace.shutdown().await;
    Ok(served.map(|()| ExitCode::SUCCESS)?)
}
