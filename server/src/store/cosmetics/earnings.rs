//! Gives an account the credits and the grants that its characters have earned by play.

use std::collections::BTreeSet;

use game::progression::cosmetics;
use protocol::CharacterId;
use rusqlite::params;

use super::entitlements::{self, CreditReason};
use crate::store::accounts;
use crate::store::campaign::progress;
use crate::store::db::tx::Tx;
use crate::store::error::Result;

/// Gives whatever a character's progress has earned and its account does not have yet. This is worked out from the
/// progress, not from events, so a deed from before an entry was in the catalogue counts too.
pub fn settle(tx: &Tx, me: CharacterId) -> Result<()> {
    // A player can enter town while the disk is full, and is paid once it is not.
    if tx.write_error.is_some() {
        return Ok(());
    }
    let (progress, account) = (progress::load(tx, me)?, accounts::of_character(tx, me)?);
    let names = |sql| Ok(BTreeSet::<String>::from_iter(tx.rows(sql, [account.0], |row| row.get(0))?));
    let paid: Result<_> = names("SELECT source FROM credit_ledger WHERE account_id = ? AND source NOTNULL");
    let (paid, granted) = (paid?, names("SELECT cosmetic FROM cosmetic_grants WHERE account_id = ? AND is_earned")?);
    let mut credits = cosmetics::one_time_credits(&progress, tx.content);
    let mut grants = cosmetics::earned(&progress, tx.content);
    credits.retain(|(source, _)| !paid.contains(source));
    grants.retain(|cosmetic| !granted.contains(&cosmetic.id));
    if credits.is_empty() && grants.is_empty() {
        return Ok(());
    }
    entitlements::announcing_unlocks(tx, me, |account| {
        for (source, amount) in &credits {
            entitlements::add_credits(tx, account, (*amount).into(), CreditReason::Play, Some(source))?;
        }
        for cosmetic in grants {
            tx.execute("INSERT INTO cosmetic_grants VALUES (?, ?, true, NULL)", params![account.0, cosmetic.id])?;
        }
        Ok(())
    })
}

pub(in crate::store) fn pay_for_bounty(tx: &Tx, me: CharacterId) -> Result<()> {
    let amount = tx.content.catalogue.earnings.bounty.into();
    entitlements::announcing_unlocks(tx, me, |account| {
        entitlements::add_credits(tx, account, amount, CreditReason::Bounty, None)
    })
}
