//! The names of the files in a data folder.

use std::path::{Path, PathBuf};

use crate::os::files;
use crate::store::db::schema;
use crate::store::runs::replays;

pub const DB_FILE: &str = "blackthorn.db";
const WAL_FILE: &str = "blackthorn.db-wal";
pub const LOCK_FILE: &str = "lock";
pub const SUMMARY_FILE: &str = "summary";
/// The folder of a server's automatic backups.
pub const BACKUPS_FOLDER: &str = "backups";
/// The first of an SD card's two backups. It replays the live database's commits about once a second.
pub const MIRROR_FILE: &str = "backup-a.db";
/// The second of an SD card's two backups, which holds the world as it was when last opened.
pub const SNAPSHOT_FILE: &str = "backup-b.db";

/// The file name prefix of the database, its write-ahead log and journal, and its dated backups.
const DB_PREFIX: &str = "blackthorn";
/// The file name prefix of the numbered automatic backups, and of an SD card's two backups.
const BACKUP_PREFIX: &str = "backup-";
/// The file name prefix of a copy of the database as it was before a restore or a migration.
const BEFORE_PREFIX: &str = "before-";
const DAMAGED_PREFIX: &str = "damaged-";
const COPIED_IN_PREFIX: &str = "copied-in-";

/// Why a database file is renamed instead of being deleted or overwritten. The reason decides its new name.
#[derive(Clone, Copy)]
pub enum AsideReason {
    Damaged,
    /// Someone copied this file over the live database by hand.
    CopiedIn,
    /// A restored backup has replaced this database.
    Replaced,
}

impl AsideReason {
    pub fn file_name(self, number: u32) -> String {
        match self {
            Self::Damaged => format!("{DAMAGED_PREFIX}{number}.db"),
            Self::CopiedIn => format!("{COPIED_IN_PREFIX}{number}.db"),
            Self::Replaced => format!("{BEFORE_PREFIX}restore-{number}.db"),
        }
    }
}

/// One of a server's automatic backups.
pub struct NumberedBackup {
    pub number: u64,
    pub path: PathBuf,
}

/// Returns a server's automatic backups, oldest first. Other files in the folder are never counted or deleted.
pub fn list_numbered_backups(folder: &Path) -> Vec<NumberedBackup> {
    let parse = |path: PathBuf| {
        let number = path.file_stem()?.to_str()?.strip_prefix(BACKUP_PREFIX)?.parse().ok()?;
        (path == numbered_backup_path(folder, number)).then_some(NumberedBackup { number, path })
    };
    let mut backups: Vec<_> = files::list_dir(&folder.join(BACKUPS_FOLDER)).filter_map(parse).collect();
    backups.sort_by_key(|backup| backup.number);
    backups
}

pub fn numbered_backup_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(BACKUPS_FOLDER).join(format!("{BACKUP_PREFIX}{number:06}.db"))
}

pub fn pre_migration_path(folder: &Path, format: i64) -> PathBuf {
    folder.join(format!("{BEFORE_PREFIX}format-{format}.db"))
}

/// Returns every automatic backup in a data folder, valid or not.
pub fn list_backups(folder: &Path) -> Vec<PathBuf> {
    let upgrades = (2..=schema::FORMAT_VERSION).map(|format| pre_migration_path(folder, format));
    let named = upgrades.chain([SNAPSHOT_FILE, MIRROR_FILE].map(|name| folder.join(name))).filter(|path| path.exists());
    named.chain(list_numbered_backups(folder).into_iter().map(|backup| backup.path)).collect()
}

/// Returns whether a folder holds a world, or any file that a world leaves behind.
pub fn has_world(folder: &Path) -> bool {
    let is_world_file = |name: &str| {
        let is_a_copy = name.ends_with(".db") && starts_with_any(name, &[BEFORE_PREFIX, DAMAGED_PREFIX]);
        is_a_copy || [DB_FILE, WAL_FILE, SUMMARY_FILE].contains(&name)
    };
    files::list_dir(folder).any(|path| file_name(&path).is_some_and(is_world_file))
        || !list_backups(folder).is_empty()
        || replays::last_id(folder) > 0
}

/// Makes the world's files accessible only to their owner: every copy of the database holds the server's key, and the
/// replay of a match in progress holds the secret that its seed comes from.
pub fn make_private(folder: &Path) {
    const SUBFOLDERS: [&str; 2] = [BACKUPS_FOLDER, replays::FOLDER];
    let is_ours = |name: &str| {
        let prefixes = [DB_PREFIX, BACKUP_PREFIX, BEFORE_PREFIX, DAMAGED_PREFIX, COPIED_IN_PREFIX];
        let is_a_database = name.contains(".db") && starts_with_any(name, &prefixes);
        is_a_database || name == LOCK_FILE || SUBFOLDERS.contains(&name)
    };
    let ours = files::list_dir(folder).filter(|path| file_name(path).is_some_and(is_ours));
    let inner = SUBFOLDERS.into_iter().flat_map(|name| files::list_dir(&folder.join(name)));
    for path in ours.chain(inner) {
        files::make_private(&path);
    }
}

fn file_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

fn starts_with_any(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}
