//! A level's loot: chests, dropped items, pickups and corpses, and the rolls for drops.

use std::collections::{BTreeMap, BTreeSet};

use protocol::{
    Angle, Archetype, Currency, CurrencyAmount, Glow, ItemId, PIXEL, Point, Pose, Role, TILE, Terrain, Thing,
    UsePrompt, move_and_slide,
};

use super::corpse::{Corpse, LootItem};
use super::visual_effects::{Fx, VisualEffects};
use crate::content::{Content, DropTable, TICK_RATE};
use crate::core::digest::StateHasher;
use crate::core::rng::Rng;
use crate::modes::dungeon::world::{Digest, Rules, SimContext, digest_fields};
use crate::progression::item::Item;
use crate::progression::pouch;

pub(crate) const BOSS_CHEST_TIER: u8 = 7;
const STAGE_SEAL_GLOW: Glow = Glow { colour: [64, 56, 84], radius: 3, flicker: false };

#[derive(Debug)]
pub(crate) struct Chest {
    pub thing: Thing,
    tier: u8,
    is_boss_chest: bool,
    pub seal: Option<ChestSeal>,
}

/// What keeps a chest shut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Seal {
    /// The level's boss is alive.
    Boss,
    /// This stage of the collapse has not begun.
    Stage(u8),
}

#[derive(Debug)]
pub(crate) struct ChestSeal {
    pub kind: Seal,
    /// The binding that is drawn over the chest.
    thing: Thing,
    /// The chest's archetype once it is unsealed.
    unsealed: protocol::ArchetypeId,
}

/// Loot that is collected by walking over it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pickup {
    Currency(CurrencyAmount),
    Key,
    /// A consumable, by its number.
    Consumable(u16),
    /// The treasure that an objective asks the heroes to carry out.
    Treasure,
}

#[derive(Debug, Default)]
pub(crate) struct LevelLoot {
    /// The level's own multiplier for currency drops, in percent.
    riches: u32,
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
digest_fields!(ChestSeal { thing } except { kind, unsealed });
digest_fields!(LevelLoot { riches, chests, items, pickups, corpses, unclaimed_drops, item_things });

impl Digest for Pickup {
    fn add_to(&self, hasher: &mut StateHasher) {
        match *self {
            Self::Currency(CurrencyAmount { currency, amount }) => {
                hasher.number(0).number(currency as u8).number(amount)
            }
            Self::Key => hasher.number(1),
            Self::Treasure => hasher.number(2),
            Self::Consumable(number) => hasher.number(3).number(number),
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
    pub fn new(riches: u32) -> Self {
        Self { riches, ..Self::default() }
    }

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

    pub fn add_sealed_chest(&mut self, tier: u8, kind: Seal, position: Point, rules: &Rules, sim: &mut SimContext) {
        self.add_chest(tier, position, rules, sim);
        let Some(chest) = self.chests.last_mut() else { return };
        let unsealed = chest.thing.archetype;
        let mut art = "seal";
        if let Seal::Stage(stage) = kind
            && let (Some(def), Some(schedule)) = (rules.content.collapse.stage(stage), rules.collapse)
        {
            art = &def.seal_art;
            let seconds_left = rules.deadline.saturating_sub(schedule.start_of(stage)) / TICK_RATE;
            let detail = format!("Sealed until the clock shows {}:{:02}.", seconds_left / 60, seconds_left % 60);
            let sealed = Archetype {
                role: Role::SealedChest { stage },
                prompt: Some(UsePrompt::activate("Try").with_detail(detail)),
                glow: Some(STAGE_SEAL_GLOW),
                ..(*sim.archetypes.archetypes()[usize::from(unsealed.0)]).clone()
            };
            chest.thing.archetype = sim.archetypes.intern(sealed);
        }
        let thing = sim.spawn(Archetype::new(art, Role::Chest), position + Point::new(0, PIXEL));
        chest.is_boss_chest = kind == Seal::Boss;
        chest.seal = Some(ChestSeal { kind, thing, unsealed });
    }

    /// Breaks every seal of one kind.
    pub fn unseal(&mut self, kind: Seal, visuals: &mut VisualEffects, sim: &mut SimContext) {
        for chest in &mut self.chests {
            if let Some(seal) = chest.seal.take_if(|seal| seal.kind == kind) {
                chest.thing.archetype = seal.unsealed;
                visuals.spawn_effect(Fx::new("fx.unseal", "unseal"), chest.thing.position, sim);
            }
        }
    }

    pub fn open_chest(&mut self, index: usize, drop_origin: DropOrigin, sim: &mut SimContext) {
        let chest = &mut self.chests[index];
        let Rules { content, portal, .. } = drop_origin.rules;
        let tier = chest.tier;
        chest.thing.pose = Pose::Open;
        chest.thing.pose_tick = sim.now;
        if chest.is_boss_chest
            && sim.loot_rng.percent(portal.boss_unique_chance.into())
            && let Some(unique) = Item::roll_unique(sim.allocate_item_id(), content, &mut sim.loot_rng)
        {
            self.add_drop(unique, drop_origin, sim);
        }
        self.roll_chest_contents(tier, drop_origin, sim);
    }

    /// Rolls for one of the uniques that only this boss drops.
    pub fn roll_boss_unique(&mut self, boss: &str, drop_origin: DropOrigin, sim: &mut SimContext) {
        let Rules { content, portal, .. } = drop_origin.rules;
        if sim.loot_rng.percent(portal.boss_unique_chance.into())
            && let Some(unique) = Item::roll_unique_of(sim.allocate_item_id(), Some(boss), content, &mut sim.loot_rng)
        {
            self.add_drop(unique, drop_origin, sim);
        }
    }

    /// Drops what a chest of this tier holds.
    pub fn roll_chest_contents(&mut self, tier: u8, drop_origin: DropOrigin, sim: &mut SimContext) {
        let Rules { content, has_extras, .. } = drop_origin.rules;
        let kind = &content.loot.chest[usize::from(tier)];
        if *has_extras
            && sim.loot_rng.percent(content.consumables.chest_chance.into())
            && let Some(number) = roll_consumable(content, &mut sim.loot_rng)
        {
            self.add_consumable(number, drop_origin, sim);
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

    pub fn add_consumable(&mut self, number: u16, drop_origin: DropOrigin, sim: &mut SimContext) {
        if let Some((_, kind)) = pouch::kind(number, &drop_origin.rules.content) {
            let position = scatter_position(drop_origin, sim);
            let thing = sim.spawn(Archetype::new(&kind.icon, Role::Pickup), position);
            self.pickups.push((thing, Pickup::Consumable(number)));
        }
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
        let chests = self
            .chests
            .iter()
            .flat_map(|chest| [chest.thing].into_iter().chain(chest.seal.as_ref().map(|it| it.thing)));
        chests.chain(loose).chain(self.corpses.iter().map(Corpse::visible_thing))
    }

    fn roll_item(&mut self, rarity: [u16; 5], drop_origin: DropOrigin, sim: &mut SimContext) {
        let item = Item::roll(sim.allocate_item_id(), rarity, &drop_origin.rules.content, &mut sim.loot_rng);
        self.add_drop(item, drop_origin, sim);
    }

    /// Drops an item that nobody has held yet.
    pub fn add_drop(&mut self, item: Item, drop_origin: DropOrigin, sim: &mut SimContext) {
        self.unclaimed_drops.insert(item.id);
        self.add_item(item, drop_origin, sim);
    }

    /// Drops a pile of currency. Crux and Aether are scaled by the portal, the level and the stage of the collapse.
    pub fn add_currency(&mut self, currency: Currency, amount: u32, drop_origin: DropOrigin, sim: &mut SimContext) {
        let rules = drop_origin.rules;
        let of_stage = rules.content.collapse.stage(rules.stage(sim.now)).map_or(100, |stage| stage.riches);
        let mut scaled = |of_portal: u16| {
            let millionths = u64::from(amount) * u64::from(of_portal) * u64::from(of_stage) * u64::from(self.riches);
            // The fraction is rounded at random, or a multiplier would do nothing to a pile of one.
            ((millionths + u64::from(sim.loot_rng.below(1_000_000))) / 1_000_000).min(u32::MAX.into()) as u32
        };
        let (art, amount) = match currency {
            Currency::Potion => ("loot.potion", amount),
            Currency::Aether => ("loot.aether", scaled(rules.portal.loot_scale.aether)),
            _ => ("loot.crux", scaled(rules.portal.loot_scale.crux)),
        };
        if amount > 0 {
            let position = scatter_position(drop_origin, sim);
            let thing = sim.spawn(Archetype::new(art, Role::Pickup), position);
            self.pickups.push((thing, Pickup::Currency(CurrencyAmount { currency, amount })));
        }
    }
}

/// Picks a consumable by its weight, and returns its number.
pub(crate) fn roll_consumable(content: &Content, rng: &mut Rng) -> Option<u16> {
    rng.weighted(pouch::kinds(content).map(|(number, _, kind)| (number, kind.weight)))
}

fn split_in_three(amount: u32) -> [u32; 3] {
    [amount / 3, amount / 3, amount - amount / 3 * 2]
}

/// Returns a random position near the origin. It is always reachable, because `move_and_slide` stops at obstacles.
fn scatter_position(drop_origin: DropOrigin, sim: &mut SimContext) -> Point {
    let hop = Angle(sim.loot_rng.below(256) as u8).vector(sim.loot_rng.between(TILE * 3 / 8, TILE * 5 / 8));
    move_and_slide(drop_origin.terrain, move_and_slide(drop_origin.terrain, drop_origin.from, hop), hop)
}
