//! The input logs, a file a run. They are not part of a transaction: a log may end early, and then so does its replay.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::RunId;
use super::tx::{Result, Tx};

fn path(tx: &Tx, run: RunId) -> PathBuf {
    tx.folder.join("replays").join(format!("run-{}.replay", run.0))
}

pub fn create(tx: &Tx, run: RunId, header: &[u8]) -> Result<()> {
    fs::create_dir_all(tx.folder.join("replays"))?;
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
    Ok(File::options().write(true).open(path(tx, run))?.set_len(length as u64)?)
}
