//! Keeps a conversation inside the model's window by putting a summary in place of its start.

use tenon_models::{ErrorKind, Model, Reply};

use super::{Turn, reply, showing};
use crate::Error;
use crate::log::{Body, Note};
use crate::session::{self, BYTES_PER_TOKEN, Context, History, Session};

/// For a model whose window is not known. An overflow error corrects it.
const ASSUMED_WINDOW: u64 = 128_000;
/// The most of the conversation's end that is kept word for word.
const KEPT_TOKENS: u64 = 20_000;
/// A summary of less than this would save nothing.
const USEFUL_TOKENS: u64 = 2_000;
const MAX_TRIES: u32 = 3;
/// A model that cannot take this much at once cannot be summarised for.
const SMALLEST_PIECE_BYTES: usize = 2_000;

impl Turn {
    /// The next reply, with a compaction first if the window is nearly full or turns out to be.
    pub(super) async fn reply_within_window(&self) -> Result<Reply, Error> {
        let nearly_full = self.model()?.context_window().map(|window| window / 100 * 85);
        if nearly_full.is_some_and(|limit| self.session.history().context_tokens > limit) {
            self.until_aborted(compact(&self.session, self.model()?, 0)).await??;
        }
        let (mut tries, mut renewals) = (0, 0);
        loop {
            self.tell_mode()?;
            self.until_aborted(self.describe_images()).await??;
            match self.next_reply().await {
                Err(Error::Model(error)) if error.kind() == ErrorKind::ContextOverflow => {
                    if tries == MAX_TRIES
                        || !self
                            .until_aborted(compact(&self.session, self.model()?, tries))
                            .await??
                    {
                        return Err(Error::Failed(format!(
                            "Compacting did not free enough room. Shorten your message, choose a model with a \
                             larger window, or start a new session. {error}"
                        )));
                    }
                    tries += 1;
                }
                // Either makes the provider refuse the history as it was sent. A new epoch sends it anew.
                Err(Error::Model(error))
                    if matches!(error.kind(), ErrorKind::StaleReasoning | ErrorKind::NoVision)
                        && renewals < 2 =>
                {
                    renewals += 1;
                    let epoch = self.session.history().epoch().cloned();
                    epoch.into_iter().try_for_each(|it| self.session.append(Body::Epoch(it)))?;
                }
                reply => return reply,
            }
        }
    }
}

pub fn is_useful(history: &History) -> bool {
    history.context().tokens() >= USEFUL_TOKENS
}

/// Says whether there was anything to compact. Each further try keeps less.
pub async fn compact(session: &Session, model: &Model, tries: u32) -> Result<bool, Error> {
    let history = session.history();
    let (context, window) = (history.context(), model.context_window().unwrap_or(ASSUMED_WINDOW));
    let keep = KEPT_TOKENS.min(window / 4).min(context.tokens() / 2) >> (2 * tries);
    let (old, kept) = context.entries.split_at(cut(context, keep));
    // The latest request is kept word for word, so a summary of it alone would only add to it.
    let request = history.entries().iter().rfind(|it| matches!(it.body, Body::User(_)));
    if old.iter().all(|it| session::tokens(&it.body) == 0 || Some(it) == request) {
        return Ok(false);
    }

    let transcript = session::markdown(Context { entries: old, ..context }).concat();
    let piece_bytes = (window / 2 * BYTES_PER_TOKEN) as usize;
    let notes =
        showing(session, "Compacting", summarise(session, model, &transcript, piece_bytes)).await?;
    let mut summary = Note::new("The start of this conversation was replaced by these notes.").text
        + "\n"
        + &notes;
    if !history.todos.is_empty() {
        let todos = history.todos.iter().map(|it| format!("\n- {:?}: {}", it.status, it.text));
        summary += &format!("\n\nYour to-do list:{}", todos.collect::<String>());
    }
    let keep_from = kept.first().map_or(history.head().unwrap_or(0) + 1, |entry| entry.id);
    if let Some(Body::User(message)) = request.filter(|it| it.id < keep_from).map(|it| &it.body) {
        summary += &format!("\n\nThe user's latest message, word for word:\n{}", message.text);
    }
    session.append(Body::Compaction { summary, keep_from }).map(|()| true)
}

/// Where the part that is kept starts: at a message of the user's if one is within `budget`, and
/// never between a call and its result.
fn cut(context: Context<'_>, budget: u64) -> usize {
    let mut total = 0;
    let tail = context.entries.iter().enumerate().rev().take_while(|(_, entry)| {
        total += session::tokens(&entry.body);
        total <= budget
    });
    let (mut message, mut reply) = (None, None);
    for (at, entry) in tail {
        match entry.body {
            Body::User(_) => message = Some(at),
            Body::Assistant(_) => reply = Some(at),
            _ => {}
        }
    }
    message.or(reply).unwrap_or(context.entries.len())
}

/// Reads `transcript` a piece at a time, so that it may be larger than the window.
async fn summarise(
    session: &Session,
    model: &Model,
    transcript: &str,
    mut piece_bytes: usize,
) -> Result<String, Error> {
    let (mut notes, mut rest) = (String::new(), transcript);
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.ceil_char_boundary(piece_bytes));
        let earlier = if notes.is_empty() {
            String::new()
        } else {
            format!("### Earlier notes\n\n{notes}\n\n")
        };
        match reply::aside(session, model, include_str!("summary.md"), &(earlier + piece)).await {
            Err(Error::Model(error))
                if error.kind() == ErrorKind::ContextOverflow
                    && piece.len() > SMALLEST_PIECE_BYTES =>
            {
                piece_bytes = piece.len() / 2;
            }
            Ok(text) if text.trim().is_empty() => {
                return Err(Error::Failed(
                    "The model wrote no summary, so nothing was compacted.".into(),
                ));
            }
            written => (notes, rest) = (written?, after),
        }
    }
    Ok(notes)
}
