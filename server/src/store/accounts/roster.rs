//! Creating, renaming, deleting and undeleting characters.

use game::progression::character::validate_name;
use protocol::{CharacterId, MAX_NAME_CHARS, PublicKey};
use rusqlite::params;

use super::{AccountId, DEVICE_ACCOUNTS_SQL, UNDELETE_WINDOW_SECS, characters, moderation};
use crate::store::db::columns::scalar;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::refusal::StoreRefusal;
use crate::store::runs::activity::activity;
use crate::store::{accounts, registry};

const MAX_CHARACTERS: usize = 4;
/// The maximum number of characters that a player can delete within [`UNDELETE_WINDOW_SECS`]. The limit exists because
/// a deleted character reserves its name for that long, and its rows are kept for ever.
const MAX_RECENT_DELETIONS: usize = 8;

/// A character whose deletion can still be undone.
pub(in crate::store) struct DeletedCharacter {
    pub id: CharacterId,
    /// The time left in which to undo the deletion.
    pub seconds_left: u32,
}

/// Creates a character. A device's account is created with its first character, so that merely connecting stores
/// nothing.
pub fn create(tx: &Tx, device: PublicKey, name: &str, class: &str, look: u8) -> Result<CharacterId> {
    moderation::require_unbanned(tx, device)?;
    if tx.content.classes.get(class).is_none_or(|class| usize::from(look) >= class.looks.len()) {
        return refuse(StoreRefusal::NoSuchClass);
    }
    let account = match accounts::of_device(tx, device)?.first() {
        Some(&account) => account,
        None => moderation::require_no_former_ban(tx, device).and_then(|()| accounts::create(tx, device))?,
    };
    require_free_slot(tx, account)?;
    require_name_available(tx, name, account, None)?;
    let id = CharacterId(tx.next_id("characters")?);
    tx.execute(
        "INSERT INTO characters (id, account_id, name, class, look, created_at) VALUES (?, ?, ?, ?, ?, ?)",
        params![id.0, account.0, name, class, look, tx.now],
    )?;
    accounts::forget_logouts(tx, device)?;
    characters::ensure_starter_kit(tx, id)?;
    registry::on_character_created(tx, id)?;
    Ok(id)
}

pub(in crate::store) fn has_free_slot(tx: &Tx, device: PublicKey) -> Result<bool> {
    let Some(&account) = accounts::of_device(tx, device)?.first() else { return Ok(true) };
    Ok(accounts::characters(tx, account)?.len() < MAX_CHARACTERS)
}

/// Refuses if the device is banned, or is not logged in to the account that owns this character.
pub fn require_owner(tx: &Tx, device: PublicKey, character: CharacterId) -> Result<()> {
    moderation::require_unbanned(tx, device)?;
    let sql =
        format!("SELECT EXISTS (SELECT 1 FROM characters WHERE id = ? AND account_id IN ({DEVICE_ACCOUNTS_SQL}))");
    let is_owner = tx.value(&sql, params![character.0, device.0])?;
    if is_owner { Ok(()) } else { refuse(StoreRefusal::NotOwnCharacter) }
}

pub fn rename(tx: &Tx, character: CharacterId, name: &str) -> Result<()> {
    require_not_deleted(tx, character)?;
    require_name_available(tx, name, accounts::of_character(tx, character)?, Some(character))?;
    tracing::info!("{} is renamed to {name}", characters::get(tx, character)?.name);
    tx.execute("UPDATE characters SET name = ? WHERE id = ?", params![name, character.0]).map(drop)
}

/// Deletes a character at its player's request, subject to `MAX_RECENT_DELETIONS`. Returns its former Tower squadmates.
pub fn delete_own(tx: &Tx, device: PublicKey, character: CharacterId) -> Result<Vec<CharacterId>> {
    require_owner(tx, device, character)?;
    if recently_deleted(tx, device)?.len() >= MAX_RECENT_DELETIONS {
        return refuse(StoreRefusal::TooManyDeletions { max: MAX_RECENT_DELETIONS });
    }
    delete(tx, character)
}

/// Marks a character as deleted, keeping everything that it owns, and removes it from its Tower squad. Returns its
/// former squadmates.
pub fn delete(tx: &Tx, character: CharacterId) -> Result<Vec<CharacterId>> {
    require_not_deleted(tx, character)?;
    if activity(tx, character)?.is_seated_or_queued() {
        return refuse(StoreRefusal::CharacterInRun);
    }
    let squadmates = registry::on_character_deleted(tx, character)?;
    let sql = "UPDATE characters SET former_name = name, name = '#' || id, deleted_at = ? WHERE id = ?";
    tx.execute(sql, [tx.now, character.0])?;
    Ok(squadmates)
}

/// Undoes a deletion and returns the character's name. If its account has since reused the name, a number is appended.
pub fn undelete(tx: &Tx, character: CharacterId) -> Result<String> {
    let sql = "SELECT former_name FROM characters WHERE id = ? AND deleted_at > ?";
    let Some(former) = tx.optional_row(sql, [character.0, tx.now - UNDELETE_WINDOW_SECS], scalar::<String>)? else {
        return refuse(StoreRefusal::NotRecentlyDeleted);
    };
    let account = accounts::of_character(tx, character)?;
    require_free_slot(tx, account)?;
    let mut name = former.clone();
    for number in 2.. {
        if !is_name_taken(tx, &name, account, None)? {
            break;
        }
        let suffix = number.to_string();
        name = former.chars().take(MAX_NAME_CHARS - suffix.len()).chain(suffix.chars()).collect();
    }
    let sql = "UPDATE characters SET name = ?, former_name = NULL, deleted_at = NULL WHERE id = ?";
    tx.execute(sql, params![name, character.0])?;
    Ok(name)
}

/// Returns the most recently deleted character with this name.
pub fn last_deleted(tx: &Tx, name: &str) -> Result<CharacterId> {
    let sql = "SELECT id FROM characters WHERE former_name = ? ORDER BY deleted_at DESC, id DESC LIMIT 1";
    let found = tx.optional_row(sql, [name], |row| row.get("id").map(CharacterId))?;
    found.map_or_else(|| refuse(StoreRefusal::NoSuchDeletedCharacter { name: name.into() }), Ok)
}

/// Returns the device's characters that can still be undeleted, newest first.
pub(in crate::store) fn recently_deleted(tx: &Tx, device: PublicKey) -> Result<Vec<DeletedCharacter>> {
    let sql = format!(
        "SELECT id, deleted_at - ? AS seconds FROM characters WHERE seconds > 0 AND account_id IN ({DEVICE_ACCOUNTS_SQL})
         ORDER BY deleted_at DESC, id DESC"
    );
    tx.rows(&sql, params![tx.now - UNDELETE_WINDOW_SECS, device.0], |row| {
        Ok(DeletedCharacter { id: CharacterId(row.get("id")?), seconds_left: row.get("seconds")? })
    })
}

fn require_not_deleted(tx: &Tx, character: CharacterId) -> Result<()> {
    if characters::is_deleted(tx, character)? { refuse(StoreRefusal::CharacterDeleted) } else { Ok(()) }
}

fn require_free_slot(tx: &Tx, account: AccountId) -> Result<()> {
    let has_room = accounts::characters(tx, account)?.len() < MAX_CHARACTERS;
    if has_room { Ok(()) } else { refuse(StoreRefusal::TooManyCharacters { max: MAX_CHARACTERS }) }
}

fn require_name_available(tx: &Tx, name: &str, account: AccountId, renamed: Option<CharacterId>) -> Result<()> {
    validate_name(name).or_else(|reason| refuse(StoreRefusal::InvalidName { reason }))?;
    if is_name_taken(tx, name, account, renamed)? {
        refuse(StoreRefusal::NameTaken { name: name.into() })
    } else {
        Ok(())
    }
}

/// Returns whether a name is unavailable to `account`. A deleted character's name is reserved against other accounts
/// while the deletion can be undone. `renamed` is the character being renamed, whose own name does not count.
fn is_name_taken(tx: &Tx, name: &str, account: AccountId, renamed: Option<CharacterId>) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM characters
               WHERE name = ?1 AND id IS NOT ?2 OR former_name = ?1 AND deleted_at > ?3 AND account_id <> ?4)";
    tx.value(sql, params![name, renamed.map(|it| it.0), tx.now - UNDELETE_WINDOW_SECS, account.0])
}
