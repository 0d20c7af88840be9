//! Keeps file contents by their hash, in a database of bounded size that processes share.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use tenon_store::{Result, now, open_database};

use crate::{Content, Record, Span, Version};

/// What is known of each file, by its path.
type Remembered = HashMap<String, (i64, String)>;

const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];
const HASH_CHARS: usize = 32;

#[derive(Clone)]
pub struct Store {
    db: Arc<Mutex<Connection>>,
    max_bytes: u64,
}

impl Store {
    /// Past `max_bytes`, the contents that were used longest ago are dropped.
    pub fn open(dir: &Path, max_bytes: u64) -> Result<Self> {
        let (db, _) = open_database(dir, "checkpoints.db", MIGRATIONS)?;
        Ok(Self { db: Arc::new(Mutex::new(db)), max_bytes })
    }

    /// Keeps both sides of some edits. `None` is a file that does not exist.
    pub fn record_edits<'a>(
        &self,
        edits: impl IntoIterator<Item = (&'a Path, [Option<Content>; 2])>,
    ) -> Result<Record> {
        self.write(|batch| {
            let mut record = Record::default();
            for (path, sides) in edits {
                let [before, after] = sides.map(|side| match side {
                    Some(content) => batch.put(&content).map(|it| it.1),
                    None => Ok(Version::Absent),
                });
                record.add(path, Span { before: before?, after: after? });
            }
            Ok(record)
        })
    }

    /// What `version` held. The outer `None` says that no copy of it is left.
    pub fn read(&self, version: &Version) -> Result<Option<Option<Content>>> {
        let Version::Kept { hash, kind } = version else {
            return Ok((*version == Version::Absent).then_some(None));
        };
        let select = "SELECT lz4 FROM blobs JOIN contents USING (id) WHERE hash = ?1";
        let lz4: Option<Vec<u8>> =
            self.db.lock().query_row(select, [hash], |row| row.get(0)).optional()?;
        let bytes = lz4.and_then(|it| lz4_flex::block::decompress_size_prepended(&it).ok());
        Ok(bytes.map(|bytes| Some(Content { bytes, kind: *kind })))
    }

    pub(crate) fn max_bytes(&self) -> u64 {
        self.max_bytes
    }

    /// The id of `root`, and the stamp and hash that each of its files was last seen with.
    pub(crate) fn remembered(&self, root: &Path) -> Result<(i64, Remembered)> {
        let db = self.db.lock();
        let id = db.query_row(
            "INSERT INTO roots (path, used) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET used = ?2 RETURNING id",
            params![root.to_string_lossy(), now()],
            |row| row.get(0),
        )?;
        let mut select = db.prepare(
            "SELECT path, stamp, hash FROM files JOIN blobs ON id = blob WHERE root = ?1",
        )?;
        let rows = select.query_map([id], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
        Ok((id, rows.collect::<Result<_, _>>()?))
    }

    /// Runs `work` in one transaction, and then makes room.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&Batch<'_>) -> Result<T>) -> Result<T> {
        let mut db = self.db.lock();
        let batch = Batch(db.transaction_with_behavior(TransactionBehavior::Immediate)?);
        let done = work(&batch)?;
        batch.shrink_to(self.max_bytes)?;
        batch.0.commit()?;
        Ok(done)
    }
}

pub(crate) struct Batch<'a>(Transaction<'a>);

impl Batch<'_> {
    pub fn put(&self, content: &Content) -> Result<(i64, Version)> {
        let hash = blake3::hash(&content.bytes).to_hex()[..HASH_CHARS].to_owned();
        let id = match self.touch(&hash)? {
            Some(id) => id,
            None => {
                let mut blob =
                    self.0.prepare_cached("INSERT INTO blobs (hash, used) VALUES (?1, ?2)")?;
                let id = blob.insert(params![hash, now()])?;
                let lz4 = lz4_flex::block::compress_prepend_size(&content.bytes);
                self.0
                    .prepare_cached("INSERT INTO contents VALUES (?1, ?2)")?
                    .execute(params![id, lz4])?;
                id
            }
        };
        Ok((id, Version::Kept { hash, kind: content.kind }))
    }

    pub fn touch(&self, hash: &str) -> Result<Option<i64>> {
        let mut update =
            self.0.prepare_cached("UPDATE blobs SET used = ?2 WHERE hash = ?1 RETURNING id")?;
        Ok(update.query_row(params![hash, now()], |row| row.get(0)).optional()?)
    }

    /// Notes the stamp and blob of a project's file, or forgets the file.
    pub fn remember(&self, root: i64, path: &str, seen: Option<(i64, i64)>) -> Result<()> {
        match seen {
            Some((stamp, blob)) => {
                (self.0.prepare_cached("REPLACE INTO files VALUES (?1, ?2, ?3, ?4)")?)
                    .execute(params![root, path, stamp, blob])
            }
            None => (self.0.prepare_cached("DELETE FROM files WHERE root = ?1 AND path = ?2")?)
                .execute(params![root, path]),
        }?;
        Ok(())
    }

    fn size(&self) -> Result<u64> {
        let select = "SELECT (page_count - freelist_count) * page_size
                      FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        Ok(self.0.prepare_cached(select)?.query_row([], |row| row.get::<_, i64>(0))? as u64)
    }

    fn shrink_to(&self, max_bytes: u64) -> Result<()> {
        if self.size()? <= max_bytes {
            return Ok(());
        }
        // The files of a project are in use whenever the project is.
        self.0.execute(
            "UPDATE blobs SET used = max(blobs.used, latest.used)
             FROM (SELECT blob, max(used) AS used FROM files JOIN roots ON id = root GROUP BY blob) AS latest
             WHERE id = latest.blob",
            [],
        )?;
        let mut oldest = self.0.prepare("SELECT id FROM blobs ORDER BY used, id")?;
        let oldest: Vec<i64> = oldest.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        // Well below the limit, so that this is rare.
        for id in oldest {
            if self.size()? <= max_bytes / 4 * 3 {
                break;
            }
            self.0.prepare_cached("DELETE FROM blobs WHERE id = ?1")?.execute([id])?;
        }
        self.0.execute("DELETE FROM files WHERE blob NOT IN (SELECT id FROM blobs)", [])?;
        Ok(())
    }
}
