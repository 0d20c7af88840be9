//! Lets a client show and change the user's settings file.

use std::time::Duration;

use serde_json::{Value, json};
use tenon_agent::settings::{self, Remember};
use tenon_agent::{Error, Home};
use tower_lsp_server::Client;

use super::chat::Context;
use super::protocol::{RootParams, SetSettingParams, SettingsChanged, SettingsView};

const LOOK_INTERVAL: Duration = Duration::from_millis(300);

pub fn view(cx: &Context, params: RootParams) -> Result<SettingsView, Error> {
    let applied = cx.agent.settings(cx.root(params.root).ok().as_deref());
    Ok(SettingsView {
        path: cx.home.settings(),
        schema: settings::schema(),
        values: settings::own_values(&cx.home).unwrap_or_else(|_| json!({})),
        error: applied.as_ref().err().map(ToString::to_string),
        voice: cx.agent.settings(None).is_ok_and(|it| it.voice.enabled),
        chat: applied.map(|it| it.chat).unwrap_or_default(),
    })
}

pub fn set(cx: &Context, SetSettingParams { key, value }: SetSettingParams) -> Result<(), Error> {
    let key: Vec<_> = key.iter().map(String::as_str).collect();
    Ok(settings::remember(&cx.home, None, Remember::Set(&key, value))?)
}

/// Tells the client whenever the file changes. It never returns.
pub async fn watch(home: Home, client: Client) {
    let stamp = || home.settings().metadata().ok().map(|it| (it.modified().ok(), it.len()));
    let mut last = stamp();
    loop {
        tokio::time::sleep(LOOK_INTERVAL).await;
        let now = stamp();
        if std::mem::replace(&mut last, now) != now {
            client.send_notification::<SettingsChanged>(Value::Object(Default::default())).await;
        }
    }
}
