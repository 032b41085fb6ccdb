//! Replay files: one input log per run. They are written outside the database transaction, so a crash can cut one
//! short.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use protocol::RunId;

use crate::os::files;
use crate::store::db::tx::Tx;
use crate::store::error::Result;

pub(in crate::store) const FOLDER: &str = "replays";

fn path(tx: &Tx, run: RunId) -> PathBuf {
    tx.folder.join(FOLDER).join(format!("run-{}.replay", run.0))
}

/// Returns the highest run id that has a replay in the data folder, or 0.
pub(in crate::store) fn last_id(folder: &Path) -> i64 {
    let id = |path: PathBuf| path.file_stem()?.to_str()?.strip_prefix("run-")?.parse().ok();
    files::list_dir(&folder.join(FOLDER)).filter_map(id).max().unwrap_or(0)
}

/// Creates a replay file that only its owner can read, because the header holds the secret that the match's seed comes
/// from.
pub fn create(tx: &Tx, run: RunId, header: &[u8]) -> Result<()> {
    files::make_folder(&tx.folder.join(FOLDER))?;
    Ok(files::overwrite(&path(tx, run), header).map(drop)?)
}

/// Appends to a replay file. With `sync`, waits until the bytes are on the storage device.
pub fn append(tx: &Tx, run: RunId, bytes: &[u8], sync: bool) -> Result<()> {
    let file = files::append(&path(tx, run), bytes)?;
    if sync {
        file.sync_data()?;
    }
    Ok(())
}

pub fn read(tx: &Tx, run: RunId) -> Result<Vec<u8>> {
    Ok(fs::read(path(tx, run))?)
}

/// Truncates a replay to remove a partly written record, so that later appends can be read.
pub fn truncate(tx: &Tx, run: RunId, length: usize) -> Result<()> {
    let file = File::options().write(true).open(path(tx, run))?;
    Ok(file.set_len(length as u64).and_then(|()| file.sync_all())?)
}

/// Records the replay size of each ended run, and deletes the oldest replays until the rest fit in `max_bytes`.
pub fn prune(tx: &Tx, max_bytes: u64) -> Result<()> {
    let add = |bytes: i64| tx.value("UPDATE world SET replay_bytes = replay_bytes + ? RETURNING replay_bytes", [bytes]);
    let mut total: i64 = tx.value("SELECT replay_bytes FROM world", [])?;
    for run in tx.rows("SELECT id FROM runs WHERE replay_bytes IS NULL AND state <> 'open'", [], |row| row.get("id"))? {
        let bytes = fs::metadata(path(tx, RunId(run))).map_or(0, |file| file.len().cast_signed());
        tx.execute("UPDATE runs SET replay_bytes = ? WHERE id = ?", [bytes, run])?;
        total = add(bytes)?;
    }
    while total.cast_unsigned() > max_bytes {
        let sql = "SELECT id, replay_bytes FROM runs WHERE replay_bytes > 0 ORDER BY id LIMIT 1";
        let (run, bytes): (i64, i64) = tx.row(sql, [], |row| Ok((row.get("id")?, row.get("replay_bytes")?)))?;
        files::remove_if_present(&path(tx, RunId(run)))?;
        tx.execute("UPDATE runs SET replay_bytes = 0 WHERE id = ?", [run])?;
        total = add(-bytes)?;
    }
    Ok(())
}
