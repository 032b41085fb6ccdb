//! An account's credits, grants and tier.

use game::content::Tier;
use game::progression::cosmetics::Entitlements;
use protocol::{CharacterId, NoticeKind};
use rusqlite::params;
use strum::IntoStaticStr;

use crate::store::accounts::{self, AccountId, moderation, notices};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::refusal::StoreRefusal;

#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum CreditReason {
    Play,
    Bounty,
    Admin,
    Payment,
    Reversal,
}

/// A change that an admin makes to an account.
pub enum AdminChange {
    AddCredits(u32),
    /// Grants a cosmetic for this many seconds, or for good. It replaces an earlier grant of it by an admin.
    Grant(String, Option<i64>),
    /// Takes back an admin's grant.
    Revoke(String),
    SetTier(Tier),
}

pub(super) fn load(tx: &Tx, account: AccountId) -> Result<Entitlements> {
    let sql = "SELECT tier, (SELECT ifnull(sum(amount), 0) FROM credit_ledger WHERE account_id = ?1) AS credits
               FROM accounts WHERE id = ?1";
    let (tier, credits): (u8, i64) = tx.row(sql, [account.0], |row| Ok((row.get("tier")?, row.get("credits")?)))?;
    // An earned grant, which never expires, comes last, and so replaces an admin's in the map.
    let sql = "SELECT cosmetic, expires_at FROM cosmetic_grants WHERE account_id = ? ORDER BY cosmetic, is_earned";
    let mut entitlements = Entitlements {
        credits: credits.try_into().unwrap_or(0),
        tier: Tier::from_repr(tier).unwrap_or_default(),
        ..Default::default()
    };
    for (id, expires_at) in tx.rows(sql, [account.0], |row| Ok((row.get("cosmetic")?, row.get("expires_at")?)))? {
        entitlements.grants.insert(id, expires_at);
    }
    Ok(entitlements)
}

pub fn of_character(tx: &Tx, character: CharacterId) -> Result<Entitlements> {
    load(tx, accounts::of_character(tx, character)?)
}

/// Adds credits to an account. With a `source`, it fails if the account has had that source's.
pub(super) fn add_credits(
    tx: &Tx,
    account: AccountId,
    amount: u32,
    reason: CreditReason,
    source: Option<&str>,
) -> Result<()> {
    if amount > 0 {
        let sql = "INSERT INTO credit_ledger (account_id, amount, reason, source, at) VALUES (?, ?, ?, ?, ?)";
        tx.execute(sql, params![account.0, amount, <&str>::from(reason), source, tx.now])?;
    }
    Ok(())
}

/// Adds the credits of a paid invoice to an account or, if `amount` is negative, takes back those of a reversed one.
pub(in crate::store) fn post_for_invoice(tx: &Tx, account: AccountId, amount: i64, invoice: i64) -> Result<()> {
    let reason = if amount > 0 { CreditReason::Payment } else { CreditReason::Reversal };
    let sql = "INSERT INTO credit_ledger (account_id, amount, reason, invoice_id, at) VALUES (?, ?, ?, ?, ?)";
    tx.execute(sql, params![account.0, amount, <&str>::from(reason), invoice, tx.now]).map(drop)
}

/// Runs `change`, and then tells a character of what that has unlocked for its account.
pub(in crate::store) fn announcing_unlocks(
    tx: &Tx,
    character: CharacterId,
    change: impl FnOnce(AccountId) -> Result<()>,
) -> Result<()> {
    let account = accounts::of_character(tx, character)?;
    let before = load(tx, account)?;
    change(account)?;
    let after = load(tx, account)?;
    let mut new = tx.content.catalogue.cosmetics.iter();
    let mut new = new.by_ref().filter(|it| before.unlock(it, tx.now).is_none() && after.unlock(it, tx.now).is_some());
    let text = match (new.next(), new.count()) {
        (None, _) => return Ok(()),
        (Some(first), 0) => format!("New at the Tailor: {}.", first.name),
        (Some(first), others) => format!("New at the Tailor: {}, and {others} more.", first.name),
    };
    notices::push(tx, character, &text, NoticeKind::Gift)
}

/// Changes the named character's account. Returns what it then has, and its characters.
pub fn apply(tx: &Tx, name: &str, change: Option<AdminChange>) -> Result<(Entitlements, Vec<CharacterId>)> {
    let (character, account) = moderation::find_target(tx, name)?;
    if let Some(change) = change {
        announcing_unlocks(tx, character, |account| apply_change(tx, account, change))?;
    }
    Ok((load(tx, account)?, accounts::characters(tx, account)?))
}

fn apply_change(tx: &Tx, account: AccountId, change: AdminChange) -> Result<()> {
    match change {
        AdminChange::AddCredits(amount) => add_credits(tx, account, amount, CreditReason::Admin, None),
        AdminChange::Grant(id, _) if tx.content.catalogue.find(&id).is_none() => {
            refuse(StoreRefusal::NotInCatalogue { id })
        }
        AdminChange::Grant(id, seconds) => {
            let sql = "INSERT INTO cosmetic_grants VALUES (?, ?, false, ?)
                       ON CONFLICT DO UPDATE SET expires_at = excluded.expires_at";
            tx.execute(sql, params![account.0, id, seconds.map(|seconds| tx.now + seconds)]).map(drop)
        }
        AdminChange::Revoke(id) => {
            let sql = "DELETE FROM cosmetic_grants WHERE account_id = ? AND cosmetic = ? AND NOT is_earned";
            if tx.execute(sql, params![account.0, id])? == 0 {
                refuse(StoreRefusal::NoSuchGrant { id })
            } else {
                Ok(())
            }
        }
        AdminChange::SetTier(tier) => {
            tx.execute("UPDATE accounts SET tier = ? WHERE id = ?", params![tier as u8, account.0]).map(drop)
        }
    }
}

/// Returns the characters of every account with a grant that has expired in the last `seconds`.
pub fn recently_expired(tx: &Tx, seconds: i64) -> Result<Vec<CharacterId>> {
    let sql =
        "SELECT DISTINCT id FROM cosmetic_grants JOIN characters USING (account_id) WHERE expires_at BETWEEN ? AND ?";
    tx.rows(sql, [tx.now - seconds, tx.now], |row| row.get("id").map(CharacterId))
}
