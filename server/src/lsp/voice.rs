//! The requests about voice input.

use std::path::PathBuf;

use serde::Deserialize;
use tenon_agent::Error;
use tenon_dictation::{Part, PartAction, Settings, Start};
use ts_rs::TS;

use super::chat::{Context, Routes};
use super::protocol::{DictationNotification, RootParams};

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ListenParams {
    /// The editor's language.
    language: Option<String>,
    /// The file that the user is in, whose names they may speak.
    path: Option<PathBuf>,
    /// Whether the server runs on another machine than the user's.
    remote: Option<bool>,
}

#[derive(Deserialize, TS)]
pub struct VoiceChangeParams {
    part: Part,
    action: PartAction,
}

pub fn register(routes: Routes) -> Routes {
    routes
        .add("tenon/voice", |cx, _: RootParams| Ok(cx.voice.parts(&settings(cx)?)))
        .add_slow("tenon/voice/change", |cx, it: VoiceChangeParams| async move {
            cx.voice.change(&settings(&cx)?, it.part, it.action).await.map_err(Error::Failed)
        })
        .add("tenon/voice/start", start)
        .add("tenon/voice/stop", |cx, _: RootParams| {
            cx.voice.stop();
            Ok(())
        })
}

/// The user's own: a project has no say in what listens.
fn settings(cx: &Context) -> Result<Settings, Error> {
    Ok(cx.agent.settings(None)?.voice)
}

fn start(cx: &Context, ListenParams { language, path, remote }: ListenParams) -> Result<(), Error> {
    let file =
        path.and_then(|it| tenon_agent::read_regular(&it, MAX_FILE_BYTES).ok()).unwrap_or_default();
    let start = Start {
        language: language.as_deref().unwrap_or("auto"),
        file: &tenon_agent::decode(&file),
        is_remote: remote == Some(true),
    };
    let (mut heard, client) = (cx.voice.start(settings(cx)?, &start), cx.client.clone());
    tokio::spawn(async move {
        while heard.changed().await.is_ok() {
            let now = heard.borrow_and_update().clone();
            client.send_notification::<DictationNotification>(now).await;
        }
    });
    Ok(())
}
