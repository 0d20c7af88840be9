//! Turns the message that opened a turn into an engine's prompt.

use serde_json::{Value, json};

use super::Connection;
use crate::files::text;
use crate::log::{Body, Note};
use crate::session::{self, Context, Session};
use crate::{Error, prompt};

const SUMMARY_BYTES: usize = 60_000;
const MESSAGE_CHARS: usize = 2_000;

pub fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// A new session of the engine's is first told what came before.
pub fn opening(session: &Session, connection: &Connection) -> Result<Vec<Value>, Error> {
    let history = session.history();
    let turn = history.open_turn();
    let earlier = &history.entries()[..history.entries().len() - turn.len()];
    let mut blocks = Vec::new();
    if connection.last.is_none() && earlier.iter().any(|it| matches!(it.body, Body::User(_))) {
        let said = session::markdown(Context { summary: None, entries: earlier, replay_after: 0 });
        let summary = text::digest(&said, MESSAGE_CHARS, SUMMARY_BYTES);
        blocks.push(text_block(
            &Note::new(&format!("The conversation so far, shortened:\n\n{summary}")).text,
        ));
        let notice = "The engine started anew, from a summary of the earlier messages. Your history is whole.";
        session.report(notice.to_owned().into())?;
    }
    let role = prompt::role(session).filter(|_| connection.last.is_none());
    blocks.extend(role.map(|it| text_block(&Note::new(&it).text)));
    match turn.first().map(|it| &it.body) {
        Some(Body::User(message)) => {
            blocks.extend(Some(&message.text).filter(|it| !it.is_empty()).map(|it| text_block(it)));
            blocks.extend(message.excerpts.iter().map(|it| text_block(&it.text)));
            let images = message.images.iter();
            blocks.extend(
                images.map(
                    |it| json!({ "type": "image", "mimeType": it.media_type, "data": it.data }),
                ),
            );
        }
        Some(Body::Note(note)) => blocks.push(text_block(&note.text)),
        _ => {}
    }
    Ok(blocks)
}
