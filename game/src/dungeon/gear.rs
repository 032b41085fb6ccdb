//! What a hero has on them during a run.

use std::collections::BTreeMap;

use protocol::{ItemId, Slot, Worth};

use super::corpse::Spoil;
use crate::animal::Foundling;
use crate::item::Item;

#[derive(Debug, Hash)]
pub(super) struct Gear {
    pub worn: BTreeMap<Slot, Item>,
    pub bag: Vec<Item>,
    /// Being carried out for fallen teammates.
    pub rescued: Vec<Spoil>,
    pub brought: Vec<ItemId>,
    pub potions: u8,
    /// How many of the potions came from home. Those are drunk first.
    pub potions_brought: u8,
    pub crux: u32,
    pub aether: u32,
    pub cores: u8,
    pub has_key: bool,
    pub has_treasure: bool,
    pub animals: Vec<Foundling>,
    /// In the Dungeon Compactor, and paid for once the store has destroyed them.
    pub selling: Vec<Item>,
}

impl Gear {
    pub fn new(worn: &[Item], potions: u8) -> Self {
        Self {
            worn: worn.iter().map(|item| (item.slot, item.clone())).collect(),
            bag: Vec::new(),
            rescued: Vec::new(),
            brought: worn.iter().map(|item| item.id).collect(),
            potions,
            potions_brought: potions,
            crux: 0,
            aether: 0,
            cores: 0,
            has_key: false,
            has_treasure: false,
            animals: Vec::new(),
            selling: Vec::new(),
        }
    }

    /// An item for an empty slot needs no room in the bag.
    pub fn has_room_for(&self, item: &Item, bag_size: u8) -> bool {
        self.bag.len() < bag_size.into() || !self.worn.contains_key(&item.slot)
    }

    /// Swaps an item of the bag with what is in its slot. A piece of the free kit is not worth carrying.
    pub fn wear(&mut self, id: ItemId) {
        let Some(place) = self.bag.iter().position(|item| item.id == id) else { return };
        let item = self.bag.remove(place);
        if let Some(old) = self.worn.insert(item.slot, item).filter(|old| !old.starter) {
            self.bag.insert(place, old);
        }
    }

    pub fn earn(&mut self, Worth { crux, aether }: Worth) {
        (self.crux, self.aether) = (self.crux.saturating_add(crux), self.aether.saturating_add(aether));
    }

    /// Gives up an item, worn or carried. The free kit stays on.
    pub fn remove(&mut self, id: ItemId) -> Option<Item> {
        if let Some(place) = self.bag.iter().position(|item| item.id == id) {
            return Some(self.bag.remove(place));
        }
        let slot = self.worn.values().find(|item| item.id == id && !item.starter)?.slot;
        self.worn.remove(&slot)
    }
}
