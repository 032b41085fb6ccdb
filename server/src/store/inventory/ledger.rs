//! The currency ledger. A balance changes only through [`post`], which records the reason.

use protocol::{CharacterId, Currency};
use rusqlite::params;

use super::db::columns::{DbEnum, Text};
use super::db::tx::{Result, Tx, refuse};

pub(super) fn balance(tx: &Tx, character: CharacterId, currency: Currency) -> Result<i64> {
    tx.row(&format!("SELECT {} FROM characters WHERE id = ?", currency.db_name()), [character.0], |row| row.get(0))
}

/// Adds `amount`, which may be negative, to a balance. Refuses if the balance would go below zero or overflow.
pub(super) fn post(tx: &Tx, character: CharacterId, currency: Currency, amount: i64, reason: &str) -> Result<()> {
    if amount == 0 {
        return Ok(());
    }
    let Some(after) = balance(tx, character, currency)?.checked_add(amount).filter(|&after| after >= 0) else {
        return refuse(if amount < 0 { "You cannot afford that." } else { "You cannot hold any more." });
    };
    tx.execute(&format!("UPDATE characters SET {} = ? WHERE id = ?", currency.db_name()), [after, character.0])?;
    tx.execute(
        "INSERT INTO ledger (character_id, currency, amount, reason, at) VALUES (?, ?, ?, ?, ?)",
        params![character.0, Text(currency), amount, reason, tx.now],
    )
    .map(drop)
}
