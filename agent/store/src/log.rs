//! A session's entries, and the messages that wait to become entries.

use rusqlite::{OptionalExtension, TransactionBehavior, params};

use crate::{Result, Store, now};

#[derive(Clone, Debug, PartialEq)]
pub struct EntryRow {
    pub id: i64,
    pub parent: Option<i64>,
    pub time: i64,
    pub body: String,
}

#[derive(Default)]
pub struct NewEntry {
    pub body: String,
    /// Whether a turn is still open after it.
    pub in_turn: bool,
    /// What a search finds it by.
    pub words: String,
    /// Its parent, if that is not the head.
    pub parent: Option<Option<i64>>,
    /// The queued message that it delivers.
    pub dequeue: Option<i64>,
}

impl Store {
    /// Adds an entry and makes it the head. `None` says that its message has left the queue.
    pub fn append(&self, session: &str, entry: NewEntry) -> Result<Option<EntryRow>> {
        let NewEntry { body, in_turn, words, parent, dequeue } = entry;
        let time = now();
        let mut db = self.db.lock();
        let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if let Some(queued) = dequeue
            && tx.execute("DELETE FROM queue WHERE id = ?1", [queued])? == 0
        {
            return Ok(None);
        }
        let (number, head, id): (i64, _, i64) = tx
            .prepare_cached(
                "SELECT number, head, (SELECT coalesce(max(id), 0) + 1 FROM entries WHERE session = ?1)
                 FROM sessions WHERE id = ?1",
            )?
            .query_row([session], |row| row.try_into())?;
        let parent = parent.unwrap_or(head);
        tx.prepare_cached("INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5)")?
            .execute(params![session, id, parent, time, body])?;
        tx.prepare_cached(
            "UPDATE sessions SET head = ?2, updated = ?3, in_turn = ?4 WHERE id = ?1",
        )?
        .execute(params![session, id, time, in_turn])?;
        if !words.is_empty() {
            tx.prepare_cached("INSERT INTO words (rowid, text) VALUES (?1, ?2)")?
                .execute(params![number << 32 | id, words])?;
        }
        tx.commit()?;
        Ok(Some(EntryRow { id, parent, time, body }))
    }

    /// The entries on the way from the start to `head`, leaving out `known` and those before it.
    pub fn branch(&self, session: &str, head: i64, known: Option<i64>) -> Result<Vec<EntryRow>> {
        let db = self.db.lock();
        let mut select = db.prepare_cached(
            "SELECT id, parent, time, body FROM entries
             WHERE session = ?1 AND id <= ?2 AND id > ?3 ORDER BY id DESC",
        )?;
        let rows = select.query_map(params![session, head, known.unwrap_or(0)], |row| {
            Ok(EntryRow {
                id: row.get(0)?,
                parent: row.get(1)?,
                time: row.get(2)?,
                body: row.get(3)?,
            })
        })?;
        let mut branch = Vec::new();
        let mut wanted = Some(head);
        for row in rows {
            let row = row?;
            if wanted == Some(row.id) {
                wanted = row.parent;
                branch.push(row);
            }
        }
        branch.reverse();
        Ok(branch)
    }

    /// Gives the new session `to` the entries of `from` up to `head`.
    pub fn copy_entries(&self, from: &str, to: &str, head: i64) -> Result<()> {
        let copy = "INSERT INTO entries SELECT ?2, id, parent, time, body FROM entries WHERE session = ?1 AND id <= ?3";
        self.db.lock().execute(copy, params![from, to, head])?;
        Ok(())
    }

    /// Adds a message at the end of the queue, or at its front.
    pub fn enqueue(&self, session: &str, body: &str, first: bool) -> Result<i64> {
        let db = self.db.lock();
        let mut insert =
            db.prepare("INSERT INTO queue (session, first, body) VALUES (?1, ?2, ?3)")?;
        Ok(insert.insert(params![session, first, body])?)
    }

    /// The ids of the queued messages, in the order of delivery.
    pub fn queued(&self, session: &str) -> Result<Vec<i64>> {
        let db = self.db.lock();
        let mut select = db.prepare_cached(
            "SELECT id FROM queue WHERE session = ?1 ORDER BY iif(first, -id, id)",
        )?;
        Ok(select.query_map([session], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn queued_body(&self, id: i64) -> Result<Option<String>> {
        let select = "SELECT body FROM queue WHERE id = ?1";
        Ok(self.db.lock().query_row(select, [id], |row| row.get(0)).optional()?)
    }

    /// Says whether the message was still waiting.
    pub fn withdraw(&self, session: &str, id: i64) -> Result<bool> {
        let delete = "DELETE FROM queue WHERE session = ?1 AND id = ?2";
        Ok(self.db.lock().execute(delete, params![session, id])? > 0)
    }
}
