//! Crash and corruption recovery: ensures that a data folder has a valid database before it is opened. A damaged
//! database is renamed, never deleted.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, params};

use super::restore;
use crate::os::entropy::Entropy;
use crate::os::files;
use crate::store::db::{checksum, schema};
use crate::store::folder::copies::{self, TempDatabase};
use crate::store::folder::layout::{self, AsideReason, DB_FILE, MIRROR_FILE, SNAPSHOT_FILE};
use crate::store::folder::lock::StorageKind;
use crate::store::folder::position::CommitPosition;
use crate::store::folder::summary::{self, Summary};
use crate::store::folder::{audit, hand_edits};

/// The state in which a data folder was found when it was opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OpenOutcome {
    Existing,
    /// The folder had never held a world.
    New,
    /// The database was damaged, and was replaced by a backup with no loss.
    Repaired,
    /// The database was damaged, and progress was or may have been lost. The paragraphs describe the loss to the
    /// player.
    ProgressLost(Vec<String>),
}

/// Creates a folder's database, or audits the existing one. Damage is an error on a server's disk, and is recovered
/// from automatically on an SD card.
pub fn create_or_recover(
    folder: &Path,
    storage: StorageKind,
    wall_time: i64,
    entropy: &Entropy,
) -> Result<OpenOutcome> {
    if !layout::has_world(folder) {
        return create(folder, wall_time, entropy).map(|()| OpenOutcome::New);
    }
    let live = folder.join(DB_FILE);
    let summary = Summary::read(folder);
    // A clean stop leaves no write-ahead log.
    let had_crashed = files::with_suffix(&live, "-wal").exists();
    let fault = match inspect(folder)? {
        Inspection::Damaged(fault) => fault,
        Inspection::Valid(position) => match (newer_backup(folder, storage, position), storage) {
            (Some(backup), StorageKind::SdCard) if was_replaced_by_hand(position, &backup, summary.as_ref()) => {
                return keep_replacement(folder, entropy).map(|()| OpenOutcome::Existing);
            }
            (Some(_), _) => "it lacks commits that a backup has".into(),
            (None, StorageKind::SdCard) if summary.is_none() && had_crashed && position.has_checksums => {
                let damaged_file = restore::replace(folder, &live, AsideReason::Damaged, entropy)?.replaced_file;
                return report_losses(folder, "It was not closed, and may lack its last changes.", None, damaged_file);
            }
            (None, StorageKind::SdCard) => return recover_from_lost_commits(folder, position, summary, entropy),
            (None, StorageKind::Disk) => {
                return require_latest(folder, position, summary).map(|()| OpenOutcome::Existing);
            }
        },
    };
    let backup = newest_valid_backup(folder, summary.as_ref());
    if storage == StorageKind::Disk {
        bail!("{} is damaged ({fault}); {}", live.display(), format_advice(folder, backup.as_deref()));
    }
    tracing::warn!("{} is damaged ({fault})", live.display());
    recover(folder, backup, summary, had_crashed, wall_time, entropy)
}

/// Returns advice for the owner of a damaged world.
pub fn recovery_advice(folder: &Path) -> String {
    format_advice(folder, newest_valid_backup(folder, Summary::read(folder).as_ref()).as_deref())
}

fn format_advice(folder: &Path, backup: Option<&Path>) -> String {
    let command = |file: &Path| format!("`{}`", restore_command(file, folder));
    match backup {
        Some(backup) => format!("go back to the newest valid backup with {}", command(backup)),
        None => format!(
            "it has no valid backup: use one from elsewhere with {}, or move the folder away to start a new world",
            command(Path::new("FILE"))
        ),
    }
}

fn restore_command(file: &Path, folder: &Path) -> String {
    format!("blackthorn-server restore {} --data-dir {}", file.display(), folder.display())
}

/// Creates a new world. The file is renamed into place only when complete, so an empty database always means damage.
fn create(folder: &Path, wall_time: i64, entropy: &Entropy) -> Result<()> {
    let live = folder.join(DB_FILE);
    let partial = TempDatabase::new(&live)?;
    let db = schema::open_writable(partial.path())?;
    db.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;")?;
    schema::upgrade(&db, schema::MIGRATIONS)?;
    db.execute(
        "INSERT INTO world (id, server_key, next_item_id, game_time, wall_time, generation) VALUES (1, ?1, 1, ?2, ?2, 0)",
        params![entropy.bytes(), wall_time.max(0)],
    )?;
    checksum::recompute_all(&db)?;
    drop(db);
    partial.install(&live)
}

/// The result of auditing the live database.
enum Inspection {
    Valid(CommitPosition),
    /// Damaged, with the first fault.
    Damaged(String),
}

/// A connection to the live database, with the two things that would stop this release from writing to it.
struct OpenedDatabase {
    db: Connection,
    /// The format number, if a later release wrote the file.
    newer_format: Option<i64>,
    is_read_only: bool,
}

/// Audits the live database, and adds ledger entries for any balances that were edited by hand. Returns an error if the
/// file is from a newer release, or cannot be accessed.
fn inspect(folder: &Path) -> Result<Inspection> {
    let live = &folder.join(DB_FILE);
    let cannot_open = |cause| anyhow!("cannot open {}: {cause}", live.display());
    // Opening a missing or empty database would make SQLite delete its write-ahead log, which may be all that is left.
    if fs::metadata(live).is_ok_and(|file| file.len() == 0) || !live.exists() {
        return Ok(Inspection::Damaged("it is missing or empty".into()));
    }
    rustix::fs::access(live, rustix::fs::Access::WRITE_OK).map_err(|error| cannot_open(error.to_string()))?;
    let open = || {
        let db = schema::open_writable(live)?;
        // Do not checkpoint, so that a damaged database and its write-ahead log are kept as they were found.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let newer_format = if schema::is_newer(&db)? { schema::format_version(&db)? } else { None };
        Ok(OpenedDatabase { newer_format, is_read_only: db.is_readonly(rusqlite::MAIN_DB)?, db })
    };
    let db = match open() {
        Ok(OpenedDatabase { newer_format: Some(format), .. }) => return Err(copies::newer_format_error(live, format)),
        Ok(OpenedDatabase { is_read_only: true, .. }) => {
            return Ok(Inspection::Damaged("its header forbids writing".into()));
        }
        Ok(OpenedDatabase { db, .. }) => db,
        Err(error) => return audit::as_fault(&error).map(Inspection::Damaged).map_err(cannot_open),
    };
    let audit = audit::audit(&db).map_err(cannot_open)?;
    if audit.has_only_ledger_faults && was_edited_by_hand(folder, &db)? {
        hand_edits::balance_ledgers(&db)?;
        tracing::warn!("{}; the ledgers now record that as an edit by hand", audit.faults.join("; "));
    } else if let Some(fault) = audit.faults.into_iter().next() {
        return Ok(Inspection::Damaged(fault));
    }
    Ok(Inspection::Valid(CommitPosition::of(&db)?))
}

/// Returns whether balances that differ from their ledgers were edited in another program, rather than damaged. Such an
/// edit clears a checksum. Schema format 1 has no checksums, so there an edit is assumed unless a valid backup is at
/// least as new as the database.
fn was_edited_by_hand(folder: &Path, db: &Connection) -> Result<bool> {
    let live = CommitPosition::of(db)?;
    if live.has_checksums {
        return Ok(checksum::read_all(db)?.contains(&None));
    }
    let backup = newest_valid_backup(folder, None).and_then(|backup| CommitPosition::of_file(&backup));
    Ok(backup.is_none_or(|backup| backup.world != live.world || backup.generation < live.generation))
}

/// Fails if the `summary` file shows that a server's database belongs to another world, or lacks commits. Only the
/// `restore` command makes such a database safe to serve.
fn require_latest(folder: &Path, live: CommitPosition, summary: Option<Summary>) -> Result<()> {
    let Some(Summary { position: last, .. }) = summary else { return Ok(()) };
    let file = folder.join(DB_FILE);
    let name = file.display();
    let accept = restore_command(&file, folder);
    ensure!(
        live.world == last.world,
        "{name} is of another world (fingerprint {}) than this folder has held ({}); serve it after \
         `{accept} --other-world`, or {}",
        live.world,
        last.world,
        recovery_advice(folder)
    );
    ensure!(
        live.generation >= last.generation,
        "{name} lacks its last {} commits, and no backup has more: its log is damaged, or an older copy has taken its \
         place; go on without them with `{accept}`",
        last.generation - live.generation
    );
    Ok(())
}

/// Returns the position of a valid backup that has commits which the live database lacks, or that is of another world
/// (on an SD card only). A database can pass its audit and still lack commits, because SQLite silently drops the end of
/// a damaged write-ahead log.
fn newer_backup(folder: &Path, storage: StorageKind, live: CommitPosition) -> Option<CommitPosition> {
    let is_newer = |backup: &CommitPosition| match storage {
        StorageKind::Disk => backup.world == live.world && backup.has_checksums && backup.generation > live.generation,
        StorageKind::SdCard => backup.world != live.world || backup.generation > live.generation,
    };
    let candidates = match storage {
        StorageKind::Disk => layout::list_backups(folder),
        StorageKind::SdCard => vec![folder.join(MIRROR_FILE), folder.join(SNAPSHOT_FILE)],
    };
    candidates.iter().find_map(|path| CommitPosition::of_file(path).filter(|it| is_newer(it) && is_valid(path)))
}

/// Returns whether the live database, which lacks commits that `backup` has, was copied in by hand rather than damaged
/// by a crash. That is assumed if the two are of different worlds or either is in schema format 1. It is also assumed
/// if the last stop was clean, which leaves no write-ahead log to lose commits from.
fn was_replaced_by_hand(live: CommitPosition, backup: &CommitPosition, summary: Option<&Summary>) -> bool {
    let is_comparable = live.world == backup.world && live.has_checksums && backup.has_checksums;
    !is_comparable || summary.is_some_and(|summary| summary.is_closed)
}

/// Treats a database that was copied in by hand as a restore. The mirror and the snapshot are renamed, so that the
/// replaced world is kept.
fn keep_replacement(folder: &Path, entropy: &Entropy) -> Result<()> {
    restore::replace(folder, &folder.join(DB_FILE), AsideReason::CopiedIn, entropy)?;
    for name in [MIRROR_FILE, SNAPSHOT_FILE] {
        if let Some(aside) = copies::set_aside(&folder.join(name), AsideReason::Replaced)? {
            tracing::warn!("{DB_FILE} has been replaced by hand; {name} is kept as {}", aside.display());
        }
    }
    Ok(())
}

/// Handles commits that a crash lost from the write-ahead log before the mirror had them, which only the summary file
/// can reveal. If there are any, reports the loss, and restores the database from a copy of itself, because a restore
/// skips the ids that those commits may have used.
fn recover_from_lost_commits(
    folder: &Path,
    live: CommitPosition,
    summary: Option<Summary>,
    entropy: &Entropy,
) -> Result<OpenOutcome> {
    match summary.filter(|it| it.position.world == live.world && it.position.generation > live.generation) {
        Some(summary) if !summary.is_closed => {
            let restored = restore::replace(folder, &folder.join(DB_FILE), AsideReason::Damaged, entropy)?;
            report_losses(folder, "Its last changes could not be read.", Some(summary), restored.replaced_file)
        }
        _ => Ok(OpenOutcome::Existing),
    }
}

fn is_valid(backup: &Path) -> bool {
    copies::verify(backup, backup).is_ok()
}

fn newest_valid_backup(folder: &Path, summary: Option<&Summary>) -> Option<PathBuf> {
    let rank = |path: PathBuf| {
        let position = CommitPosition::of_file(&path)?;
        let is_this_world = summary.is_none_or(|summary| summary.position.world == position.world);
        Some(((is_this_world, position.generation), path))
    };
    let mut ranked: Vec<_> = layout::list_backups(folder).into_iter().filter_map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().rev().map(|(_, path)| path).find(|path| is_valid(path))
}

/// Recovers an SD card's world, which has no admin to run `restore`: restores `backup`, or else creates a new world.
fn recover(
    folder: &Path,
    backup: Option<PathBuf>,
    summary: Option<Summary>,
    had_crashed: bool,
    wall_time: i64,
    entropy: &Entropy,
) -> Result<OpenOutcome> {
    let mirror = folder.join(MIRROR_FILE);
    let is_lossless = match (&backup, &summary) {
        (Some(backup), Some(summary)) => {
            CommitPosition::of_file(backup).is_some_and(|it| it.generation >= summary.position.generation)
        }
        (backup, None) => backup.as_ref() == Some(&mirror) && !had_crashed,
        (None, Some(_)) => false,
    };
    let mut damaged_file = match &backup {
        Some(backup) => {
            tracing::warn!("going back to {}", backup.display());
            restore::replace(folder, backup, AsideReason::Damaged, entropy)?.replaced_file
        }
        None => copies::set_aside(&folder.join(DB_FILE), AsideReason::Damaged)?,
    };
    if is_lossless {
        return Ok(OpenOutcome::Repaired);
    }
    for damaged in [mirror, folder.join(SNAPSHOT_FILE)].iter().filter(|path| !is_valid(path)) {
        damaged_file = damaged_file.or(copies::set_aside(damaged, AsideReason::Damaged)?);
    }
    if backup.is_some() {
        return report_losses(folder, "It is back at an earlier backup.", summary, damaged_file);
    }
    create(folder, wall_time, entropy)?;
    report_losses(folder, "It has no valid backup, so a new world has begun.", summary, damaged_file)
}

/// Lists the losses by comparing the recovered database with the summary. The report is also saved in the folder.
fn report_losses(
    folder: &Path,
    heading: &str,
    summary: Option<Summary>,
    damaged_file: Option<PathBuf>,
) -> Result<OpenOutcome> {
    let mut paragraphs = vec![heading.to_owned()];
    match summary {
        Some(summary) => {
            let losses = summary::losses(
                &summary.characters,
                &summary::holdings(&copies::open_read_only(&folder.join(DB_FILE))?, None)?,
            );
            if losses.is_empty() {
                paragraphs.push("No character has lost any items, money or experience.".into());
            }
            paragraphs.extend(losses);
        }
        None => paragraphs.push("Whatever it does not hold is lost. No record survives of what that was.".into()),
    }
    if let Some(damaged_file) = damaged_file {
        let name = damaged_file.file_name().unwrap_or_default().display();
        paragraphs.push(format!("The damaged file is kept in your saves, as offline/{name}."));
        // Saving is best effort: the report is also shown and logged, so a full SD card need not stop the game.
        let text = paragraphs.join("\n") + "\n";
        let _ = files::overwrite(&damaged_file.with_extension("txt"), text.as_bytes()).and_then(|file| file.sync_all());
    }
    tracing::warn!("the offline world was damaged. {}", paragraphs.join(" "));
    Ok(OpenOutcome::ProgressLost(paragraphs))
}
