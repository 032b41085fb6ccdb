//! Nostr keys that the server knows: those that accounts have linked, and those that the owner has banned or muted.
//! A key is stored as its `npub`.

use std::collections::{BTreeMap, BTreeSet};

use protocol::CharacterId;
use rusqlite::params;

use super::moderation::Sanction;
use crate::store::accounts;
use crate::store::db::columns::scalar;
use crate::store::db::tx::Tx;
use crate::store::error::Result;

/// What the World channel needs to know about keys.
#[derive(Debug, Default)]
pub struct KnownKeys {
    /// The name under which each linked key speaks.
    pub names: BTreeMap<String, String>,
    /// The keys that are banned or muted, by themselves or through their accounts.
    pub silenced: BTreeSet<String>,
}

pub fn known(tx: &Tx) -> Result<KnownKeys> {
    let sql = "SELECT key, name FROM nostr_links JOIN characters ON id = character_id WHERE deleted_at ISNULL";
    let names = tx.rows(sql, [], |row| Ok((row.get("key")?, row.get("name")?)))?;
    let sql = "SELECT key FROM nostr_sanctions WHERE banned_for NOTNULL OR muted_until > ?1
               UNION SELECT key FROM nostr_links JOIN accounts ON id = account_id
               WHERE banned_for NOTNULL OR muted_until > ?1";
    let silenced = tx.rows(sql, [tx.now], scalar)?;
    Ok(KnownKeys { names: names.into_iter().collect(), silenced: silenced.into_iter().collect() })
}

/// Returns the key of a character's account, unless the character that linked it has been deleted.
pub fn linked_key(tx: &Tx, me: CharacterId) -> Result<Option<String>> {
    let sql = "SELECT key FROM nostr_links JOIN characters ON id = character_id
               WHERE nostr_links.account_id = ? AND deleted_at ISNULL";
    tx.optional_row(sql, [accounts::of_character(tx, me)?.0], scalar)
}

/// Links a key that has been proved. It replaces the account's earlier key, and the key's earlier account.
pub fn link(tx: &Tx, me: CharacterId, key: &str) -> Result<()> {
    let account = accounts::of_character(tx, me)?;
    tx.execute("DELETE FROM nostr_links WHERE key = ? OR account_id = ?", params![key, account.0])?;
    tx.execute("INSERT INTO nostr_links VALUES (?, ?, ?)", params![key, account.0, me.0]).map(drop)
}

pub fn unlink(tx: &Tx, me: CharacterId) -> Result<()> {
    tx.execute("DELETE FROM nostr_links WHERE account_id = ?", [accounts::of_character(tx, me)?.0]).map(drop)
}

/// Stores or lifts a key's ban or mute. The other sanctions mean nothing for a key.
pub fn apply(tx: &Tx, key: &str, sanction: &Sanction) -> Result<()> {
    let set = |column: &str, value: &dyn rusqlite::ToSql| {
        let sql = format!(
            "INSERT INTO nostr_sanctions (key, {column}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {column} = ?2"
        );
        tx.execute(&sql, params![key, value]).map(drop)
    };
    match sanction {
        Sanction::Mute(seconds) => set("muted_until", &(tx.now + i64::from(*seconds))),
        Sanction::Ban(reason) => set("banned_for", reason),
        Sanction::Unban => set("banned_for", &rusqlite::types::Null),
        Sanction::Kick | Sanction::ResetPassword(_) => Ok(()),
    }
}
