//! Backup files: their names in a data folder, and how a copy is written, verified and installed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::Connection;

use crate::os::files::{self, with_suffix};
use crate::store::db::audit::{self, Audit};
use crate::store::db::schema;
use crate::store::db::tx::describe_error;

/// The folder of a server's automatic backups.
pub const NUMBERED_FOLDER: &str = "backups";
/// The first of an SD card's two backups, which follows every commit.
pub const MIRROR_FILE: &str = "backup-a.db";
/// The second of an SD card's two backups, which holds the world as it was when last opened.
pub const SNAPSHOT_FILE: &str = "backup-b.db";
/// The suffixes of the files that SQLite keeps beside a database.
pub const SIDE_FILE_SUFFIXES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Returns a server's automatic backups with their numbers, oldest first. Other files in the folder are never counted
/// or deleted.
pub fn list_numbered(folder: &Path) -> Vec<(u64, PathBuf)> {
    let number = |path: &Path| path.file_stem()?.to_str()?.strip_prefix("backup-")?.parse().ok();
    let mut backups: Vec<_> =
        files::list_dir(&folder.join(NUMBERED_FOLDER)).filter_map(|path| Some((number(&path)?, path))).collect();
    backups.retain(|(number, path)| *path == numbered_path(folder, *number));
    backups.sort();
    backups
}

pub fn numbered_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(NUMBERED_FOLDER).join(format!("backup-{number:06}.db"))
}

pub fn pre_migration_path(folder: &Path, format: i64) -> PathBuf {
    folder.join(format!("before-format-{format}.db"))
}

/// Returns every automatic backup in a data folder, valid or not.
pub fn list_all(folder: &Path) -> Vec<PathBuf> {
    let upgrades = (2..=schema::FORMAT).map(|format| pre_migration_path(folder, format));
    let named = upgrades.chain([SNAPSHOT_FILE, MIRROR_FILE].map(|name| folder.join(name))).filter(|path| path.exists());
    named.chain(list_numbered(folder).into_iter().map(|(_, path)| path)).collect()
}

/// Opens a database read-only. Fails unless this release knows its format.
pub fn open_read_only(file: &Path) -> Result<Connection> {
    let name = file.display();
    let exists = file.try_exists().with_context(|| format!("cannot read {name}"))?;
    ensure!(exists, "{name} does not exist");
    ensure!(!file.is_dir(), "{name} is a folder; name a backup file in it");
    let open = || {
        // Rolling back a mirror's interrupted write needs a writable connection.
        if with_suffix(file, "-journal").exists() {
            let _ = schema::open_writable(file).and_then(|db| schema::format(&db));
        }
        let db = schema::open_read_only(file)?;
        Ok((schema::format(&db)?, schema::is_newer(&db)?, db))
    };
    match open() {
        Ok((None, ..)) => bail!("{name} is not a Blackthorn database"),
        Ok((Some(format), true, _)) => Err(newer_format_error(file, format)),
        Ok((_, false, db)) => Ok(db),
        Err(error) => bail!("{name} cannot be read: {}", describe_error(&error)),
    }
}

pub fn newer_format_error(file: &Path, format: i64) -> anyhow::Error {
    anyhow!("{} was made by a newer Blackthorn (format {format}); update this one", file.display())
}

pub fn check(file: &Path) -> Result<Audit> {
    audit::audit(&open_read_only(file)?).map_err(|cause| anyhow!("{} cannot be read: {cause}", file.display()))
}

/// Audits `file`, and turns any fault into an error that names `origin`.
pub fn verify(file: &Path, origin: &Path) -> Result<Audit> {
    let audit = check(file)?;
    match audit.faults.first() {
        Some(fault) => bail!("{} fails its check: {fault}", origin.display()),
        None => Ok(audit),
    }
}

/// Replaces `to` with a copy of `db`, once the copy has passed its audit.
pub fn copy(db: &Connection, to: &Path) -> Result<()> {
    let copy = TempDatabase::copy_of(db, to)?;
    verify(copy.path(), to)?;
    copy.install(to)
}

/// Renames a database and its side files to the first free `name-N.db`. Returns the new path if the database existed.
pub fn set_aside(path: &Path, name: &str) -> Result<Option<PathBuf>> {
    let mut names = (1..).map(|number| path.with_file_name(format!("{name}-{number}.db")));
    let is_free = |aside: &PathBuf| !aside.exists() && !with_suffix(aside, "-wal").exists();
    let (aside, existed) = (names.find(is_free).unwrap_or_default(), path.exists());
    // Rename the database first. If it were left without its write-ahead log, it would open but lack the last commits.
    for suffix in [""].into_iter().chain(SIDE_FILE_SUFFIXES) {
        let [from, to] = [path, &aside].map(|path| with_suffix(path, suffix));
        if from.exists() {
            fs::rename(from, to)?;
        }
    }
    Ok(existed.then_some(aside))
}

/// A private temporary database file, which is deleted on drop unless it is installed.
pub struct TempDatabase(PathBuf);

impl TempDatabase {
    /// Creates an empty temporary file beside the file that it will replace.
    pub fn new(beside: &Path) -> Result<Self> {
        let path = with_suffix(beside, ".partial");
        files::remove_if_present(&path)?;
        files::open_private(&path)?;
        Ok(Self(path))
    }

    pub fn copy_of(db: &Connection, beside: &Path) -> Result<Self> {
        let temp = Self::new(beside)?;
        let name = std::path::absolute(&temp.0)?;
        let name = name.to_str().context("the folder's name is not UTF-8")?;
        db.execute("VACUUM INTO ?", [name]).map_err(|error| anyhow!(describe_error(&error)))?;
        // SQLite has just deleted a journal, so sync the directory.
        files::sync_parent_dir(&temp.0)?;
        Ok(temp)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Syncs the file and renames it to `to`. The old side files are removed first, or SQLite would apply them to the
    /// new file.
    pub fn install(self, to: &Path) -> Result<()> {
        File::open(&self.0)?.sync_all()?;
        remove_side_files(to)?;
        fs::rename(&self.0, to)?;
        Ok(files::sync_parent_dir(to)?)
    }
}

impl Drop for TempDatabase {
    fn drop(&mut self) {
        let _ = files::remove(&self.0);
    }
}

pub fn remove_side_files(database: &Path) -> std::io::Result<()> {
    SIDE_FILE_SUFFIXES.into_iter().try_for_each(|suffix| files::remove_if_present(&with_suffix(database, suffix)))
}
