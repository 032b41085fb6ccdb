//! A hero's interactions outside combat: potions, pickups, chests, looting, shrines, selling, stairs and extraction.

use std::sync::Arc;

use protocol::{
    Angle, Controls, Currency, GameEvent, ItemId, MoveState, NoticeKind, PIXEL, Point, Pose, Price, Rarity, SellValue,
    TILE, Thing, move_and_slide,
};

use crate::modes::dungeon::hero::Hero;
use crate::content::{StatusKind, TICK_RATE};
use crate::mode::{Commit, Effect, Effects, Seat};
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::corpse::LootItem;
use crate::modes::dungeon::level::loot::{DropOrigin, Pickup};
use crate::modes::dungeon::setup::{Rules, SimContext};
use crate::progression::character::USE_REACH;
use crate::progression::codex::CodexSubject;
use crate::progression::item::Item;
use crate::progression::stats::Stat;

/// The distance from an exit's centre within which an extracting hero must stay, in sub-pixels.
pub(crate) const EXIT_RADIUS: i32 = 22 * PIXEL;
const EXIT_DISCOVERY_RANGE: i32 = 9 * TILE;
/// A pickup bounces for this long, and then flies to a hero within `PICKUP_MAGNET_RANGE`.
const PICKUP_BOUNCE_TICKS: u32 = 12;
const PICKUP_MAGNET_RANGE: i32 = 2 * TILE;

/// The context for one hero's interactions with its level on one tick.
pub(crate) struct InteractContext<'a> {
    pub hero: &'a mut Hero,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub sim: &'a mut SimContext,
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
pub(crate) struct Reach<'a> {
    here: Point,
    team: u8,
    level: &'a Level,
}

impl<'a> Reach<'a> {
    pub fn of(hero: &Hero, level: &'a Level) -> Self {
        Self { here: hero.body.position, team: hero.team, level }
    }

    /// Returns each item that the hero could take, with the dead hero to whom it would be returned.
    pub fn lootable_items(self) -> impl Iterator<Item = (&'a Item, Option<Seat>)> {
        let loot = &self.level.loot;
        let corpses = loot.corpses.iter().filter(move |it| it.can_be_looted_by(self.team) && self.contains(&it.thing));
        let loose = loot.items.iter().filter(move |(thing, _)| self.contains(thing)).map(|(_, item)| (item, None));
        corpses.flat_map(|corpse| &corpse.items).map(|loot_item| (&loot_item.item, loot_item.owner)).chain(loose)
    }

    /// Returns whether a thing is in reach. It uses the rounded position that the client was sent, so that client and
    /// server agree.
    fn contains(self, thing: &Thing) -> bool {
        self.here.within(thing.position.to_pixel(), USE_REACH)
            && self.level.terrain.in_sight(self.here.tile(), thing.position.tile())
    }
}

impl InteractContext<'_> {
    /// Runs the hero's interactions for this tick. Returns whether the hero took the stairs.
    pub fn update(&mut self, controls: Controls, downed_teammates: &[(Thing, Seat)]) -> bool {
        if !self.hero.is_ally_bot {
            self.collect_pickups();
        }
        self.update_extraction(controls.has(Controls::EXTRACT));
        if controls.has(Controls::POTION) {
            self.drink_potion();
        }
        match controls.has(Controls::USE).then(|| self.nearest_usable(downed_teammates)).flatten() {
            Some(Usable::Chest(index)) if self.level.loot.chests[index].seal.is_some() => {
                self.refuse("It is sealed while its master lives.");
            }
            Some(Usable::Chest(index)) => {
                let drop_origin =
                    DropOrigin { from: self.hero.body.position, terrain: &self.level.terrain, rules: self.rules };
                self.level.loot.open_chest(index, drop_origin, self.sim);
            }
            Some(Usable::Item(id)) => self.take_item(id),
            Some(Usable::Corpse(index)) => {
                let items = &self.level.loot.corpses[index].items;
                let best = items
                    .iter()
                    .find(|loot_item| self.has_room_for(&loot_item.item, loot_item.owner))
                    .or(items.first());
                best.map(|loot_item| loot_item.item.id).into_iter().for_each(|id| self.take_item(id));
            }
            Some(Usable::Teammate(seat)) if self.hero.reviving.is_none() => {
                self.hero.reviving = Some((seat, self.sim.now));
                self.hero.reviving_since_client_tick = self.hero.client_tick;
            }
            Some(Usable::Stairs) => {
                // The key stays behind, because it opens only this level's vault.
                if std::mem::take(&mut self.hero.inventory.has_key) {
                    self.level.loot.add_key(self.hero.body.position, self.sim);
                }
                return true;
            }
            Some(Usable::Shrine(index)) => self.use_shrine(index),
            Some(Usable::Gate) if std::mem::take(&mut self.hero.inventory.has_key) => {
                self.level.props.open_gate(&mut self.level.terrain, self.sim.now);
                self.hero.notify("The vault is open.", NoticeKind::VaultOpened, Some(Rarity::Legendary), self.effects);
            }
            Some(Usable::Gate) => self.refuse("Locked. An elite guards the key."),
            Some(Usable::Cage) => self.open_cage(),
            Some(Usable::Teammate(_)) | None => {}
        }
        false
    }

    pub fn drop_item(&mut self, id: ItemId) {
        if let Some(item) = self.hero.inventory.remove(id) {
            let drop_origin =
                DropOrigin { from: self.hero.body.position, terrain: &self.level.terrain, rules: self.rules };
            self.level.loot.add_item(item, drop_origin, self.sim);
            self.hero.recompute_stats(&self.rules.content);
        }
    }

    /// Puts an item into the Dungeon Compactor, if that is in reach.
    pub fn sell(&mut self, id: ItemId) {
        let (reach, inventory) = (Reach::of(self.hero, self.level), &self.hero.inventory);
        if inventory.worn.values().chain(&inventory.bag).any(|item| item.id == id && item.locked) {
            self.refuse("That item is locked.");
        } else if self.level.props.compactor.is_some_and(|compactor| reach.contains(&compactor))
            && !self.hero.is_bot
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

    /// Takes an item, if it is in reach and this hero may loot it. An item for an empty slot is equipped at once.
    pub fn take_item(&mut self, id: ItemId) {
        // A bot's result is not stored, so a teammate's gear would be lost if a bot carried it.
        if self.hero.is_ally_bot {
            return;
        }
        let Some((item, owner)) = Reach::of(self.hero, self.level).lootable_items().find(|(item, _)| item.id == id)
        else {
            return;
        };
        if !self.has_room_for(item, owner) {
            return self.refuse("Your bag is full.");
        }
        let Some(LootItem { item, owner }) = self.level.loot.remove(id) else { return };
        let (inventory, content) = (&mut self.hero.inventory, &self.rules.content);
        self.hero.drops_by_rarity[item.rarity as usize] += u16::from(self.level.loot.fresh_drops.remove(&id));
        if content.uniques.contains_key(&item.base) {
            self.hero.encounters.insert((CodexSubject::Unique, item.base.clone()), 1);
        }
        let (name, rarity, slot_is_empty) = (item.name(content), item.rarity, !inventory.worn.contains_key(&item.slot));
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

    /// Frees the caged animal. Bots leave cages to human players, because a bot's result is not stored.
    fn open_cage(&mut self) {
        let Some((cage, animal)) = self.level.props.cage.as_mut().filter(|_| !self.hero.is_bot) else { return };
        (cage.pose, cage.pose_tick) = (Pose::Open, self.sim.now);
        self.hero.inventory.animals.push(animal.clone());
        let text =
            format!("{} {}! Carry it out.", animal.rarity.name(), self.rules.content.animal_def(&animal.species).name);
        self.hero.notify(text, NoticeKind::RarePickup, Some(animal.rarity), self.effects);
    }

    fn use_shrine(&mut self, index: usize) {
        let (hero, shrine) = (&mut *self.hero, &mut self.level.props.shrines[index]);
        shrine.used_by |= 1 << hero.seat.0;
        hero.shrine_buffs = hero.shrine_buffs + shrine.kind.stats;
        hero.recompute_stats(&self.rules.content);
        let change = hero.stats[Stat::Hp] * i32::from(shrine.kind.heals) / 100;
        hero.health = (hero.health + change.min(0)).max(1);
        hero.heal(change, self.effects);
        hero.notify(&shrine.kind.says, NoticeKind::Shrine, Some(Rarity::Rare), self.effects);
    }

    fn refuse(&mut self, reason: &str) {
        self.hero.notify(reason, NoticeKind::Refusal, None, self.effects);
    }

    /// Returns whether the hero can carry an item. An item carried for a teammate takes no bag space.
    fn has_room_for(&self, item: &Item, owner: Option<Seat>) -> bool {
        owner.is_some() || self.hero.inventory.has_room_for(item, self.rules.content.loot.bag)
    }

    /// Returns the nearest usable thing in reach, which is the one that the client's prompt names.
    fn nearest_usable(&self, downed_teammates: &[(Thing, Seat)]) -> Option<Usable> {
        let (reach, loot) = (Reach::of(self.hero, self.level), &self.level.loot);
        let chests = loot.chests.iter().enumerate().map(|(index, chest)| (chest.thing, Usable::Chest(index)));
        let items = loot.items.iter().map(|(thing, item)| (*thing, Usable::Item(item.id)));
        let corpses = loot.corpses.iter().enumerate().map(|(index, it)| (it.visible_thing(), Usable::Corpse(index)));
        let downed_teammates = downed_teammates.iter().map(|&(thing, seat)| (thing, Usable::Teammate(seat)));
        let stairs = self.level.stairs.map(|thing| (thing, Usable::Stairs));
        let (props, seat) = (&self.level.props, self.hero.seat);
        let shrines = props.shrines.iter().enumerate().map(|(index, it)| (it.thing_for(seat), Usable::Shrine(index)));
        let gate = props.gate.iter().map(|&(thing, _)| (thing, Usable::Gate));
        let cage = props.cage.as_ref().map(|&(thing, _)| (thing, Usable::Cage));
        (chests
            .chain(items)
            .chain(corpses)
            .chain(downed_teammates)
            .chain(stairs)
            .chain(shrines)
            .chain(gate)
            .chain(cage))
        .filter(|(thing, _)| thing.pose != Pose::Open && reach.contains(thing))
        .min_by_key(|(thing, _)| (reach.here.distance(thing.position.to_pixel()), thing.id))
        .map(|(_, usable)| usable)
    }

    fn collect_pickups(&mut self) {
        let (hero, terrain, now) = (&mut *self.hero, &self.level.terrain, self.sim.now);
        let here = hero.body.position;
        self.level.loot.pickups.retain_mut(|(thing, pickup)| {
            let is_potion = matches!(pickup, Pickup::Currency(Price { currency: Currency::Potion, .. }));
            let wanted = !is_potion || hero.inventory.potions < self.rules.content.loot.belt;
            if !wanted
                || now < thing.pose_tick + PICKUP_BOUNCE_TICKS
                || !here.within(thing.position, PICKUP_MAGNET_RANGE)
            {
                return true;
            }
            if !here.within(thing.position, TILE / 2) {
                thing.position =
                    move_and_slide(terrain, thing.position, thing.position.angle_to(here).vector(5 * PIXEL));
                return true;
            }
            apply_pickup(hero, *pickup, self.effects);
            false
        });
    }

    fn drink_potion(&mut self) {
        let (hero, loot_tables, now) = (&mut *self.hero, &self.rules.content.loot, self.sim.now);
        let max_health = hero.stats[Stat::Hp];
        let refusal = match hero.inventory.potions {
            _ if hero.client_tick < hero.potion_ready_at => return,
            0 => "No potions left.",
            _ if hero.health == max_health => "You are not hurt.",
            _ => {
                hero.inventory.potions -= 1;
                if hero.inventory.potions_brought > 0 && !hero.is_bot {
                    hero.inventory.potions_brought -= 1;
                    self.effects.push((hero.seat, Effect::Commit(Commit::PotionSpent)));
                }
                hero.potion_cooldown = (now, now + loot_tables.potion_cooldown.0);
                hero.potion_ready_at = hero.client_tick + loot_tables.potion_cooldown.0;
                hero.statuses.cure(StatusKind::Poison);
                hero.passives.is_potion_blast_due = true;
                let percent = i32::from(loot_tables.potion_heals) * (100 + hero.stats[Stat::Potency]) / 100;
                return hero.heal(max_health * percent / 100, self.effects);
            }
        };
        self.refuse(refusal);
    }

    /// Records the exits that the hero discovers, and starts or cancels its extraction.
    fn update_extraction(&mut self, wants_to_extract: bool) {
        let (hero, now, opening) = (&mut *self.hero, self.sim.now, self.rules.ruleset.exits_open.0);
        let here = hero.body.position;
        for exit in self.level.exits.iter().map(|exit| exit.position) {
            let is_seen =
                || here.within(exit, EXIT_DISCOVERY_RANGE) && self.level.terrain.in_sight(here.tile(), exit.tile());
            if !hero.exits_found.contains(&exit.tile()) && (!self.level.zone.dark || is_seen()) {
                hero.exits_found.push(exit.tile());
                if !self.rules.is_contest() {
                    hero.notify("You found an exit.", NoticeKind::Info, None, self.effects);
                }
            }
        }
        if !self.level.exits.iter().any(|exit| here.within(exit.position, EXIT_RADIUS)) {
            hero.extracting_since = None;
        } else if wants_to_extract && now >= opening {
            if hero.extracting_since.is_none() {
                hero.extracting_since = Some(now);
                hero.extracting_since_client_tick = hero.client_tick;
            }
        } else if wants_to_extract {
            let text = format!("The exit wakes in {} s.", (opening - now).div_ceil(TICK_RATE));
            hero.notify(text, NoticeKind::Refusal, None, self.effects);
        }
    }
}

fn apply_pickup(hero: &mut Hero, pickup: Pickup, effects: &mut Effects) {
    let Price { currency, mut amount } = match pickup {
        Pickup::Currency(price) => price,
        Pickup::Key => {
            hero.inventory.has_key = true;
            return hero.notify("The vault's key!", NoticeKind::VaultKey, Some(Rarity::Legendary), effects);
        }
        Pickup::Treasure => {
            hero.inventory.has_treasure = true;
            return hero.notify("You have it! Now get out.", NoticeKind::Treasure, Some(Rarity::Legendary), effects);
        }
    };
    match currency {
        Currency::Potion => hero.inventory.potions += 1,
        Currency::Aether => hero.inventory.add_currency(SellValue { crux: 0, aether: amount }),
        _ => {
            amount = (amount * (100 + hero.stats[Stat::Greed]).max(0).cast_unsigned() + 50) / 100;
            hero.inventory.add_currency(SellValue { crux: amount, aether: 0 });
        }
    }
    hero.send_event(GameEvent::Gained(Price { currency, amount }), effects);
}

/// Returns where a hero spawns on a level. Teammates stand in a circle around their spawn point.
pub(crate) fn spawn_position(level: &Level, team: u8, seat: u8) -> Point {
    let spawn = level.spawns[usize::from(team) % level.spawns.len()];
    if seat == 0 {
        spawn
    } else {
        move_and_slide(&level.terrain, spawn, Angle(seat.wrapping_mul(37)).vector(TILE * 3 / 4))
    }
}

pub(crate) fn descend(hero: &mut Hero, below: &Level, now: u32, effects: &mut Effects) {
    hero.depth += 1;
    hero.body = MoveState { position: spawn_position(below, hero.team, hero.seat.0), ..hero.body };
    hero.thing.position = hero.body.position;
    (hero.trail, hero.exits_found, hero.projectiles) = (Arc::default(), Vec::new(), Vec::new());
    hero.extracting_since = None;
    hero.is_searching = false;
    hero.clear_history();
    // A lagging hero still has to simulate ticks from before it arrived, whose hazards must not hit it.
    hero.invulnerable_until = hero.invulnerable_until.max(now + 1);
    hero.notify(format!("Depth {}", hero.depth + 1), NoticeKind::Stairs, None, effects);
}
