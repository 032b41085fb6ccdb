//! Checked copies of a database, and where a data folder keeps them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::Connection;

use super::audit::{self, Audit};
use super::schema;
use crate::files::{self, suffixed};
use crate::store::tx::explain;

/// The folder of a server's automatic backups.
pub const NUMBERED: &str = "backups";
/// A card's two backups. The mirror follows every commit, and the snapshot is the world as it was last opened.
pub const MIRROR: &str = "backup-a.db";
pub const SNAPSHOT: &str = "backup-b.db";
/// The files that SQLite keeps beside a database.
pub const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// A server's automatic backups with their numbers, oldest first. Other files there are not ours to count or delete.
pub fn numbered(folder: &Path) -> Vec<(u64, PathBuf)> {
    let number = |path: &Path| path.file_stem()?.to_str()?.strip_prefix("backup-")?.parse().ok();
    let mut backups: Vec<_> =
        files::list(&folder.join(NUMBERED)).filter_map(|path| Some((number(&path)?, path))).collect();
    backups.retain(|(number, path)| *path == numbered_path(folder, *number));
    backups.sort();
    backups
}

pub fn numbered_path(folder: &Path, number: u64) -> PathBuf {
    folder.join(NUMBERED).join(format!("backup-{number:06}.db"))
}

pub fn before_format(folder: &Path, format: i64) -> PathBuf {
    folder.join(format!("before-format-{format}.db"))
}

/// Every backup that the folder has made of itself, sound or not.
pub fn all(folder: &Path) -> Vec<PathBuf> {
    let upgrades = (2..=schema::FORMAT).map(|format| before_format(folder, format));
    let named = upgrades.chain([SNAPSHOT, MIRROR].map(|name| folder.join(name))).filter(|path| path.exists());
    named.chain(numbered(folder).into_iter().map(|(_, path)| path)).collect()
}

/// Opens a database of a format that this release knows, and will not write to it.
pub fn read(file: &Path) -> Result<Connection> {
    let name = file.display();
    let exists = file.try_exists().with_context(|| format!("cannot read {name}"))?;
    ensure!(exists, "{name} does not exist");
    ensure!(!file.is_dir(), "{name} is a folder; name a backup file in it");
    let open = || {
        // A mirror whose last write was cut off needs a writer to roll that back.
        if suffixed(file, "-journal").exists() {
            let _ = schema::open_writable(file).and_then(|db| schema::format(&db));
        }
        let db = schema::open_read_only(file)?;
        Ok((schema::format(&db)?, schema::is_newer(&db)?, db))
    };
    match open() {
        Ok((None, ..)) => bail!("{name} is not a Blackthorn database"),
        Ok((Some(format), true, _)) => Err(newer(file, format)),
        Ok((_, false, db)) => Ok(db),
        Err(error) => bail!("{name} cannot be read: {}", explain(&error)),
    }
}

pub fn newer(file: &Path, format: i64) -> anyhow::Error {
    anyhow!("{} was made by a newer Blackthorn (format {format}); update this one", file.display())
}

pub fn check(file: &Path) -> Result<Audit> {
    audit::audit(&read(file)?).map_err(|cause| anyhow!("{} cannot be read: {cause}", file.display()))
}

/// The same, but a fault is an error, which blames `origin`.
pub fn require_sound(file: &Path, origin: &Path) -> Result<Audit> {
    let audit = check(file)?;
    match audit.faults.first() {
        Some(fault) => bail!("{} fails its check: {fault}", origin.display()),
        None => Ok(audit),
    }
}

/// Replaces `to` with a copy of `db`, once the copy has passed its audit.
pub fn copy(db: &Connection, to: &Path) -> Result<()> {
    let copy = Partial::write(db, to)?;
    require_sound(copy.path(), to)?;
    copy.install(to)
}

/// Renames a database and its side files to the first free `name-N.db`. Returns that, if the database was there.
pub fn set_aside(path: &Path, name: &str) -> Result<Option<PathBuf>> {
    let mut names = (1..).map(|number| path.with_file_name(format!("{name}-{number}.db")));
    let is_free = |aside: &PathBuf| !aside.exists() && !suffixed(aside, "-wal").exists();
    let (aside, existed) = (names.find(is_free).unwrap_or_default(), path.exists());
    // The database goes first. Left without its log, it would open, and lack the last commits.
    for suffix in [""].into_iter().chain(SIDE_FILES) {
        let [from, to] = [path, &aside].map(|path| suffixed(path, suffix));
        if from.exists() {
            fs::rename(from, to)?;
        }
    }
    Ok(existed.then_some(aside))
}

/// A private database file that is deleted unless it is installed.
pub struct Partial(PathBuf);

impl Partial {
    /// An empty one, beside the file that it is to become.
    pub fn new(beside: &Path) -> Result<Self> {
        let path = suffixed(beside, ".partial");
        files::remove_if_present(&path)?;
        files::open_private(&path)?;
        Ok(Self(path))
    }

    pub fn write(db: &Connection, beside: &Path) -> Result<Self> {
        let partial = Self::new(beside)?;
        let name = std::path::absolute(&partial.0)?;
        let name = name.to_str().context("the folder's name is not UTF-8")?;
        db.execute("VACUUM INTO ?", [name]).map_err(|error| anyhow!(explain(&error)))?;
        // SQLite has just deleted a journal.
        files::sync_names_beside(&partial.0)?;
        Ok(partial)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Side files of the old `to` go first, or SQLite would apply them to the new one.
    pub fn install(self, to: &Path) -> Result<()> {
        File::open(&self.0)?.sync_all()?;
        remove_side_files(to)?;
        fs::rename(&self.0, to)?;
        Ok(files::sync_names_beside(to)?)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        let _ = files::remove(&self.0);
    }
}

pub fn remove_side_files(database: &Path) -> std::io::Result<()> {
    SIDE_FILES.into_iter().try_for_each(|suffix| files::remove_if_present(&suffixed(database, suffix)))
}
