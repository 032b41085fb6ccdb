//! The Tower's shop, and its supplies and crates, which have a ledger as currency does.

use std::collections::BTreeMap;

use protocol::{CharacterId, Currency};
use rusqlite::params;

use crate::store::tx::{Result, Tx, refuse};
use crate::store::{ledger, trade};

#[derive(Clone, Copy)]
pub(super) enum Goods {
    Supply,
    Crate,
}

impl Goods {
    fn word(self) -> &'static str {
        match self {
            Self::Supply => "supply",
            Self::Crate => "crate",
        }
    }
}

pub(super) fn held(tx: &Tx, owner: CharacterId, goods: Goods) -> Result<BTreeMap<String, u16>> {
    let sql = "SELECT id, min(count, 65535) FROM stock WHERE character_id = ? AND kind = ?";
    Ok(tx.rows(sql, params![owner.0, goods.word()], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
}

/// Adds `amount`, which may be negative, to a count. Counts change only here. Fails if the count would go below zero.
pub(super) fn post(tx: &Tx, owner: CharacterId, goods: Goods, id: &str, amount: i64, reason: &str) -> Result<()> {
    if amount == 0 {
        return Ok(());
    }
    let key = params![owner.0, goods.word(), id];
    tx.run("INSERT INTO stock VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING", key)?;
    let sql = "UPDATE stock SET count = count + ?4 WHERE character_id = ?1 AND kind = ?2 AND id = ?3";
    tx.run(sql, params![owner.0, goods.word(), id, amount])?;
    let sql = "INSERT INTO stock_ledger (character_id, kind, goods, amount, reason, at) VALUES (?, ?, ?, ?, ?, ?)";
    tx.run(sql, params![owner.0, goods.word(), id, amount, reason, tx.now]).map(drop)
}

pub(super) fn buy(tx: &Tx, me: CharacterId, id: &str) -> Result<()> {
    let rules = &tx.content.tower;
    let Some(supply) = rules.supply.iter().find(|supply| supply.id == id) else {
        return refuse("The shop does not sell that.");
    };
    if held(tx, me, Goods::Supply)?.get(id).is_some_and(|&count| count >= rules.satchel.into()) {
        return refuse(format!("You can carry {} of those.", rules.satchel));
    }
    pay(tx, me, supply.price.into(), "tower shop")?;
    post(tx, me, Goods::Supply, id, 1, "bought")
}

pub(super) fn exchange(tx: &Tx, me: CharacterId) -> Result<()> {
    let rate = tx.content.tower.exchange;
    trade::pay(tx, me, rate.crux.into(), "tokens")?;
    ledger::post(tx, me, Currency::Token, rate.tokens.into(), "bought with Crux")
}

pub(super) fn pay(tx: &Tx, me: CharacterId, price: u32, reason: &str) -> Result<()> {
    let short = i64::from(price) - ledger::balance(tx, me, Currency::Token)?;
    if short > 0 {
        return refuse(format!("You need {short} more tokens."));
    }
    ledger::post(tx, me, Currency::Token, -i64::from(price), reason)
}
