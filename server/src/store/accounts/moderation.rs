//! Moderation: kicks, mutes, bans and password resets. An account is identified by any of its characters' names.

use protocol::{CharacterId, PublicKey};
use rusqlite::params;

use super::{AccountId, DEVICE_ACCOUNTS_SQL};
use crate::store::accounts;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::refusal::StoreRefusal;
pub use crate::store::refusal::ban_message;

/// A device's ban and mute status. A ban or mute on any account that it is logged in to applies to the whole device.
pub struct ModerationStatus {
    /// The reason for the ban, which may be empty. `None` if the device is not banned.
    pub ban_reason: Option<String>,
    pub muted_seconds: u32,
}

pub enum Sanction {
    /// A kick, which stores nothing.
    Kick,
    /// A mute for this many seconds. Zero lifts a mute.
    Mute(u32),
    Ban(String),
    Unban,
    /// A password reset, with the new password's hash. It logs every device out of the account.
    ResetPassword(String),
}

pub fn status(tx: &Tx, device: PublicKey) -> Result<ModerationStatus> {
    let sql = format!(
        "SELECT max(banned_for) AS ban_reason, max(ifnull(max(muted_until), 0) - ?, 0) AS muted_seconds
         FROM accounts WHERE id IN ({DEVICE_ACCOUNTS_SQL})"
    );
    tx.row(&sql, params![tx.now, device.0], |row| {
        Ok(ModerationStatus { ban_reason: row.get("ban_reason")?, muted_seconds: row.get("muted_seconds")? })
    })
}

pub fn require_unbanned(tx: &Tx, device: PublicKey) -> Result<()> {
    refuse_if_banned(status(tx, device)?.ban_reason)
}

/// Refuses a device with a login to a banned account, even one that a password reset has logged out, so that it cannot
/// create a new account.
pub(super) fn require_no_former_ban(tx: &Tx, device: PublicKey) -> Result<()> {
    let sql = "SELECT max(banned_for) FROM accounts JOIN logins ON account_id = accounts.id WHERE device_key = ?";
    refuse_if_banned(tx.value(sql, [device.0])?)
}

fn refuse_if_banned(ban_reason: Option<String>) -> Result<()> {
    match ban_reason {
        Some(reason) => refuse(StoreRefusal::Banned { reason }),
        None => Ok(()),
    }
}

/// Returns the character that an admin command names, and its account. The character may have been deleted.
pub fn find_target(tx: &Tx, name: &str) -> Result<(CharacterId, AccountId)> {
    accounts::find_by_character_name(tx, name)?
        .map_or_else(|| refuse(StoreRefusal::NoSuchCharacter { name: name.into() }), Ok)
}

/// Applies a sanction to the named character's account. Returns that account's characters.
pub fn apply(tx: &Tx, name: &str, sanction: &Sanction) -> Result<Vec<CharacterId>> {
    let (_, account) = find_target(tx, name)?;
    let set = |column: &str, value: &dyn rusqlite::ToSql| {
        tx.execute(&format!("UPDATE accounts SET {column} = ? WHERE id = ?"), params![value, account.0]).map(drop)
    };
    match sanction {
        Sanction::Kick => {}
        Sanction::Mute(seconds) => set("muted_until", &(tx.now + i64::from(*seconds)))?,
        Sanction::Ban(reason) => set("banned_for", reason)?,
        Sanction::Unban => set("banned_for", &rusqlite::types::Null)?,
        Sanction::ResetPassword(hash) => accounts::replace_password(tx, account, hash, None)?,
    }
    accounts::characters(tx, account)
}

/// Returns the name and the ban reason of each character of a banned account, and of each banned Nostr key.
pub fn bans(tx: &Tx) -> Result<Vec<(String, String)>> {
    let sql = "SELECT ifnull(former_name, name) AS shown, banned_for
               FROM accounts JOIN characters ON account_id = accounts.id
               WHERE banned_for IS NOT NULL
               UNION ALL SELECT key, banned_for FROM nostr_sanctions WHERE banned_for IS NOT NULL ORDER BY shown";
    tx.rows(sql, [], |row| Ok((row.get("shown")?, row.get("banned_for")?)))
}
