//! The currency ledger. A balance changes only through [`post`], which records the reason.

use protocol::{CharacterId, Currency};
use rusqlite::params;
use strum::IntoStaticStr;

use crate::store::db::columns::{DbEnum, Text};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::refusal::StoreRefusal;

/// An enum of the reasons that a balance changes, each stored under its `strum` name. A mode may have its own.
pub trait LedgerReason: Copy + Into<&'static str> {}

/// The reasons for a change of balance in the town and in dungeon runs. The Tower and the arena have their own.
#[derive(Clone, Copy, IntoStaticStr)]
pub enum Reason {
    #[strum(serialize = "starter kit")]
    StarterKit,
    #[strum(serialize = "portal")]
    PortalFee,
    #[strum(serialize = "refund")]
    PortalRefund,
    #[strum(serialize = "drunk")]
    PotionDrunk,
    #[strum(serialize = "belt after a run")]
    BeltAfterRun,
    #[strum(serialize = "extraction")]
    Extraction,
    #[strum(serialize = "death")]
    Death,
    #[strum(serialize = "compactor")]
    Sale,
    #[strum(serialize = "bought back")]
    Buyback,
    #[strum(serialize = "trader")]
    Trader,
    #[strum(serialize = "forge")]
    Forge,
    #[strum(serialize = "bounty")]
    Bounty,
    /// The reward of a row of `awards`.
    #[strum(serialize = "award")]
    Award,
    #[strum(serialize = "upgrade")]
    Upgrade,
    #[strum(serialize = "bank fee")]
    BankFee,
    #[strum(serialize = "deposit")]
    Deposit,
    #[strum(serialize = "withdrawal")]
    Withdrawal,
    #[strum(serialize = "edited by hand")]
    EditedByHand,
}

impl LedgerReason for Reason {}

pub fn balance(tx: &Tx, character: CharacterId, currency: Currency) -> Result<i64> {
    tx.value(&format!("SELECT {} FROM characters WHERE id = ?", currency.db_name()), [character.0])
}

/// Adds `amount`, which may be negative, to a balance, and records it in the ledger. Refuses if the balance would go
/// below zero or overflow.
pub fn post(tx: &Tx, character: CharacterId, currency: Currency, amount: i64, reason: impl LedgerReason) -> Result<()> {
    if amount == 0 {
        return Ok(());
    }
    let Some(after) = balance(tx, character, currency)?.checked_add(amount).filter(|&after| after >= 0) else {
        return refuse(if amount < 0 { StoreRefusal::CannotAfford } else { StoreRefusal::BalanceOverflow });
    };
    tx.execute(&format!("UPDATE characters SET {} = ? WHERE id = ?", currency.db_name()), [after, character.0])?;
    let reason: &str = reason.into();
    tx.execute(
        "INSERT INTO ledger (character_id, currency, amount, reason, at) VALUES (?, ?, ?, ?, ?)",
        params![character.0, Text(currency), amount, reason, tx.now],
    )
    .map(drop)
}

pub fn pay_aether(tx: &Tx, character: CharacterId, price: i64, reason: impl LedgerReason) -> Result<()> {
    let shortfall = price - balance(tx, character, Currency::Aether)?;
    if shortfall > 0 {
        return refuse(StoreRefusal::NotEnough { currency: Currency::Aether, shortfall });
    }
    post(tx, character, Currency::Aether, -price, reason)
}

/// Charges Crux from the character's purse first, and any remainder from its bank.
pub fn pay_crux(tx: &Tx, character: CharacterId, price: i64, reason: impl LedgerReason) -> Result<()> {
    let from_purse = balance(tx, character, Currency::Crux)?.min(price);
    let shortfall = price - from_purse - balance(tx, character, Currency::Bank)?;
    if shortfall > 0 {
        return refuse(StoreRefusal::NotEnough { currency: Currency::Crux, shortfall });
    }
    post(tx, character, Currency::Crux, -from_purse, reason)?;
    post(tx, character, Currency::Bank, from_purse - price, reason)
}
