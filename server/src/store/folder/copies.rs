//! Database files: opening one read-only, and writing, verifying, installing and setting aside a copy.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::Connection;

use super::audit::{self, Audit};
use super::layout::AsideReason;
use crate::os::files::{self, with_suffix};
use crate::store::db::schema;
use crate::store::error::describe_error;

/// The suffixes of the files that SQLite keeps beside a database.
const SIDE_FILE_SUFFIXES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Opens a database read-only, after rolling back any interrupted write. Fails if it is not a Blackthorn database, or
/// is from a newer release.
pub fn open_read_only(file: &Path) -> Result<Connection> {
    let name = file.display();
    let exists = file.try_exists().with_context(|| format!("cannot read {name}"))?;
    ensure!(exists, "{name} does not exist");
    ensure!(!file.is_dir(), "{name} is a folder; name a backup file in it");
    let open = || {
        // A journal may hold an interrupted write to the mirror backup. SQLite rolls that back at the first read, but
        // only on a writable connection.
        if with_suffix(file, "-journal").exists() {
            let _ = schema::open_writable(file).and_then(|db| schema::format_version(&db));
        }
        let db = schema::open_read_only(file)?;
        Ok((schema::format_version(&db)?, schema::is_newer(&db)?, db))
    };
    match open() {
        Ok((None, ..)) => bail!("{name} is not a Blackthorn database"),
        Ok((Some(format), is_newer, _)) if is_newer => Err(newer_format_error(file, format)),
        Ok((.., db)) => Ok(db),
        Err(error) => bail!("{name} cannot be read: {}", describe_error(&error)),
    }
}

pub fn newer_format_error(file: &Path, format: i64) -> anyhow::Error {
    anyhow!("{} was made by a newer Blackthorn (format {format}); update this one", file.display())
}

pub fn audit_file(file: &Path) -> Result<Audit> {
    audit::audit(&open_read_only(file)?).map_err(|cause| anyhow!("{} cannot be read: {cause}", file.display()))
}

/// Audits `file`, and turns any fault into an error. The error names `origin`, the path that the user knows, since
/// `file` may be a temporary copy.
pub fn verify(file: &Path, origin: &Path) -> Result<Audit> {
    let audit = audit_file(file)?;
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

/// Renames a database and SQLite's files beside it to the first free name for `reason`. Returns the new path if the
/// database existed.
pub fn set_aside(path: &Path, reason: AsideReason) -> Result<Option<PathBuf>> {
    let mut names = (1..).map(|number| path.with_file_name(reason.file_name(number)));
    let is_free = |aside: &PathBuf| !aside.exists() && !with_suffix(aside, "-wal").exists();
    let aside = names.find(is_free).unwrap_or_default();
    let existed = path.exists();
    // Rename the database first. If it were left without its write-ahead log, it would open but lack the last commits.
    for suffix in [""].into_iter().chain(SIDE_FILE_SUFFIXES) {
        let [from, to] = [path, &aside].map(|path| with_suffix(path, suffix));
        if from.exists() {
            fs::rename(from, to)?;
        }
    }
    Ok(existed.then_some(aside))
}

/// A temporary database file that only its owner can read. It is deleted on drop unless `install` has renamed it.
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
        // SQLite has just deleted the copy's journal. Sync the directory, because on FAT32 a power cut after an
        // unsynced deletion can corrupt the SD card.
        files::sync_parent_dir(&temp.0)?;
        Ok(temp)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Syncs the file and renames it to `to`. Any old journal or write-ahead log of `to` is removed first, or SQLite
    /// would apply it to the new file.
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
    for suffix in SIDE_FILE_SUFFIXES {
        files::remove_if_present(&with_suffix(database, suffix))?;
    }
    Ok(())
}
