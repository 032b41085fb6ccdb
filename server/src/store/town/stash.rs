//! Stash actions in town: equipping, unequipping, locking, discarding and giving items.

use game::progression::item::Item;
use protocol::{CharacterId, ItemId, NoticeKind};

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
