//! The log: everything goes to a file in the data folder, and warnings to standard error as well.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::OFlags;
use tracing::Level;
use tracing_subscriber::fmt::writer::{BoxMakeWriter, MakeWriterExt};

/// A longer log is set aside at the next start, in place of the one before it.
const LONGEST: u64 = 256 * 1024;

/// A folder that cannot be written gets no log; [`crate::saves::Saves`] tells the player of it.
pub fn start(folder: &Path) {
    let path = folder.join("blackthorn.log");
    if fs::metadata(&path).is_ok_and(|log| log.len() > LONGEST) {
        // On FAT32 the replaced file's name must go before anything else writes that its space is free.
        let _ = fs::rename(&path, folder.join("blackthorn.old.log")).and_then(|()| File::open(folder)?.sync_all());
    }
    // Each line is synced, because a power cut after a file has grown unsynced can leave a FAT32 card read-only.
    let file = File::options().create(true).append(true).custom_flags(OFlags::SYNC.bits() as i32).open(path);
    let file = file.map_or_else(|_| BoxMakeWriter::new(io::sink), BoxMakeWriter::new);
    tracing_subscriber::fmt().with_writer(file.and(io::stderr.with_max_level(Level::WARN))).with_target(false).init();
    // On a handheld nobody sees standard error.
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
}
