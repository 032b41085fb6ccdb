//! Selling, buying and banking: the Town Compactor, the trader and the bank.

use game::progression::item::Item;
use protocol::{CharacterId, Currency, Goods, ItemCard, ItemId, SellValue, Ware};
use rusqlite::{Row, params};

use super::stash;
use crate::store::db::tx::{Result, Tx, refuse};
use crate::store::items::{self, Holder, transfer};
use crate::store::ledger;

/// The id of the potion, the only ware that is not gear.
const POTION_WARE_ID: &str = "potion";

pub(crate) fn wares(tx: &Tx) -> Vec<Ware> {
    let (loot, trader) = (&tx.content.loot, &tx.content.trade.trader);
    let blurb = format!("Heals {}% of your health, and cures poison. Lost if you die.", loot.potion_heals);
    let potion = Ware {
        id: POTION_WARE_ID.into(),
        price: trader.potion.into(),
        goods: Goods::Potion { blurb, belt_size: loot.belt },
    };
    let mut gear: Vec<_> =
        trader.gear.keys().filter_map(|base| Item::from_trader(ItemId(0), base, tx.content)).collect();
    gear.sort_by_key(|item| (item.slot, trader.gear[&item.base]));
    let ware = |item: Item| Ware {
        price: trader.gear[&item.base].into(),
        goods: Goods::Gear(item.card(tx.content)),
        id: item.base,
    };
    [potion].into_iter().chain(gear.into_iter().map(ware)).collect()
}

pub fn sell(tx: &Tx, me: CharacterId, ids: &[ItemId]) -> Result<()> {
    let sell_one = |&id: &ItemId| {
        let worth = stash::get_unlocked(tx, me, id)?.sell_value(tx.content);
        transfer(tx, id, Holder::Stash(me), Holder::Compactor)?;
        let sql = "INSERT INTO sales (item_id, character_id, crux, aether) VALUES (?, ?, ?, ?)";
        tx.execute(sql, params![id.0, me.0, worth.crux, worth.aether])?;
        Ok(worth)
    };
    let SellValue { crux, aether } = ids.iter().map(sell_one).sum::<Result<SellValue>>()?;
    ledger::post(tx, me, Currency::Crux, crux.into(), "compactor")?;
    ledger::post(tx, me, Currency::Aether, aether.into(), "compactor")
}

/// Returns the items that can be bought back, newest first, each at the price that it sold for.
pub(crate) fn buyback_list(tx: &Tx, me: CharacterId, limit: usize) -> Result<Vec<ItemCard>> {
    let sql = "SELECT item_id, crux, aether FROM sales WHERE character_id = ? ORDER BY id DESC LIMIT ?";
    let sales = tx.rows(sql, [me.0, limit as i64], |row| Ok((ItemId(row.get(0)?), read_price(row)?)))?;
    sales
        .into_iter()
        .map(|(id, sell_value)| Ok(ItemCard { sell_value, ..items::get(tx, id)?.card(tx.content) }))
        .collect()
}

/// Buys back a sold item. A full stash does not prevent this, since the item came from there.
pub fn buy_back(tx: &Tx, me: CharacterId, id: ItemId) -> Result<()> {
    let sql = "DELETE FROM sales WHERE item_id = ? AND character_id = ? RETURNING item_id, crux, aether";
    let Some(SellValue { crux, aether }) = tx.rows(sql, [id.0, me.0], read_price)?.pop() else {
        return refuse("That can no longer be bought back.");
    };
    pay_aether(tx, me, aether.into(), "bought back")?;
    pay_crux(tx, me, crux.into(), "bought back")?;
    transfer(tx, id, Holder::Compactor, Holder::Stash(me))
}

fn read_price(row: &Row) -> rusqlite::Result<SellValue> {
    Ok(SellValue { crux: row.get("crux")?, aether: row.get("aether")? })
}

/// Makes a character's sales final.
pub(crate) fn clear_buyback(tx: &Tx, me: CharacterId) -> Result<()> {
    tx.execute("DELETE FROM sales WHERE character_id = ?", [me.0]).map(drop)
}

pub fn buy(tx: &Tx, me: CharacterId, ware: &str) -> Result<()> {
    let (loot, trader) = (&tx.content.loot, &tx.content.trade.trader);
    if ware == POTION_WARE_ID {
        if ledger::balance(tx, me, Currency::Potion)? >= loot.belt.into() {
            return refuse("Your belt is full.");
        }
        pay_crux(tx, me, trader.potion.into(), "trader")?;
        return ledger::post(tx, me, Currency::Potion, 1, "trader");
    }
    let Some(item) = Item::from_trader(items::reserve_ids(tx, 1)?, ware, tx.content) else {
        return refuse("The trader does not sell that.");
    };
    if items::stashed(tx, me)?.len() >= loot.stash.into() {
        return refuse("Your stash is full. Sell something first.");
    }
    pay_crux(tx, me, trader.gear[ware].into(), "trader")?;
    items::register(tx, &item, Holder::Stash(me))
}

pub fn deposit(tx: &Tx, me: CharacterId, amount: u32) -> Result<()> {
    let fee = (u64::from(amount) * u64::from(tx.content.trade.trader.bank_fee)).div_ceil(100).cast_signed();
    if fee >= amount.into() {
        return refuse("The fee would take all of that.");
    }
    ledger::post(tx, me, Currency::Crux, -fee, "bank fee")?;
    ledger::post(tx, me, Currency::Crux, fee - i64::from(amount), "deposit")?;
    ledger::post(tx, me, Currency::Bank, i64::from(amount) - fee, "deposit")
}

pub fn withdraw(tx: &Tx, me: CharacterId, amount: u32) -> Result<()> {
    ledger::post(tx, me, Currency::Bank, -i64::from(amount), "withdrawal")?;
    ledger::post(tx, me, Currency::Crux, amount.into(), "withdrawal")
}

pub(crate) fn pay_aether(tx: &Tx, me: CharacterId, price: i64, reason: &str) -> Result<()> {
    let shortfall = price - ledger::balance(tx, me, Currency::Aether)?;
    if shortfall > 0 {
        return refuse(format!("You need {shortfall} more Aether."));
    }
    ledger::post(tx, me, Currency::Aether, -price, reason)
}

/// Charges Crux from the purse, and any remainder from the bank.
pub(crate) fn pay_crux(tx: &Tx, me: CharacterId, price: i64, reason: &str) -> Result<()> {
    let from_purse = ledger::balance(tx, me, Currency::Crux)?.min(price);
    let shortfall = price - from_purse - ledger::balance(tx, me, Currency::Bank)?;
    if shortfall > 0 {
        return refuse(format!("You need {shortfall} more Crux."));
    }
    ledger::post(tx, me, Currency::Crux, -from_purse, reason)?;
    ledger::post(tx, me, Currency::Bank, from_purse - price, reason)
}
