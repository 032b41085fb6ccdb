//! Copies of the database. A world on a memory card keeps two, so that one is whole whenever the power goes; a server
//! keeps a numbered shelf.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::{Connection, OpenFlags};

use super::fat;
use super::tx::explain;

const SHELF: &str = "backups";
const NAMES: [&str; 2] = ["backup-a.db", "backup-b.db"];

/// Writes a self-contained copy of `db`, and checks it.
pub(super) fn copy(db: &Connection, to: &Path) -> Result<()> {
    if to.exists() {
        fat::remove(to)?;
    }
    let name = std::path::absolute(to)?;
    let name = name.to_str().context("the folder's name is not UTF-8")?;
    db.execute("VACUUM INTO ?", [name]).map_err(|error| anyhow!(explain(&error)))?;
    // SQLite has just deleted a journal.
    fat::sync_names_beside(to)?;
    File::open(to)?.sync_all()?;
    checked(to).map(drop)
}

/// A server's automatic backups with their numbers, oldest first. Other files there are not ours to count or delete.
pub(super) fn shelved(folder: &Path) -> Vec<(u64, PathBuf)> {
    let number = |path: &Path| path.file_stem()?.to_str()?.strip_prefix("backup-")?.parse().ok();
    let paths = fs::read_dir(folder.join(SHELF)).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut shelf: Vec<_> = paths.filter_map(|path| Some((number(&path)?, path))).collect();
    shelf.retain(|(number, path)| *path == shelf_place(folder, *number));
    shelf.sort();
    shelf
}

pub(super) fn shelf_place(folder: &Path, number: u64) -> PathBuf {
    folder.join(SHELF).join(format!("backup-{number:06}.db"))
}

/// How many commits have changed the world.
pub(super) fn generation(db: &Connection) -> Option<i64> {
    db.query_row("SELECT generation FROM world", [], |row| row.get(0)).ok()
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
    let mut backups = NAMES.map(|name| folder.join(name)).map(|path| (checked(&path).ok(), path));
    backups.sort();
    backups
}

/// The generation of a backup that is sound.
fn checked(path: &Path) -> Result<i64> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let verdict: String = db.query_row("PRAGMA integrity_check", [], |row| row.get(0))?;
    ensure!(verdict == "ok", "{} is damaged: {verdict}", path.display());
    generation(&db).with_context(|| format!("{} holds no world", path.display()))
}
