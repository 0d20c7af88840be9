//! A message as a client sends it, and what it becomes before it is stored.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use tenon_models::Image;
use ts_rs::TS;

use crate::Error;
use crate::files::{self, text};
use crate::log::{Excerpt, Note, UserMessage};

const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_IMAGES: usize = 20;
const MAX_IMAGE_BYTES: u64 = 32 << 20;
const MAX_SELECTION_CHARS: usize = 50_000;

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Draft {
    /// A prompt, or a slash command.
    pub text: String,
    pub attachments: Option<Vec<Attachment>>,
    /// During a turn, wait for its end. Otherwise the message reaches the model at the next step.
    pub follow_up: Option<bool>,
    /// The id of an earlier message of the user's. It and all after it give way to this one.
    pub replace: Option<i64>,
    #[serde(skip)]
    #[ts(skip)]
    pub report_of: Option<String>,
    #[serde(skip)]
    #[ts(skip)]
    pub relayed: bool,
}

#[derive(Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Attachment {
    /// A PNG, JPEG, WebP or GIF file's bytes, in base64.
    Image {
        data: String,
    },
    ImageFile {
        path: PathBuf,
    },
    /// The file that the user is in.
    File {
        path: PathBuf,
    },
    /// Lines count from 1, and `text` is what is selected in them.
    Selection {
        path: PathBuf,
        first: u32,
        last: u32,
        text: String,
    },
}

impl From<&str> for Draft {
    fn from(text: &str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Draft {
    /// A follow-up that the user has not just typed: another session's words, or a schedule's.
    pub(crate) fn relayed(text: String) -> Self {
        Self { text, follow_up: Some(true), relayed: true, ..Self::default() }
    }

    pub(super) fn into_message(self, root: &Path) -> Result<UserMessage, Error> {
        let mut message =
            UserMessage { report_of: self.report_of, relayed: self.relayed, ..self.text.into() };
        for attachment in self.attachments.unwrap_or_default() {
            match attachment {
                Attachment::Image { .. } | Attachment::ImageFile { .. }
                    if message.images.len() == MAX_IMAGES =>
                {
                    return Err(Error::Invalid(format!(
                        "A message can have {MAX_IMAGES} images at most."
                    )));
                }
                Attachment::Image { data } => {
                    message.images.push(image("The image", BASE64_STANDARD.decode(data))?);
                }
                Attachment::ImageFile { path } => {
                    let bytes = text::read_regular(&files::absolute(root, &path), MAX_IMAGE_BYTES);
                    message.images.push(image(&path.to_string_lossy(), bytes)?);
                }
                Attachment::File { path } => {
                    let label = files::shown(&path, root);
                    let text = Note::new(&format!("The user has {label} open.")).text;
                    message.excerpts.push(Excerpt { path, label, text });
                }
                Attachment::Selection { path, first, last, text } => {
                    let lines =
                        if last > first { format!("{first}-{last}") } else { first.to_string() };
                    let label = format!("{}:{lines}", files::shown(&path, root));
                    let lead = Note::new(&format!("The user has selected this in {label}.")).text;
                    let text = format!("{lead}\n{}", text::shorten(&text, MAX_SELECTION_CHARS));
                    message.excerpts.push(Excerpt { path, label, text });
                }
            }
        }
        if message.text.trim().is_empty() && message.images.is_empty() {
            return Err(Error::Invalid("The message is empty.".into()));
        }
        if message.text.len() > MAX_TEXT_BYTES {
            return Err(Error::Invalid("The message is larger than 4 MiB.".into()));
        }
        Ok(message)
    }
}

fn image(name: &str, bytes: Result<Vec<u8>, impl ToString>) -> Result<Image, Error> {
    let image = bytes
        .map_err(|it| it.to_string())
        .and_then(|it| Image::new(&it).map_err(|it| it.to_string()));
    image.map_err(|why| {
        Error::Invalid(format!("{name} cannot be attached: {}.", why.trim_end_matches('.')))
    })
}
