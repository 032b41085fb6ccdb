//! Stock: the consumables, supplies and crates that a character holds as counts. A count changes only through [`post`],
//! which records the reason in the stock ledger.

use std::collections::BTreeMap;

use protocol::CharacterId;
use rusqlite::params;
use strum::{EnumString, IntoStaticStr};

use crate::store::db::columns::{StrumNamed, Text};
use crate::store::db::tx::Tx;
use crate::store::error::Result;

#[derive(Clone, Copy, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum StockKind {
    Supply,
    Crate,
    Consumable,
}

impl StrumNamed for StockKind {}

/// Why a count changed. The stock ledger stores its `Display` text.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum StockReason {
    Bought,
    Used,
    Opened,
    /// The difference between what a hero took into a run and what it brought out.
    #[strum(to_string = "pouch after a run")]
    PouchAfterRun,
    #[strum(to_string = "Floor {number}")]
    FloorCleared {
        number: u8,
    },
}

/// Returns a character's counts of one kind, by content id, each capped at `u16::MAX`.
pub fn counts(tx: &Tx, owner: CharacterId, kind: StockKind) -> Result<BTreeMap<String, u16>> {
    let sql = "SELECT id, min(count, ?) AS count FROM stock WHERE character_id = ? AND kind = ?";
    let counts = tx.rows(sql, params![u16::MAX, owner.0, Text(kind)], |row| Ok((row.get("id")?, row.get("count")?)))?;
    Ok(counts.into_iter().collect())
}

/// Adds `amount`, which may be negative, to a count, and records it in the stock ledger. Fails if the count would go
/// below zero.
pub fn post(tx: &Tx, owner: CharacterId, kind: StockKind, id: &str, amount: i64, reason: StockReason) -> Result<()> {
    if amount == 0 {
        return Ok(());
    }
    let kind = Text(kind);
    tx.execute("INSERT INTO stock VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING", params![owner.0, kind, id])?;
    let sql = "UPDATE stock SET count = count + ? WHERE character_id = ? AND kind = ? AND id = ?";
    tx.execute(sql, params![amount, owner.0, kind, id])?;
    let sql = "INSERT INTO stock_ledger (character_id, kind, goods, amount, reason, at) VALUES (?, ?, ?, ?, ?, ?)";
    tx.execute(sql, params![owner.0, kind, id, amount, reason.to_string(), tx.now]).map(drop)
}
