//! Checking a data folder, and making and rotating its backups, while a server may be using it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::Connection;

use crate::os::files::{self, with_suffix};
use crate::store::db::columns::scalar;
use crate::store::folder::audit::Audit;
use crate::store::folder::copies::{self, TempDatabase};
use crate::store::folder::layout::{self, DB_FILE, NumberedBackup};
use crate::store::folder::position::CommitPosition;

/// The number of newest backups that are kept however full the disk is.
const MIN_KEPT_BACKUPS: usize = 2;

/// Audits the database of a data folder, or a backup.
pub fn audit_path(path: &Path) -> Result<Audit> {
    copies::audit_file(&if path.is_dir() { path.join(DB_FILE) } else { path.into() })
}

/// Writes a verified copy of the live database to the file `to`, or to a dated file in the folder `to`, and returns its
/// path and audit. An existing file is replaced only once the copy is complete, and only if the copy holds all of that
/// file's progress.
pub fn back_up(folder: &Path, to: &Path) -> Result<(PathBuf, Audit)> {
    let live = folder.join(DB_FILE);
    let db = copies::open_read_only(&live)?;
    let to = if to.is_dir() { to.join(dated_name(&db)?) } else { to.into() };
    let is_meant_as_a_folder = to.as_os_str().as_encoded_bytes().ends_with(b"/");
    let parent = if is_meant_as_a_folder { &to } else { to.parent().unwrap_or(&to) };
    let parent_exists = parent.as_os_str().is_empty() || parent.is_dir();
    ensure!(parent_exists, "cannot back up to {}: there is no folder {}", to.display(), parent.display());
    if to.exists() {
        ensure!(to.canonicalize()? != live.canonicalize()?, "{} is the database itself", to.display());
        require_ancestor(&to, &db)
            .with_context(|| format!("{} already exists, and was not overwritten", to.display()))?;
    }
    let copy = TempDatabase::copy_of(&db, &to).with_context(|| format!("cannot back up to {}", to.display()))?;
    match copies::verify(copy.path(), &live) {
        Ok(audit) => copy.install(&to).map(|()| (to, audit)),
        // A faulty copy is better than none, but it must not be mistaken for a backup.
        Err(fault) => {
            let suspect = with_suffix(&to, ".suspect");
            copy.install(&suspect)?;
            bail!("{fault:#}; the copy is kept as {}", suspect.display())
        }
    }
}

fn dated_name(db: &Connection) -> Result<String> {
    Ok(db.query_row("SELECT strftime('blackthorn-%Y-%m-%d-%H%M%S.db', 'now')", [], scalar)?)
}

/// Fails unless `file` is a backup whose progress is all in `live`, so that overwriting or deleting it loses nothing.
fn require_ancestor(file: &Path, live: &Connection) -> Result<()> {
    let db = copies::open_read_only(file)?;
    let journal: String = db.pragma_query_value(None, "journal_mode", scalar)?;
    ensure!(journal != "wal", "it is a server's own database");
    let position = CommitPosition::of(&db)?;
    ensure!(position.world == CommitPosition::of(live)?.world, "it is a backup of another world");
    ensure!(position.is_ancestor_of(live)?, "it holds later play, which this world lacks since it was restored");
    Ok(())
}

/// The interval and retention of a server's automatic backups.
#[derive(Clone, Copy)]
pub struct BackupSchedule {
    pub interval: Duration,
    pub max_backups: usize,
}

impl BackupSchedule {
    /// Makes an automatic backup if one is needed, and then deletes the oldest beyond `max_backups`. Returns when the
    /// newest backup was made.
    ///
    /// A backup is needed if there is none. One is also needed if the world has changed, and the interval has passed,
    /// the world has gained its first character, or the server `is_stopping`.
    pub fn rotate(self, folder: &Path, is_stopping: bool) -> Result<SystemTime> {
        let numbered = layout::list_numbered_backups(folder);
        let live = folder.join(DB_FILE);
        if let Some(NumberedBackup { path: newest, .. }) = numbered.last() {
            let is_due =
                is_stopping || !self.is_recent(newest) || has_no_characters(newest) && !has_no_characters(&live);
            let is_unchanged =
                || CommitPosition::of_file(newest).is_some_and(|it| Some(it) == CommitPosition::of_file(&live));
            // An unchanged world is not backed up again, so at shutdown check that its newest backup is still valid,
            // and make another if it is not.
            let is_damaged = || is_stopping && copies::verify(newest, newest).is_err();
            if !is_due || is_unchanged() && !is_damaged() {
                return Ok(fs::metadata(newest)?.modified()?);
            }
        }
        let next = layout::numbered_backup_path(folder, numbered.last().map_or(1, |newest| newest.number + 1));
        files::make_folder(&folder.join(layout::BACKUPS_FOLDER))?;
        free_disk_space(folder, &numbered)?;
        let (_, audit) = back_up(folder, &next)?;
        tracing::info!("backed up to {} ({audit})", next.display());
        // If the two previous backups are both younger than the interval, delete the newer one, provided that the new
        // backup holds all of its progress. Otherwise many restarts in one interval would evict the older backups.
        if let [.., earlier, superseded] = &numbered[..]
            && self.is_recent(&earlier.path)
            && require_ancestor(&superseded.path, &copies::open_read_only(&next)?).is_ok()
        {
            fs::remove_file(&superseded.path)?;
        }
        for old in layout::list_numbered_backups(folder).iter().rev().skip(self.max_backups) {
            fs::remove_file(&old.path)?;
        }
        Ok(fs::metadata(next)?.modified()?)
    }

    /// Returns whether a backup is younger than the interval. One dated in the future counts as old, so that a wrong
    /// clock cannot delay backups.
    fn is_recent(self, backup: &Path) -> bool {
        let made = fs::metadata(backup).and_then(|file| file.modified());
        made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age < self.interval))
    }
}

fn has_no_characters(file: &Path) -> bool {
    let query = |db: Connection| db.query_row("SELECT NOT EXISTS (SELECT 1 FROM characters)", [], scalar);
    copies::open_read_only(file).is_ok_and(|db| query(db) == Ok(true))
}

/// Deletes the oldest backups until twice the database's size is free, so that backups never fill the disk. Always
/// keeps `MIN_KEPT_BACKUPS`, and fails if space is still short.
fn free_disk_space(folder: &Path, numbered: &[NumberedBackup]) -> Result<()> {
    let needed = 2 * fs::metadata(folder.join(DB_FILE))?.len();
    let mut deletable = numbered.iter().rev().skip(MIN_KEPT_BACKUPS).rev();
    while rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < needed) {
        let oldest = &deletable.next().context("the disk is full, or nearly")?.path;
        tracing::warn!("deleting {} early, as the disk is nearly full", oldest.display());
        fs::remove_file(oldest)?;
    }
    Ok(())
}
