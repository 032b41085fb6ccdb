//! The `check`, `backup` and `restore` subcommands, and the server's automatic backups.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use parking_lot::Mutex;
use anyhow::{Result, bail};
use tokio::sync::watch;

use crate::store::Store;
use crate::store::backup::archive::{self, BackupSchedule};
use crate::store::backup::restore::{self, Restored};
use crate::{Entropy, metrics};

/// How often the server checks whether a backup is due.
const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// The delay after a failed backup.
const RETRY_INTERVAL: Duration = Duration::from_secs(10 * 60);

/// Audits a database. Prints any faults, and returns an error that counts them.
pub fn check(path: &Path) -> Result<String> {
    let audit = archive::check(path)?;
    if audit.faults.is_empty() {
        return Ok(format!("{} is sound ({audit}).\n", path.display()));
    }
    audit.faults.iter().for_each(|fault| println!("{fault}"));
    bail!("{} fails its check (faults: {}); restore a backup", path.display(), audit.faults.len())
}

pub fn back_up(folder: &Path, to: &Path) -> Result<String> {
    let (file, audit) = archive::back_up(folder, to)?;
    Ok(format!("Backed up to {} ({audit}). It holds the server's key, so keep it private.\n", file.display()))
}

pub fn restore(folder: &Path, file: &Path, other_world: bool) -> Result<String> {
    let entropy = Entropy::from_system().map_err(anyhow::Error::msg)?;
    let Restored { audit, aside, kept_sanctions } = restore::restore(folder, file, other_world, &entropy)?;
    let aside = aside.map(|aside| format!(" What was there is now {}.", aside.display())).unwrap_or_default();
    let sanctions = match kept_sanctions {
        true => "Bans, mutes and changed passwords still stand.",
        false => {
            "No later database of this world could be read. Any ban, mute or password reset since the backup is undone, \
             and devices that were logged out since may play again: give those orders again."
        }
    };
    let folder = std::path::absolute(folder)?;
    Ok(format!("Restored {} into {} ({audit}).{aside}\n{sanctions}\n", file.display(), folder.display()))
}

/// A server's automatic backups.
#[derive(Clone)]
pub(crate) struct AutomaticBackups {
    folder: PathBuf,
    schedule: BackupSchedule,
    /// The lock held during a backup, so that the backup at shutdown waits for one in progress.
    lock: Arc<Mutex<()>>,
}

impl AutomaticBackups {
    pub fn new(folder: &Path, interval: Duration, max_backups: usize) -> Self {
        Self { folder: folder.into(), schedule: BackupSchedule { interval, max_backups }, lock: Arc::default() }
    }

    /// Makes backups on schedule, and never returns. Publishes the last attempt's error, if any, to `last_error`.
    pub async fn run(self, store: Store, last_error: watch::Sender<Option<String>>) {
        loop {
            let failure = self.make_if_due(false).await;
            if failure.is_some() {
                store.check_file().await;
            }
            let pause = if failure.is_some() { RETRY_INTERVAL } else { POLL_INTERVAL };
            last_error.send_replace(failure);
            tokio::time::sleep(pause).await;
        }
    }

    /// Makes a backup if one is due. Returns the error message if it fails.
    pub async fn make_if_due(&self, is_stopping: bool) -> Option<String> {
        let Self { folder, schedule, lock } = self.clone();
        let rotate = move || {
            let _guard = lock.lock();
            schedule.rotate(&folder, is_stopping)
        };
        match crate::os::low_priority::run(rotate).await.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(made) => {
                metrics::backed_up(made.duration_since(UNIX_EPOCH).unwrap_or_default());
                None
            }
            Err(error) => {
                let failure = format!("no backup could be made, and the older ones are kept: {error:#}");
                tracing::error!("{failure}");
                Some(failure)
            }
        }
    }
}
