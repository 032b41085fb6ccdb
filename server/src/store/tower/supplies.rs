//! The Tower's shop, and its supplies and crates, which have a ledger as currency does.

use std::collections::BTreeMap;

use protocol::{CharacterId, Currency};
use rusqlite::params;

use crate::store::db::tx::{Result, Tx, refuse};
use crate::store::ledger;
use crate::store::town::trade;

#[derive(Clone, Copy)]
pub(super) enum StockKind {
    Supply,
    Crate,
}

impl StockKind {
    fn db_name(self) -> &'static str {
        match self {
            Self::Supply => "supply",
            Self::Crate => "crate",
        }
    }
}

pub(super) fn counts(tx: &Tx, owner: CharacterId, kind: StockKind) -> Result<BTreeMap<String, u16>> {
    let sql = "SELECT id, min(count, 65535) FROM stock WHERE character_id = ? AND kind = ?";
    Ok(tx.rows(sql, params![owner.0, kind.db_name()], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
}

/// Adds `amount`, which may be negative, to a count. Counts change only here. Fails if the count would go below zero.
pub(super) fn post(tx: &Tx, owner: CharacterId, kind: StockKind, id: &str, amount: i64, reason: &str) -> Result<()> {
    if amount == 0 {
        return Ok(());
    }
    let key = params![owner.0, kind.db_name(), id];
    tx.execute("INSERT INTO stock VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING", key)?;
    let sql = "UPDATE stock SET count = count + ?4 WHERE character_id = ?1 AND kind = ?2 AND id = ?3";
    tx.execute(sql, params![owner.0, kind.db_name(), id, amount])?;
    let sql = "INSERT INTO stock_ledger (character_id, kind, goods, amount, reason, at) VALUES (?, ?, ?, ?, ?, ?)";
    tx.execute(sql, params![owner.0, kind.db_name(), id, amount, reason, tx.now]).map(drop)
}

pub(super) fn buy(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    let rules = &tx.content.tower;
    let Some(supply) = rules.supply.iter().find(|supply| supply.id == id) else {
        return refuse("The shop does not sell that.");
    };
    if counts(tx, me, StockKind::Supply)?.get(id).is_some_and(|&count| count >= rules.satchel.into()) {
        return refuse(format!("You can carry {} of those.", rules.satchel));
    }
    pay_tokens(tx, me, supply.price.into(), "tower shop")?;
    post(tx, me, StockKind::Supply, id, 1, "bought")
}

pub(super) fn buy_tokens(tx: &Tx, me: CharacterId) -> Result<()> {
    let rate = tx.content.tower.exchange;
    trade::pay_crux(tx, me, rate.crux.into(), "tokens")?;
    ledger::post(tx, me, Currency::Token, rate.tokens.into(), "bought with Crux")
}

pub(super) fn pay_tokens(tx: &Tx, me: CharacterId, price: u32, reason: &str) -> Result<()> {
    let shortfall = i64::from(price) - ledger::balance(tx, me, Currency::Token)?;
    if shortfall > 0 {
        return refuse(format!("You need {shortfall} more tokens."));
    }
    ledger::post(tx, me, Currency::Token, -i64::from(price), reason)
}
