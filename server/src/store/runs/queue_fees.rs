//! Matchmaking entry fees. A queued character has a row in `seats` that records its fee and has no run yet. The queues
//! themselves are not stored, so a restart refunds everyone who is queued.

use game::content::PortalTier;
use game::progression::campaign::Progress;
use game::progression::campaign::benefits::Benefits;
use game::progression::portal::places_for;
use protocol::{CharacterId, CurrencyAmount, RunChoice};
use rusqlite::params;

use super::activity::activity;
use super::results::{self, StoredResult};
use crate::store::campaign::progress;
use crate::store::db::columns::{RowExt, Text};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::items;
use crate::store::inventory::ledger::{self, Reason};
use crate::store::refusal::StoreRefusal;
use crate::store::registry::Activity;
use crate::store::town::bounties;

/// Returns the reason that a character with `stashed` items in its stash cannot enter a portal, if there is one.
pub(in crate::store) fn entry_blocker(
    tx: &Tx,
    character: CharacterId,
    portal: &PortalTier,
    progress: &Progress,
    stashed: usize,
) -> Result<Option<StoreRefusal>> {
    if !progress.is_past(portal.after.as_ref()) {
        return Ok(Some(StoreRefusal::PortalClosed));
    }
    let benefits = Benefits::of(progress, tx.content);
    if let Some(cost) = benefits.portal_fee(portal) {
        let shortfall = i64::from(cost.amount) - ledger::balance(tx, character, cost.currency)?;
        if shortfall > 0 {
            return Ok(Some(StoreRefusal::NotEnough { currency: cost.currency, shortfall }));
        }
    }
    let surplus = stashed.saturating_sub(benefits.stash_size(tx.content));
    Ok((surplus > 0).then_some(StoreRefusal::StashOverfull { surplus }))
}

/// Charges the portal's fee, records the character as queued, and replaces its expired bounties.
/// `is_following` means that a party member has queued with this choice, so that its place and vows are open to this
/// character too.
pub fn join(tx: &Tx, character: CharacterId, choice: &RunChoice, is_following: bool) -> Result<()> {
    let Some(portal) = tx.content.portal(&choice.portal).filter(|it| it.rulesets.contains(&choice.ruleset)) else {
        return refuse(StoreRefusal::NoSuchRun);
    };
    let progress = progress::load(tx, character)?;
    if let Some(reason) = entry_blocker(tx, character, portal, &progress, items::stashed(tx, character)?.len())? {
        return refuse(reason);
    }
    if !is_following {
        require_place_and_vows(tx, portal, choice, &progress)?;
    }
    let fee = Benefits::of(&progress, tx.content).portal_fee(portal);
    bounties::refresh(tx, character)?;
    tx.execute(
        "INSERT INTO seats (character_id, cost_currency, cost_amount) VALUES (?, ?, ?)",
        params![character.0, fee.map(|cost| Text(cost.currency)), fee.map(|cost| cost.amount)],
    )?;
    if let Some(cost) = fee {
        ledger::post(tx, character, cost.currency, -i64::from(cost.amount), Reason::PortalFee)?;
    }
    Ok(())
}

fn require_place_and_vows(tx: &Tx, portal: &PortalTier, choice: &RunChoice, progress: &Progress) -> Result<()> {
    let content = tx.content;
    let is_open = |wanted: &String| match &portal.biome {
        Some(own) => own == wanted,
        None => places_for(progress, tx.now, content).iter().any(|place| place.biome == wanted),
    };
    let is_vow = |id: &String| content.modifiers.get(id).is_some_and(|modifier| modifier.is_vow());
    if !choice.place.as_ref().is_none_or(is_open) {
        refuse(StoreRefusal::PlaceNotOnOffer)
    } else if !choice.vows.is_empty() && !progress.is_past(content.campaign.challenges.after.as_ref()) {
        refuse(StoreRefusal::ChallengesClosed)
    } else if !choice.vows.iter().all(is_vow) || !choice.vows.is_sorted_by(|first, second| first < second) {
        refuse(StoreRefusal::NoSuchVow)
    } else {
        Ok(())
    }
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
