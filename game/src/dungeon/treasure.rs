//! A level's loot: chests, dropped items, pickups and corpses, and the rolls for drops.

use std::collections::{BTreeMap, BTreeSet};

use protocol::{Angle, Currency, Figure, Glow, ItemId, Point, Pose, Price, Role, TILE, Terrain, Thing, Use, slide};

use super::corpse::{Corpse, Spoil};
use super::rules::{Rules, Stage};
use crate::content::Drops;
use crate::item::Item;

#[derive(Debug, Hash)]
pub(super) struct Chest {
    pub thing: Thing,
    look: u8,
    is_hoard: bool,
    /// The chains shown on the boss's chest while the boss is alive.
    pub seal: Option<Thing>,
}

/// Loot that is collected by walking over it.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) enum Pickup {
    Coin(Price),
    Key,
    /// The treasure that is the goal of the Delve.
    Prize,
}

#[derive(Debug, Default, Hash)]
pub(super) struct Treasure {
    pub chests: Vec<Chest>,
    pub items: Vec<(Thing, Item)>,
    pub pickups: Vec<(Thing, Pickup)>,
    pub corpses: Vec<Corpse>,
    /// The drops that nobody has picked up yet. Only these count for a bounty.
    pub untouched: BTreeSet<ItemId>,
    /// The thing that each item had when it last lay here, so that dropping an item repeatedly uses up no thing ids.
    known_as: BTreeMap<ItemId, Thing>,
}

/// The point from which drops scatter, with the terrain and rules needed to place them.
#[derive(Clone, Copy)]
pub(super) struct Spill<'a> {
    pub from: Point,
    pub terrain: &'a Terrain,
    pub rules: &'a Rules,
}

impl Treasure {
    pub fn add_chest(&mut self, look: u8, position: Point, rules: &Rules, stage: &mut Stage) {
        let kind = &rules.content.loot.chest[usize::from(look)];
        let figure = Figure {
            name: kind.name.clone(),
            sounds: vec![(Pose::Open, "chest".into())],
            usable: Some(("Open".into(), Use::Act)),
            ..Figure::new(&kind.art, Role::Chest)
        };
        self.chests.push(Chest { thing: stage.lasting(figure, position), look, is_hoard: false, seal: None });
    }

    pub fn add_sealed_chest(&mut self, look: u8, position: Point, rules: &Rules, stage: &mut Stage) {
        self.add_chest(look, position, rules, stage);
        let seal = stage.lasting(Figure::new("seal", Role::Chest), position + Point::new(0, protocol::PIXEL));
        self.chests.last_mut().into_iter().for_each(|chest| (chest.is_hoard, chest.seal) = (true, Some(seal)));
    }

    pub fn unseal(&mut self) {
        self.chests.iter_mut().for_each(|chest| chest.seal = None);
    }

    pub fn open_chest(&mut self, which: usize, spill: Spill, stage: &mut Stage) {
        let (chest, Rules { content, portal, .. }) = (&mut self.chests[which], spill.rules);
        (chest.thing.pose, chest.thing.since) = (Pose::Open, stage.now);
        let kind = &content.loot.chest[usize::from(chest.look)];
        if chest.is_hoard && stage.loot.percent(portal.boss_unique_chance.into()) {
            let unique = Item::unique(stage.item_id(), content, &mut stage.loot);
            unique.into_iter().for_each(|item| self.add_drop(item, spill, stage));
        }
        for _ in 0..kind.items.roll(&mut stage.loot) {
            self.roll_item(kind.rarity, spill, stage);
        }
        let crux = kind.crux.roll(&mut stage.loot);
        for share in [crux / 3, crux / 3, crux - crux / 3 * 2] {
            self.add_coin(Currency::Crux, share, spill, stage);
        }
        self.add_coin(Currency::Aether, kind.aether.roll(&mut stage.loot), spill, stage);
        self.add_coin(Currency::Potion, stage.loot.percent(kind.potion_chance.into()).into(), spill, stage);
    }

    pub fn drop(&mut self, drops: &Drops, spill: Spill, stage: &mut Stage) {
        let coins = [
            (Currency::Crux, drops.crux_chance, drops.crux.roll(&mut stage.loot)),
            (Currency::Aether, drops.aether_chance, drops.aether.roll(&mut stage.loot)),
            (Currency::Potion, drops.potion_chance, 1),
        ];
        for (currency, chance, amount) in coins {
            if stage.loot.percent(chance.into()) {
                self.add_coin(currency, amount, spill, stage);
            }
        }
        if stage.loot.percent(drops.item_chance.into()) {
            self.roll_item(drops.rarity, spill, stage);
        }
    }

    pub fn add_item(&mut self, item: Item, spill: Spill, stage: &mut Stage) {
        let card = item.card(&spill.rules.content);
        let usable = Some(("Take".into(), Use::Act));
        let figure = Figure { name: card.name, usable, ..Figure::new(&card.icon, Role::Loot(item.rarity)) };
        let position = scatter(spill, stage);
        let thing = *self.known_as.entry(item.id).or_insert_with(|| stage.lasting(figure, position));
        self.items.push((Thing { position, since: stage.now, ..thing }, item));
    }

    pub fn add_key(&mut self, position: Point, stage: &mut Stage) {
        let glow = Some(Glow { colour: [96, 76, 24], radius: 2, flicker: false });
        self.pickups.push((
            stage.lasting(Figure { name: "Vault key".into(), glow, ..Figure::new("loot.key", Role::Pickup) }, position),
            Pickup::Key,
        ));
    }

    pub fn add_prize(&mut self, position: Point, stage: &mut Stage) {
        let glow = Some(Glow { colour: [130, 104, 40], radius: 4, flicker: false });
        self.pickups.push((
            stage.lasting(Figure { glow, ..Figure::new("loot.treasure", Role::Pickup) }, position),
            Pickup::Prize,
        ));
    }

    pub fn prize(&self) -> Option<Point> {
        self.pickups.iter().find(|(_, pickup)| matches!(pickup, Pickup::Prize)).map(|(thing, _)| thing.position)
    }

    /// Scatters a downed hero's Crux in up to three piles.
    pub fn spill_crux(&mut self, amount: u32, spill: Spill, stage: &mut Stage) {
        for amount in [amount / 3, amount / 3, amount - amount / 3 * 2].into_iter().filter(|&heap| heap > 0) {
            let position = scatter(spill, stage);
            let thing = stage.lasting(Figure::new("loot.crux", Role::Pickup), position);
            self.pickups.push((thing, Pickup::Coin(Price { currency: Currency::Crux, amount })));
        }
    }

    /// Takes an item off the ground or a corpse.
    pub fn remove(&mut self, id: ItemId) -> Option<Spoil> {
        let loose = self.items.extract_if(.., |(_, item)| item.id == id).next();
        let mut on_corpses = self.corpses.iter_mut().map(|corpse| &mut corpse.spoils);
        loose
            .map(|(_, item)| Spoil { item, owner: None })
            .or_else(|| on_corpses.find_map(|spoils| spoils.extract_if(.., |spoil| spoil.item.id == id).next()))
    }

    pub fn things(&self) -> impl Iterator<Item = Thing> {
        let loose = self.items.iter().map(|(thing, _)| *thing).chain(self.pickups.iter().map(|(thing, _)| *thing));
        let chests = self.chests.iter().flat_map(|chest| [chest.thing].into_iter().chain(chest.seal));
        chests.chain(loose).chain(self.corpses.iter().map(Corpse::shown))
    }

    fn roll_item(&mut self, rarity: [u16; 5], spill: Spill, stage: &mut Stage) {
        let item = Item::roll(stage.item_id(), rarity, &spill.rules.content, &mut stage.loot);
        self.add_drop(item, spill, stage);
    }

    fn add_drop(&mut self, item: Item, spill: Spill, stage: &mut Stage) {
        self.untouched.insert(item.id);
        self.add_item(item, spill, stage);
    }

    fn add_coin(&mut self, currency: Currency, amount: u32, spill: Spill, stage: &mut Stage) {
        let (art, percent) = match currency {
            Currency::Potion => ("loot.potion", 100),
            Currency::Aether => ("loot.aether", spill.rules.portal.riches.aether),
            _ => ("loot.crux", spill.rules.portal.riches.crux),
        };
        let amount = amount * u32::from(percent) / 100;
        if amount > 0 {
            let position = scatter(spill, stage);
            let thing = stage.lasting(Figure::new(art, Role::Pickup), position);
            self.pickups.push((thing, Pickup::Coin(Price { currency, amount })));
        }
    }
}

/// Returns a random position near the origin. It is always reachable, because it is found with the collision step.
fn scatter(spill: Spill, stage: &mut Stage) -> Point {
    let hop = Angle(stage.loot.below(256) as u8).times(stage.loot.between(TILE * 3 / 8, TILE * 5 / 8));
    slide(spill.terrain, slide(spill.terrain, spill.from, hop), hop)
}
