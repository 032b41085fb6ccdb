//! `Database`: opening a data folder, and guarding the open database file against damage.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, ensure};
use game::content::Content;
use protocol::SecretKey;
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::os::clock::{GameClock, WallClock};
use crate::os::entropy::Entropy;
use crate::os::files::{self, with_suffix};
use crate::store::backup::mirror::Mirror;
use crate::store::backup::recovery::{self, OpenOutcome};
use crate::store::db::columns::scalar;
use crate::store::db::{checksum, schema};
use crate::store::error::describe_error;
use crate::store::folder::audit;
use crate::store::folder::copies::{self, TempDatabase};
use crate::store::folder::layout::{self, AsideReason, DB_FILE, LOCK_FILE};
use crate::store::folder::lock::{StorageKind, lock};
use crate::store::folder::position::CommitPosition;
use crate::store::folder::summary::{self, Summary};

/// The number of prepared statements that the writer's connection keeps.
const STATEMENT_CACHE_CAPACITY: usize = 192;

/// An open, audited and migrated data folder.
pub struct Database {
    pub(in crate::store) db: Connection,
    pub(super) folder: PathBuf,
    storage: StorageKind,
    pub(super) wall_clock: WallClock,
    pub(super) clock: GameClock,
    key: SecretKey,
    open_outcome: OpenOutcome,
    /// The inodes of the database and its write-ahead log when they were opened.
    inodes: Inodes,
    /// The file's modification time after this connection's last write. `None` forces an audit of the file before the
    /// next write.
    modified_at: Option<SystemTime>,
    /// The mirror backup. `None` on a server's disk, and on an SD card if the mirror could not be written.
    mirror: Option<Mirror>,
    lock: File,
}

/// The device and inode numbers of a database's files, or `None` for a missing file.
#[derive(PartialEq, Eq)]
struct Inodes {
    database: Option<(u64, u64)>,
    write_ahead_log: Option<(u64, u64)>,
}

impl Database {
    pub fn open(folder: &Path, storage: StorageKind, wall_clock: WallClock, entropy: &Entropy) -> Result<Self> {
        let lock = lock(folder, storage)?;
        let path = folder.join(DB_FILE);
        let wall_time = wall_clock();
        layout::make_private(folder);
        let cannot_write = |error: anyhow::Error| {
            let cause = error.downcast_ref().map_or_else(|| format!("{error:#}"), describe_error);
            anyhow!("cannot write to {}: {cause}", path.display())
        };
        let open_outcome = recovery::create_or_recover(folder, storage, wall_time, entropy)?;
        upgrade(&path).map_err(cannot_write)?;
        let mirror = match storage {
            StorageKind::SdCard => mirror_or_log(Mirror::start(&path)),
            StorageKind::Disk => None,
        };
        let db = connect(&path).map_err(cannot_write)?;
        let (key, clock) = db.query_row("SELECT server_key, game_time, wall_time FROM world", [], |row| {
            let clock = GameClock::resume(row.get("game_time")?, row.get("wall_time")?, wall_time);
            Ok((SecretKey(row.get("server_key")?), clock))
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
            modified_at: modified_time(&path),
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
        inodes(&path) == self.inodes && self.modified_at.is_some() && modified_time(&path) == self.modified_at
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
        self.modified_at = modified_time(&self.folder.join(DB_FILE));
    }

    pub(super) fn mark_file_suspect(&mut self) {
        self.modified_at = None;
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
            let is_same_file = files::inode(&path) == self.inodes.database;
            copies::set_aside(&path, if is_same_file { AsideReason::Damaged } else { AsideReason::CopiedIn })?;
        }
        // On closing, SQLite checkpoints and then deletes the write-ahead log by name. Stop the old connection doing
        // so, because by then that name belongs to the new connection's log.
        self.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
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

    /// Returns whether there is a mirror backup, and so whether each commit's statements must be passed to
    /// [`Self::update_mirror`].
    pub(super) fn is_mirrored(&self) -> bool {
        self.mirror.is_some()
    }

    /// Replays `statements` on the SD card's mirror backup. If that fails, audits the open database, and rebuilds the
    /// mirror if the audit passes. Returns the audit's first fault if it does not.
    pub(super) fn update_mirror(&mut self, statements: &[String]) -> Option<String> {
        let error = self.mirror.as_ref()?.apply(statements, &self.db).err()?;
        tracing::warn!("the world's backup could not be updated: {error:#}");
        self.mirror = None;
        let damage = self.find_damage();
        if damage.is_none() {
            self.mirror = mirror_or_log(Mirror::rebuild(&self.db, &self.folder));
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

/// Returns the mirror, or logs why it could not be made. The world can be played without one.
fn mirror_or_log(mirror: Result<Mirror>) -> Option<Mirror> {
    mirror.inspect_err(|error| tracing::error!("the world could not be backed up: {error:#}")).ok()
}

/// Migrates an audited database, backing it up first if its format is older. Leaves it closed, with an empty
/// write-ahead log.
fn upgrade(path: &Path) -> Result<()> {
    let db = open_in_wal_mode(path)?;
    if schema::format_version(&db)? < Some(schema::FORMAT_VERSION) {
        copies::copy(&db, &layout::pre_migration_path(path.parent().unwrap_or(path), schema::FORMAT_VERSION))
            .context("cannot back the database up before upgrading it")?;
    }
    schema::upgrade(&db, schema::MIGRATIONS)?;
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
    drop(db);
    // Closing deleted the write-ahead log. Sync the directory, because on FAT32 a power cut after an unsynced deletion
    // can corrupt the SD card.
    Ok(files::sync_parent_dir(path)?)
}

/// Opens the writer's connection.
fn connect(path: &Path) -> Result<Connection> {
    let db = open_in_wal_mode(path)?;
    db.set_prepared_statement_cache_capacity(STATEMENT_CACHE_CAPACITY);
    // Otherwise SQLite compiles a cached statement again whenever a parameter might change its plan.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    checksum::track(&db)?;
    // The write-ahead log was just created. Without this sync, a power cut on FAT32 could lose its directory entry, and
    // every commit with it.
    files::sync_parent_dir(path)?;
    Ok(db)
}

fn open_in_wal_mode(path: &Path) -> Result<Connection> {
    let db = schema::open_writable(path)?;
    let journal: String = db.query_row("PRAGMA journal_mode = WAL", [], scalar)?;
    ensure!(journal == "wal", "its folder cannot hold a write-ahead log");
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000;")?;
    Ok(db)
}

fn inodes(path: &Path) -> Inodes {
    Inodes { database: files::inode(path), write_ahead_log: files::inode(&with_suffix(path, "-wal")) }
}

fn modified_time(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
