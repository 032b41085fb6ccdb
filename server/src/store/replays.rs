//! The input logs, a file a run. They are not part of a transaction: a log may end early, and then so does its replay.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::RunId;
use super::tx::{Result, Tx};
use crate::files;

pub(super) const FOLDER: &str = "replays";

fn path(tx: &Tx, run: RunId) -> PathBuf {
    tx.folder.join(FOLDER).join(format!("run-{}.replay", run.0))
}

/// The highest run id that has a replay in the data folder, or 0.
pub(super) fn last_id(folder: &Path) -> i64 {
    let id = |path: PathBuf| path.file_stem()?.to_str()?.strip_prefix("run-")?.parse().ok();
    files::list(&folder.join(FOLDER)).filter_map(id).max().unwrap_or(0)
}

/// The file is private, because the header holds the match's secret.
pub fn create(tx: &Tx, run: RunId, header: &[u8]) -> Result<()> {
    files::make_folder(&tx.folder.join(FOLDER))?;
    Ok(files::overwrite(&path(tx, run), header).map(drop)?)
}

/// With `sync`, it waits until the card has the bytes.
pub fn append(tx: &Tx, run: RunId, bytes: &[u8], sync: bool) -> Result<()> {
    let mut file = File::options().append(true).open(path(tx, run))?;
    file.write_all(bytes)?;
    Ok(if sync { file.sync_data() } else { Ok(()) }?)
}

pub fn read(tx: &Tx, run: RunId) -> Result<Vec<u8>> {
    Ok(fs::read(path(tx, run))?)
}

/// Cuts off a torn end, so that what is appended next can be read.
pub fn truncate(tx: &Tx, run: RunId, length: usize) -> Result<()> {
    let file = File::options().write(true).open(path(tx, run))?;
    Ok(file.set_len(length as u64).and_then(|()| file.sync_all())?)
}

/// Notes the size of each run that has ended, and deletes the oldest replays until the rest fit in `most` bytes.
pub fn prune(tx: &Tx, most: u64) -> Result<()> {
    let add = |bytes: i64| {
        tx.row("UPDATE world SET replay_bytes = replay_bytes + ? RETURNING replay_bytes", [bytes], |row| row.get(0))
    };
    let mut total: i64 = tx.row("SELECT replay_bytes FROM world", [], |row| row.get(0))?;
    for run in tx.rows("SELECT id FROM runs WHERE replay_bytes IS NULL AND state <> 'open'", [], |row| row.get(0))? {
        let bytes = fs::metadata(path(tx, RunId(run))).map_or(0, |file| file.len().cast_signed());
        tx.run("UPDATE runs SET replay_bytes = ? WHERE id = ?", [bytes, run])?;
        total = add(bytes)?;
    }
    while total.cast_unsigned() > most {
        let sql = "SELECT id, replay_bytes FROM runs WHERE replay_bytes > 0 ORDER BY id LIMIT 1";
        let (run, bytes): (i64, i64) = tx.row(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        files::remove_if_present(&path(tx, RunId(run)))?;
        tx.run("UPDATE runs SET replay_bytes = 0 WHERE id = ?", [run])?;
        total = add(-bytes)?;
    }
    Ok(())
}
