//! Keeps sessions and their append-only logs in one SQLite file that several processes share.
//!
//! An entry's body is text that the store does not read. Times are milliseconds since 1970.

mod lock;
mod log;
mod main_chat;
mod open;
mod sessions;

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use rusqlite::Connection;

pub use lock::SessionLock;
pub use log::{EntryRow, NewEntry};
pub use main_chat::ScheduleRow;
pub use open::open_database;
pub use sessions::{Filter, NewSession, SessionRow};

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

pub struct Store {
    dir: PathBuf,
    db: Mutex<Connection>,
    set_aside: Option<PathBuf>,
}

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

pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |it| it.as_millis() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn session(id: &str) -> NewSession<'_> {
        NewSession { id, root: "/p", ..NewSession::default() }
    }

    fn entry(body: &str) -> NewEntry {
        NewEntry { body: body.into(), words: body.into(), ..NewEntry::default() }
    }

    #[test]
    fn a_branch_follows_parent_links() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        store.create(session("s")).unwrap();
        for body in ["a", "b", "c"] {
            store.append("s", entry(body)).unwrap();
        }
        let moved = NewEntry { parent: Some(Some(1)), ..entry("d") };
        let head = store.append("s", moved).unwrap().unwrap().id;

        let bodies = |head, known| -> Vec<String> {
            store.branch("s", head, known).unwrap().into_iter().map(|it| it.body).collect()
        };
        assert_eq!(bodies(head, None), ["a", "d"]);
        assert_eq!(bodies(3, None), ["a", "b", "c"]);
        assert_eq!(bodies(3, Some(1)), ["b", "c"]);
    }

    #[test]
    fn a_queued_message_reaches_the_log_once() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        store.create(session("s")).unwrap();
        let [later, first] = [false, true].map(|first| store.enqueue("s", "m", first).unwrap());
        assert_eq!(store.queued("s").unwrap(), [first, later]);
        let deliver =
            || store.append("s", NewEntry { dequeue: Some(first), ..entry("m") }).unwrap();
        assert!(deliver().is_some() && deliver().is_none());
        assert_eq!(store.queued("s").unwrap(), [later]);
    }

    #[test]
    fn a_query_is_words_and_never_syntax() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(dir.path()).unwrap();
        for (id, text) in [("a", "Refactor the Café's cart"), ("b", "NOT a \"cart\"")] {
            store.create(session(id)).unwrap();
            store.append(id, entry(text)).unwrap();
        }
        store.update("b", |row| row.title = "100% 買い物かご".into()).unwrap();
        let found = |query| -> String {
            let rows = store.sessions(&Filter { query, ..Filter::default() }).unwrap();
            rows.into_iter().map(|it| it.id).collect()
        };
        let queries = ["cafe refac", "NOT", "\"cart", "%", "物か", "(", "*", " "];
        assert_eq!(queries.map(found), ["a", "b", "ba", "b", "b", "", "", "ba"]);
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
                    store.create(session(&n.to_string())).unwrap();
                    store.set_aside
                })
            };
            let threads: Vec<_> = (0..8).map(open).collect();
            threads.into_iter().filter_map(|it| it.join().unwrap()).collect()
        });
        assert_eq!(set_aside.len(), 1);
        assert!(std::fs::read_to_string(&set_aside[0]).unwrap().starts_with("not a database"));
        assert_eq!(Store::open(dir.path()).unwrap().sessions(&Filter::default()).unwrap().len(), 8);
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
