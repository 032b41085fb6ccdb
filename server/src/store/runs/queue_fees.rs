//! Matchmaking entry fees. A queued character has a row in `seats` that records its fee and has no run yet. The queues
//! themselves are not stored, so a restart refunds everyone who is queued.

use game::content::PortalTier;
use game::progression::portal::places_on_offer;
use protocol::{CharacterId, CurrencyAmount, RunChoice};
use rusqlite::params;

use super::activity::activity;
use super::results::{self, StoredResult};
use crate::store::db::columns::{RowExt, Text};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::items;
use crate::store::inventory::ledger::{self, Reason};
use crate::store::refusal::StoreRefusal;
use crate::store::registry::Activity;
use crate::store::town::bounties;

/// Returns the reason that a character cannot enter a portal, if there is one.
pub(in crate::store) fn entry_blocker(
    tx: &Tx,
    character: CharacterId,
    portal: &PortalTier,
) -> Result<Option<StoreRefusal>> {
    if let Some(cost) = portal.cost {
        let shortfall = i64::from(cost.amount) - ledger::balance(tx, character, cost.currency)?;
        if shortfall > 0 {
            return Ok(Some(StoreRefusal::NotEnough { currency: cost.currency, shortfall }));
        }
    }
    let surplus = items::stashed(tx, character)?.len().saturating_sub(tx.content.loot.stash.into());
    Ok((surplus > 0).then_some(StoreRefusal::StashOverfull { surplus }))
}

/// Charges the portal's fee, records the character as queued, and replaces its expired bounties.
pub fn join(tx: &Tx, character: CharacterId, choice: &RunChoice) -> Result<()> {
    let Some(portal) = tx.content.portal(&choice.portal).filter(|it| it.rulesets.contains(&choice.ruleset)) else {
        return refuse(StoreRefusal::NoSuchRun);
    };
    if let Some(reason) = entry_blocker(tx, character, portal)? {
        return refuse(reason);
    }
    let places = places_on_offer(tx.now, tx.content);
    if choice.place.as_ref().is_some_and(|wanted| places.iter().all(|place| place.biome != wanted)) {
        return refuse(StoreRefusal::PlaceNotOnOffer);
    }
    bounties::refresh(tx, character)?;
    tx.execute(
        "INSERT INTO seats (character_id, cost_currency, cost_amount) VALUES (?, ?, ?)",
        params![character.0, portal.cost.map(|cost| Text(cost.currency)), portal.cost.map(|cost| cost.amount)],
    )?;
    if let Some(cost) = portal.cost {
        ledger::post(tx, character, cost.currency, -i64::from(cost.amount), Reason::PortalFee)?;
    }
    Ok(())
}

/// Takes a character out of the queue, and refunds its fee. Does nothing if the character is not queued.
pub fn leave(tx: &Tx, character: CharacterId) -> Result<()> {
    if activity(tx, character)? == Activity::Queue {
        refund_fee(tx, character)?;
        tx.execute("DELETE FROM seats WHERE character_id = ? AND NOT seen", [character.0])?;
    }
    Ok(())
}

/// Refunds every queued character, and stores a result that reports the refund.
pub fn refund_all(tx: &Tx) -> Result<()> {
    let sql = "SELECT character_id FROM seats WHERE NOT seen AND run_id IS NULL AND result IS NULL";
    for character in tx.rows(sql, [], |row| row.get("character_id").map(CharacterId))? {
        let fee = refund_fee(tx, character)?;
        results::record(tx, character, StoredResult::refund(fee, Vec::new()))?;
    }
    Ok(())
}

/// Refunds the entry fee for a character's current queue or run, and returns it. Returns `None` if there was no fee.
pub(super) fn refund_fee(tx: &Tx, character: CharacterId) -> Result<Option<CurrencyAmount>> {
    let sql = "SELECT cost_currency, cost_amount FROM seats WHERE character_id = ? AND NOT seen AND cost_amount > 0";
    let fee = tx.optional_row(sql, [character.0], |row| {
        Ok(CurrencyAmount { currency: row.get_enum("cost_currency")?, amount: row.get("cost_amount")? })
    })?;
    if let Some(CurrencyAmount { currency, amount }) = fee {
        ledger::post(tx, character, currency, amount.into(), Reason::PortalRefund)?;
    }
    Ok(fee)
}
