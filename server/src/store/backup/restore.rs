//! Restoring a backup, without reusing an id or undoing a ban, a mute or a password change.

use std::fs;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use game::modes::dungeon::ITEM_IDS_PER_RUN;
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::services;
use crate::os::entropy::Entropy;
use crate::os::files;
use crate::store::db::columns::scalar;
use crate::store::db::{checksum, schema};
use crate::store::folder::audit::Audit;
use crate::store::folder::copies::{self, TempDatabase};
use crate::store::folder::layout::{self, AsideReason, DB_FILE, LOCK_FILE, SUMMARY_FILE};
use crate::store::folder::lock::{StorageKind, lock};
use crate::store::folder::position::CommitPosition;
use crate::store::folder::summary::Summary;
use crate::store::runs::replays;

/// The range of the random number of ids that a restore skips. Skipping is needed because the files that show which ids
/// were allocated after the backup may be gone. The number is random so that two restores of one backup allocate
/// different ids.
const ID_SKIP_RANGE: std::ops::Range<i64> = 1 << 20..1 << 28;
/// The deletion time, on the `GameClock`, of a character that a restore keeps only for its name. It is so long ago
/// that the character cannot be undeleted.
const DELETED_LONG_AGO: i64 = -1_000_000_000;

pub struct RestoreOutcome {
    pub audit: Audit,
    /// The path to which the replaced database was moved.
    pub replaced_file: Option<PathBuf>,
    /// Whether the replaced database's bans, mutes, passwords and logins could be read, and were carried over.
    pub kept_sanctions: bool,
}

/// Implements the `restore` command. With `other_world`, the backup may be of a different world than the folder's.
pub fn restore(folder: &Path, from: &Path, other_world: bool, entropy: &Entropy) -> Result<RestoreOutcome> {
    copies::verify(from, from)?;
    let _lock = lock(folder, StorageKind::Disk)?;
    let wanted = CommitPosition::of(&copies::open_read_only(from)?)?.world;
    let current = known_positions(folder).first().map_or(wanted, |position| position.world);
    ensure!(
        wanted == current || other_world,
        "{} is a backup of another world (fingerprint {wanted}) than the one in {} ({current}); \
         add --other-world to replace it all the same",
        from.display(),
        folder.display()
    );
    let restored = replace(folder, from, AsideReason::Replaced, entropy)?;
    // The summary describes the replaced database.
    files::remove_if_present(&folder.join(SUMMARY_FILE))?;
    // Give the files to the folder's owner, since root may be restoring for a service that runs as another user.
    // Failure is ignored: only root can change a file's owner.
    let owner = fs::metadata(folder)?;
    for name in [DB_FILE, LOCK_FILE] {
        let _ = lchown(folder.join(name), Some(owner.uid()), Some(owner.gid()));
    }
    Ok(restored)
}

/// Installs a copy of the valid database `from`, and renames the current one according to `reason`. The copy skips used
/// ids, and keeps the current bans, mutes and passwords if it can. The caller must hold the folder's lock.
pub(super) fn replace(folder: &Path, from: &Path, reason: AsideReason, entropy: &Entropy) -> Result<RestoreOutcome> {
    let live = folder.join(DB_FILE);
    let copy = TempDatabase::copy_of(&copies::open_read_only(from)?, &live)
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    copies::verify(copy.path(), from)?;
    let db = schema::open_writable(copy.path())?;
    schema::upgrade(&db, schema::MIGRATIONS)?;
    checksum::track(&db)?;
    skip_used_ids(&db, folder, entropy)?;
    let kept_sanctions = keep_access_state(&db, &live)
        .inspect_err(|error| tracing::debug!("the replaced database's accounts cannot be read: {error:#}"))
        .is_ok();
    drop(db);
    let audit = copies::verify(copy.path(), from)?;
    let aside = copies::set_aside(&live, reason)?;
    copy.install(&live)?;
    Ok(RestoreOutcome { audit, replaced_file: aside, kept_sanctions })
}

/// Returns every readable commit position in the folder: the summary's, the database's, then the backups', newest
/// first.
fn known_positions(folder: &Path) -> Vec<CommitPosition> {
    let backups = layout::list_backups(folder).into_iter().rev().filter_map(|backup| CommitPosition::of_file(&backup));
    let summary = Summary::read(folder).map(|summary| summary.position);
    summary.into_iter().chain(CommitPosition::of_file(&folder.join(DB_FILE))).chain(backups).collect()
}

fn skip_used_ids(db: &Connection, folder: &Path, entropy: &Entropy) -> Result<()> {
    let own = CommitPosition::of(db)?;
    let known = known_positions(folder);
    let highest = |field: fn(&CommitPosition) -> i64| known.iter().map(field).fold(field(&own), i64::max);
    let [a, b, c, d, ..] = entropy.bytes();
    let skip =
        ID_SKIP_RANGE.start + i64::from(u32::from_le_bytes([a, b, c, d])) % (ID_SKIP_RANGE.end - ID_SKIP_RANGE.start);
    let id_floor = highest(|it| it.last_id).max(replays::last_id(folder)).saturating_add(skip);
    let next_item_id = highest(|it| it.next_item_id).saturating_add(skip * ITEM_IDS_PER_RUN);
    let transaction = db.unchecked_transaction()?;
    db.execute("INSERT INTO restores (id_floor, generation) VALUES (?, ?)", [own.id_floor, own.generation])?;
    // Bounties take their ids from SQLite's AUTOINCREMENT counter and not from `id_floor`, so raise that counter too.
    db.execute("DELETE FROM sqlite_sequence WHERE name = 'bounties'", [])?;
    db.execute("INSERT INTO sqlite_sequence VALUES ('bounties', ?)", [id_floor])?;
    db.execute(
        "UPDATE world SET id_floor = ?, next_item_id = ?, generation = ? + 1",
        [id_floor, next_item_id, highest(|it| it.generation)],
    )?;
    Ok(transaction.commit()?)
}

/// An account in the replaced database. Its values are copied as they are, whatever their types.
struct OldAccount {
    id: Value,
    created_at: Value,
    password: Value,
    banned_for: Value,
    muted_until: Value,
    /// Whether it has a ban, a password or an unexpired mute.
    has_access_state: bool,
}

fn old_accounts(old: &Connection) -> rusqlite::Result<Vec<OldAccount>> {
    let read = |row: &Row| {
        Ok(OldAccount {
            id: row.get("id")?,
            created_at: row.get("created_at")?,
            password: row.get("password")?,
            banned_for: row.get("banned_for")?,
            muted_until: row.get("muted_until")?,
            has_access_state: row.get::<_, Option<bool>>("has_access_state")? == Some(true),
        })
    };
    let sql = "SELECT id, created_at, password, banned_for, muted_until,
                      banned_for NOTNULL OR password NOTNULL OR muted_until > (SELECT game_time FROM world) AS has_access_state
               FROM accounts";
    old.prepare(sql)?.query_map([], read)?.collect()
}

/// Copies each account's ban, mute, password and logins from the database `replaced` into `db`, in one transaction.
fn keep_access_state(db: &Connection, replaced: &Path) -> Result<()> {
    let old = copies::open_read_only(replaced)?;
    let position = CommitPosition::of(&old)?;
    ensure!(position.world == CommitPosition::of(db)?.world, "it is another world");
    if position.has_checksums {
        for table in ["accounts", "logins"] {
            ensure!(checksum::matches(&old, table)?, "the table {table} fails its checksum");
        }
    }
    let transaction = db.unchecked_transaction()?;
    keep_clock(db, &old)?;
    for account in old_accounts(&old)? {
        let OldAccount { id, created_at, password, banned_for, muted_until, has_access_state } = &account;
        match db.query_row("SELECT created_at FROM accounts WHERE id = ?", [id], scalar::<Value>).optional()? {
            Some(created) if created == *created_at => {}
            None if *has_access_state => add_placeholder_account(db, &old, position, id)?,
            // Skip an account that is a different one in the backup (schema format 1 could reuse an id), or that is new
            // and has nothing to keep.
            _ => continue,
        }
        let sql = "UPDATE accounts SET created_at = ?, password = ?, banned_for = ?, muted_until = ? WHERE id = ?";
        db.execute(sql, [created_at, password, banned_for, muted_until, id])?;
        copy_logins(db, &old, position, id)?;
    }
    let is_sound = |table| anyhow::Ok(old.table_exists(None, table)? && checksum::matches(&old, table)?);
    if is_sound("nostr_sanctions")? {
        services::copy_nostr_sanctions(db, &old)?;
    }
    if is_sound("invoices")? && is_sound("credit_ledger")? {
        services::copy_decided_invoices(db, &old)?;
    }
    Ok(transaction.commit()?)
}

/// Advances the game clock to that of the replaced database. A mute ends at a game time, so an earlier clock would
/// prolong it.
fn keep_clock(db: &Connection, old: &Connection) -> rusqlite::Result<()> {
    old.query_row("SELECT game_time, wall_time FROM world", [], |row| {
        let clock: [Value; 2] = [row.get("game_time")?, row.get("wall_time")?];
        db.execute("UPDATE world SET game_time = ?1, wall_time = ?2 WHERE game_time < ?1", clock).map(drop)
    })
}

/// Adds an account that was created after the backup. It has a ban, a mute or a password, which must survive if a newer
/// backup that contains the account is restored later. Its characters are added as deleted long ago, so that admin
/// commands can still name the account.
fn add_placeholder_account(db: &Connection, old: &Connection, position: CommitPosition, account: &Value) -> Result<()> {
    db.execute("INSERT INTO accounts (id, created_at) VALUES (?, 0)", [account])?;
    let name = if position.has_checksums { "ifnull(former_name, name)" } else { "name" };
    let mut query =
        old.prepare_cached(&format!("SELECT id, class, {name} AS name FROM characters WHERE account_id = ?"))?;
    let mut characters = query.query([account])?;
    while let Some(character) = characters.next()? {
        let value = |column: &str| character.get::<_, Value>(column);
        db.execute(
            "INSERT OR IGNORE INTO characters (id, account_id, class, former_name, name, look, created_at, deleted_at)
             VALUES (?1, ?2, ?3, ?4, '#' || ?1, 0, 0, ?5)",
            params![value("id")?, account, value("class")?, value("name")?, DELETED_LONG_AGO],
        )?;
    }
    Ok(())
}

fn copy_logins(db: &Connection, old: &Connection, position: CommitPosition, account: &Value) -> Result<()> {
    db.execute("UPDATE logins SET is_logged_out = 1 WHERE account_id = ?", [account])?;
    let sql = if position.has_checksums {
        "SELECT device_key FROM logins WHERE account_id = ? AND NOT is_logged_out ORDER BY id"
    } else {
        "SELECT key FROM devices WHERE account_id = ?"
    };
    for device in old.prepare_cached(sql)?.query_map([account], scalar::<Value>)? {
        db.execute(
            "INSERT INTO logins (device_key, account_id) VALUES (?, ?) ON CONFLICT DO UPDATE SET is_logged_out = 0",
            params![device?, account],
        )?;
    }
    Ok(())
}
