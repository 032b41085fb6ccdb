//! Trade in town: selling to the Town Compactor and buying back, buying from the trader, and banking.

use game::content::Benefit;
use game::progression::campaign::benefits::Benefits;
use game::progression::campaign::{AwardKind, Progress};
use game::progression::item::Item;
use game::progression::pouch::{card, kinds};
use game::progression::stock::{self, StockItem};
use protocol::{CharacterId, Currency, Goods, ItemCard, ItemId, SellValue, Ware};
use rusqlite::{Row, params};

use super::stash;
use crate::store::campaign::{awards, progress};
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::items::{self, DestroyReason, Holder, transfer};
use crate::store::inventory::ledger::{self, Reason, pay_aether, pay_crux};
use crate::store::inventory::pouch;
use crate::store::refusal::StoreRefusal;

const POTION_WARE_ID: &str = "potion";
/// What comes before a consumable's id in the id of its ware. Gear is sold under the id of its base.
const CONSUMABLE_WARE_PREFIX: &str = "pouch/";
/// What comes before the id of an item of the changing stock.
const STOCK_WARE_PREFIX: &str = "stock/";
/// The holder of the items that have been sold in town.
const COMPACTOR: Holder = Holder::Destroyed(DestroyReason::SoldInTown);

pub(super) fn wares(tx: &Tx, benefits: &Benefits) -> Vec<Ware> {
    let loot = &tx.content.loot;
    let trader = &tx.content.trade.trader;
    let blurb = format!("Heals {}% of your health, and cures poison. Lost if you die.", loot.potion_heal_percent);
    let potion = Ware {
        id: POTION_WARE_ID.into(),
        price: benefits.potion_price(tx.content),
        goods: Goods::Potion { blurb, belt_size: benefits.belt_size(tx.content) },
    };
    let mut gear: Vec<_> =
        trader.gear.keys().filter_map(|base| Item::from_trader(ItemId(0), base, tx.content)).collect();
    gear.sort_by_key(|item| (item.slot, trader.gear[&item.base]));
    let ware = |item: Item| Ware {
        price: trader.gear[&item.base].into(),
        goods: Goods::Gear(benefits.item_card(&item, tx.content)),
        id: item.base,
    };
    let consumables = kinds(tx.content).map(|(number, id, kind)| Ware {
        id: format!("{CONSUMABLE_WARE_PREFIX}{id}"),
        price: benefits.discounted(Benefit::ConsumableDiscount, kind.price.into()),
        goods: Goods::Consumable(card(number, kind, 1)),
    });
    [potion].into_iter().chain(gear.into_iter().map(ware)).chain(consumables).collect()
}

/// Returns the wares of the changing stock that the character has not bought.
pub(super) fn stock_wares(tx: &Tx, me: CharacterId, progress: &Progress, benefits: &Benefits) -> Vec<Ware> {
    let ware = |StockItem { id, item, price }| Ware {
        id: format!("{STOCK_WARE_PREFIX}{id}"),
        price,
        goods: Goods::Gear(benefits.item_card(&item, tx.content)),
    };
    unsold_stock(tx, me, progress, benefits).into_iter().map(ware).collect()
}

fn unsold_stock(tx: &Tx, me: CharacterId, progress: &Progress, benefits: &Benefits) -> Vec<StockItem> {
    let class = tx.content.class(&progress.class);
    let mut stock = stock::on_offer(tx.now, me.0.cast_unsigned().into(), class, benefits, tx.content);
    stock.retain(|offer| !progress.has(AwardKind::Stock, &offer.id));
    stock
}

pub fn sell(tx: &Tx, me: CharacterId, ids: &[ItemId]) -> Result<()> {
    let benefits = progress::benefits(tx, me)?;
    let mut prices = Vec::with_capacity(ids.len());
    for &id in ids {
        let price = benefits.sell_value(&stash::get_unlocked(tx, me, id)?, tx.content);
        transfer(tx, id, Holder::Stash(me), COMPACTOR)?;
        let sql = "INSERT INTO sales (item_id, character_id, crux, aether) VALUES (?, ?, ?, ?)";
        tx.execute(sql, params![id.0, me.0, price.crux, price.aether])?;
        prices.push(price);
    }
    let SellValue { crux, aether } = prices.into_iter().sum();
    ledger::post(tx, me, Currency::Crux, crux.into(), Reason::Sale)?;
    ledger::post(tx, me, Currency::Aether, aether.into(), Reason::Sale)
}

/// Returns the items that can be bought back, newest first, each at the price that it sold for.
pub(super) fn buyback_list(tx: &Tx, me: CharacterId, limit: usize) -> Result<Vec<ItemCard>> {
    let sql = "SELECT item_id, crux, aether FROM sales WHERE character_id = ? ORDER BY id DESC LIMIT ?";
    let sales = tx.rows(sql, [me.0, limit as i64], |row| Ok((ItemId(row.get("item_id")?), read_price(row)?)))?;
    sales
        .into_iter()
        .map(|(id, sell_value)| Ok(ItemCard { sell_value, ..items::get(tx, id)?.card(tx.content) }))
        .collect()
}

/// Buys back a sold item. A full stash does not prevent this, since the item came from there.
pub fn buy_back(tx: &Tx, me: CharacterId, id: ItemId) -> Result<()> {
    let sql = "DELETE FROM sales WHERE item_id = ? AND character_id = ? RETURNING crux, aether";
    let Some(SellValue { crux, aether }) = tx.optional_row(sql, [id.0, me.0], read_price)? else {
        return refuse(StoreRefusal::BuybackExpired);
    };
    pay_aether(tx, me, aether.into(), Reason::Buyback)?;
    pay_crux(tx, me, crux.into(), Reason::Buyback)?;
    transfer(tx, id, COMPACTOR, Holder::Stash(me))
}

fn read_price(row: &Row) -> rusqlite::Result<SellValue> {
    Ok(SellValue { crux: row.get("crux")?, aether: row.get("aether")? })
}

/// Empties a character's buyback list, so that the items that it has sold cannot be bought back.
pub(in crate::store) fn clear_buyback(tx: &Tx, me: CharacterId) -> Result<()> {
    tx.execute("DELETE FROM sales WHERE character_id = ?", [me.0]).map(drop)
}

pub fn buy(tx: &Tx, me: CharacterId, ware: &str) -> Result<()> {
    let benefits = progress::benefits(tx, me)?;
    if ware == POTION_WARE_ID {
        if ledger::balance(tx, me, Currency::Potion)? >= benefits.belt_size(tx.content).into() {
            return refuse(StoreRefusal::BeltFull);
        }
        pay_crux(tx, me, benefits.potion_price(tx.content).into(), Reason::Trader)?;
        return ledger::post(tx, me, Currency::Potion, 1, Reason::Trader);
    }
    if let Some(id) = ware.strip_prefix(CONSUMABLE_WARE_PREFIX) {
        return buy_consumable(tx, me, id, &benefits);
    }
    let id = items::reserve_ids(tx, 1)?;
    let (item, price) = if let Some(wanted) = ware.strip_prefix(STOCK_WARE_PREFIX) {
        let stock = unsold_stock(tx, me, &progress::load(tx, me)?, &benefits);
        let Some(offer) = stock.into_iter().find(|it| it.id == wanted) else { return refuse(StoreRefusal::NoSuchWare) };
        awards::grant(tx, me, AwardKind::Stock, wanted, &[])?;
        (Item { id, ..offer.item }, offer.price)
    } else {
        let Some(item) = Item::from_trader(id, ware, tx.content) else { return refuse(StoreRefusal::NoSuchWare) };
        (item, tx.content.trade.trader.gear[ware].into())
    };
    if items::stashed(tx, me)?.len() >= benefits.stash_size(tx.content) {
        return refuse(StoreRefusal::StashFull);
    }
    pay_crux(tx, me, price.into(), Reason::Trader)?;
    awards::give_item(tx, me, &item)
}

fn buy_consumable(tx: &Tx, me: CharacterId, id: &str, benefits: &Benefits) -> Result<()> {
    let Some(kind) = tx.content.consumables.kinds.get(id) else { return refuse(StoreRefusal::NoSuchWare) };
    if !pouch::load(tx, me)?.has_room(tx.content) {
        return refuse(StoreRefusal::PouchFull);
    }
    pay_crux(tx, me, benefits.discounted(Benefit::ConsumableDiscount, kind.price.into()).into(), Reason::Trader)?;
    pouch::add_bought(tx, me, id)
}

pub fn deposit(tx: &Tx, me: CharacterId, amount: u32) -> Result<()> {
    let percent = progress::benefits(tx, me)?.bank_fee(tx.content);
    let fee = (u64::from(amount) * u64::from(percent)).div_ceil(100).cast_signed();
    if fee >= amount.into() {
        return refuse(StoreRefusal::DepositTooSmall);
    }
    ledger::post(tx, me, Currency::Crux, -fee, Reason::BankFee)?;
    ledger::post(tx, me, Currency::Crux, fee - i64::from(amount), Reason::Deposit)?;
    ledger::post(tx, me, Currency::Bank, i64::from(amount) - fee, Reason::Deposit)
}

pub fn withdraw(tx: &Tx, me: CharacterId, amount: u32) -> Result<()> {
    ledger::post(tx, me, Currency::Bank, -i64::from(amount), Reason::Withdrawal)?;
    ledger::post(tx, me, Currency::Crux, amount.into(), Reason::Withdrawal)
}
