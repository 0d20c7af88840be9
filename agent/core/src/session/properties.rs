//! A session's title, model and archiving, and copies of it.

use tenon_store::{NewEntry, SessionRow};

use super::standing::Standing;
use super::{Session, State};
use crate::Error;
use crate::files::text;
use crate::log::Body;

const TITLE_CHARS: usize = 60;

impl Session {
    /// Takes effect at the next turn.
    pub fn set_model(&self, name: &str) -> Result<(), Error> {
        let model = Some(self.services.model(&self.settings()?, Some(name))?.to_string());
        if self.info().model == model { Ok(()) } else { self.change_row(|row| row.model = model) }
    }

    pub fn rename(&self, title: &str) -> Result<(), Error> {
        match self.title_from(title) {
            title if title.is_empty() => Err(Error::Invalid("The title is empty.".into())),
            title => self.change_row(|row| row.title = title),
        }
    }

    /// An archived session is kept whole, and listed only on request.
    pub fn archive(&self, archived: bool) -> Result<(), Error> {
        self.change_row(|row| row.archived = archived)
    }

    /// Returns the id of a copy that ends with `turn`, or with the last turn that has finished.
    pub(crate) fn fork(&self, turn: Option<i64>) -> Result<String, Error> {
        self.refresh()?;
        let (history, source) = (self.history(), self.state.lock().row.clone());
        let end = history.entries().iter().rposition(|entry| match &entry.body {
            Body::TurnEnd(end) => turn.is_none_or(|turn| turn == end.turn),
            _ => false,
        });
        let end = end
            .ok_or_else(|| Error::Invalid("Only a turn that has finished can be forked.".into()))?;
        let (store, head) = (&self.services.store, history.entries()[end].id);
        let id = self.services.new_row(&source.root, source.model.as_deref(), None)?.id;
        store.copy_entries(&self.id, &id, head)?;
        store.update(&id, |row| {
            row.title = format!("{} (fork)", source.title);
            row.engine.clone_from(&source.engine);
            let mut standing = Standing { goal: None, reports_to: None, ..Standing::of(&source) };
            standing.engine.link = None;
            row.standing = serde_json::json!(standing).to_string();
        })?;
        // The copy is listed from here on, when it is whole.
        let body =
            serde_json::json!(Body::Fork { session: source.id, title: source.title }).to_string();
        let words = history.bodies().take(end).map(|it| it.words() + "\n").collect();
        store.append(
            &id,
            NewEntry { body, words, parent: Some(Some(head)), ..NewEntry::default() },
        )?;
        Ok(id)
    }

    pub(crate) fn change_row<T>(
        &self,
        change: impl FnOnce(&mut SessionRow) -> T,
    ) -> Result<T, Error> {
        let done = self.services.store.update(&self.id, change)?;
        self.refresh().map(|()| done)
    }

    /// Names the session after its first message. A message also brings it back from the archive.
    pub(super) fn entitle(&self, state: &mut State, message: &str) -> Result<(), Error> {
        let only_commands = || state.history.bodies().all(|it| !matches!(it, Body::User(_)));
        let untitled =
            state.row.title.is_empty() || (state.row.title.starts_with('/') && only_commands());
        if !untitled && !state.row.archived {
            return Ok(());
        }
        let title = if untitled { self.title_from(message) } else { state.row.title.clone() };
        self.services.store.update(&self.id, |row| (row.title, row.archived) = (title, false))?;
        self.reload(state)
    }

    fn title_from(&self, message: &str) -> String {
        let line = message.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let line = self.services.secrets.read().scrub_text(line);
        let words: Vec<_> = line.split_whitespace().take(TITLE_CHARS).collect();
        text::shorten(&words.join(" "), TITLE_CHARS).into_owned()
    }
}
