//! What keeps a FAT32 card sound when the power goes.
//!
//! Syncing any file writes the card's whole table of free space, but not other files' names. A file that has been
//! deleted or shortened, and not synced at once, can thus come back pointing at free space. Linux answers that by making
//! the card read-only.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

pub(super) fn remove(file: &Path) -> io::Result<()> {
    fs::remove_file(file).and_then(|()| sync_names_beside(file))
}

/// Writes the list of names in the folder that `file` is or was in.
pub(super) fn sync_names_beside(file: &Path) -> io::Result<()> {
    let file = std::path::absolute(file)?;
    File::open(file.parent().unwrap_or(&file))?.sync_all()
}

/// Makes a private folder if it is missing. Until a new one's name is written, all that is synced inside it can be lost.
pub fn make_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    Ok(rustix::fs::syncfs(File::open(folder)?)?)
}
