//! A hero's inventory during a run: equipment, bag, potions, consumables and currency.

use std::collections::BTreeMap;

use protocol::{ItemId, SellValue, Slot};

use crate::content::Content;
use crate::modes::dungeon::level::corpse::LootItem;
use crate::modes::dungeon::world::{Rules, digest_fields};
use crate::progression::animal::NewAnimal;
use crate::progression::character::CharacterSetup;
use crate::progression::item::{AETHER_IN_CRUX, Item};
use crate::progression::pouch::Pouch;

#[derive(Debug)]
pub(crate) struct Inventory {
    pub worn: BTreeMap<Slot, Item>,
    pub bag: Vec<Item>,
    pub bag_size: u8,
    /// Dead teammates' items, which go back to them if this hero extracts.
    pub rescued: Vec<LootItem>,
    /// The items that the hero entered with, less any that it has sold.
    pub brought: Vec<ItemId>,
    pub potions: u8,
    pub max_potions: u8,
    /// The potions that the character owns but could not bring.
    pub spare_potions: u8,
    /// How many of the potions were brought from town. They are drunk first, and each use is committed to the store.
    pub potions_brought: u8,
    pub pouch: Pouch,
    /// The consumables that were brought from town. Like such potions, they are used first.
    pub pouch_brought: Pouch,
    pub crux: u32,
    pub aether: u32,
    pub cores: u8,
    pub has_key: bool,
    pub has_treasure: bool,
    pub animals: Vec<NewAnimal>,
    /// Items sold to the Dungeon Compactor and not yet paid for. Each is paid for when the store commits the sale, or
    /// when the run ends.
    pub pending_sales: Vec<Item>,
    /// The items to leave on the hero's corpse, or in its abandoned pack if it withdrew, once its result is committed.
    pub corpse_loot: Vec<LootItem>,
}

digest_fields!(Inventory {
    worn,
    bag,
    rescued,
    brought,
    potions,
    potions_brought,
    pouch,
    pouch_brought,
    crux,
    aether,
    cores,
    has_key,
    has_treasure,
    animals,
    pending_sales,
    corpse_loot,
} except { bag_size, max_potions, spare_potions });

impl Inventory {
    pub fn new(character: &CharacterSetup, rules: &Rules) -> Self {
        let CharacterSetup { worn, potions, pouch, .. } = character;
        let loot = &rules.content.loot;
        let bag_penalty = rules.modifier_sum(|modifier| modifier.bag_penalty);
        Self {
            worn: worn.iter().map(|item| (item.slot, item.clone())).collect(),
            bag: Vec::new(),
            bag_size: loot.bag.saturating_add(character.extra_bag).saturating_sub(bag_penalty).max(1),
            rescued: Vec::new(),
            brought: worn.iter().map(|item| item.id).collect(),
            potions: *potions,
            max_potions: loot.max_potions.saturating_add(character.extra_belt),
            spare_potions: character.spare_potions,
            potions_brought: if rules.is_daily { 0 } else { *potions },
            pouch: pouch.clone(),
            pouch_brought: pouch.clone(),
            crux: 0,
            aether: 0,
            cores: 0,
            has_key: false,
            has_treasure: false,
            animals: Vec::new(),
            pending_sales: Vec::new(),
            corpse_loot: Vec::new(),
        }
    }

    /// Returns whether the bag has room, or the item's slot is empty so that it can be worn instead.
    pub fn has_room_for(&self, item: &Item) -> bool {
        self.bag.len() < self.bag_size.into() || !self.worn.contains_key(&item.slot)
    }

    /// Swaps a bag item with the item in its slot. A replaced starter item is discarded.
    pub fn equip(&mut self, id: ItemId) {
        let Some(index) = self.bag.iter().position(|item| item.id == id) else { return };
        let item = self.bag.remove(index);
        if let Some(old) = self.worn.insert(item.slot, item)
            && !old.starter
        {
            self.bag.insert(index, old);
        }
    }

    /// Returns the worth in Crux of the currency and the items that the hero has found in this run.
    pub fn wealth(&self, content: &Content) -> u64 {
        let found = self.worn.values().chain(&self.bag).filter(|item| !self.brought.contains(&item.id));
        let values = found.map(|item| item.sell_value(content));
        let SellValue { crux, aether } = values.chain([SellValue { crux: self.crux, aether: self.aether }]).sum();
        u64::from(crux) + u64::from(AETHER_IN_CRUX) * u64::from(aether)
    }

    pub fn add_currency(&mut self, SellValue { crux, aether }: SellValue) {
        self.crux = self.crux.saturating_add(crux);
        self.aether = self.aether.saturating_add(aether);
    }

    /// Removes an item from the bag or an equipment slot, and returns it. A worn starter item cannot be removed.
    pub fn remove(&mut self, id: ItemId) -> Option<Item> {
        if let Some(index) = self.bag.iter().position(|item| item.id == id) {
            return Some(self.bag.remove(index));
        }
        let slot = self.worn.values().find(|item| item.id == id && !item.starter)?.slot;
        self.worn.remove(&slot)
    }
}
