//! The database file in a data folder: opening it, guarding it against damage, backing it up and restoring it.

pub mod archive;
pub(super) mod audit;
pub(super) mod backups;
pub(super) mod checksum;
mod hand_edits;
mod mirror;
mod position;
mod recovery;
pub mod restore;
pub(super) mod schema;
mod summary;

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail, ensure};
use game::content::Content;
use protocol::SecretKey;
use rusqlite::Connection;
use rustix::fs::OFlags;

use self::backups::Partial;
use self::mirror::Mirror;
use self::position::Position;
pub use self::recovery::Opening;
use self::summary::Summary;
use super::replays;
use super::tx::explain;
use crate::clock::{Calendar, Entropy, GameClock};
use crate::files::{self, suffixed};

const FILE: &str = "blackthorn.db";
const LOCK: &str = "lock";

/// The kind of storage that holds a world, which decides how damage is handled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// A server's disk. A damaged database is refused, and the owner must restore it.
    Disk,
    /// A handheld's SD card. Two backups are kept, and a damaged database is restored from one automatically.
    Card,
}

/// An open, audited and migrated data folder.
pub struct Database {
    pub(super) db: Connection,
    pub(super) folder: PathBuf,
    pub(super) medium: Medium,
    pub(super) calendar: Calendar,
    pub(super) clock: GameClock,
    key: SecretKey,
    opening: Opening,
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
    pub fn open(folder: &Path, medium: Medium, calendar: Calendar, entropy: &Entropy) -> Result<Self> {
        let (lock, path, today) = (lock(folder, medium)?, folder.join(FILE), calendar());
        make_private(folder);
        let cannot_write = |error: anyhow::Error| {
            let cause = error.downcast_ref().map_or_else(|| format!("{error:#}"), explain);
            anyhow!("cannot write to {}: {cause}", path.display())
        };
        let opening = recovery::prepare(folder, medium, today, entropy)?;
        upgrade(&path).map_err(cannot_write)?;
        let warn = |error: &anyhow::Error| tracing::error!("the world could not be backed up: {error:#}");
        let mirror = (medium == Medium::Card).then(|| Mirror::start(&path).inspect_err(warn).ok()).flatten();
        let db = connect(&path).map_err(cannot_write)?;
        let (key, clock) = db.query_row("SELECT server_key, game_time, wall_time FROM world", [], |row| {
            Ok((SecretKey(row.get(0)?), GameClock::resume(row.get(1)?, row.get(2)?, today)))
        })?;
        Ok(Self {
            db,
            folder: folder.into(),
            medium,
            calendar,
            clock,
            key,
            opening,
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

    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// Returns whether the path still leads to the open database and its write-ahead log, and nothing else has written
    /// to the file.
    pub(super) fn is_untouched(&self) -> bool {
        let path = self.folder.join(FILE);
        inodes(&path) == self.inodes && self.modified.is_some() && modified(&path) == self.modified
    }

    /// Returns whether a restart would find the open world intact on disk. This runs an audit unless the file is
    /// untouched.
    pub(super) fn is_on_disk(&self) -> bool {
        let path = self.folder.join(FILE);
        self.is_untouched()
            || inodes(&path) == self.inodes
                && backups::require_sound(&path, &path).is_ok()
                && Position::of_file(&path) == Position::of(&self.db).ok()
    }

    /// Records the file's current modification time as expected, since a commit may have changed it.
    pub(super) fn trust_file(&mut self) {
        self.modified = modified(&self.folder.join(FILE));
    }

    pub(super) fn doubt_file(&mut self) {
        self.modified = None;
    }

    /// Writes the open database back to its path after the file was removed or damaged, and reconnects to the new file.
    pub(super) fn save_again(&mut self) -> Result<()> {
        let path = self.folder.join(FILE);
        if !self.folder.join(LOCK).exists() {
            self.lock = lock(&self.folder, self.medium)?;
        }
        let copy = Partial::write(&self.db, &path)?;
        backups::require_sound(copy.path(), &path)?;
        if path.exists() {
            backups::set_aside(&path, if files::inode(&path) == self.inodes[0] { "damaged" } else { "copied-in" })?;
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
        Some(match self.medium {
            Medium::Disk => format!("{fault}; stop the server, and {}", recovery::advise(&self.folder)),
            Medium::Card => fault,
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
        let characters = match self.medium {
            Medium::Card => summary::holdings(&self.db, Some(content))?,
            Medium::Disk => Vec::new(),
        };
        Ok(Summary { position: Position::of(&self.db)?, is_closed, characters }.write(&self.folder)?)
    }
}

/// Returns whether a folder holds a world, or any file that a world leaves behind.
pub fn holds_a_world(folder: &Path) -> bool {
    let is_a_trace = |name: &str| {
        let is_a_copy = name.ends_with(".db") && ["before-", "damaged-"].iter().any(|start| name.starts_with(start));
        is_a_copy || [FILE, "blackthorn.db-wal", summary::SUMMARY].contains(&name)
    };
    files::list(folder).any(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_a_trace))
        || !backups::all(folder).is_empty()
        || replays::last_id(folder) > 0
}

/// Takes the data folder's exclusive lock. A missing folder is created private, since it will hold a key.
fn lock(folder: &Path, medium: Medium) -> Result<File> {
    let made = files::make_folder(folder);
    // Do not follow symlinks: root may be working in a folder where the service's user can create them.
    let no_links = OFlags::NOFOLLOW.bits() as i32;
    let open =
        |()| File::options().append(true).create(true).mode(0o600).custom_flags(no_links).open(folder.join(LOCK));
    let file = made.and_then(open).with_context(|| format!("cannot write to the folder {}", folder.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("{} is in use by another Blackthorn; close that one first", folder.display())
        }
        Err(TryLockError::Error(error)) if medium == Medium::Disk => {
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
        is_a_copy && name.contains(".db") || [backups::NUMBERED, replays::FOLDER, LOCK].contains(&name)
    };
    let ours = files::list(folder).filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_ours));
    let inner = [backups::NUMBERED, replays::FOLDER].into_iter().flat_map(|name| files::list(&folder.join(name)));
    ours.chain(inner).for_each(|path| files::make_private(&path));
}

/// Migrates an audited database, and leaves it closed, with an empty write-ahead log.
fn upgrade(path: &Path) -> Result<()> {
    let db = open_with_log(path)?;
    if schema::format(&db)? < Some(schema::FORMAT) {
        backups::copy(&db, &backups::before_format(path.parent().unwrap_or(path), schema::FORMAT))
            .context("cannot back the database up before upgrading it")?;
    }
    schema::upgrade(&db, schema::MIGRATIONS)?;
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
    drop(db);
    // Closing deleted the write-ahead log, so sync the directory.
    Ok(files::sync_names_beside(path)?)
}

/// Opens the writer's connection.
fn connect(path: &Path) -> Result<Connection> {
    let db = open_with_log(path)?;
    db.set_prepared_statement_cache_capacity(192);
    checksum::track(&db)?;
    // The write-ahead log was just created. Without this sync, a power cut on FAT32 could lose its directory entry, and
    // every commit with it.
    files::sync_names_beside(path)?;
    Ok(db)
}

fn open_with_log(path: &Path) -> Result<Connection> {
    let db = schema::open_writable(path)?;
    let journal: String = db.query_row("PRAGMA journal_mode = WAL", [], |row| row.get(0))?;
    ensure!(journal == "wal", "its folder cannot hold a write-ahead log");
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000;")?;
    Ok(db)
}

fn inodes(path: &Path) -> Inodes {
    [files::inode(path), files::inode(&suffixed(path, "-wal"))]
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}
