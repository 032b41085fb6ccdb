//! A level's loot: chests, dropped items, pickups and corpses, and the rolls for drops.

use std::collections::{BTreeMap, BTreeSet};

use protocol::{
    Angle, Archetype, Currency, CurrencyAmount, Glow, ItemId, PIXEL, Point, Pose, Role, TILE, Terrain, Thing,
    UsePrompt, move_and_slide,
};

use super::corpse::{Corpse, LootItem};
use crate::content::DropTable;
use crate::core::digest::StateHasher;
use crate::modes::dungeon::world::{Digest, Rules, SimContext, digest_fields};
use crate::progression::item::Item;

#[derive(Debug)]
pub(crate) struct Chest {
    pub thing: Thing,
    tier: u8,
    is_boss_chest: bool,
    /// The chains shown on the boss's chest while the boss is alive.
    pub seal: Option<Thing>,
}

/// Loot that is collected by walking over it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pickup {
    Currency(CurrencyAmount),
    Key,
    /// The treasure that an objective asks the heroes to carry out.
    Treasure,
}

#[derive(Debug, Default)]
pub(crate) struct LevelLoot {
    pub chests: Vec<Chest>,
    pub items: Vec<(Thing, Item)>,
    pub pickups: Vec<(Thing, Pickup)>,
    pub corpses: Vec<Corpse>,
    /// The items from chests, enemies and breakables that nobody has picked up yet. Only an item's first pickup counts
    /// towards a bounty.
    pub unclaimed_drops: BTreeSet<ItemId>,
    /// The `Thing` made for each item when it was first put on this level's floor. It is reused, so that dropping an
    /// item repeatedly uses up no thing ids.
    item_things: BTreeMap<ItemId, Thing>,
}

digest_fields!(Chest { thing, tier, is_boss_chest, seal });
digest_fields!(LevelLoot { chests, items, pickups, corpses, unclaimed_drops, item_things });

impl Digest for Pickup {
    fn add_to(&self, hasher: &mut StateHasher) {
        match *self {
            Self::Currency(CurrencyAmount { currency, amount }) => {
                hasher.number(0).number(currency as u8).number(amount)
            }
            Self::Key => hasher.number(1),
            Self::Treasure => hasher.number(2),
        };
    }
}

/// The point from which drops scatter, with the terrain and rules needed to place them.
#[derive(Clone, Copy)]
pub(crate) struct DropOrigin<'a> {
    pub from: Point,
    pub terrain: &'a Terrain,
    pub rules: &'a Rules,
}

impl LevelLoot {
    pub fn add_chest(&mut self, tier: u8, position: Point, rules: &Rules, sim: &mut SimContext) {
        let kind = &rules.content.loot.chest[usize::from(tier)];
        let archetype = Archetype {
            name: kind.name.clone(),
            sounds: vec![(Pose::Open, "chest".into())],
            prompt: Some(UsePrompt::activate("Open")),
            ..Archetype::new(&kind.art, Role::Chest)
        };
        self.chests.push(Chest { thing: sim.spawn(archetype, position), tier, is_boss_chest: false, seal: None });
    }

    pub fn add_sealed_chest(&mut self, tier: u8, position: Point, rules: &Rules, sim: &mut SimContext) {
        self.add_chest(tier, position, rules, sim);
        let seal = sim.spawn(Archetype::new("seal", Role::Chest), position + Point::new(0, PIXEL));
        if let Some(chest) = self.chests.last_mut() {
            chest.is_boss_chest = true;
            chest.seal = Some(seal);
        }
    }

    pub fn unseal(&mut self) {
        for chest in &mut self.chests {
            chest.seal = None;
        }
    }

    pub fn open_chest(&mut self, index: usize, drop_origin: DropOrigin, sim: &mut SimContext) {
        let chest = &mut self.chests[index];
        let Rules { content, portal, .. } = drop_origin.rules;
        chest.thing.pose = Pose::Open;
        chest.thing.pose_tick = sim.now;
        let kind = &content.loot.chest[usize::from(chest.tier)];
        if chest.is_boss_chest
            && sim.loot_rng.percent(portal.boss_unique_chance.into())
            && let Some(unique) = Item::roll_unique(sim.allocate_item_id(), content, &mut sim.loot_rng)
        {
            self.add_drop(unique, drop_origin, sim);
        }
        for _ in 0..sim.loot_rng.roll(kind.items) {
            self.roll_item(kind.rarity, drop_origin, sim);
        }
        let crux = sim.loot_rng.roll(kind.crux);
        for share in split_in_three(crux) {
            self.add_currency(Currency::Crux, share, drop_origin, sim);
        }
        self.add_currency(Currency::Aether, sim.loot_rng.roll(kind.aether), drop_origin, sim);
        self.add_currency(Currency::Potion, sim.loot_rng.percent(kind.potion_chance.into()).into(), drop_origin, sim);
    }

    pub fn roll_drops(&mut self, drops: &DropTable, drop_origin: DropOrigin, sim: &mut SimContext) {
        let currency_drops = [
            (Currency::Crux, drops.crux_chance, sim.loot_rng.roll(drops.crux)),
            (Currency::Aether, drops.aether_chance, sim.loot_rng.roll(drops.aether)),
            (Currency::Potion, drops.potion_chance, 1),
        ];
        for (currency, chance, amount) in currency_drops {
            if sim.loot_rng.percent(chance.into()) {
                self.add_currency(currency, amount, drop_origin, sim);
            }
        }
        if sim.loot_rng.percent(drops.item_chance.into()) {
            self.roll_item(drops.rarity, drop_origin, sim);
        }
    }

    pub fn add_item(&mut self, item: Item, drop_origin: DropOrigin, sim: &mut SimContext) {
        let card = item.card(&drop_origin.rules.content);
        let prompt = Some(UsePrompt::activate("Take"));
        let archetype = Archetype { name: card.name, prompt, ..Archetype::new(&card.icon, Role::Loot(item.rarity)) };
        let position = scatter_position(drop_origin, sim);
        let thing = *self.item_things.entry(item.id).or_insert_with(|| sim.spawn(archetype, position));
        self.items.push((Thing { position, pose_tick: sim.now, ..thing }, item));
    }

    pub fn add_key(&mut self, position: Point, sim: &mut SimContext) {
        let glow = Some(Glow { colour: [96, 76, 24], radius: 2, flicker: false });
        self.pickups.push((
            sim.spawn(
                Archetype { name: "Vault key".into(), glow, ..Archetype::new("loot.key", Role::Pickup) },
                position,
            ),
            Pickup::Key,
        ));
    }

    pub fn add_treasure(&mut self, position: Point, sim: &mut SimContext) {
        let glow = Some(Glow { colour: [130, 104, 40], radius: 4, flicker: false });
        self.pickups.push((
            sim.spawn(Archetype { glow, ..Archetype::new("loot.treasure", Role::Pickup) }, position),
            Pickup::Treasure,
        ));
    }

    pub fn treasure_position(&self) -> Option<Point> {
        self.pickups.iter().find(|(_, pickup)| matches!(pickup, Pickup::Treasure)).map(|(thing, _)| thing.position)
    }

    /// Scatters Crux in up to three piles.
    pub fn scatter_crux(&mut self, amount: u32, drop_origin: DropOrigin, sim: &mut SimContext) {
        for amount in split_in_three(amount).into_iter().filter(|&pile| pile > 0) {
            let position = scatter_position(drop_origin, sim);
            let thing = sim.spawn(Archetype::new("loot.crux", Role::Pickup), position);
            self.pickups.push((thing, Pickup::Currency(CurrencyAmount { currency: Currency::Crux, amount })));
        }
    }

    /// Takes an item off the ground or a corpse.
    pub fn remove(&mut self, id: ItemId) -> Option<LootItem> {
        if let Some(index) = self.items.iter().position(|(_, item)| item.id == id) {
            return Some(LootItem { item: self.items.remove(index).1, owner: None });
        }
        for corpse in &mut self.corpses {
            if let Some(index) = corpse.items.iter().position(|loot_item| loot_item.item.id == id) {
                return Some(corpse.items.remove(index));
            }
        }
        None
    }

    pub fn things(&self) -> impl Iterator<Item = Thing> {
        let loose = self.items.iter().map(|(thing, _)| *thing).chain(self.pickups.iter().map(|(thing, _)| *thing));
        let chests = self.chests.iter().flat_map(|chest| [chest.thing].into_iter().chain(chest.seal));
        chests.chain(loose).chain(self.corpses.iter().map(Corpse::visible_thing))
    }

    fn roll_item(&mut self, rarity: [u16; 5], drop_origin: DropOrigin, sim: &mut SimContext) {
        let item = Item::roll(sim.allocate_item_id(), rarity, &drop_origin.rules.content, &mut sim.loot_rng);
        self.add_drop(item, drop_origin, sim);
    }

    fn add_drop(&mut self, item: Item, drop_origin: DropOrigin, sim: &mut SimContext) {
        self.unclaimed_drops.insert(item.id);
        self.add_item(item, drop_origin, sim);
    }

    fn add_currency(&mut self, currency: Currency, amount: u32, drop_origin: DropOrigin, sim: &mut SimContext) {
        let (art, percent) = match currency {
            Currency::Potion => ("loot.potion", 100),
            Currency::Aether => ("loot.aether", drop_origin.rules.portal.loot_scale.aether),
            _ => ("loot.crux", drop_origin.rules.portal.loot_scale.crux),
        };
        let amount = amount * u32::from(percent) / 100;
        if amount > 0 {
            let position = scatter_position(drop_origin, sim);
            let thing = sim.spawn(Archetype::new(art, Role::Pickup), position);
            self.pickups.push((thing, Pickup::Currency(CurrencyAmount { currency, amount })));
        }
    }
}

fn split_in_three(amount: u32) -> [u32; 3] {
    [amount / 3, amount / 3, amount - amount / 3 * 2]
}

/// Returns a random position near the origin. It is always reachable, because `move_and_slide` stops at obstacles.
fn scatter_position(drop_origin: DropOrigin, sim: &mut SimContext) -> Point {
    let hop = Angle(sim.loot_rng.below(256) as u8).vector(sim.loot_rng.between(TILE * 3 / 8, TILE * 5 / 8));
    move_and_slide(drop_origin.terrain, move_and_slide(drop_origin.terrain, drop_origin.from, hop), hop)
}
