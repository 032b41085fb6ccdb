//! A hero's interactions outside combat: potions, pickups, chests, looting, shrines, selling, stairs and extraction.

use std::sync::Arc;

use protocol::{
    Angle, Body, Controls, Cue, Currency, ItemId, PIXEL, Point, Pose, Price, Rarity, TILE, Thing, Worth, slide,
};

use super::corpse::Spoil;
use super::hero::Hero;
use super::level::Level;
use super::rules::{Rules, Stage};
use super::treasure::{Pickup, Spill};
use crate::character::USE_REACH;
use crate::codex::Subject;
use crate::content::{Ailment, TICK_RATE};
use crate::item::Item;
use crate::mode::{Effect, Effects, Seat};
use crate::stats::Stat;

/// The distance from an exit's centre within which an extracting hero must stay, in sub-pixels.
pub(super) const EXIT_RADIUS: i32 = 22 * PIXEL;
const EXIT_SIGHT: i32 = 9 * TILE;
/// A pickup bounces for this long, and then flies to a hero within `PICKUP_MAGNET_RANGE`.
const BOUNCE_TICKS: u32 = 12;
const MAGNET: i32 = 2 * TILE;

/// The context for one hero's interactions with its level on one tick.
pub(super) struct Errand<'a> {
    pub hero: &'a mut Hero,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub stage: &'a mut Stage,
    pub effects: &'a mut Effects,
}

enum Usable {
    Chest(usize),
    Item(ItemId),
    Corpse(usize),
    Teammate(Seat),
    Stairs,
    Shrine(usize),
    Gate,
    Cage,
}

/// The area in which a hero can use and take things.
#[derive(Clone, Copy)]
pub(super) struct Reach<'a> {
    here: Point,
    team: u8,
    level: &'a Level,
}

impl<'a> Reach<'a> {
    pub fn of(hero: &Hero, level: &'a Level) -> Self {
        Self { here: hero.body.position, team: hero.team, level }
    }

    /// Returns each item that the hero could take, with the dead hero to whom it would be returned.
    pub fn spoils(self) -> impl Iterator<Item = (&'a Item, Option<Seat>)> {
        let treasure = &self.level.treasure;
        let corpses = treasure.corpses.iter().filter(move |it| it.opens_for(self.team) && self.touches(&it.thing));
        let loose = treasure.items.iter().filter(move |(thing, _)| self.touches(thing)).map(|(_, item)| (item, None));
        corpses.flat_map(|corpse| &corpse.spoils).map(|spoil| (&spoil.item, spoil.owner)).chain(loose)
    }

    /// Returns whether a thing is in reach. It uses the rounded position that the client was sent, so that client and
    /// server agree.
    fn touches(self, thing: &Thing) -> bool {
        self.here.within(thing.position.to_pixel(), USE_REACH)
            && self.level.terrain.in_sight(self.here.tile(), thing.position.tile())
    }
}

impl Errand<'_> {
    /// Runs the hero's interactions for this tick. Returns whether the hero took the stairs.
    pub fn run(&mut self, controls: Controls, fallen: &[(Thing, Seat)]) -> bool {
        if !self.hero.is_hired {
            self.gather();
        }
        self.watch_exits(controls.has(Controls::EXTRACT));
        if controls.has(Controls::POTION) {
            self.drink();
        }
        match controls.has(Controls::USE).then(|| self.at_hand(fallen)).flatten() {
            Some(Usable::Chest(which)) if self.level.treasure.chests[which].seal.is_some() => {
                self.refuse("It is sealed while its master lives.");
            }
            Some(Usable::Chest(which)) => {
                let spill = Spill { from: self.hero.body.position, terrain: &self.level.terrain, rules: self.rules };
                self.level.treasure.open_chest(which, spill, self.stage);
            }
            Some(Usable::Item(id)) => self.take(id),
            Some(Usable::Corpse(which)) => {
                let spoils = &self.level.treasure.corpses[which].spoils;
                let best = spoils.iter().find(|spoil| self.has_room_for(&spoil.item, spoil.owner)).or(spoils.first());
                best.map(|spoil| spoil.item.id).into_iter().for_each(|id| self.take(id));
            }
            Some(Usable::Teammate(seat)) if self.hero.helping.is_none() => {
                self.hero.helping = Some((seat, self.stage.now));
                self.hero.helping_since_seen = self.hero.seen;
            }
            Some(Usable::Stairs) => {
                // The key stays behind, because it opens only this level's vault.
                if std::mem::take(&mut self.hero.gear.has_key) {
                    self.level.treasure.add_key(self.hero.body.position, self.stage);
                }
                return true;
            }
            Some(Usable::Shrine(which)) => self.pray(which),
            Some(Usable::Gate) if std::mem::take(&mut self.hero.gear.has_key) => {
                self.level.fixtures.open_gate(&mut self.level.terrain, self.stage.now);
                self.hero.notify("The vault is open.", "gate", Some(Rarity::Legendary), self.effects);
            }
            Some(Usable::Gate) => self.refuse("Locked. An elite guards the key."),
            Some(Usable::Cage) => self.free_the_captive(),
            Some(Usable::Teammate(_)) | None => {}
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

    /// Puts an item into the Dungeon Compactor, if that is in reach.
    pub fn sell(&mut self, id: ItemId) {
        let (reach, gear) = (Reach::of(self.hero, self.level), &self.hero.gear);
        if gear.worn.values().chain(&gear.bag).any(|item| item.id == id && item.locked) {
            self.refuse("That item is locked.");
        } else if self.level.fixtures.compactor.is_some_and(|compactor| reach.touches(&compactor))
            && !self.hero.is_bot
            && let Some(item) = self.hero.gear.remove(id)
        {
            self.effects.push((self.hero.seat, Effect::Sell(Box::new(item.clone()))));
            self.hero.gear.brought.retain(|&other| other != id);
            self.hero.gear.selling.push(item);
            self.hero.refit(&self.rules.content);
        }
    }

    /// Pays for a sale that the store has committed, unless the end of the run has already paid for it.
    pub fn collect(&mut self, id: ItemId) {
        let Some(item) = self.hero.gear.selling.extract_if(.., |item| item.id == id).next() else { return };
        let worth = item.dungeon_worth(&self.rules.content);
        self.hero.gear.earn(worth);
        let aether = if worth.aether > 0 { format!(" and {} Aether", worth.aether) } else { String::new() };
        self.hero.notify(format!("Sold for {} Crux{aether}.", worth.crux), "compactor", None, self.effects);
    }

    /// Takes an item, if it is in reach and this hero may loot it. An item for an empty slot is equipped at once.
    pub fn take(&mut self, id: ItemId) {
        // A bot's result is not stored, so a teammate's gear would be lost if a bot carried it.
        if self.hero.is_hired {
            return;
        }
        let Some((item, owner)) = Reach::of(self.hero, self.level).spoils().find(|(item, _)| item.id == id) else {
            return;
        };
        if !self.has_room_for(item, owner) {
            return self.refuse("Your bag is full.");
        }
        let Some(Spoil { item, owner }) = self.level.treasure.remove(id) else { return };
        let (gear, content) = (&mut self.hero.gear, &self.rules.content);
        self.hero.finds[item.rarity as usize] += u16::from(self.level.treasure.untouched.remove(&id));
        if content.uniques.contains_key(&item.base) {
            self.hero.met.insert((Subject::Unique, item.base.clone()), 1);
        }
        let (name, rarity, slot_is_empty) = (item.name(content), item.rarity, !gear.worn.contains_key(&item.slot));
        let text = if owner.is_some() {
            gear.rescued.push(Spoil { item, owner });
            format!("{name} (rescued)")
        } else if slot_is_empty {
            gear.worn.insert(item.slot, item);
            format!("{name} (worn)")
        } else {
            gear.bag.push(item);
            name
        };
        self.hero.refit(content);
        let sound = if rarity >= Rarity::Rare { "pickup_rare" } else { "pickup" };
        self.hero.notify(text, sound, Some(rarity), self.effects);
    }

    /// Frees the caged animal. Bots leave cages to human players, because a bot's result is not stored.
    fn free_the_captive(&mut self) {
        let Some((cage, captive)) = self.level.fixtures.cage.as_mut().filter(|_| !self.hero.is_bot) else { return };
        (cage.pose, cage.since) = (Pose::Open, self.stage.now);
        self.hero.gear.animals.push(captive.clone());
        let text =
            format!("{} {}! Carry it out.", captive.rarity.name(), self.rules.content.breed(&captive.species).name);
        self.hero.notify(text, "pickup_rare", Some(captive.rarity), self.effects);
    }

    fn pray(&mut self, which: usize) {
        let (hero, shrine) = (&mut *self.hero, &mut self.level.fixtures.shrines[which]);
        shrine.visitors |= 1 << hero.seat.0;
        hero.boons = hero.boons + shrine.kind.stats;
        hero.refit(&self.rules.content);
        let change = hero.stats[Stat::Hp] * i32::from(shrine.kind.heals) / 100;
        hero.health = (hero.health + change.min(0)).max(1);
        hero.heal(change, self.effects);
        hero.notify(&shrine.kind.says, "shrine", Some(Rarity::Rare), self.effects);
    }

    fn refuse(&mut self, reason: &str) {
        self.hero.notify(reason, "menu_deny", None, self.effects);
    }

    /// Returns whether the hero can carry an item. An item carried for a teammate takes no bag space.
    fn has_room_for(&self, item: &Item, owner: Option<Seat>) -> bool {
        owner.is_some() || self.hero.gear.has_room_for(item, self.rules.content.loot.bag)
    }

    /// Returns the nearest usable thing in reach, which is the one that the client's prompt names.
    fn at_hand(&self, fallen: &[(Thing, Seat)]) -> Option<Usable> {
        let (reach, treasure) = (Reach::of(self.hero, self.level), &self.level.treasure);
        let chests = treasure.chests.iter().enumerate().map(|(which, chest)| (chest.thing, Usable::Chest(which)));
        let items = treasure.items.iter().map(|(thing, item)| (*thing, Usable::Item(item.id)));
        let corpses = treasure.corpses.iter().enumerate().map(|(which, it)| (it.shown(), Usable::Corpse(which)));
        let fallen = fallen.iter().map(|&(thing, seat)| (thing, Usable::Teammate(seat)));
        let stairs = self.level.stairs.map(|thing| (thing, Usable::Stairs));
        let (fixtures, seat) = (&self.level.fixtures, self.hero.seat);
        let shrines = fixtures.shrines.iter().enumerate().map(|(which, it)| (it.shown_to(seat), Usable::Shrine(which)));
        let gate = fixtures.gate.iter().map(|&(thing, _)| (thing, Usable::Gate));
        let cage = fixtures.cage.as_ref().map(|&(thing, _)| (thing, Usable::Cage));
        (chests.chain(items).chain(corpses).chain(fallen).chain(stairs).chain(shrines).chain(gate).chain(cage))
            .filter(|(thing, _)| thing.pose != Pose::Open && reach.touches(thing))
            .min_by_key(|(thing, _)| (reach.here.distance(thing.position.to_pixel()), thing.id))
            .map(|(_, usable)| usable)
    }

    fn gather(&mut self) {
        let (hero, terrain, now) = (&mut *self.hero, &self.level.terrain, self.stage.now);
        let here = hero.body.position;
        self.level.treasure.pickups.retain_mut(|(thing, pickup)| {
            let is_potion = matches!(pickup, Pickup::Coin(Price { currency: Currency::Potion, .. }));
            let wanted = !is_potion || hero.gear.potions < self.rules.content.loot.belt;
            if !wanted || now < thing.since + BOUNCE_TICKS || !here.within(thing.position, MAGNET) {
                return true;
            }
            if !here.within(thing.position, TILE / 2) {
                thing.position = slide(terrain, thing.position, thing.position.angle_to(here).times(5 * PIXEL));
                return true;
            }
            pocket(hero, *pickup, self.effects);
            false
        });
    }

    fn drink(&mut self) {
        let (hero, loot, now) = (&mut *self.hero, &self.rules.content.loot, self.stage.now);
        let most = hero.stats[Stat::Hp];
        let refusal = match hero.gear.potions {
            _ if hero.seen < hero.potion_ready => return,
            0 => "No potions left.",
            _ if hero.health == most => "You are not hurt.",
            _ => {
                hero.gear.potions -= 1;
                if hero.gear.potions_brought > 0 && !hero.is_bot {
                    hero.gear.potions_brought -= 1;
                    self.effects.push((hero.seat, Effect::PotionSpent));
                }
                hero.potion_wait = (now, now + loot.potion_cooldown.0);
                hero.potion_ready = hero.seen + loot.potion_cooldown.0;
                hero.ailments.cure(Ailment::Poison);
                hero.knacks.has_drunk = true;
                let percent = i32::from(loot.potion_heals) * (100 + hero.stats[Stat::Potency]) / 100;
                return hero.heal(most * percent / 100, self.effects);
            }
        };
        self.refuse(refusal);
    }

    /// Records the exits that the hero discovers, and starts or cancels its extraction.
    fn watch_exits(&mut self, wants_out: bool) {
        let (hero, now, opening) = (&mut *self.hero, self.stage.now, self.rules.ruleset.exits_open.0);
        let here = hero.body.position;
        for exit in self.level.exits.iter().map(|exit| exit.position) {
            let is_seen = || here.within(exit, EXIT_SIGHT) && self.level.terrain.in_sight(here.tile(), exit.tile());
            if !hero.exits_found.contains(&exit.tile()) && (!self.level.zone.dark || is_seen()) {
                hero.exits_found.push(exit.tile());
                if !self.rules.is_a_contest() {
                    hero.notify("You found an exit.", "notice", None, self.effects);
                }
            }
        }
        if !self.level.exits.iter().any(|exit| here.within(exit.position, EXIT_RADIUS)) {
            hero.extracting_since = None;
        } else if wants_out && now >= opening {
            if hero.extracting_since.is_none() {
                hero.extracting_since = Some(now);
                hero.extracting_since_seen = hero.seen;
            }
        } else if wants_out {
            let text = format!("The exit wakes in {} s.", (opening - now).div_ceil(TICK_RATE));
            hero.notify(text, "menu_deny", None, self.effects);
        }
    }
}

fn pocket(hero: &mut Hero, pickup: Pickup, effects: &mut Effects) {
    let Price { currency, mut amount } = match pickup {
        Pickup::Coin(price) => price,
        Pickup::Key => {
            hero.gear.has_key = true;
            return hero.notify("The vault's key!", "vault_key", Some(Rarity::Legendary), effects);
        }
        Pickup::Prize => {
            hero.gear.has_treasure = true;
            return hero.notify("You have it! Now get out.", "treasure", Some(Rarity::Legendary), effects);
        }
    };
    match currency {
        Currency::Potion => hero.gear.potions += 1,
        Currency::Aether => hero.gear.earn(Worth { crux: 0, aether: amount }),
        _ => {
            amount = (amount * (100 + hero.stats[Stat::Greed]).max(0).cast_unsigned() + 50) / 100;
            hero.gear.earn(Worth { crux: amount, aether: 0 });
        }
    }
    hero.cue(Cue::Gained(Price { currency, amount }), effects);
}

/// Returns where a hero spawns on a level. Teammates stand in a circle around their spawn point.
pub(super) fn arrival(level: &Level, team: u8, seat: u8) -> Point {
    let spawn = level.spawns[usize::from(team) % level.spawns.len()];
    if seat == 0 { spawn } else { slide(&level.terrain, spawn, Angle(seat.wrapping_mul(37)).times(TILE * 3 / 4)) }
}

pub(super) fn descend(hero: &mut Hero, below: &Level, now: u32, effects: &mut Effects) {
    hero.depth += 1;
    hero.body = Body { position: arrival(below, hero.team, hero.seat.0), ..hero.body };
    hero.thing.position = hero.body.position;
    (hero.trail, hero.exits_found, hero.shots) = (Arc::default(), Vec::new(), Vec::new());
    hero.extracting_since = None;
    hero.is_searching = false;
    hero.forget_positions();
    // A lagging hero still has to simulate ticks from before it arrived, whose hazards must not hit it.
    hero.untouchable_until = hero.untouchable_until.max(now + 1);
    hero.notify(format!("Depth {}", hero.depth + 1), "stairs", None, effects);
}
