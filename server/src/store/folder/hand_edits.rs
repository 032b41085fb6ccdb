//! Reconciling the ledgers with balances that an owner has edited in another program.

use rusqlite::{Connection, Result};

use super::audit::{UNBALANCED_CURRENCY, UNBALANCED_STOCK};
use crate::store::db::checksum;
use crate::store::inventory::ledger::Reason;

/// Adds a ledger entry for each balance that differs from its ledger's total. The ledgers' checksums must already have
/// been verified, since this recomputes them.
pub fn balance_ledgers(db: &Connection) -> Result<()> {
    let reason: &str = Reason::EditedByHand.into();
    let transaction = db.unchecked_transaction()?;
    db.execute_batch(&format!(
        "INSERT INTO ledger (character_id, currency, amount, reason, at)
         SELECT owner, currency, held - booked, '{reason}', game_time FROM ({UNBALANCED_CURRENCY}), world;
         INSERT INTO stock_ledger (character_id, kind, goods, amount, reason, at)
         SELECT owner, kind, goods, held - booked, '{reason}', game_time FROM ({UNBALANCED_STOCK}), world;"
    ))?;
    if checksum::exists(db)? {
        checksum::recompute_all(db)?;
    }
    transaction.commit()
}
