//! Stash actions in town: equipping, unequipping, locking, discarding and giving items.

use game::item::Item;
use protocol::{CharacterId, ItemId};

use super::characters::{self, outfit};
use super::items::{self, Holder, hand_over};
use super::notices;
use super::tx::{Result, Tx, refuse};

pub fn wear(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<()> {
    let item = find(items::stashed(tx, owner)?, id)?;
    if let Some(old) = items::worn(tx, owner)?.into_iter().find(|old| old.slot == item.slot) {
        if old.starter {
            items::remove_starter(tx, old.id)?;
        } else {
            hand_over(tx, old.id, Holder::Worn(owner), Holder::Stash(owner))?;
        }
    }
    hand_over(tx, id, Holder::Stash(owner), Holder::Worn(owner))
}

pub fn take_off(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<()> {
    if find(items::worn(tx, owner)?, id)?.starter {
        return refuse("The starter kit stays on until you wear something better.");
    }
    hand_over(tx, id, Holder::Worn(owner), Holder::Stash(owner))?;
    outfit(tx, owner)
}

pub fn lock(tx: &Tx, owner: CharacterId, id: ItemId, locked: bool) -> Result<()> {
    owned(tx, owner, id)?;
    items::set_locked(tx, id, locked)
}

pub fn discard(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<()> {
    unlocked(tx, owner, id)?;
    hand_over(tx, id, Holder::Stash(owner), Holder::Destroyed("discarded"))
}

pub fn give(tx: &Tx, owner: CharacterId, id: ItemId, friend: CharacterId) -> Result<()> {
    let (gift, giver) = (unlocked(tx, owner, id)?.name(tx.content), characters::get(tx, owner)?.name);
    hand_over(tx, id, Holder::Stash(owner), Holder::Stash(friend))?;
    notices::leave(tx, friend, &format!("{giver} gave you {gift}. It is in your stash."), "gift")
}

/// Returns an item that the character wears or has stashed, or refuses.
pub(super) fn owned(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<Item> {
    find([items::worn(tx, owner)?, items::stashed(tx, owner)?].concat(), id)
}

/// Returns a stashed item, or refuses if it is missing or locked.
pub(super) fn unlocked(tx: &Tx, owner: CharacterId, id: ItemId) -> Result<Item> {
    let item = find(items::stashed(tx, owner)?, id)?;
    if item.locked { refuse("That item is locked. Unlock it first.") } else { Ok(item) }
}

fn find(items: Vec<Item>, id: ItemId) -> Result<Item> {
    items.into_iter().find(|item| item.id == id).map_or_else(|| refuse("You do not have that item there."), Ok)
}
