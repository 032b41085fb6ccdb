//! The input logs, a file a run. They are not part of a transaction: a log may end early, and then so does its replay.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::tx::{Result, Tx};
use super::{RunId, fat};

fn path(tx: &Tx, run: RunId) -> PathBuf {
    tx.folder.join("replays").join(format!("run-{}.replay", run.0))
}

pub fn create(tx: &Tx, run: RunId, header: &[u8]) -> Result<()> {
    fat::make_folder(&tx.folder.join("replays"))?;
    Ok(fs::write(path(tx, run), header)?)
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
        match fat::remove(&path(tx, RunId(run))) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(error.into()),
            _ => tx.run("UPDATE runs SET replay_bytes = 0 WHERE id = ?", [run])?,
        };
        total = add(-bytes)?;
    }
    Ok(())
}
