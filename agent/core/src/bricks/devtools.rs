//! The address of a device's DevTools. A token is looked up only for a device that the user picked.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::process::Stdio;
use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use ts_rs::TS;

use crate::settings::read_json;
use crate::{Error, Session};

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum DevTools {
    Open {
        url: String,
    },
    /// Ask the user for the device's passcode, and then ask again with it.
    Passcode,
    Advice {
        text: String,
    },
}

impl Session {
    pub async fn devtools(&self, key: &str, passcode: Option<String>) -> Result<DevTools, Error> {
        if key == "preview" {
            let address = self.preview().ok_or(Error::Invalid("No preview is running.".into()))?;
            return Ok(inspector(address, None));
        }
        let device = self.device(key)?.device;
        let token = match passcode {
            None if device.workspace_auth => self.token(&device.workspace).await,
            passcode => passcode,
        };
        Ok(match token {
            Some(secret) => inspector(device.address, Some(&secret)),
            None if device.open => inspector(device.address, None),
            None if device.passcode => DevTools::Passcode,
            None => DevTools::Advice {
                text: "This device is locked. Give it a passcode, or sign in to its workspace with `bricks auth login`.".into(),
            },
        })
    }

    /// The file is the project's, so it is believed only about this machine.
    pub(super) fn preview(&self) -> Option<SocketAddr> {
        let preview = read_json(&self.root().join(".bricks/devtools.json")).ok()?;
        let host =
            preview["address"].as_str().and_then(|it| it.parse().ok()).filter(IpAddr::is_loopback);
        let address = (
            host.unwrap_or(Ipv4Addr::LOCALHOST.into()),
            preview["port"].as_u64()?.try_into().ok()?,
        )
            .into();
        std::net::TcpStream::connect_timeout(&address, Duration::from_millis(200))
            .ok()
            .map(|_| address)
    }

    /// Tokens expire, so the CLI is asked for a fresh one first.
    async fn token(&self, workspace: &str) -> Option<String> {
        let profile = super::profiles().into_iter().find(|it| it.workspace_id == workspace)?.name;
        if let Some(program) = super::program(&self.services.home) {
            let mut command = tokio::process::Command::new(program);
            command
                .args(["devtools", "issue-token"])
                .env("BRICKS_PROFILE", &profile)
                .current_dir(super::folder());
            let issued = command.stdin(Stdio::null()).kill_on_drop(true).output();
            tokio::time::timeout(Duration::from_secs(20), issued).await.ok();
        }
        Some(super::config()["devtoolsTokens"][profile][workspace]["token"].as_str()?.into())
    }
}

fn inspector(host: SocketAddr, secret: Option<&str>) -> DevTools {
    let secret = secret
        .map(|it| format!("/{}", utf8_percent_encode(it, NON_ALPHANUMERIC)))
        .unwrap_or_default();
    DevTools::Open {
        url: format!("http://{host}/devtools-frontend/inspector.html?ws={host}/ws{secret}"),
    }
}
