//! The serving process's automatic backups.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::os::low_priority;
use crate::runtime::metrics;
use crate::store::Store;
use crate::store::backup::archive::BackupSchedule;

/// How often the server checks whether a backup is due.
const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// The delay after a failed backup.
const RETRY_INTERVAL: Duration = Duration::from_secs(10 * 60);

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

    /// Makes a backup if the world has changed since the last one. Unless `is_stopping`, it does so only when a backup
    /// is due. Returns the error message if the backup fails.
    pub async fn make_if_due(&self, is_stopping: bool) -> Option<String> {
        let Self { folder, schedule, lock } = self.clone();
        let rotate = move || {
            let _guard = lock.lock();
            schedule.rotate(&folder, is_stopping)
        };
        match low_priority::run(rotate).await.unwrap_or_else(|panic| Err(panic.into())) {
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
