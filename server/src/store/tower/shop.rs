//! The Tower's shop: buying supplies with tokens, and tokens with Crux.

use protocol::{CharacterId, Currency};
use strum::IntoStaticStr;

use super::refusal::TowerRefusal;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::ledger::{self, LedgerReason};
use crate::store::inventory::stock::{self, StockKind, StockReason};

/// The ledger's reasons for a change of currency balance in the Tower.
#[derive(Clone, Copy, IntoStaticStr)]
pub(super) enum TowerReason {
    #[strum(serialize = "tower floor")]
    FloorCleared,
    #[strum(serialize = "tower shop")]
    Shop,
    #[strum(serialize = "training")]
    Training,
    #[strum(serialize = "animal set free")]
    AnimalReleased,
    #[strum(serialize = "tokens")]
    PaidForTokens,
    #[strum(serialize = "bought with Crux")]
    BoughtWithCrux,
}

impl LedgerReason for TowerReason {}

pub(super) fn buy(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    let rules = &tx.content.tower;
    let Some(supply) = rules.supply.iter().find(|supply| supply.id == id) else {
        return refuse(TowerRefusal::NoSuchSupply);
    };
    if stock::counts(tx, me, StockKind::Supply)?.get(id).is_some_and(|&count| count >= rules.max_supplies.into()) {
        return refuse(TowerRefusal::SatchelFull { max: rules.max_supplies });
    }
    pay_tokens(tx, me, supply.price.into(), TowerReason::Shop)?;
    stock::post(tx, me, StockKind::Supply, id, 1, StockReason::Bought)
}

pub(super) fn buy_tokens(tx: &Tx, me: CharacterId) -> Result<()> {
    let rate = tx.content.tower.exchange;
    ledger::pay_crux(tx, me, rate.crux.into(), TowerReason::PaidForTokens)?;
    ledger::post(tx, me, Currency::Token, rate.tokens.into(), TowerReason::BoughtWithCrux)
}

pub(super) fn pay_tokens(tx: &Tx, me: CharacterId, price: u32, reason: TowerReason) -> Result<()> {
    let shortfall = i64::from(price) - ledger::balance(tx, me, Currency::Token)?;
    if shortfall > 0 {
        return refuse(TowerRefusal::NotEnoughTokens { shortfall });
    }
    ledger::post(tx, me, Currency::Token, -i64::from(price), reason)
}
