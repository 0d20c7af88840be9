//! The list of sessions: creating, changing and finding them.

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use crate::{Result, Store, now};

#[derive(Clone, Debug, PartialEq)]
pub struct SessionRow {
    pub id: String,
    pub root: String,
    pub title: String,
    pub model: Option<String>,
    pub engine: Option<String>,
    pub created: i64,
    pub updated: i64,
    pub archived: bool,
    pub head: Option<i64>,
    pub in_turn: bool,
    /// What lives outside the log. The store does not read it.
    pub standing: String,
}

#[derive(Default)]
pub struct NewSession<'a> {
    pub id: &'a str,
    pub root: &'a str,
    pub model: Option<&'a str>,
    /// The session whose sub-agent this is.
    pub owner: Option<&'a str>,
}

#[derive(Default)]
pub struct Filter<'a> {
    pub root: Option<&'a str>,
    /// Lists the archived sessions in place of the others.
    pub archived: bool,
    /// Part of the title, or the beginnings of words that one message has all of.
    pub query: &'a str,
}

const COLUMNS: &str =
    "id, root, title, model, created, updated, archived, head, in_turn, standing, engine";

impl Store {
    pub fn create(
        &self,
        NewSession { id, root, model, owner }: NewSession<'_>,
    ) -> Result<SessionRow> {
        let db = self.db.lock();
        db.execute(
            "INSERT INTO sessions (id, root, model, owner, created, updated) VALUES (?1, ?2, ?3, ?4, ?5, ?5)",
            params![id, root, model, owner, now()],
        )?;
        Ok(by_id(&db, id)?)
    }

    pub fn session(&self, id: &str) -> Result<Option<SessionRow>> {
        Ok(by_id(&self.db.lock(), id).optional()?)
    }

    /// Latest first. Sub-agents' sessions are not listed.
    pub fn sessions(&self, filter: &Filter<'_>) -> Result<Vec<SessionRow>> {
        let words: String = words(filter.query).map(|word| format!("\"{word}\"* ")).collect();
        let db = self.db.lock();
        let mut select = db.prepare_cached(&format!(
            "SELECT {COLUMNS} FROM sessions WHERE (?1 IS NULL OR root = ?1) AND archived = ?2 AND owner IS NULL
                AND (instr(lower(title), lower(?3))
                    OR (?4 != '' AND number IN (SELECT rowid >> 32 FROM words (?4))))
             ORDER BY updated DESC, number DESC"
        ))?;
        let rows = select
            .query_map(params![filter.root, filter.archived, filter.query.trim(), words], row)?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The sessions with any of the words: first by how many are in the title, then by the message
    /// that fits best.
    pub fn search(
        &self,
        root: Option<&str>,
        query: &str,
        in_messages: bool,
    ) -> Result<Vec<SessionRow>> {
        let db = self.db.lock();
        let mut select = db.prepare_cached(&format!(
            "WITH hits AS MATERIALIZED (SELECT rowid >> 32 AS hit, rank FROM words (?2))
             SELECT * FROM (
                SELECT {COLUMNS}, (SELECT count(*) FROM json_each(?3) WHERE instr(lower(title), value)) AS titled, best
                FROM sessions LEFT JOIN (SELECT hit, min(rank) AS best FROM hits GROUP BY hit) ON ?4 AND hit = number
                WHERE (?1 IS NULL OR root = ?1) AND NOT archived AND owner IS NULL
             ) WHERE titled OR best ORDER BY titled DESC, best NULLS LAST, updated DESC"
        ))?;
        let titled =
            Vec::from_iter(words(query).map(|it| format!("\"{}\"", it.to_lowercase()))).join(",");
        let any = Vec::from_iter(words(query).map(|it| format!("\"{it}\"*"))).join(" OR ");
        let rows = select.query_map(params![root, any, format!("[{titled}]"), in_messages], row)?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Changes a session's title, model, standing or archiving, with no other process in between.
    pub fn update<T>(&self, id: &str, change: impl FnOnce(&mut SessionRow) -> T) -> Result<T> {
        let mut db = self.db.lock();
        let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut row = by_id(&tx, id)?;
        let done = change(&mut row);
        tx.execute(
            "UPDATE sessions SET title = ?2, model = ?3, archived = ?4, standing = ?5, engine = ?6 WHERE id = ?1",
            params![id, row.title, row.model, row.archived, row.standing, row.engine],
        )?;
        tx.commit()?;
        Ok(done)
    }
}

fn words(query: &str) -> impl Iterator<Item = &str> {
    query.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty())
}

fn by_id(db: &Connection, id: &str) -> rusqlite::Result<SessionRow> {
    db.prepare_cached(&format!("SELECT {COLUMNS} FROM sessions WHERE id = ?1"))?
        .query_row([id], row)
}

fn row(row: &rusqlite::Row<'_>) -> rusqlite::Result<SessionRow> {
    let (id, root, title, model, created, updated, archived, head, in_turn, standing, engine) =
        row.try_into()?;
    Ok(SessionRow {
        id,
        root,
        title,
        model,
        created,
        updated,
        archived,
        head,
        in_turn,
        standing,
        engine,
    })
}
