//! What keeps a FAT32 card sound when the power goes.
//!
//! Syncing any file writes the card's whole table of free space, but not other files' names. A file that has been
//! deleted or shortened, and not synced at once, can thus come back pointing at free space. Linux answers that by making
//! the card read-only.

use std::fs::{self, File};
use std::io;
use std::path::Path;

pub(super) fn remove(file: &Path) -> io::Result<()> {
    fs::remove_file(file).and_then(|()| sync_names_beside(file))
}

/// Writes the list of names in the folder that `file` is or was in.
pub(super) fn sync_names_beside(file: &Path) -> io::Result<()> {
    let file = std::path::absolute(file)?;
    File::open(file.parent().unwrap_or(&file))?.sync_all()
}
