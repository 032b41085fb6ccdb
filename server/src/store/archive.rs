//! A data folder from outside the server that may be using it: checking it, backing it up and restoring it.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags};

use super::audit::{Audit, audit};
use super::backups;
use super::database::{self, BEFORE_RESTORE, FILE, LOCK, Medium, suffixed};
use super::tx::explain;

/// Audits the database of a data folder, or a backup.
pub fn check(path: &Path) -> Result<Audit> {
    let file = if path.is_dir() { path.join(FILE) } else { path.into() };
    let checked = audit(&read(&file)?);
    checked.map_err(|error| anyhow::anyhow!("{} cannot be read: {}", file.display(), explain(&error)))
}

/// Writes a checked copy. `to` changes only once that is whole, and only if it is new or an older backup of this world.
pub fn back_up(folder: &Path, to: &Path) -> Result<Audit> {
    let live = folder.join(FILE);
    let db = read(&live)?;
    if to.exists() {
        ensure!(to.canonicalize()? != live.canonicalize()?, "{} is the database itself", to.display());
        is_backup_of(to, &db).with_context(|| format!("{} is in the way, and is left as it is", to.display()))?;
    }
    let copy = Partial::write(&db, to).with_context(|| format!("cannot back up to {}", to.display()))?;
    match sound(&copy.0, &live) {
        Ok(audit) => copy.install(to).map(|()| audit),
        // A faulty world is still played in, and a faulty copy of it is better than none.
        Err(fault) => {
            let suspect = suffixed(to, ".suspect");
            copy.install(&suspect)?;
            bail!("{fault:#}; the copy is kept as {}", suspect.display())
        }
    }
}

/// Puts a backup in the database's place, once it has passed its check. Returns where the old one now is.
pub fn restore(folder: &Path, from: &Path) -> Result<(Audit, Option<PathBuf>)> {
    let (db, live) = (read(from)?, folder.join(FILE));
    sound(from, from)?;
    let _lock = database::lock(folder, Medium::Disk)?;
    let copy = Partial::write(&db, &live).with_context(|| format!("cannot write to {}", folder.display()))?;
    drop(db);
    let audit = sound(&copy.0, from)?;
    // Root restores for a service that runs as someone else. Anyone else already owns what they write.
    let owner = fs::metadata(folder)?;
    for file in [&copy.0, &folder.join(LOCK)] {
        let _ = lchown(file, Some(owner.uid()), Some(owner.gid()));
    }
    let aside = database::set_aside(&live, BEFORE_RESTORE)?;
    copy.install(&live)?;
    Ok((audit, aside))
}

/// Makes the next automatic backup if one is due and the world has changed, and then deletes all but the newest `kept`.
/// Returns when the newest was made.
pub fn rotate(folder: &Path, every: Duration, kept: usize) -> Result<SystemTime> {
    let shelf = backups::shelved(folder);
    if let Some((_, newest)) = shelf.last() {
        let (made, generation) =
            (fs::metadata(newest)?.modified()?, |path: &Path| backups::generation(&read(path).ok()?));
        // A date in the future is a wrong one, and must not hold backups off.
        let is_fresh = made.elapsed().is_ok_and(|age| age < every);
        if is_fresh || generation(newest).is_some_and(|it| Some(it) == generation(&folder.join(FILE))) {
            return Ok(made);
        }
    }
    let next = backups::shelf_place(folder, shelf.last().map_or(1, |(number, _)| number + 1));
    fs::create_dir_all(next.parent().unwrap_or(folder))?;
    make_room(folder, &shelf)?;
    let audit = back_up(folder, &next)?;
    tracing::info!("backed up to {} ({audit})", next.display());
    backups::shelved(folder).iter().rev().skip(kept).try_for_each(|(_, old)| fs::remove_file(old))?;
    Ok(fs::metadata(next)?.modified()?)
}

/// Backups must not be what fills the disk: one is made only if as much again is left. The oldest make way, but for two.
fn make_room(folder: &Path, shelf: &[(u64, PathBuf)]) -> Result<()> {
    let needed = 2 * fs::metadata(folder.join(FILE))?.len();
    let mut spare = shelf.iter().rev().skip(2).rev();
    while rustix::fs::statvfs(folder).is_ok_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < needed) {
        let (_, oldest) = spare.next().context("the disk is full, or nearly")?;
        tracing::warn!("deleting {} early, as the disk is nearly full", oldest.display());
        fs::remove_file(oldest)?;
    }
    Ok(())
}

fn is_backup_of(file: &Path, live: &Connection) -> Result<()> {
    let db = read(file)?;
    let journal: String = db.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
    ensure!(journal != "wal", "it is a server's own database");
    let key = |db: &Connection| db.query_row("SELECT server_key FROM world", [], |row| row.get::<_, [u8; 32]>(0));
    ensure!(key(&db)? == key(live)?, "it is a backup of another world");
    Ok(())
}

/// Opens a database of a format that this release knows, and will not write to it.
fn read(file: &Path) -> Result<Connection> {
    let name = file.display();
    let exists = file.try_exists().with_context(|| format!("cannot read {name}"))?;
    ensure!(exists, "{name} does not exist");
    let open = || {
        let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        // In KiB. With the usual 2 MB, every backup would leave a serving process that much larger.
        db.pragma_update(None, "cache_size", -128)?;
        database::format(&db).map(|format| (db, format))
    };
    match open() {
        Ok((_, None)) => bail!("{name} is not a Blackthorn database"),
        Ok((db, Some(format))) => database::refuse_newer(file, format).map(|()| db),
        Err(error) => bail!("{name} cannot be read: {}", explain(&error)),
    }
}

fn sound(file: &Path, origin: &Path) -> Result<Audit> {
    let audit = check(file)?;
    match audit.faults.first() {
        Some(fault) => bail!("{} fails its check: {fault}", origin.display()),
        None => Ok(audit),
    }
}

/// A copy that is deleted unless it is installed.
struct Partial(PathBuf);

impl Partial {
    fn write(db: &Connection, beside: &Path) -> Result<Self> {
        let partial = Self(suffixed(beside, ".partial"));
        backups::copy(db, &partial.0)?;
        // It holds the server's key. A card has no permissions to set.
        let _ = fs::set_permissions(&partial.0, fs::Permissions::from_mode(0o600));
        Ok(partial)
    }

    fn install(self, to: &Path) -> Result<()> {
        fs::rename(&self.0, to)?;
        Ok(super::fat::sync_names_beside(to)?)
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
