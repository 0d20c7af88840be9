//! Offers Tenon's tools to an engine. The engine starts `tenon mcp --bridge`, which only joins its
//! stdio to a socket of this process, so the calls reach the compiler that is already warm.

use std::ffi::OsString;
use std::fs;
use std::io;

use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use serde_json::{Value, json};
use tempfile::TempDir;
use tenon_mcp::{Asked, Offer, Outcome, Tool};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::files::disk::{self, Mode};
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
        let (folder, (offer, calls)) = (tempfile::tempdir()?, offer(tools));
        #[cfg(unix)]
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        let place = if cfg!(windows) { r"\\.\pipe".as_ref() } else { folder.path() };
        let socket = place.join(format!("tenon-{:.12}", uuid::Uuid::new_v4().simple().to_string()));
        let listener = ListenerOptions::new()
            .name(socket.as_path().to_fs_name::<GenericFilePath>()?)
            .create_tokio()?;
        let listening = tokio::spawn(async move {
            while let Ok(stream) = listener.accept().await {
                let (reader, writer) = tokio::io::split(stream);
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
        disk::stage(&launcher, script.as_bytes(), Mode::Exactly(0o700))?.commit()?;
        Ok(("PI_ACP_PI_COMMAND".into(), launcher.into()))
    }
}
