//! What a hero does besides fighting: drinking, gathering, opening, descending and starting to extract.

use std::sync::Arc;

use protocol::{Angle, Body, Controls, Cue, Currency, ItemId, PIXEL, Point, Pose, Rarity, TILE, slide};

use super::hero::Hero;
use super::level::Level;
use super::rules::{Rules, Stage};
use super::treasure::Spill;
use crate::character::USE_REACH;
use crate::content::TICK_RATE;
use crate::mode::{Effect, Effects};
use crate::stats::Stat;

/// How near an exit's middle one must stay.
pub(super) const EXIT_RADIUS: i32 = 22 * PIXEL;
const EXIT_SIGHT: i32 = 9 * TILE;
/// A pickup bounces for this long, and then flies to a hero within `MAGNET`.
const BOUNCE_TICKS: u32 = 12;
const MAGNET: i32 = 2 * TILE;

/// One hero's dealings with one level on one tick.
pub(super) struct Errand<'a> {
    pub hero: &'a mut Hero,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub stage: &'a mut Stage,
    pub effects: &'a mut Effects,
}

enum Usable {
    Chest(usize),
    Item(usize),
    Stairs,
}

impl Errand<'_> {
    /// Returns whether the hero took the stairs.
    pub fn run(&mut self, controls: Controls) -> bool {
        self.gather();
        self.watch_exits(controls.has(Controls::EXTRACT));
        if controls.has(Controls::POTION) {
            self.drink();
        }
        match controls.has(Controls::USE).then(|| self.at_hand()).flatten() {
            Some(Usable::Chest(which)) => {
                let spill = Spill { from: self.hero.body.position, terrain: &self.level.terrain, rules: self.rules };
                self.level.treasure.open_chest(which, spill, self.stage);
            }
            Some(Usable::Item(which)) => self.take(which),
            Some(Usable::Stairs) => return true,
            None => {}
        }
        false
    }

    pub fn drop_item(&mut self, id: ItemId) {
        if let Some(item) = self.hero.gear.remove(id) {
            let spill = Spill { from: self.hero.body.position, terrain: &self.level.terrain, rules: self.rules };
            self.level.treasure.add_item(item, spill, self.stage);
            self.hero.refit(&self.rules.content);
        }
    }

    fn at_hand(&self) -> Option<Usable> {
        let (here, treasure) = (self.hero.body.position, &self.level.treasure);
        let chests = treasure.chests.iter().enumerate().map(|(which, chest)| (&chest.thing, Usable::Chest(which)));
        let items = treasure.items.iter().enumerate().map(|(which, (thing, _))| (thing, Usable::Item(which)));
        let stairs = self.level.stairs.iter().map(|thing| (thing, Usable::Stairs));
        // By the positions that the client was sent, so that this is the thing that its prompt names.
        (stairs.chain(chests).chain(items))
            .filter(|(thing, _)| thing.pose != Pose::Open && here.within(thing.position.to_pixel(), USE_REACH))
            .filter(|(thing, _)| self.level.terrain.in_sight(here.tile(), thing.position.tile()))
            .min_by_key(|(thing, _)| (here.distance(thing.position.to_pixel()), thing.id))
            .map(|(_, usable)| usable)
    }

    /// An item for an empty slot is put on at once, and needs no room in the bag.
    fn take(&mut self, which: usize) {
        let (gear, content) = (&mut self.hero.gear, &self.rules.content);
        let slot_is_empty = !gear.worn.contains_key(&self.level.treasure.items[which].1.slot);
        if !slot_is_empty && gear.bag.len() >= content.loot.bag.into() {
            return self.hero.notify("Your bag is full.", "menu_deny", None, self.effects);
        }
        let (_, item) = self.level.treasure.items.remove(which);
        let (id, name, rarity) = (item.id, item.name(content), item.rarity);
        gear.bag.push(item);
        if slot_is_empty {
            gear.wear(id);
        }
        self.hero.refit(content);
        let sound = if rarity >= Rarity::Rare { "pickup_rare" } else { "pickup" };
        let text = if slot_is_empty { format!("{name} (worn)") } else { name };
        self.hero.notify(text, sound, Some(rarity), self.effects);
    }

    fn gather(&mut self) {
        let (hero, terrain, now) = (&mut *self.hero, &self.level.terrain, self.stage.now);
        let here = hero.body.position;
        self.level.treasure.pickups.retain_mut(|(thing, price)| {
            let wanted = price.currency != Currency::Potion || hero.gear.potions < self.rules.content.loot.belt;
            if !wanted || now < thing.since + BOUNCE_TICKS || !here.within(thing.position, MAGNET) {
                return true;
            }
            if !here.within(thing.position, TILE / 2) {
                thing.position = slide(terrain, thing.position, thing.position.angle_to(here).times(5 * PIXEL));
                return true;
            }
            match price.currency {
                Currency::Crux => hero.gear.crux = hero.gear.crux.saturating_add(price.amount),
                Currency::Aether | Currency::Core => hero.gear.aether = hero.gear.aether.saturating_add(price.amount),
                Currency::Potion => hero.gear.potions += 1,
            }
            hero.cue(Cue::Gained(*price), self.effects);
            false
        });
    }

    fn drink(&mut self) {
        let (hero, loot, now) = (&mut *self.hero, &self.rules.content.loot, self.stage.now);
        let most = hero.stats[Stat::Hp];
        let refusal = match hero.gear.potions {
            _ if now < hero.potion_wait.1 => return,
            0 => "No potions left.",
            _ if hero.health == most => "You are not hurt.",
            _ => {
                hero.gear.potions -= 1;
                if hero.gear.potions_brought > 0 {
                    hero.gear.potions_brought -= 1;
                    self.effects.push((hero.seat, Effect::PotionSpent));
                }
                hero.potion_wait = (now, now + loot.potion_cooldown.0);
                return hero.heal(most * i32::from(loot.potion_heals) / 100, self.effects);
            }
        };
        hero.notify(refusal, "menu_deny", None, self.effects);
    }

    fn watch_exits(&mut self, wants_out: bool) {
        let (hero, now, opening) = (&mut *self.hero, self.stage.now, self.rules.ruleset.exits_open.0);
        let here = hero.body.position;
        for exit in self.level.exits.iter().map(|exit| exit.position) {
            let is_new = here.within(exit, EXIT_SIGHT) && !hero.exits_found.contains(&exit.tile());
            if is_new && self.level.terrain.in_sight(here.tile(), exit.tile()) {
                hero.exits_found.push(exit.tile());
                hero.notify("You found an exit.", "notice", None, self.effects);
            }
        }
        if !self.level.exits.iter().any(|exit| here.within(exit.position, EXIT_RADIUS)) {
            hero.extracting_since = None;
        } else if wants_out && now >= opening {
            hero.extracting_since.get_or_insert(now);
        } else if wants_out {
            let text = format!("The exit wakes in {} s.", (opening - now).div_ceil(TICK_RATE));
            hero.notify(text, "menu_deny", None, self.effects);
        }
    }
}

/// Where a hero appears on a level: teammates stand in a ring.
pub(super) fn arrival(level: &Level, team: u8, seat: u8) -> Point {
    let spawn = level.spawns[usize::from(team) % level.spawns.len()];
    if seat == 0 { spawn } else { slide(&level.terrain, spawn, Angle(seat.wrapping_mul(37)).times(TILE * 3 / 4)) }
}

pub(super) fn descend(hero: &mut Hero, below: &Level, effects: &mut Effects) {
    hero.depth += 1;
    hero.body = Body { position: arrival(below, hero.team, hero.seat.0), ..hero.body };
    hero.thing.position = hero.body.position;
    (hero.trail, hero.exits_found) = (Arc::default(), Vec::new());
    hero.notify(format!("Depth {}", hero.depth + 1), "stairs", None, effects);
}
