//! Stash actions in town: equipping, unequipping, locking, discarding and giving items, and saving gear sets.

use game::progression::item::Item;
use protocol::{CharacterId, GEAR_SETS, ItemId, NoticeKind, Slot};
use rusqlite::params;

use crate::store::accounts::characters::{self, ensure_starter_kit};
use crate::store::accounts::notices;
use crate::store::db::tx::Tx;
use crate::store::error::{Result, refuse};
use crate::store::inventory::items::{self, DestroyReason, Holder, transfer};
use crate::store::refusal::StoreRefusal;

pub fn equip(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<()> {
    let item = find(items::stashed(tx, owner)?, id)?;
    if let Some(old) = items::worn(tx, owner)?.into_iter().find(|old| old.slot == item.slot) {
        if old.starter {
            items::remove_starter(tx, old.id)?;
        } else {
            transfer(tx, old.id, Holder::Worn(owner), Holder::Stash(owner))?;
        }
    }
    transfer(tx, id, Holder::Stash(owner), Holder::Worn(owner))
}

/// Equips stashed items in order. More than one for each slot is refused, which bounds the work.
pub fn equip_all(tx: &Tx, owner: CharacterId, ids: &[ItemId]) -> Result<()> {
    if ids.len() > Slot::ALL.len() {
        return refuse(StoreRefusal::ItemNotHeld);
    }
    ids.iter().try_for_each(|&id| equip(tx, owner, id))
}

/// Replaces a gear set with what the character is wearing, without its starter kit.
pub fn save_gear_set(tx: &Tx, owner: CharacterId, number: u8) -> Result<()> {
    if usize::from(number) >= GEAR_SETS {
        return refuse(StoreRefusal::NoSuchGearSet);
    }
    tx.execute("DELETE FROM gear_sets WHERE character_id = ? AND number = ?", params![owner.0, number])?;
    for item in items::worn(tx, owner)?.iter().filter(|item| !item.starter) {
        tx.execute("INSERT INTO gear_sets VALUES (?, ?, ?)", params![owner.0, number, item.id.0])?;
    }
    Ok(())
}

pub(super) fn gear_sets(tx: &Tx, owner: CharacterId) -> Result<[Vec<ItemId>; GEAR_SETS]> {
    let sql = "SELECT number, item_id FROM gear_sets WHERE character_id = ?";
    let rows: Vec<(u8, ItemId)> =
        tx.rows(sql, [owner.0], |row| Ok((row.get("number")?, ItemId(row.get("item_id")?))))?;
    Ok(std::array::from_fn(|set| rows.iter().filter(|it| usize::from(it.0) == set).map(|it| it.1).collect()))
}

pub fn unequip(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<()> {
    if find(items::worn(tx, owner)?, id)?.starter {
        return refuse(StoreRefusal::StarterKitStaysOn);
    }
    transfer(tx, id, Holder::Worn(owner), Holder::Stash(owner))?;
    ensure_starter_kit(tx, owner)
}

pub fn lock(tx: &Tx, owner: CharacterId, id: ItemId, locked: bool) -> Result<()> {
    get_owned(tx, owner, id)?;
    items::set_locked(tx, id, locked)
}

pub fn discard(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<()> {
    get_unlocked(tx, owner, id)?;
    transfer(tx, id, Holder::Stash(owner), Holder::Destroyed(DestroyReason::Discarded))
}

pub fn give(tx: &Tx, owner: CharacterId, id: ItemId, recipient: CharacterId) -> Result<()> {
    let gift = get_unlocked(tx, owner, id)?.name(tx.content);
    let giver = characters::get(tx, owner)?.name;
    transfer(tx, id, Holder::Stash(owner), Holder::Stash(recipient))?;
    notices::push(tx, recipient, &format!("{giver} gave you {gift}. It is in your stash."), NoticeKind::Gift)
}

/// Returns an item that the character wears or has stashed, or refuses.
pub(super) fn get_owned(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<Item> {
    find([items::worn(tx, owner)?, items::stashed(tx, owner)?].concat(), id)
}

/// Returns a stashed item, or refuses if it is missing or locked.
pub(super) fn get_unlocked(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<Item> {
    let item = find(items::stashed(tx, owner)?, id)?;
    if item.locked { refuse(StoreRefusal::ItemLocked) } else { Ok(item) }
}

fn find(items: Vec<Item>, id: ItemId) -> Result<Item> {
    items.into_iter().find(|item| item.id == id).map_or_else(|| refuse(StoreRefusal::ItemNotHeld), Ok)
}
