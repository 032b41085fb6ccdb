//! The data folder's lock, which keeps a second process out.

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail};
use rustix::fs::OFlags;

use super::layout::LOCK_FILE;
use crate::os::files;

/// The kind of storage that holds a world, which decides how damage is handled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageKind {
    /// A server's disk. A damaged database is refused, and the owner must restore it.
    Disk,
    /// A handheld's SD card. Two backups are kept, and a damaged database is restored from one automatically.
    SdCard,
}

/// Takes the data folder's exclusive lock. A missing folder is created with access for its owner only, since it will
/// hold the server's key.
pub fn lock(folder: &Path, storage: StorageKind) -> Result<File> {
    let made = files::make_folder(folder);
    // Do not follow symlinks: root may be working in a folder where the service's user can create them.
    let no_links = OFlags::NOFOLLOW.bits() as i32;
    let open =
        |()| File::options().append(true).create(true).mode(0o600).custom_flags(no_links).open(folder.join(LOCK_FILE));
    let file = made.and_then(open).with_context(|| format!("cannot write to the folder {}", folder.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("{} is in use by another Blackthorn; close that one first", folder.display())
        }
        Err(TryLockError::Error(error)) if storage == StorageKind::Disk => {
            bail!("cannot lock {}: {error}; keep the data on a local disk", folder.display())
        }
        // An SD card's file system may not support locks, and a handheld runs one game at a time.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
