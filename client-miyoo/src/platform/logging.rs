//! Logging: everything goes to a file in the data folder, and warnings also go to standard error.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use server::os::files;
use tracing::Level;
use tracing_subscriber::fmt::writer::{BoxMakeWriter, MakeWriterExt};

pub(super) const LOG_FILE: &str = "blackthorn.log";
/// A log larger than this is rotated at the next start, replacing the previous old log.
const MAX_LOG_BYTES: u64 = 256 * 1024;

/// Starts logging. An unwritable folder gets no log file; [`crate::saves::Saves`] reports that to the player.
pub fn start(folder: &Path) {
    let _ = files::make_folder(folder);
    let path = folder.join(LOG_FILE);
    if fs::metadata(&path).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
        // Sync the folder, so that the replaced log's entry is gone before any write marks its space as free. Otherwise
        // a power cut could leave a FAT32 card read-only.
        let _ = fs::rename(&path, folder.join("blackthorn.old.log")).and_then(|()| File::open(folder)?.sync_all());
    }
    let file = match files::open_private(&path) {
        Ok(_) => BoxMakeWriter::new(move || LogFile(path.clone())),
        Err(_) => BoxMakeWriter::new(io::sink),
    };
    tracing_subscriber::fmt().with_writer(file.and(io::stderr.with_max_level(Level::WARN))).with_target(false).init();
    // Panics go to the log, since standard error is not visible on a handheld.
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
}

/// Syncs each line, because a power cut after a file has grown unsynced can leave a FAT32 card read-only.
struct LogFile(PathBuf);

impl io::Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        files::append(&self.0, line)?.sync_all().map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
