//! A character's pouch: its consumables, which are kept as stock.

use game::progression::pouch::Pouch;
use protocol::CharacterId;

use super::stock::{self, StockKind, StockReason};
use crate::store::db::tx::Tx;
use crate::store::error::Result;

pub fn load(tx: &Tx, owner: CharacterId) -> Result<Pouch> {
    let counts = stock::counts(tx, owner, StockKind::Consumable)?;
    Ok(counts.into_iter().map(|(id, count)| (id, u8::try_from(count).unwrap_or(u8::MAX))).collect())
}

pub fn add_bought(tx: &Tx, owner: CharacterId, id: &str) -> Result<()> {
    stock::post(tx, owner, StockKind::Consumable, id, 1, StockReason::Bought)
}

/// Removes one that has been used in a run. Does nothing if there is none: a resumed run may repeat the use.
pub fn spend(tx: &Tx, owner: CharacterId, id: &str) -> Result<()> {
    let used = i64::from(load(tx, owner)?.count(id).min(1));
    stock::post(tx, owner, StockKind::Consumable, id, -used, StockReason::Used)
}

/// Makes the stored pouch the one that the character has after a run.
pub fn replace_after_run(tx: &Tx, owner: CharacterId, after: &Pouch) -> Result<()> {
    let before = load(tx, owner)?;
    let new_kinds = after.counts().filter(|(id, _)| before.count(id) == 0);
    for (id, _) in before.counts().chain(new_kinds) {
        let change = i64::from(after.count(id)) - i64::from(before.count(id));
        stock::post(tx, owner, StockKind::Consumable, id, change, StockReason::PouchAfterRun)?;
    }
    Ok(())
}
