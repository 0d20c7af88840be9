//! What a device says of itself. None of it is authenticated.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

const MAX_CHARS: usize = 80;
const MAX_GENERATORS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "DeviceKind")]
pub enum Kind {
    Foundation,
    Buttress,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Device {
    pub kind: Kind,
    /// With the port of its HTTP service.
    #[ts(type = "string")]
    pub address: SocketAddr,
    pub id: String,
    pub name: String,
    pub version: String,
    pub workspace: String,
    /// Whether its HTTP probe answered.
    pub verified: bool,
    /// Whether it has DevTools.
    pub cdp: bool,
    /// Whether it takes, or for a server demands, a workspace's token.
    pub workspace_auth: bool,
    pub passcode: bool,
    /// Whether it has no sign-in at all.
    pub open: bool,
    pub generators: Vec<String>,
}

impl Device {
    pub(crate) fn read(kind: Kind, address: SocketAddr, info: &Value, verified: bool) -> Self {
        let first = |places: &[&str]| {
            places.iter().find_map(|it| info.pointer(it).and_then(text)).unwrap_or_default()
        };
        let any = |places: &[&str]| {
            places
                .iter()
                .any(|it| info.pointer(it).is_some_and(|it| it == true || it["enabled"] == true))
        };
        let workspace_auth =
            any(&["/auth/workspaceJwt", "/authentication/required", "/authentication/bound"]);
        let passcode = any(&["/auth/passcode", "/hasPasscode"]);
        let generators = info["generators"].as_array().into_iter().flatten().take(MAX_GENERATORS);
        Self {
            id: first(&["/deviceId", "/id"]),
            name: first(&["/name", "/deviceId", "/id"]),
            version: first(&["/version"]),
            workspace: first(&["/workspaceId", "/workspace/id"]),
            cdp: kind == Kind::Foundation
                && info["protocols"].as_array().is_some_and(|it| it.contains(&"cdp".into())),
            open: !workspace_auth && !passcode && !info["auth"].is_object(),
            generators: generators.filter_map(generator).collect(),
            kind,
            address,
            verified,
            workspace_auth,
            passcode,
        }
    }
}

fn generator(value: &Value) -> Option<String> {
    let mut facts = vec![text(&value["type"])?];
    facts.extend(value["score"].as_f64().map(|it| format!("score {it:.0}")));
    facts.extend((value["hasGpu"] == true).then(|| "GPU".into()));
    facts.extend(value["usableBytes"].as_u64().map(|it| format!("{} GiB", it >> 30)));
    Some(facts.join(", "))
}

/// One short line, with nothing that could move a cursor or reorder what is around it.
fn text(value: &Value) -> Option<String> {
    let is_shown = |it: &char| {
        !it.is_control() && !matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    Some(value.as_str()?.chars().filter(is_shown).take(MAX_CHARS).collect())
}
