//! Crash and corruption recovery: ensures that a data folder has a valid database before it is opened. Nothing is ever
//! deleted.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, params};

use super::backups::{self, MIRROR, Partial, SNAPSHOT};
use super::position::Position;
use super::restore::{self, BEFORE_RESTORE};
use super::summary::{self, Summary};
use super::{FILE, Medium, audit, checksum, hand_edits, holds_a_world, schema};
use crate::clock::Entropy;
use crate::files;

const DAMAGED: &str = "damaged";

/// The state in which a data folder was found when it was opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Opening {
    Existing,
    /// The folder had never held a world.
    New,
    /// The database was damaged, and was replaced by a backup with no loss.
    Repaired,
    /// The database was damaged, and progress was lost. The paragraphs describe the loss to the player.
    Lost(Vec<String>),
}

/// Creates or checks a folder's database. Damage is an error on a server, and is recovered from on an SD card.
pub fn prepare(folder: &Path, medium: Medium, today: i64, entropy: &Entropy) -> Result<Opening> {
    if !holds_a_world(folder) {
        return create(folder, today, entropy).map(|()| Opening::New);
    }
    let (live, summary) = (folder.join(FILE), Summary::read(folder));
    // A clean stop leaves no write-ahead log.
    let had_crashed = files::suffixed(&live, "-wal").exists();
    let fault = match inspect(folder)? {
        Inspection::Damaged(fault) => fault,
        Inspection::Sound(position) => match (newer_backup(folder, medium, position), medium) {
            (Some(backup), Medium::Card) if was_replaced_by_hand(position, &backup, summary.as_ref()) => {
                return keep_replacement(folder, entropy).map(|()| Opening::Existing);
            }
            (Some(_), _) => "it lacks commits that a backup has".into(),
            (None, Medium::Card) if summary.is_none() && had_crashed && position.has_checksums => {
                let remains = restore::replace(folder, &live, DAMAGED, entropy)?.aside;
                return report(folder, "It was not closed, and may lack its last changes.", None, remains);
            }
            (None, Medium::Card) => return report_lost_commits(folder, position, summary, entropy),
            (None, Medium::Disk) => return require_latest(folder, position, summary).map(|()| Opening::Existing),
        },
    };
    let backup = newest_sound_backup(folder, summary.as_ref());
    if medium == Medium::Disk {
        bail!("{} is damaged ({fault}); {}", live.display(), remedy(folder, backup.as_deref()));
    }
    tracing::warn!("{} is damaged ({fault})", live.display());
    recover(folder, backup, summary, had_crashed, today, entropy)
}

/// Returns advice for the owner of a damaged world.
pub fn advise(folder: &Path) -> String {
    remedy(folder, newest_sound_backup(folder, Summary::read(folder).as_ref()).as_deref())
}

fn remedy(folder: &Path, backup: Option<&Path>) -> String {
    let command = |file: &Path| format!("`{}`", restore_command(file, folder));
    match backup {
        Some(backup) => format!("go back to the newest sound backup with {}", command(backup)),
        None => format!(
            "it has no sound backup: use one from elsewhere with {}, or move the folder away to start a new world",
            command(Path::new("FILE"))
        ),
    }
}

fn restore_command(file: &Path, folder: &Path) -> String {
    format!("blackthorn-server restore {} --data-dir {}", file.display(), folder.display())
}

/// Creates a new world. The file is renamed into place only when complete, so an empty database always means damage.
fn create(folder: &Path, today: i64, entropy: &Entropy) -> Result<()> {
    let live = folder.join(FILE);
    let partial = Partial::new(&live)?;
    let db = schema::open_writable(partial.path())?;
    db.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;")?;
    schema::upgrade(&db, schema::MIGRATIONS)?;
    db.execute(
        "INSERT INTO world (id, server_key, next_item_id, game_time, wall_time, generation) VALUES (1, ?1, 1, ?2, ?2, 0)",
        params![entropy.bytes(), today.max(0)],
    )?;
    checksum::record(&db)?;
    drop(db);
    partial.install(&live)
}

enum Inspection {
    Sound(Position),
    /// Damaged, with the first fault.
    Damaged(String),
}

/// Audits the live database. Returns an error if the file is from a newer release, or cannot be accessed.
fn inspect(folder: &Path) -> Result<Inspection> {
    let live = &folder.join(FILE);
    let cannot_open = |cause| anyhow!("cannot open {}: {cause}", live.display());
    // Opening a missing or empty database would make SQLite delete its write-ahead log, which may be all that is left.
    if fs::metadata(live).is_ok_and(|file| file.len() == 0) || !live.exists() {
        return Ok(Inspection::Damaged("it is missing or empty".into()));
    }
    rustix::fs::access(live, rustix::fs::Access::WRITE_OK).map_err(|error| cannot_open(error.to_string()))?;
    let look = || {
        let db = schema::open_writable(live)?;
        // Do not checkpoint, so that a damaged database and its write-ahead log are kept as they were found.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let newer_format = if schema::is_newer(&db)? { schema::format(&db)? } else { None };
        Ok((newer_format, db.is_readonly(rusqlite::MAIN_DB)?, db))
    };
    let db = match look() {
        Ok((Some(format), ..)) => return Err(backups::newer(live, format)),
        Ok((None, true, _)) => return Ok(Inspection::Damaged("its header forbids writing".into())),
        Ok((None, false, db)) => db,
        Err(error) => return audit::as_fault(&error).map(Inspection::Damaged).map_err(cannot_open),
    };
    let audit = audit::audit(&db).map_err(cannot_open)?;
    if audit.is_only_unbalanced && was_edited_by_hand(folder, &db)? {
        hand_edits::balance_ledgers(&db)?;
        tracing::warn!("{}; the ledgers now record that as an edit by hand", audit.faults.join("; "));
    } else if let Some(fault) = audit.faults.into_iter().next() {
        return Ok(Inspection::Damaged(fault));
    }
    Ok(Inspection::Sound(Position::of(&db)?))
}

/// Returns whether another program edited the database. Format 1 has no checksums to tell an edit from damage, so there
/// a change counts as an edit if restoring a backup would lose progress.
fn was_edited_by_hand(folder: &Path, db: &Connection) -> Result<bool> {
    let live = Position::of(db)?;
    if live.has_checksums {
        return Ok(checksum::all(db)?.contains(&None));
    }
    let backup = newest_sound_backup(folder, None).and_then(|backup| Position::of_file(&backup));
    Ok(backup.is_none_or(|backup| backup.world != live.world || backup.generation < live.generation))
}

/// Fails if a server's database is of another world than its summary, or older. Only `restore` makes such a database
/// safe to serve.
fn require_latest(folder: &Path, live: Position, summary: Option<Summary>) -> Result<()> {
    let (file, Some(Summary { position: last, .. })) = (folder.join(FILE), summary) else { return Ok(()) };
    let (name, accept) = (file.display(), restore_command(&file, folder));
    ensure!(
        live.world == last.world,
        "{name} is of another world (fingerprint {}) than this folder has held ({}); serve it after \
         `{accept} --other-world`, or {}",
        live.world,
        last.world,
        advise(folder)
    );
    ensure!(
        live.generation >= last.generation,
        "{name} lacks its last {} commits, and no backup has more: its log is damaged, or an older copy has taken its \
         place; go on without them with `{accept}`",
        last.generation - live.generation
    );
    Ok(())
}

/// Returns the position of a valid backup that is ahead of the valid live database. This can happen because SQLite
/// silently drops the end of a damaged write-ahead log.
fn newer_backup(folder: &Path, medium: Medium, live: Position) -> Option<Position> {
    let is_newer = |backup: &Position| match medium {
        Medium::Disk => backup.world == live.world && backup.has_checksums && backup.generation > live.generation,
        Medium::Card => backup.world != live.world || backup.generation > live.generation,
    };
    let candidates = match medium {
        Medium::Disk => backups::all(folder),
        Medium::Card => vec![folder.join(MIRROR), folder.join(SNAPSHOT)],
    };
    candidates.iter().find_map(|path| Position::of_file(path).filter(|it| is_newer(it) && is_sound(path)))
}

/// Returns whether the database was copied in by hand. After a clean stop there is no write-ahead log to lose, so a
/// database that is behind its backups was put there on purpose.
fn was_replaced_by_hand(live: Position, backup: &Position, summary: Option<&Summary>) -> bool {
    let is_comparable = live.world == backup.world && live.has_checksums && backup.has_checksums;
    !is_comparable || summary.is_some_and(|summary| summary.is_closed)
}

/// Treats a database that was copied in by hand as a restore, and keeps the world that it replaced.
fn keep_replacement(folder: &Path, entropy: &Entropy) -> Result<()> {
    restore::replace(folder, &folder.join(FILE), "copied-in", entropy)?;
    for name in [MIRROR, SNAPSHOT] {
        if let Some(aside) = backups::set_aside(&folder.join(name), BEFORE_RESTORE)? {
            tracing::warn!("{FILE} has been replaced by hand; {name} is kept as {}", aside.display());
        }
    }
    Ok(())
}

/// Reports commits lost from the write-ahead log. If a crash came before the mirror had them, only the summary shows
/// the loss.
fn report_lost_commits(folder: &Path, live: Position, summary: Option<Summary>, entropy: &Entropy) -> Result<Opening> {
    match summary.filter(|it| it.position.world == live.world && it.position.generation > live.generation) {
        Some(summary) if !summary.is_closed => {
            let restored = restore::replace(folder, &folder.join(FILE), DAMAGED, entropy)?;
            report(folder, "Its last changes could not be read.", Some(summary), restored.aside)
        }
        _ => Ok(Opening::Existing),
    }
}

fn is_sound(backup: &Path) -> bool {
    backups::require_sound(backup, backup).is_ok()
}

fn newest_sound_backup(folder: &Path, summary: Option<&Summary>) -> Option<PathBuf> {
    let rank = |path: PathBuf| {
        let position = Position::of_file(&path)?;
        let is_this_world = summary.is_none_or(|summary| summary.position.world == position.world);
        Some(((is_this_world, position.generation), path))
    };
    let mut ranked: Vec<_> = backups::all(folder).into_iter().filter_map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().rev().map(|(_, path)| path).find(|path| is_sound(path))
}

/// Recovers an SD card's world, where there is no owner to ask: restores `backup`, or else creates a new world.
fn recover(
    folder: &Path,
    backup: Option<PathBuf>,
    summary: Option<Summary>,
    had_crashed: bool,
    today: i64,
    entropy: &Entropy,
) -> Result<Opening> {
    let mirror = folder.join(MIRROR);
    let is_whole = match (&backup, &summary) {
        (Some(backup), Some(summary)) => {
            Position::of_file(backup).is_some_and(|it| it.generation >= summary.position.generation)
        }
        (backup, None) => backup.as_ref() == Some(&mirror) && !had_crashed,
        (None, Some(_)) => false,
    };
    let mut remains = match &backup {
        Some(backup) => {
            tracing::warn!("going back to {}", backup.display());
            restore::replace(folder, backup, DAMAGED, entropy)?.aside
        }
        None => backups::set_aside(&folder.join(FILE), DAMAGED)?,
    };
    if is_whole {
        return Ok(Opening::Repaired);
    }
    for damaged in [mirror, folder.join(SNAPSHOT)].iter().filter(|path| !is_sound(path)) {
        remains = remains.or(backups::set_aside(damaged, DAMAGED)?);
    }
    if backup.is_some() {
        return report(folder, "It is back at an earlier backup.", summary, remains);
    }
    create(folder, today, entropy)?;
    report(folder, "It has no sound backup, so a new world has begun.", summary, remains)
}

/// Lists the losses by comparing the recovered database with the summary. The report is also saved in the folder.
fn report(folder: &Path, heading: &str, summary: Option<Summary>, remains: Option<PathBuf>) -> Result<Opening> {
    let mut paragraphs = vec![heading.to_owned()];
    match summary {
        Some(summary) => {
            let losses =
                summary::losses(&summary.characters, &summary::holdings(&backups::read(&folder.join(FILE))?, None)?);
            if losses.is_empty() {
                paragraphs.push("No character has lost any items, money or experience.".into());
            }
            paragraphs.extend(losses);
        }
        None => paragraphs.push("Whatever it does not hold is lost. No record survives of what that was.".into()),
    }
    if let Some(remains) = remains {
        let name = remains.file_name().unwrap_or_default().display();
        paragraphs.push(format!("The remains are kept among your saves, as offline/{name}."));
        // Saving is best effort: the report is also shown and logged, so a full SD card need not stop the game.
        let text = paragraphs.join("\n") + "\n";
        let _ = files::overwrite(&remains.with_extension("txt"), text.as_bytes()).and_then(|file| file.sync_all());
    }
    tracing::warn!("the offline world was damaged. {}", paragraphs.join(" "));
    Ok(Opening::Lost(paragraphs))
}
