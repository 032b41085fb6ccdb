//! Validates items, loot, bounties and prices.

use std::collections::BTreeMap;

use super::enemies::EnemyTable;
use crate::location::{Location, Validation};
use crate::tables::{BOSSES, Bounties, ITEMS, ItemBase, LootRules, SETS, SetDef, Trade};

type ItemTable = BTreeMap<String, ItemBase>;

pub fn bases(file: Location, bases: &ItemTable) -> Validation {
    file.require(bases.values().any(|base| base.weight > 0), "at least one item needs a drop weight above 0")
}

pub fn uniques(file: Location, uniques: &ItemTable, bases: &ItemTable) -> Validation {
    for (at, id, _) in file.entries(uniques) {
        at.require(!bases.contains_key(id), &format!("\"{id}\" is also in {}", ITEMS.path))?;
    }
    Ok(())
}

/// Validates the bosses and the sets that items name.
pub fn item_sources(
    file: Location,
    items: &ItemTable,
    bosses: &EnemyTable,
    sets: &BTreeMap<String, SetDef>,
) -> Validation {
    for (at, _, item) in file.entries(items) {
        if let Some(boss) = &item.boss {
            at.key("boss").require_id(boss, bosses, BOSSES.path)?;
        }
        if let Some(set) = &item.set {
            at.key("set").require_id(set, sets, SETS.path)?;
        }
    }
    Ok(())
}

pub fn loot(file: Location, loot: &LootRules) -> Validation {
    for (at, chest) in file.key("chest").items(&loot.chest) {
        at.key("items").require(chest.items.0 > 0, "a chest drops at least one item")?;
    }
    file.key("stash").require((1..=80).contains(&loot.stash), "a stash holds 1 to 80 items")?;
    file.key("bag").require((1..=12).contains(&loot.bag), "a bag holds 1 to 12 items")
}

pub fn bounties(file: Location, Bounties { daily, weekly, .. }: &Bounties) -> Validation {
    for (at, bounty) in file.key("daily").items(daily).chain(file.key("weekly").items(weekly)) {
        at.key("target").require(bounty.target > 0, "a target is at least 1")?;
    }
    Ok(())
}

/// Validates prices. Only the trader's stock can be bought and resold, so these checks rule out any profitable trading
/// loop.
pub fn trade(file: Location, Trade { compactor, trader }: &Trade, bases: &ItemTable) -> Validation {
    let at = file.key("trader");
    at.key("bank_fee").require(trader.bank_fee < 100, "the bank's fee is under 100")?;
    at.key("augment_slots").require(trader.augment_slots <= 3, "an item has at most 3 augment slots")?;
    let aether = file.key("compactor").key("aether");
    aether.require(compactor.aether[0] == 0, "common items yield no Aether, or Crux could buy it")?;
    let resale = u32::from(compactor.crux[0]) * u32::from(compactor.dungeon_rate.max(100)) / 100;
    if let Some(stock) = &trader.stock {
        let at = at.key("stock");
        at.key("items").require(stock.items <= 8, "the stock has at most 8 items")?;
        let prices = stock.prices.into_iter().zip(compactor.crux).chain([(stock.unique_price, compactor.crux[4])]);
        for (price, resale) in prices {
            at.require(price / 2 > resale, "each item must cost more than twice what it sells for")?;
        }
    }
    for (at, id, &price) in at.key("gear").entries(&trader.gear) {
        at.require_id(id, bases, ITEMS.path)?;
        at.require(u32::from(price) > resale, &format!("it must cost more than the {resale} that it sells for"))?;
    }
    Ok(())
}
