//! Copies of the database. A world on a memory card keeps two, so that one is whole whenever the power goes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};

const NAMES: [&str; 2] = ["backup-a.db", "backup-b.db"];

/// Writes a self-contained copy of `db`, and checks it.
pub(super) fn copy(db: &Connection, to: &Path) -> Result<()> {
    if to.exists() {
        fs::remove_file(to)?;
    }
    db.execute("VACUUM INTO ?", [to.to_str().context("the folder's name is not UTF-8")?])?;
    File::open(to)?.sync_all()?;
    generation(to).map(drop)
}

/// Replaces the older of the two backups, or a damaged one.
pub(super) fn rotate(db: &Connection, folder: &Path) -> Result<()> {
    let [(_, older), _] = by_age(folder);
    copy(db, &older)
}

/// The newest backup that passes its check.
pub(super) fn newest(folder: &Path) -> Option<PathBuf> {
    let [_, (generation, path)] = by_age(folder);
    generation.map(|_| path)
}

fn by_age(folder: &Path) -> [(Option<i64>, PathBuf); 2] {
    let mut backups = NAMES.map(|name| folder.join(name)).map(|path| (generation(&path).ok(), path));
    backups.sort();
    backups
}

fn generation(path: &Path) -> Result<i64> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let verdict: String = db.query_row("PRAGMA integrity_check", [], |row| row.get(0))?;
    ensure!(verdict == "ok", "{} is damaged: {verdict}", path.display());
    Ok(db.query_row("SELECT generation FROM world", [], |row| row.get(0))?)
}
