//! `check`, `backup` and `restore`, and the backups that a server makes by itself.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Result, bail};
use tokio::sync::watch;

use crate::meters;
use crate::store::archive;

/// How often it looks whether a backup is due, and how long it waits after one has failed.
const GLANCE: Duration = Duration::from_secs(20);
const SETBACK: Duration = Duration::from_secs(10 * 60);

/// The faults are printed, and the error counts them.
pub fn check(path: &Path) -> Result<String> {
    let audit = archive::check(path)?;
    if audit.faults.is_empty() {
        return Ok(format!("{} is sound ({audit}).\n", path.display()));
    }
    audit.faults.iter().for_each(|fault| println!("{fault}"));
    bail!("{} fails its check (faults: {}); restore a backup", path.display(), audit.faults.len())
}

pub fn back_up(folder: &Path, file: &Path) -> Result<String> {
    let audit = archive::back_up(folder, file)?;
    Ok(format!("Backed up to {} ({audit}). It holds the server's key, so keep it private.\n", file.display()))
}

pub fn restore(folder: &Path, file: &Path) -> Result<String> {
    let (audit, aside) = archive::restore(folder, file)?;
    let aside = aside.map(|aside| format!(" What was there is now {}.", aside.display())).unwrap_or_default();
    Ok(format!("Restored {} into {} ({audit}).{aside}\n", file.display(), folder.display()))
}

/// Never returns. It tells `trouble` why the last backup failed, if it did.
pub(super) async fn rotate(folder: PathBuf, every: Duration, kept: usize, trouble: watch::Sender<Option<String>>) {
    loop {
        let folder = folder.clone();
        let rotated = crate::chores::run(move || archive::rotate(&folder, every, kept)).await;
        let rotated = rotated.unwrap_or_else(|panic| Err(panic.into()));
        let failure = rotated.map(|made| meters::backed_up(made.duration_since(UNIX_EPOCH).unwrap_or_default())).err();
        let failure = failure.map(|error| format!("no backup could be made, and the older ones are kept: {error:#}"));
        failure.iter().for_each(|failure| tracing::error!("{failure}"));
        let rest = if failure.is_some() { SETBACK } else { GLANCE };
        trouble.send_replace(failure);
        tokio::time::sleep(rest).await;
    }
}
