//! A hero's interactions outside combat. This file finds what the hero can use, and has the simplest uses.

mod exits;
mod items;
mod offers;
mod pickups;

use protocol::{Controls, ItemId, NoticeKind, Pose, Rarity, Thing};

use crate::core::entities::set_pose;
use crate::mode::{Effects, Seat};
use crate::modes::dungeon::hero::{Channel, Hero, Revive, UseReach};
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::level::doors::LeverTarget;
use crate::modes::dungeon::level::loot::{DropOrigin, Seal};
use crate::modes::dungeon::level::props::Cage;
use crate::modes::dungeon::objective::Objective;
use crate::modes::dungeon::world::{Rules, SimContext, World};

/// The context for one hero's interactions with its level on one tick.
pub(crate) struct InteractContext<'a> {
    pub hero: &'a mut Hero,
    pub level: &'a mut Level,
    pub rules: &'a Rules,
    pub sim: &'a mut SimContext,
    pub effects: &'a mut Effects,
}

#[derive(Clone, Copy)]
pub(crate) struct DownedTeammate {
    pub seat: Seat,
    pub thing: Thing,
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
    LockedExit(usize),
    Lever(usize),
    BarredDoor,
    Offer(usize),
}

impl<'a> InteractContext<'a> {
    pub fn new(world: &'a mut World, seat: Seat, effects: &'a mut Effects) -> Self {
        let hero = &mut world.heroes[seat.index()];
        let level = &mut world.levels[usize::from(hero.depth)];
        Self { hero, level, rules: &world.rules, sim: &mut world.sim, effects }
    }

    /// Runs the hero's interactions for this tick. Returns whether the hero took the stairs.
    pub fn update(&mut self, controls: Controls, downed: &[DownedTeammate], objective: &mut dyn Objective) -> bool {
        if !self.hero.player.is_ally_bot {
            self.collect_pickups();
        }
        self.discover_exits(objective);
        self.update_extraction(controls.has(Controls::EXTRACT));
        if controls.has(Controls::POTION) {
            self.drink_potion();
        }
        controls.has(Controls::USE) && self.use_nearest(downed)
    }

    /// Uses the nearest thing in reach. Returns whether it was the stairs.
    fn use_nearest(&mut self, downed: &[DownedTeammate]) -> bool {
        match self.nearest_usable(downed) {
            Some(Usable::Chest(index)) => self.open_chest(index),
            Some(Usable::Item(id)) => self.take_item(id),
            Some(Usable::Corpse(index)) => {
                let items = &self.level.loot.corpses[index].items;
                let best = items
                    .iter()
                    .find(|loot_item| self.has_room_for(&loot_item.item, loot_item.owner))
                    .or(items.first());
                if let Some(id) = best.map(|loot_item| loot_item.item.id) {
                    self.take_item(id);
                }
            }
            Some(Usable::Teammate(seat)) if self.hero.reviving.is_none() => {
                let channel = Channel::start(self.sim.now, self.hero.client_tick);
                self.hero.reviving = Some(Revive { target: seat, channel });
            }
            Some(Usable::Stairs) => {
                // The key stays behind, because it opens only this level's vault.
                if std::mem::take(&mut self.hero.inventory.has_key) {
                    self.level.loot.add_key(self.hero.body.position, self.sim);
                }
                return true;
            }
            Some(Usable::Shrine(index)) => self.use_shrine(index),
            Some(Usable::Gate) if self.hero.inventory.has_key => {
                self.hero.inventory.has_key = false;
                self.level.props.open_gate(&mut self.level.terrain, self.sim.now);
                self.hero.notify("The vault is open.", NoticeKind::VaultOpened, Some(Rarity::Legendary), self.effects);
            }
            Some(Usable::Gate) => self.refuse("Locked. An elite guards the key."),
            Some(Usable::Cage) => self.open_cage(),
            Some(Usable::LockedExit(index)) => self.unlock_exit(index),
            Some(Usable::Lever(index)) => self.pull_lever(index),
            Some(Usable::BarredDoor) => self.refuse("The bars hold. Find the lever."),
            Some(Usable::Offer(index)) => self.accept_offer(index),
            Some(Usable::Teammate(_)) | None => {}
        }
        false
    }

    fn open_chest(&mut self, index: usize) {
        match self.level.loot.chests[index].seal.as_ref().map(|seal| seal.kind) {
            Some(Seal::Boss) => self.refuse("It is sealed while its master lives."),
            Some(Seal::Stage(_)) => self.refuse("The seal holds, for now."),
            None => {
                let from = self.hero.body.position;
                let drop_origin = DropOrigin { from, terrain: &self.level.terrain, rules: self.rules };
                self.level.loot.open_chest(index, drop_origin, self.sim);
            }
        }
    }

    fn pull_lever(&mut self, index: usize) {
        let Level { doors, exits, terrain, .. } = &mut *self.level;
        let lever = &mut doors.levers[index];
        set_pose(&mut lever.thing, Pose::Open, self.sim.now);
        let text = match lever.opens {
            LeverTarget::Exit(exit) if exits[exit].is_closed() => "Too late. Its exit has closed.",
            LeverTarget::Exit(exit) => {
                exits[exit].set_lock(None, self.sim);
                self.hero.exploration.find_exit(exits[exit].thing.position.tile());
                "An exit opens. It is on your map."
            }
            LeverTarget::Door(door) => {
                doors.unbar(door, terrain, self.sim.now);
                "Bars grind open, not far away."
            }
        };
        self.hero.notify(text, NoticeKind::VaultOpened, None, self.effects);
    }

    /// Frees the caged animal. Bots leave cages to human players, because a bot's result is not stored.
    fn open_cage(&mut self) {
        let Some(Cage { thing, animal }) = self.level.props.cage.as_mut().filter(|_| !self.hero.player.is_bot) else {
            return;
        };
        thing.pose = Pose::Open;
        thing.pose_tick = self.sim.now;
        self.hero.inventory.animals.push(animal.clone());
        let text =
            format!("{} {}! Carry it out.", animal.rarity.name(), self.rules.content.animal_def(&animal.species).name);
        self.hero.notify(text, NoticeKind::RarePickup, Some(animal.rarity), self.effects);
    }

    fn use_shrine(&mut self, index: usize) {
        let hero = &mut *self.hero;
        let shrine = &mut self.level.props.shrines[index];
        shrine.used_by |= 1 << hero.seat.0;
        hero.build.run_bonuses = hero.build.run_bonuses + shrine.kind.stats;
        hero.recompute_stats(&self.rules.content);
        hero.change_health_by_percent(shrine.kind.heal_percent.into(), self.effects);
        if self.rules.has_extras {
            hero.offer_boon();
        }
        hero.notify(&shrine.kind.message, NoticeKind::Shrine, Some(Rarity::Rare), self.effects);
    }

    fn refuse(&mut self, reason: &str) {
        self.hero.notify(reason, NoticeKind::Refusal, None, self.effects);
    }

    /// Returns the nearest usable thing in reach, which is the one that the client's prompt names.
    fn nearest_usable(&self, downed: &[DownedTeammate]) -> Option<Usable> {
        let reach = UseReach::of(self.hero, self.level);
        let loot = &self.level.loot;
        let chests = loot.chests.iter().enumerate().map(|(index, chest)| (chest.thing, Usable::Chest(index)));
        let items = loot.items.iter().map(|(thing, item)| (*thing, Usable::Item(item.id)));
        let corpses = loot.corpses.iter().enumerate().map(|(index, it)| (it.visible_thing(), Usable::Corpse(index)));
        let downed_teammates = downed.iter().map(|mate| (mate.thing, Usable::Teammate(mate.seat)));
        let stairs = self.level.stairs.map(|thing| (thing, Usable::Stairs));
        let props = &self.level.props;
        let seat = self.hero.seat;
        let shrines = props.shrines.iter().enumerate().map(|(index, it)| (it.thing_for(seat), Usable::Shrine(index)));
        let gate = props.gate.iter().map(|half| (half.thing, Usable::Gate));
        let cage = props.cage.as_ref().map(|cage| (cage.thing, Usable::Cage));
        let exits = self.level.exits.iter().enumerate().filter(|(_, exit)| exit.lock().is_some());
        let exits = exits.map(|(index, exit)| (exit.thing, Usable::LockedExit(index)));
        let doors = &self.level.doors;
        let levers = doors.levers.iter().enumerate().map(|(index, lever)| (lever.thing, Usable::Lever(index)));
        let bars = doors.lever_door_things().map(|thing| (thing, Usable::BarredDoor));
        let offers = self.level.offers.iter().enumerate().map(|(index, it)| (it.thing_for(seat), Usable::Offer(index)));
        (chests
            .chain(items)
            .chain(corpses)
            .chain(downed_teammates)
            .chain(stairs)
            .chain(shrines)
            .chain(gate)
            .chain(cage)
            .chain(exits)
            .chain(levers)
            .chain(bars)
            .chain(offers))
        .filter(|(thing, _)| thing.pose != Pose::Open && reach.contains(thing))
        .min_by_key(|(thing, _)| (self.hero.body.position.distance(thing.position.floor_to_pixel()), thing.id))
        .map(|(_, usable)| usable)
    }
}
