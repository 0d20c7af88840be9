//! Opens a database: creates it, migrates it, or sets an unreadable one aside.

use std::fs::{self, DirBuilder, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode};

use crate::{Error, Result, at, now};

/// Creates a folder that only its owner can enter.
pub(crate) fn private_folder(dir: &Path) -> Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(dir).map_err(at(dir))
}

/// Opens `file` in `dir`, and says where an unreadable one was moved to. Each of `migrations`
/// brings the format one version on, and a released one never changes.
pub fn open_database(
    dir: &Path,
    file: &str,
    migrations: &[&str],
) -> Result<(Connection, Option<PathBuf>)> {
    private_folder(dir)?;

    // Switching to WAL and replacing the file are safe only for one process at a time.
    let gate = dir.join("open.lock");
    let _gate = File::create(&gate).and_then(|it| it.lock().map(|()| it)).map_err(at(&gate))?;

    let path = dir.join(file);
    match connect(&path, migrations) {
        Err(Error::Sqlite(error)) if is_garbage(&error) => {
            let aside = format!("unreadable-{}.db", now());
            for suffix in ["", "-wal", "-shm"] {
                let part = dir.join(format!("{file}{suffix}"));
                if part.exists() {
                    fs::rename(&part, dir.join(format!("{aside}{suffix}"))).map_err(at(&part))?;
                }
            }
            Ok((connect(&path, migrations)?, Some(dir.join(aside))))
        }
        opened => Ok((opened?, None)),
    }
}

fn is_garbage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

fn connect(path: &Path, migrations: &[&str]) -> Result<Connection> {
    let mut db = Connection::open(path)?;
    db.busy_timeout(Duration::from_secs(10))?;
    // Keeping the log file spares every start and exit a flush to disk.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;",
    )?;
    let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let pending = migrations.get(version as usize..).ok_or_else(|| Error::TooNew(path.into()))?;
    for (step, version) in pending.iter().zip(version + 1..) {
        let tx = db.transaction()?;
        tx.execute_batch(step)?;
        tx.pragma_update(None, "user_version", version)?;
        tx.commit()?;
    }
    Ok(db)
}
