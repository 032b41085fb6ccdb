//! Accounts, their passwords, and the devices that are logged in to them.

pub mod characters;
pub mod moderation;
pub mod nostr_keys;
pub mod notices;
pub mod roster;

use protocol::{CharacterId, PublicKey};
use rusqlite::params;

use super::db::columns::scalar;
use super::db::tx::Tx;
use super::error::{Result, refuse};
use super::refusal::StoreRefusal;

const MAX_ACCOUNTS_PER_DEVICE: usize = 4;
/// How long a character's deletion can be undone, in seconds on the `GameClock`, which also counts downtime.
const UNDELETE_WINDOW_SECS: i64 = 7 * 24 * 60 * 60;
/// SQL for the ids of the accounts that a device is logged in to. Its one parameter is the device's key.
const DEVICE_ACCOUNTS_SQL: &str = "SELECT account_id FROM logins WHERE device_key = ? AND NOT is_logged_out";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AccountId(pub(super) i64);

/// Returns a device's accounts in the order that it first logged in to them. New characters go to the first.
pub fn of_device(tx: &Tx, device: PublicKey) -> Result<Vec<AccountId>> {
    tx.rows(&format!("{DEVICE_ACCOUNTS_SQL} ORDER BY id"), [device.0], |row| row.get("account_id").map(AccountId))
}

pub(super) fn of_character(tx: &Tx, character: CharacterId) -> Result<AccountId> {
    tx.value("SELECT account_id FROM characters WHERE id = ?", [character.0]).map(AccountId)
}

fn create(tx: &Tx, device: PublicKey) -> Result<AccountId> {
    let account = AccountId(tx.next_id("accounts")?);
    tx.execute("INSERT INTO accounts (id, created_at) VALUES (?, ?)", [account.0, tx.now])?;
    log_in(tx, account, device).map(|()| account)
}

/// Logs a device in to an account. The device stays logged in to its other accounts, because logging out of an account
/// that has no password would lock its player out.
pub fn log_in(tx: &Tx, account: AccountId, device: PublicKey) -> Result<()> {
    let logged_in = of_device(tx, device)?;
    if logged_in.len() >= MAX_ACCOUNTS_PER_DEVICE && !logged_in.contains(&account) {
        return refuse(StoreRefusal::TooManyAccounts { max: MAX_ACCOUNTS_PER_DEVICE });
    }
    let sql = "INSERT INTO logins (device_key, account_id) VALUES (?, ?) ON CONFLICT DO UPDATE SET is_logged_out = 0";
    tx.execute(sql, params![device.0, account.0]).map(drop)
}

/// Returns a character's name that identifies an account which a password change has logged this device out of, or
/// `None` if there is no such account.
pub(super) fn logged_out_character_name(tx: &Tx, device: PublicKey) -> Result<Option<String>> {
    let sql = "SELECT ifnull(former_name, name) FROM logins JOIN characters USING (account_id)
               WHERE device_key = ? AND is_logged_out AND ifnull(deleted_at > ?, true)
               ORDER BY deleted_at NOTNULL, experience DESC LIMIT 1";
    tx.optional_row(sql, params![device.0, tx.now - UNDELETE_WINDOW_SECS], scalar)
}

/// Deletes the record of the accounts that a device was logged out of. Creating a character calls this, since its
/// player has then chosen to continue without them.
fn forget_logouts(tx: &Tx, device: PublicKey) -> Result<()> {
    tx.execute("DELETE FROM logins WHERE device_key = ? AND is_logged_out", [device.0]).map(drop)
}

pub(super) fn has_password(tx: &Tx, account: AccountId) -> Result<bool> {
    tx.value("SELECT password IS NOT NULL FROM accounts WHERE id = ?", [account.0])
}

/// Sets the password of the account that owns `character`, and logs its other devices out. Returns that account's
/// characters.
pub fn set_password(tx: &Tx, device: PublicKey, character: CharacterId, hash: &str) -> Result<Vec<CharacterId>> {
    let account = of_character(tx, character)?;
    if !of_device(tx, device)?.contains(&account) {
        return refuse(StoreRefusal::LoggedOut);
    }
    replace_password(tx, account, hash, Some(device))?;
    characters(tx, account)
}

/// Stores a new password hash, and logs out every device but `kept`, since they logged in with the old password.
fn replace_password(tx: &Tx, account: AccountId, hash: &str, kept: Option<PublicKey>) -> Result<()> {
    let sql = "UPDATE logins SET is_logged_out = 1 WHERE account_id = ? AND device_key IS NOT ?";
    tx.execute(sql, params![account.0, kept.map(|device| device.0)])?;
    tx.execute("UPDATE accounts SET password = ? WHERE id = ?", params![hash, account.0]).map(drop)
}

/// Returns an account's characters, excluding deleted ones.
pub(super) fn characters(tx: &Tx, account: AccountId) -> Result<Vec<CharacterId>> {
    let sql = "SELECT id FROM characters WHERE account_id = ? AND deleted_at IS NULL";
    tx.rows(sql, [account.0], |row| row.get("id").map(CharacterId))
}

/// Returns the character with this name, or else the one most recently deleted with it, and its account.
fn find_by_character_name(tx: &Tx, name: &str) -> Result<Option<(CharacterId, AccountId)>> {
    let sql = "SELECT id, account_id FROM characters WHERE name = ?1 OR former_name = ?1
               ORDER BY deleted_at DESC NULLS FIRST LIMIT 1";
    tx.optional_row(sql, [name], |row| Ok((CharacterId(row.get("id")?), AccountId(row.get("account_id")?))))
}

/// Returns the named character's account and password hash, or `None` if there is no such character or no password.
pub fn credentials(tx: &Tx, name: &str) -> Result<Option<(AccountId, String)>> {
    let Some((_, account)) = find_by_character_name(tx, name)? else { return Ok(None) };
    let hash: Option<String> = tx.value("SELECT password FROM accounts WHERE id = ?", [account.0])?;
    Ok(hash.map(|hash| (account, hash)))
}
