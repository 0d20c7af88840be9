//! What the main chat keeps: its projects, and prompts that are due later.

use rusqlite::params;

use crate::{Result, Store, now};

/// An id, a prompt, when it is next due, and the milliseconds between repeats.
pub type ScheduleRow = (i64, String, i64, Option<i64>);

impl Store {
    pub fn set_registered(&self, path: &str, is_registered: bool) -> Result<()> {
        let sql = match is_registered {
            true => "INSERT OR IGNORE INTO projects VALUES (?1)",
            false => "DELETE FROM projects WHERE path = ?1",
        };
        Ok(self.db.lock().execute(sql, [path]).map(drop)?)
    }

    pub fn projects(&self) -> Result<Vec<String>> {
        let db = self.db.lock();
        let mut select = db.prepare_cached("SELECT path FROM projects ORDER BY path")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn schedule(
        &self,
        session: &str,
        prompt: &str,
        due: i64,
        every: Option<i64>,
    ) -> Result<i64> {
        let insert = "INSERT INTO schedules (session, prompt, due, every) VALUES (?1, ?2, ?3, ?4) RETURNING id";
        Ok(self
            .db
            .lock()
            .query_row(insert, params![session, prompt, due, every], |row| row.get(0))?)
    }

    /// Says whether there was one.
    pub fn unschedule(&self, id: i64) -> Result<bool> {
        Ok(self.db.lock().execute("DELETE FROM schedules WHERE id = ?1", [id])? > 0)
    }

    /// Those of one session, or all, each with its session. The next to be due is first.
    pub fn schedules(&self, session: Option<&str>) -> Result<Vec<(String, ScheduleRow)>> {
        let db = self.db.lock();
        let mut select = db.prepare_cached(
            "SELECT session, id, prompt, due, every FROM schedules WHERE ?1 IS NULL OR session = ?1 ORDER BY due",
        )?;
        let rows = select.query_map([session], |row| {
            let (session, id, prompt, due, every) = row.try_into()?;
            Ok((session, (id, prompt, due, every)))
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Says whether this caller is the one to fire it. Repeats that were missed are skipped.
    pub fn claim(&self, &(id, _, due, every): &ScheduleRow) -> Result<bool> {
        let Some(every) = every else { return self.unschedule(id) };
        let next = due + ((now() - due) / every + 1) * every;
        let update = "UPDATE schedules SET due = ?3 WHERE id = ?1 AND due = ?2";
        Ok(self.db.lock().execute(update, [id, due, next])? > 0)
    }
}
