//! An SD card's two backups, the mirror and the snapshot, which are updated incrementally.
//!
//! Once the live database has passed its audit at startup, both are made equal to it, by writing only the SQLite pages
//! (4 KiB blocks) that differ. The snapshot then stays as it is. The mirror replays each statement that the live
//! database commits, and keeps the result only if the two databases' checksums agree.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::os::files;
use crate::store::db::{checksum, schema};
use crate::store::folder::copies;
use crate::store::folder::layout::{MIRROR_FILE, SNAPSHOT_FILE};

/// SQLite's page size, and so the unit that is compared and written.
const PAGE_BYTES: usize = 4096;
/// The two bytes of SQLite's header that are 2 in WAL mode, and 1 in rollback-journal mode.
const JOURNAL_MODE_BYTES: std::ops::Range<usize> = 18..20;
/// The space preallocated for the mirror's journal, which is more than a commit usually needs.
const JOURNAL_BYTES: usize = 64 * PAGE_BYTES;

pub struct Mirror {
    db: Connection,
    path: PathBuf,
    inode: Option<(u64, u64)>,
}

impl Mirror {
    /// Updates both backups and opens the mirror. `live` must be audited and closed, with an empty write-ahead log.
    pub fn start(live: &Path) -> Result<Self> {
        let [snapshot, mirror] = [SNAPSHOT_FILE, MIRROR_FILE].map(|name| live.with_file_name(name));
        copies::remove_side_files(&snapshot)?;
        copy_changed_pages(live, &snapshot)?;
        clear_journal(&mirror)?;
        copy_changed_pages(live, &mirror)?;
        Self::open(mirror)
    }

    /// Rewrites the whole mirror after it has been damaged or removed.
    pub fn rebuild(live: &Connection, folder: &Path) -> Result<Self> {
        copies::copy(live, &folder.join(MIRROR_FILE))?;
        clear_journal(&folder.join(MIRROR_FILE))?;
        Self::open(folder.join(MIRROR_FILE))
    }

    fn open(path: PathBuf) -> Result<Self> {
        let db = schema::open_writable(&path)?;
        // `PERSIST` reuses the journal file at each commit. On FAT32, a power cut just after a file is deleted or
        // truncated can corrupt the SD card.
        db.execute_batch("PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL; PRAGMA cache_size = -128;")?;
        checksum::track(&db)?;
        Ok(Self { db, inode: files::inode(&path), path })
    }

    /// Replays the statements that `live` has committed since the last call. On an error the mirror is unchanged.
    pub fn apply(&self, statements: &[String], live: &Connection) -> Result<()> {
        ensure!(files::inode(&self.path) == self.inode, "it has been removed");
        let transaction = self.db.unchecked_transaction()?;
        for sql in statements {
            // One call to `next` is enough: SQLite makes all of a statement's changes in its first step, even if the
            // statement returns rows.
            self.db.prepare(sql)?.raw_query().next()?;
        }
        ensure!(checksum::read_all(&self.db)? == checksum::read_all(live)?, "it no longer matches the world");
        Ok(transaction.commit()?)
    }
}

/// Gives `database` an empty journal. Its space is allocated in advance, because on FAT32 a power cut while a file
/// grows can corrupt the SD card.
fn clear_journal(database: &Path) -> io::Result<()> {
    files::remove_if_present(&files::with_suffix(database, "-wal"))?;
    let journal = files::open_private(&files::with_suffix(database, "-journal"))?;
    let length = if journal.metadata()?.len() < JOURNAL_BYTES as u64 { JOURNAL_BYTES } else { PAGE_BYTES };
    journal.write_all_at(&vec![0; length], 0)?;
    journal.sync_all()
}

/// Makes `to` a copy of `from`, writing only the pages that differ. The copy's header is set to rollback-journal mode,
/// so that it needs no write-ahead log.
fn copy_changed_pages(from: &Path, to: &Path) -> io::Result<()> {
    let source = File::open(from)?;
    let target = files::open_private(to)?;
    let length = source.metadata()?.len();
    let mut wanted = [0; PAGE_BYTES];
    let mut found = [0; PAGE_BYTES];
    for offset in (0..length).step_by(PAGE_BYTES) {
        let size = (length - offset).min(PAGE_BYTES as u64) as usize;
        source.read_exact_at(&mut wanted[..size], offset)?;
        if offset == 0 {
            wanted[JOURNAL_MODE_BYTES].fill(1);
        }
        if target.read_exact_at(&mut found[..size], offset).is_err() || found[..size] != wanted[..size] {
            target.write_all_at(&wanted[..size], offset)?;
        }
    }
    target.set_len(length)?;
    target.sync_all()
}
