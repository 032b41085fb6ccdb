//! Matchmaking entry fees: seats that are paid for and have no run yet. The queues are not stored, so a restart refunds
//! everyone.

use game::content::PortalTier;
use protocol::{CharacterId, Currency, RunChoice};
use rusqlite::params;

use super::results::{self, Activity, StoredResult, activity};
use crate::store::db::columns::Text;
use crate::store::db::tx::{Result, Tx, refuse};
use crate::store::town::bounties;
use crate::store::{items, ledger};

/// Returns the reason that a character cannot enter a portal, if there is one.
pub(crate) fn entry_blocker(tx: &Tx, character: CharacterId, portal: &PortalTier) -> Result<Option<String>> {
    if let Some(cost) = portal.cost {
        let shortfall = i64::from(cost.amount) - ledger::balance(tx, character, cost.currency)?;
        if shortfall > 0 {
            return Ok(Some(format!("You need {shortfall} more {}.", cost.currency.name())));
        }
    }
    let surplus = items::stashed(tx, character)?.len().saturating_sub(tx.content.loot.stash.into());
    Ok((surplus > 0).then(|| format!("Your stash is over by {surplus}. Sell or discard something first.")))
}

/// Charges the portal's fee, and records the character as queued.
pub fn join(tx: &Tx, character: CharacterId, choice: &RunChoice) -> Result<()> {
    let Some(portal) = tx.content.portal(&choice.portal).filter(|it| it.rulesets.contains(&choice.ruleset)) else {
        return refuse("This server has no such run.");
    };
    if let Some(reason) = entry_blocker(tx, character, portal)? {
        return refuse(reason);
    }
    bounties::refresh(tx, character)?;
    tx.execute(
        "INSERT INTO seats (character_id, cost_currency, cost_amount) VALUES (?, ?, ?)",
        params![character.0, portal.cost.map(|cost| Text(cost.currency)), portal.cost.map(|cost| cost.amount)],
    )?;
    portal.cost.map_or(Ok(()), |cost| ledger::post(tx, character, cost.currency, -i64::from(cost.amount), "portal"))
}

/// Refunds and removes a character's seat. Does nothing if the character is not queued.
pub fn leave(tx: &Tx, character: CharacterId) -> Result<()> {
    if activity(tx, character)? == Activity::Queue {
        refund_fee(tx, character)?;
        tx.execute("DELETE FROM seats WHERE character_id = ? AND NOT seen", [character.0])?;
    }
    Ok(())
}

/// Refunds every queued character, and stores a result that reports the refund.
pub fn abort(tx: &Tx) -> Result<()> {
    let sql = "SELECT character_id FROM seats WHERE NOT seen AND run_id IS NULL AND result IS NULL";
    for character in tx.rows(sql, [], |row| row.get(0).map(CharacterId))? {
        results::record(tx, character, StoredResult::refund(refund_fee(tx, character)?, Vec::new()))?;
    }
    Ok(())
}

/// Refunds the fee for a character's current seat, and returns the amounts refunded.
pub(crate) fn refund_fee(tx: &Tx, character: CharacterId) -> Result<Vec<(Text<Currency>, u32)>> {
    let sql = "SELECT cost_currency, cost_amount FROM seats WHERE character_id = ? AND NOT seen AND cost_amount > 0";
    let fees: Vec<(Text<Currency>, u32)> = tx.rows(sql, [character.0], |row| Ok((row.get(0)?, row.get(1)?)))?;
    for &(Text(currency), amount) in &fees {
        ledger::post(tx, character, currency, amount.into(), "refund")?;
    }
    Ok(fees)
}
