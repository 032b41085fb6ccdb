//! Taking, wearing, dropping and selling items in a run.

use protocol::{ItemId, NoticeKind, Rarity};

use super::InteractContext;
use crate::content::Stat;
use crate::mode::{Commit, Effect, Seat};
use crate::modes::dungeon::hero::UseReach;
use crate::modes::dungeon::level::corpse::LootItem;
use crate::modes::dungeon::level::loot::DropOrigin;
use crate::progression::codex::CodexSubject;
use crate::progression::item::Item;

impl InteractContext<'_> {
    pub fn drop_item(&mut self, id: ItemId) {
        if let Some(item) = self.hero.inventory.remove(id) {
            let drop_origin =
                DropOrigin { from: self.hero.body.position, terrain: &self.level.terrain, rules: self.rules };
            self.level.loot.add_item(item, drop_origin, self.sim);
            self.hero.recompute_stats(&self.rules.content);
        }
    }

    /// Sells an unlocked item to the Dungeon Compactor, if that machine is in reach. The hero is paid in
    /// `complete_sale`.
    pub fn sell(&mut self, id: ItemId) {
        let reach = UseReach::of(self.hero, self.level);
        let inventory = &self.hero.inventory;
        if inventory.worn.values().chain(&inventory.bag).any(|item| item.id == id && item.locked) {
            self.refuse("That item is locked.");
        } else if self.level.props.compactor.is_some_and(|compactor| reach.contains(&compactor))
            && !self.hero.player.is_bot
            && let Some(item) = self.hero.inventory.remove(id)
        {
            self.effects.push((self.hero.seat, Effect::Commit(Commit::Sale(Box::new(item.clone())))));
            self.hero.inventory.brought.retain(|&other| other != id);
            self.hero.inventory.pending_sales.push(item);
            self.hero.recompute_stats(&self.rules.content);
        }
    }

    /// Pays for a sale that the store has committed, unless the end of the run has already paid for it.
    pub fn complete_sale(&mut self, id: ItemId) {
        let Some(item) = self.hero.inventory.pending_sales.extract_if(.., |item| item.id == id).next() else { return };
        let worth = item.dungeon_sell_value(&self.rules.content);
        self.hero.inventory.add_currency(worth);
        let aether = if worth.aether > 0 { format!(" and {} Aether", worth.aether) } else { String::new() };
        self.hero.notify(format!("Sold for {} Crux{aether}.", worth.crux), NoticeKind::Sale, None, self.effects);
    }

    /// Takes an item, if it is in reach and this hero may loot it. An item for an empty slot is equipped at once,
    /// unless it is being rescued for a teammate.
    pub fn take_item(&mut self, id: ItemId) {
        // A bot's result is not stored, so a teammate's gear would be lost if a bot carried it.
        if self.hero.player.is_ally_bot {
            return;
        }
        let Some((item, owner)) = UseReach::of(self.hero, self.level).lootable_items().find(|(item, _)| item.id == id)
        else {
            return;
        };
        if !self.has_room_for(item, owner) {
            return self.refuse("Your bag is full.");
        }
        let Some(LootItem { item, owner }) = self.level.loot.remove(id) else { return };
        let inventory = &mut self.hero.inventory;
        let content = &self.rules.content;
        self.hero.record.finds_by_rarity[item.rarity as usize] +=
            u16::from(self.level.loot.unclaimed_drops.remove(&id));
        if content.uniques.contains_key(&item.base) {
            self.hero.record.encounters.insert((CodexSubject::Unique, item.base.clone()), 1);
        }
        let name = item.name(content);
        let rarity = item.rarity;
        let slot_is_empty = !inventory.worn.contains_key(&item.slot);
        let text = if owner.is_some() {
            inventory.rescued.push(LootItem { item, owner });
            format!("{name} (rescued)")
        } else if slot_is_empty {
            inventory.worn.insert(item.slot, item);
            format!("{name} (worn)")
        } else {
            inventory.bag.push(item);
            name
        };
        self.hero.recompute_stats(content);
        let kind = if rarity >= Rarity::Rare { NoticeKind::RarePickup } else { NoticeKind::Pickup };
        self.hero.notify(text, kind, Some(rarity), self.effects);
    }

    /// Takes an item and equips it. If the bag is full, what the hero wore in that slot is dropped to make room.
    pub fn take_and_wear(&mut self, id: ItemId) {
        let found = UseReach::of(self.hero, self.level).lootable_items().find(|(item, _)| item.id == id);
        // An item that is being rescued for a teammate cannot be worn.
        let Some((&Item { slot, .. }, None)) = found else { return self.take_item(id) };
        let health = self.hero.vitals.health;
        let inventory = &mut self.hero.inventory;
        if inventory.bag.len() >= inventory.bag_size.into() && !self.hero.player.is_ally_bot {
            match inventory.worn.get(&slot) {
                Some(old) if old.locked => return self.refuse("Your bag is full, and what you wear is locked."),
                Some(old) if old.starter => drop(inventory.worn.remove(&slot)),
                Some(old) => {
                    let (id, rarity) = (old.id, old.rarity);
                    let text = format!("Your bag is full. {} is on the floor.", old.name(&self.rules.content));
                    self.drop_item(id);
                    self.hero.notify(text, NoticeKind::Refusal, Some(rarity), self.effects);
                }
                None => {}
            }
        }
        self.take_item(id);
        self.hero.inventory.equip(id);
        self.hero.recompute_stats(&self.rules.content);
        // While the slot was empty, the maximum health may have been lower.
        self.hero.vitals.health = self.hero.vitals.health.max(health).min(self.hero.stats[Stat::Hp]);
    }

    /// Returns whether the hero can carry an item. An item carried for a teammate takes no bag space.
    pub(super) fn has_room_for(&self, item: &Item, owner: Option<Seat>) -> bool {
        owner.is_some() || self.hero.inventory.has_room_for(item)
    }
}
