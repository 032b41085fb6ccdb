//! A data folder from outside the server that may be using it: checking it, backing it up and restoring it.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags};

use super::audit::{Audit, audit};
use super::backups;
use super::database::{self, FILE, LOCK, suffixed};
use super::tx::explain;

/// Audits the database of a data folder, or a backup.
pub fn check(path: &Path) -> Result<Audit> {
    let file = if path.is_dir() { path.join(FILE) } else { path.into() };
    let checked = audit(&read(&file)?);
    checked.map_err(|error| anyhow::anyhow!("{} cannot be read: {}", file.display(), explain(&error)))
}

/// Writes a checked copy. `to` changes only once that is whole, and only if it is new or a backup already.
pub fn back_up(folder: &Path, to: &Path) -> Result<Audit> {
    let (live, partial) = (folder.join(FILE), suffixed(to, ".partial"));
    let db = read(&live)?;
    if to.exists() {
        ensure!(to.canonicalize()? != live.canonicalize()?, "{} is the database itself", to.display());
        read(to).with_context(|| format!("{} is in the way, and is left as it is", to.display()))?;
    }
    let copied = backups::copy(&db, &partial).with_context(|| format!("cannot back up to {}", to.display()));
    install(&partial, copied.and_then(|()| sound(&partial, &live)), || Ok(to.into()))
}

/// Puts a backup in the database's place, once it has passed its check. Returns where the old one now is.
pub fn restore(folder: &Path, from: &Path) -> Result<(Audit, Option<PathBuf>)> {
    let (db, live) = (read(from)?, folder.join(FILE));
    sound(from, from)?;
    let (_lock, partial, mut aside) = (database::lock(folder)?, suffixed(&live, ".partial"), None);
    let copied = backups::copy(&db, &partial).with_context(|| format!("cannot write to {}", folder.display()));
    drop(db);
    let audit = install(&partial, copied.and_then(|()| sound(&partial, from)), || {
        aside = database::set_aside(&live, "before-restore")?;
        Ok(live.clone())
    })?;
    // Root restores for a service that runs as someone else. Anyone else already owns what they write.
    let owner = fs::metadata(folder)?;
    for file in [live, folder.join(LOCK)] {
        let _ = chown(file, Some(owner.uid()), Some(owner.gid()));
    }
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
    let audit = back_up(folder, &next)?;
    tracing::info!("backed up to {} ({audit})", next.display());
    shelf.iter().rev().skip(kept.saturating_sub(1)).try_for_each(|(_, old)| fs::remove_file(old))?;
    Ok(fs::metadata(next)?.modified()?)
}

/// Opens a database of a format that this release knows, and will not write to it.
fn read(file: &Path) -> Result<Connection> {
    let name = file.display();
    let exists = file.try_exists().with_context(|| format!("cannot read {name}"))?;
    ensure!(exists, "{name} does not exist");
    let open = || {
        let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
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

/// Gives a checked file the name that `make_way` returns, for good; or else deletes it.
fn install(partial: &Path, checked: Result<Audit>, make_way: impl FnOnce() -> Result<PathBuf>) -> Result<Audit> {
    let installed = checked.and_then(|audit| {
        // It holds the server's key. A card has no permissions to set.
        let _ = fs::set_permissions(partial, fs::Permissions::from_mode(0o600));
        let to = std::path::absolute(make_way()?)?;
        fs::rename(partial, &to)?;
        File::open(to.parent().unwrap_or(&to))?.sync_all()?;
        Ok(audit)
    });
    installed.inspect_err(|_| drop(fs::remove_file(partial)))
}
