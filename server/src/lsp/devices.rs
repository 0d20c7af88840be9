//! The requests about local devices.

use serde::Deserialize;
use tenon_agent::{DeviceAction, DeviceList, Error};
use ts_rs::TS;

use super::chat::{Context, Routes};
use super::protocol::DevicesNotification;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ScanParams {
    session: String,
    /// More hosts to probe, as `host` or `host:port`.
    addresses: Option<Vec<String>>,
}

#[derive(Deserialize, TS)]
pub struct DevicePromptParams {
    session: String,
    action: DeviceAction,
    keys: Vec<String>,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct DevToolsParams {
    session: String,
    key: String,
    passcode: Option<String>,
}

pub fn register(routes: Routes) -> Routes {
    routes
        .add_slow("tenon/session/scan", scan)
        .add("tenon/session/devicePrompt", |cx, it: DevicePromptParams| {
            cx.agent.open(&it.session)?.device_prompt(it.action, &it.keys)
        })
        .add_slow("tenon/session/devTools", |cx, it: DevToolsParams| async move {
            cx.agent.open(&it.session)?.devtools(&it.key, it.passcode).await
        })
}

async fn scan(
    cx: Context,
    ScanParams { session, addresses }: ScanParams,
) -> Result<DeviceList, Error> {
    let (session, (sender, mut lists)) =
        (cx.agent.open(&session)?, tokio::sync::watch::channel(DeviceList::default()));
    let tell = async {
        while lists.changed().await.is_ok() {
            let list = lists.borrow_and_update().clone();
            cx.client.send_notification::<DevicesNotification>(serde_json::json!(list)).await;
        }
    };
    let addresses = addresses.unwrap_or_default();
    tokio::join!(
        session.scan_devices(&addresses, move |list| drop(sender.send(list.clone()))),
        tell
    )
    .0
}
