//! Offers Tenon's tools to an engine. The engine starts `tenon mcp --bridge`, which only joins its
//! stdio to a socket of this process, so the calls reach the compiler that is already warm.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tempfile::TempDir;
use tenon_mcp::{Asked, Offer, Outcome, Tool};
use tokio::net::UnixListener;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::log::{ToolResult, ToolStatus};
use crate::tools::Definition;

pub struct Bridge {
    pub calls: mpsc::UnboundedReceiver<Asked>,
    /// Its entry among a session's MCP servers.
    pub server: Value,
    folder: TempDir,
    _listening: AbortOnDropHandle<()>,
}

pub fn offer(tools: &[Definition]) -> (Offer, mpsc::UnboundedReceiver<Asked>) {
    let tools = tools.iter().map(|it| it.spec.clone()).map(|spec| Tool {
        name: spec.name,
        description: spec.description,
        input_schema: spec.parameters,
    });
    let (calls, asked) = mpsc::unbounded_channel();
    (Offer { tools: tools.collect(), calls }, asked)
}

pub fn outcome(result: ToolResult) -> Outcome {
    let images = result.images.into_iter().map(|it| (it.media_type, it.data)).collect();
    Outcome { is_error: result.status != ToolStatus::Ok, text: result.output, images }
}

impl Bridge {
    pub fn open(tools: &[Definition]) -> io::Result<Self> {
        let folder =
            tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir()?;
        let (socket, (offer, calls)) = (folder.path().join("mcp"), offer(tools));
        let listener = UnixListener::bind(&socket)?;
        let listening = tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (reader, writer) = stream.into_split();
                tokio::spawn(offer.clone().serve_on(reader, writer));
            }
        });
        let (command, args) = (std::env::current_exe()?, json!(["mcp", "--bridge", socket]));
        let server = json!({ "name": "tenon", "command": command, "args": args, "env": [] });
        Ok(Self { calls, server, folder, _listening: AbortOnDropHandle::new(listening) })
    }

    /// Pi's connector drops MCP servers, so Pi is started with an extension that adds this one.
    pub fn for_pi(&self) -> io::Result<(String, OsString)> {
        let [launcher, extension] = ["pi", "pi.js"].map(|it| self.folder.path().join(it));
        let Self { server, .. } = self;
        let config =
            json!({ "command": server["command"], "args": server["args"], "exposure": "direct" });
        fs::write(
            extension,
            format!("export default (pi) => pi.registerMcpServer('tenon', {config});"),
        )?;
        let script = "#!/bin/sh\n[ \"$1\" = --mode ] && set -- -e \"$0.js\" \"$@\"\nexec \"$TENON_PI\" \"$@\"\n";
        fs::write(&launcher, script)?;
        fs::set_permissions(&launcher, Permissions::from_mode(0o700))?;
        Ok(("PI_ACP_PI_COMMAND".into(), launcher.into()))
    }
}
