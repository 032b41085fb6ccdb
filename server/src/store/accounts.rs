//! Accounts, their devices and their passwords.

use protocol::{CharacterId, PublicKey};
use rusqlite::params;

use super::tx::{Result, Tx, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AccountId(pub(super) i64);

pub fn of_device(tx: &Tx, device: PublicKey) -> Result<Option<AccountId>> {
    Ok(tx
        .rows("SELECT account_id FROM logins WHERE device_key = ?", [device.0], |row| row.get(0))?
        .pop()
        .map(AccountId))
}

pub(super) fn open(tx: &Tx, device: PublicKey) -> Result<AccountId> {
    let sql = "INSERT INTO accounts (id, created_at) VALUES (?, ?) RETURNING id";
    let account = AccountId(tx.row(sql, [tx.next_id("accounts")?, tx.now], |row| row.get(0))?);
    add_device(tx, account, device).map(|()| account)
}

/// A device has one account, and is never parted from it, since its characters might have no other way in.
pub fn add_device(tx: &Tx, account: AccountId, device: PublicKey) -> Result<()> {
    match of_device(tx, device)? {
        None => {
            tx.run("INSERT INTO logins (device_key, account_id) VALUES (?, ?)", params![device.0, account.0]).map(drop)
        }
        Some(its) if its == account => Ok(()),
        Some(_) => refuse("This device has characters of its own here, so it cannot join another account."),
    }
}

pub(super) fn has_password(tx: &Tx, device: PublicKey) -> Result<bool> {
    let sql = "SELECT count(password) > 0 FROM accounts JOIN logins ON account_id = accounts.id WHERE device_key = ?";
    tx.row(sql, [device.0], |row| row.get(0))
}

/// Other devices came in by the old password, so they go with it. Returns the account's characters.
pub fn set_password(tx: &Tx, device: PublicKey, hash: &str) -> Result<Vec<CharacterId>> {
    let Some(AccountId(account)) = of_device(tx, device)? else {
        return refuse("This device has been logged out, because the password was changed on another.");
    };
    tx.run("DELETE FROM logins WHERE account_id = ? AND device_key <> ?", params![account, device.0])?;
    tx.run("UPDATE accounts SET password = ? WHERE id = ?", params![hash, account])?;
    characters(tx, AccountId(account))
}

pub(super) fn characters(tx: &Tx, account: AccountId) -> Result<Vec<CharacterId>> {
    tx.rows("SELECT id FROM characters WHERE account_id = ?", [account.0], |row| row.get(0).map(CharacterId))
}

/// The account of a character, and the hash of its password, if it has one.
pub fn credentials(tx: &Tx, name: &str) -> Result<Option<(AccountId, String)>> {
    let sql = "SELECT account_id, password FROM characters JOIN accounts ON accounts.id = account_id
               WHERE name = ? AND password IS NOT NULL";
    Ok(tx.rows(sql, [name], |row| Ok((AccountId(row.get(0)?), row.get(1)?)))?.pop())
}
