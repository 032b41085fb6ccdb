//! Chests, and whatever lies on the floor to be taken.

use std::collections::BTreeMap;

use protocol::{Angle, Currency, Figure, ItemId, Point, Pose, Price, Role, TILE, Terrain, Thing, Use, slide};

use super::corpse::{Corpse, Spoil};
use super::rules::{Rules, Stage};
use crate::item::Item;

#[derive(Debug, Hash)]
pub(super) struct Chest {
    pub thing: Thing,
    look: u8,
}

#[derive(Debug, Default, Hash)]
pub(super) struct Treasure {
    pub chests: Vec<Chest>,
    pub items: Vec<(Thing, Item)>,
    pub pickups: Vec<(Thing, Price)>,
    pub corpses: Vec<Corpse>,
    /// What each item was when it last lay here, so that dropping one over and over uses up no ids.
    known_as: BTreeMap<ItemId, Thing>,
}

/// Where things spill from.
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
        self.chests.push(Chest { thing: stage.lasting(figure, position), look });
    }

    pub fn open_chest(&mut self, which: usize, spill: Spill, stage: &mut Stage) {
        let chest = &mut self.chests[which];
        (chest.thing.pose, chest.thing.since) = (Pose::Open, stage.now);
        let kind = &spill.rules.content.loot.chest[usize::from(chest.look)];
        for _ in 0..kind.items.roll(&mut stage.loot) {
            self.roll_item(kind.rarity, spill, stage);
        }
        let crux = kind.crux.roll(&mut stage.loot);
        for share in [crux / 3, crux / 3, crux - crux / 3 * 2] {
            self.add_pickup(Currency::Crux, share, spill, stage);
        }
        self.add_pickup(Currency::Aether, kind.aether.roll(&mut stage.loot), spill, stage);
        self.add_pickup(Currency::Potion, stage.loot.percent(kind.potion_chance.into()).into(), spill, stage);
    }

    pub fn drop_from_enemy(&mut self, spill: Spill, stage: &mut Stage) {
        let drops = &spill.rules.content.loot.enemy;
        let pickups = [
            (Currency::Crux, drops.crux_chance, drops.crux.roll(&mut stage.loot)),
            (Currency::Aether, drops.aether_chance, 1),
            (Currency::Potion, drops.potion_chance, 1),
        ];
        for (currency, chance, amount) in pickups {
            if stage.loot.percent(chance.into()) {
                self.add_pickup(currency, amount, spill, stage);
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
        self.chests.iter().map(|chest| chest.thing).chain(loose).chain(self.corpses.iter().map(Corpse::shown))
    }

    fn roll_item(&mut self, rarity: [u16; 5], spill: Spill, stage: &mut Stage) {
        let item = Item::roll(stage.item_id(), rarity, &spill.rules.content, &mut stage.loot);
        self.add_item(item, spill, stage);
    }

    fn add_pickup(&mut self, currency: Currency, amount: u32, spill: Spill, stage: &mut Stage) {
        let enriched = amount * u32::from(spill.rules.portal.riches) / 100;
        let (art, amount) = match currency {
            Currency::Crux => ("loot.crux", enriched),
            Currency::Aether | Currency::Core => ("loot.aether", enriched),
            Currency::Potion => ("loot.potion", amount),
        };
        if amount > 0 {
            let position = scatter(spill, stage);
            self.pickups.push((stage.lasting(Figure::new(art, Role::Pickup), position), Price { currency, amount }));
        }
    }
}

/// A spot nearby that can be walked to, since it is found by walking.
fn scatter(spill: Spill, stage: &mut Stage) -> Point {
    let hop = Angle(stage.loot.below(256) as u8).times(stage.loot.between(TILE * 3 / 8, TILE * 5 / 8));
    slide(spill.terrain, slide(spill.terrain, spill.from, hop), hop)
}
