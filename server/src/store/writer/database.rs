//! The database file in a data folder: opening it, guarding it against damage, backing it up and restoring it.

pub(super) mod audit;
pub(super) mod checksum;
pub(crate) mod columns;
pub(crate) mod hand_edits;
pub mod idempotency;
pub(crate) mod position;
pub(super) mod schema;
pub(crate) mod summary;
pub(crate) mod tx;
pub(crate) mod writer;

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use game::content::Content;
use protocol::SecretKey;
use rusqlite::Connection;
use rustix::fs::OFlags;

use self::position::CommitPosition;
use self::summary::Summary;
use super::backup::copies::TempDatabase;
use super::backup::mirror::Mirror;
pub use super::backup::recovery::OpenOutcome;
use super::backup::{copies, recovery};
use super::db::tx::describe_error;
use super::runs::replays;
use crate::os::clock::{Entropy, GameClock, WallClock};
use crate::os::files::{self, with_suffix};

pub(crate) const DB_FILE: &str = "blackthorn.db";
pub(crate) const LOCK_FILE: &str = "lock";

/// The kind of storage that holds a world, which decides how damage is handled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageKind {
    /// A server's disk. A damaged database is refused, and the owner must restore it.
    Disk,
    /// A handheld's SD card. Two backups are kept, and a damaged database is restored from one automatically.
    SdCard,
}

/// An open, audited and migrated data folder.
pub struct Database {
    pub(super) db: Connection,
    pub(super) folder: PathBuf,
    pub(super) storage: StorageKind,
    pub(super) wall_clock: WallClock,
    pub(super) clock: GameClock,
    key: SecretKey,
    open_outcome: OpenOutcome,
    /// The inodes of the database and its write-ahead log when they were opened.
    inodes: Inodes,
    /// The file's modification time after this connection's last write. `None` if the file must be audited.
    modified: Option<SystemTime>,
    /// The mirror backup. `None` on a server, and on an SD card that has no room for one.
    mirror: Option<Mirror>,
    lock: File,
}

type Inodes = [Option<(u64, u64)>; 2];

impl Database {
    pub fn open(folder: &Path, storage: StorageKind, wall_clock: WallClock, entropy: &Entropy) -> Result<Self> {
        let (lock, path, wall_time) = (lock(folder, storage)?, folder.join(DB_FILE), wall_clock());
        make_private(folder);
        let cannot_write = |error: anyhow::Error| {
            let cause = error.downcast_ref().map_or_else(|| format!("{error:#}"), describe_error);
            anyhow!("cannot write to {}: {cause}", path.display())
        };
        let open_outcome = recovery::prepare(folder, storage, wall_time, entropy)?;
        upgrade(&path).map_err(cannot_write)?;
        let warn = |error: &anyhow::Error| tracing::error!("the world could not be backed up: {error:#}");
        let mirror = (storage == StorageKind::SdCard).then(|| Mirror::start(&path).inspect_err(warn).ok()).flatten();
        let db = connect(&path).map_err(cannot_write)?;
        let (key, clock) = db.query_row("SELECT server_key, game_time, wall_time FROM world", [], |row| {
            Ok((SecretKey(row.get(0)?), GameClock::resume(row.get(1)?, row.get(2)?, wall_time)))
        })?;
        Ok(Self {
            db,
            folder: folder.into(),
            storage,
            wall_clock,
            clock,
            key,
            open_outcome,
            inodes: inodes(&path),
            modified: modified(&path),
            mirror,
            lock,
        })
    }

    /// Returns the server's identity key. It is stored in the database, so every backup has it.
    pub fn key(&self) -> &SecretKey {
        &self.key
    }

    pub fn open_outcome(&self) -> &OpenOutcome {
        &self.open_outcome
    }

    /// Returns whether the path still leads to the open database and its write-ahead log, and nothing else has written
    /// to the file.
    pub(super) fn is_untouched(&self) -> bool {
        let path = self.folder.join(DB_FILE);
        inodes(&path) == self.inodes && self.modified.is_some() && modified(&path) == self.modified
    }

    /// Returns whether a restart would find the open world intact on disk. This runs an audit unless the file is
    /// untouched.
    pub(super) fn is_intact_on_disk(&self) -> bool {
        let path = self.folder.join(DB_FILE);
        self.is_untouched()
            || inodes(&path) == self.inodes
                && copies::verify(&path, &path).is_ok()
                && CommitPosition::of_file(&path) == CommitPosition::of(&self.db).ok()
    }

    /// Records the file's current modification time as expected, since a commit may have changed it.
    pub(super) fn mark_file_trusted(&mut self) {
        self.modified = modified(&self.folder.join(DB_FILE));
    }

    pub(super) fn mark_file_suspect(&mut self) {
        self.modified = None;
    }

    /// Writes the open database back to its path after the file was removed or damaged, and reconnects to the new file.
    pub(super) fn rewrite_file(&mut self) -> Result<()> {
        let path = self.folder.join(DB_FILE);
        if !self.folder.join(LOCK_FILE).exists() {
            self.lock = lock(&self.folder, self.storage)?;
        }
        let copy = TempDatabase::copy_of(&self.db, &path)?;
        copies::verify(copy.path(), &path)?;
        if path.exists() {
            copies::set_aside(&path, if files::inode(&path) == self.inodes[0] { "damaged" } else { "copied-in" })?;
        }
        // The old connection must not delete the write-ahead log by name when it closes: that may be the new
        // connection's log.
        self.db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        copy.install(&path)?;
        self.db = connect(&path)?;
        self.inodes = inodes(&path);
        Ok(())
    }

    /// Audits the open database. Returns the first fault, if any, with recovery advice on a server.
    pub(super) fn find_damage(&self) -> Option<String> {
        let fault = audit::audit(&self.db).ok()?.faults.into_iter().next()?;
        Some(match self.storage {
            StorageKind::Disk => format!("{fault}; stop the server, and {}", recovery::recovery_advice(&self.folder)),
            StorageKind::SdCard => fault,
        })
    }

    /// Returns whether the statements of each commit must be passed to [`Self::update_mirror`].
    pub(super) fn is_mirrored(&self) -> bool {
        self.mirror.is_some()
    }

    /// Brings the SD card's mirror up to date. Returns the fault if that fails because the world is damaged.
    pub(super) fn update_mirror(&mut self, statements: &[String]) -> Option<String> {
        let error = self.mirror.as_ref()?.apply(statements, &self.db).err()?;
        tracing::warn!("the world's backup could not be updated: {error:#}");
        self.mirror = None;
        let damage = self.find_damage();
        if damage.is_none() {
            let warn = |error: &anyhow::Error| tracing::error!("the world could not be backed up: {error:#}");
            self.mirror = Mirror::rebuild(&self.db, &self.folder).inspect_err(warn).ok();
        }
        damage
    }

    /// Writes the summary file, and returns it so that the caller can sync it.
    pub(super) fn write_summary(&self, content: &Content, is_closed: bool) -> Result<File> {
        let characters = match self.storage {
            StorageKind::SdCard => summary::holdings(&self.db, Some(content))?,
            StorageKind::Disk => Vec::new(),
        };
        Ok(Summary { position: CommitPosition::of(&self.db)?, is_closed, characters }.write(&self.folder)?)
    }
}

/// Returns whether a folder holds a world, or any file that a world leaves behind.
pub fn has_world(folder: &Path) -> bool {
    let is_world_file = |name: &str| {
        let is_a_copy = name.ends_with(".db") && ["before-", "damaged-"].iter().any(|start| name.starts_with(start));
        is_a_copy || [DB_FILE, "blackthorn.db-wal", summary::SUMMARY_FILE].contains(&name)
    };
    files::list_dir(folder).any(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_world_file))
        || !copies::list_all(folder).is_empty()
        || replays::last_id(folder) > 0
}

/// Takes the data folder's exclusive lock. A missing folder is created private, since it will hold a key.
pub(crate) fn lock(folder: &Path, storage: StorageKind) -> Result<File> {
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

/// Makes the world's files private: every copy of the database holds the server's key, and the replay of a match in
/// progress holds its secret.
fn make_private(folder: &Path) {
    let is_ours = |name: &str| {
        let is_a_copy =
            ["blackthorn", "backup-", "before-", "damaged-", "copied-in-"].iter().any(|it| name.starts_with(it));
        is_a_copy && name.contains(".db") || [copies::NUMBERED_FOLDER, replays::FOLDER, LOCK_FILE].contains(&name)
    };
    let ours =
        files::list_dir(folder).filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_ours));
    let inner =
        [copies::NUMBERED_FOLDER, replays::FOLDER].into_iter().flat_map(|name| files::list_dir(&folder.join(name)));
    ours.chain(inner).for_each(|path| files::make_private(&path));
}

/// Migrates an audited database, and leaves it closed, with an empty write-ahead log.
fn upgrade(path: &Path) -> Result<()> {
    let db = open_in_wal_mode(path)?;
    if schema::format(&db)? < Some(schema::FORMAT) {
        copies::copy(&db, &copies::pre_migration_path(path.parent().unwrap_or(path), schema::FORMAT))
            .context("cannot back the database up before upgrading it")?;
    }
    schema::upgrade(&db, schema::MIGRATIONS)?;
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
    drop(db);
    // Closing deleted the write-ahead log, so sync the directory.
    Ok(files::sync_parent_dir(path)?)
}

/// Opens the writer's connection.
fn connect(path: &Path) -> Result<Connection> {
    let db = open_in_wal_mode(path)?;
    db.set_prepared_statement_cache_capacity(192);
    checksum::track(&db)?;
    // The write-ahead log was just created. Without this sync, a power cut on FAT32 could lose its directory entry, and
    // every commit with it.
    files::sync_parent_dir(path)?;
    Ok(db)
}

fn open_in_wal_mode(path: &Path) -> Result<Connection> {
    let db = schema::open_writable(path)?;
    let journal: String = db.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    ensure!(journal == "wal", "its folder cannot hold a write-ahead log");
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000;")?;
    Ok(db)
}

fn inodes(path: &Path) -> Inodes {
    [files::inode(path), files::inode(&with_suffix(path, "-wal"))]
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
