//! Keeps sessions and their append-only logs in one SQLite file that several processes share.
//!
//! An entry's body is text that the store does not read. Times are milliseconds since 1970.

mod lock;
mod open;

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

pub use lock::SessionLock;
pub use open::open_database;

const LOCKS: &str = "locks";
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the session store failed: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("the session store cannot use {}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error("{} was written by a newer Tenon; update this one", .0.display())]
    TooNew(PathBuf),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |source| Error::Io { path: path.to_owned(), source }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SessionRow {
    pub id: String,
    pub root: String,
    pub title: String,
    pub model: Option<String>,
    pub created: i64,
    pub updated: i64,
    pub head: Option<i64>,
    pub in_turn: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EntryRow {
    pub id: i64,
    pub parent: Option<i64>,
    pub time: i64,
    pub body: String,
}

pub struct Store {
    dir: PathBuf,
    db: Mutex<Connection>,
    set_aside: Option<PathBuf>,
}

const SESSIONS: &str =
    "SELECT id, root, title, model, created, updated, head, in_turn FROM sessions";

impl Store {
    /// Opens the store in `dir`, creating it or replacing a file that is no database.
    pub fn open(dir: &Path) -> Result<Self> {
        open::private_folder(&dir.join(LOCKS))?;
        let (db, set_aside) = open_database(dir, "sessions.db", MIGRATIONS)?;
        Ok(Self { dir: dir.to_owned(), db: Mutex::new(db), set_aside })
    }

    /// Where an unreadable store was moved to when this one was opened.
    pub fn set_aside(&self) -> Option<&Path> {
        self.set_aside.as_deref()
    }

    pub fn create(&self, id: &str, root: &str, model: Option<&str>) -> Result<SessionRow> {
        let db = self.db.lock();
        db.execute(
            "INSERT INTO sessions VALUES (?1, ?2, '', ?3, ?4, ?4, NULL, 0)",
            params![id, root, model, now()],
        )?;
        Ok(db.query_row(&format!("{SESSIONS} WHERE id = ?1"), [id], session_row)?)
    }

    pub fn session(&self, id: &str) -> Result<Option<SessionRow>> {
        let db = self.db.lock();
        let mut select = db.prepare_cached(&format!("{SESSIONS} WHERE id = ?1"))?;
        Ok(select.query_row([id], session_row).optional()?)
    }

    /// The sessions of `root`, or of every root, latest first.
    pub fn sessions(&self, root: Option<&str>) -> Result<Vec<SessionRow>> {
        let db = self.db.lock();
        let mut select = db.prepare_cached(&format!(
            "{SESSIONS} WHERE ?1 IS NULL OR root = ?1 ORDER BY updated DESC, rowid DESC"
        ))?;
        Ok(select.query_map([root], session_row)?.collect::<Result<_, _>>()?)
    }

    pub fn set_title(&self, id: &str, title: &str) -> Result<()> {
        self.db.lock().execute("UPDATE sessions SET title = ?2 WHERE id = ?1", [id, title])?;
        Ok(())
    }

    pub fn set_model(&self, id: &str, model: &str) -> Result<()> {
        self.db.lock().execute("UPDATE sessions SET model = ?2 WHERE id = ?1", [id, model])?;
        Ok(())
    }

    /// Adds an entry after the head and makes it the head.
    pub fn append(&self, session: &str, body: String, in_turn: bool) -> Result<EntryRow> {
        let time = now();
        let mut db = self.db.lock();
        let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let (id, parent) = tx
            .prepare_cached(
                "INSERT INTO entries VALUES (
                    ?1,
                    (SELECT coalesce(max(id), 0) + 1 FROM entries WHERE session = ?1),
                    (SELECT head FROM sessions WHERE id = ?1),
                    ?2, ?3
                ) RETURNING id, parent",
            )?
            .query_row(params![session, time, body], |row| Ok((row.get(0)?, row.get(1)?)))?;
        tx.prepare_cached(
            "UPDATE sessions SET head = ?2, updated = ?3, in_turn = ?4 WHERE id = ?1",
        )?
        .execute(params![session, id, time, in_turn])?;
        tx.commit()?;
        Ok(EntryRow { id, parent, time, body })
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

    /// Takes the right to drive a session, or returns `None` while somebody else has it.
    pub fn lock(&self, session: &str) -> Result<Option<SessionLock>> {
        SessionLock::take(&self.lock_path(session))
    }

    pub fn is_locked(&self, session: &str) -> bool {
        SessionLock::is_held(&self.lock_path(session))
    }

    fn lock_path(&self, session: &str) -> PathBuf {
        self.dir.join(LOCKS).join(session)
    }
}

fn session_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<SessionRow> {
    Ok(SessionRow {
        id: row.get(0)?,
        root: row.get(1)?,
        title: row.get(2)?,
        model: row.get(3)?,
        created: row.get(4)?,
        updated: row.get(5)?,
        head: row.get(6)?,
        in_turn: row.get(7)?,
    })
}

pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |it| it.as_millis() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_follows_parent_links() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        store.create("s", "/p", None).unwrap();
        for body in ["a", "b", "c"] {
            store.append("s", body.into(), false).unwrap();
        }
        store.db.lock().execute("UPDATE sessions SET head = 1", []).unwrap();
        let head = store.append("s", "d".into(), true).unwrap().id;

        let bodies = |head, known| -> Vec<String> {
            store.branch("s", head, known).unwrap().into_iter().map(|it| it.body).collect()
        };
        assert_eq!(bodies(head, None), ["a", "d"]);
        assert_eq!(bodies(3, None), ["a", "b", "c"]);
        assert_eq!(bodies(3, Some(1)), ["b", "c"]);
    }

    #[test]
    fn many_openers_of_a_garbage_file_end_up_in_one_store() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(
            dir.path().join("sessions.db"),
            "not a database, but long enough".repeat(99),
        )
        .unwrap();
        let set_aside: Vec<_> = std::thread::scope(|scope| {
            let dir = dir.path();
            let open = |n: usize| {
                scope.spawn(move || {
                    let store = Store::open(dir).unwrap();
                    store.create(&n.to_string(), "/p", None).unwrap();
                    store.set_aside
                })
            };
            let threads: Vec<_> = (0..8).map(open).collect();
            threads.into_iter().filter_map(|it| it.join().unwrap()).collect()
        });
        assert_eq!(set_aside.len(), 1);
        assert!(std::fs::read_to_string(&set_aside[0]).unwrap().starts_with("not a database"));
        assert_eq!(Store::open(dir.path()).unwrap().sessions(None).unwrap().len(), 8);
    }

    #[test]
    fn a_newer_format_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        Store::open(dir.path()).unwrap().db.lock().pragma_update(None, "user_version", 99).unwrap();
        assert!(matches!(Store::open(dir.path()), Err(Error::TooNew(_))));
    }

    #[test]
    fn one_driver_at_a_time() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        let lock = store.lock("s").unwrap();
        assert!(lock.is_some() && store.is_locked("s"));
        assert!(store.lock("s").unwrap().is_none());
        drop(lock);
        assert!(!store.is_locked("s"));
    }
}
