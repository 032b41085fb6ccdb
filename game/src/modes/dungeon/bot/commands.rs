//! What a dungeon bot does from its menus: wears and drops items, chooses boons, and uses consumables.

use protocol::{
    BoonCard, Command, ConsumableCard, ConsumableUse, ItemCard, ItemId, Point, Replica, Role, RunStatus, Slot, TILE,
};

use super::actions::is_in_trouble;
use super::agent::{Agent, role};
use super::combat::{hostiles, is_hunter, is_major};
use super::looting::has_bag_room;
use crate::content::TICK_RATE;

/// The time between a bot's commands. It is longer than a poor connection takes to show what one did.
pub(super) const COMMAND_INTERVAL_TICKS: u32 = TICK_RATE / 2;
/// The minimum time between two consumables, so that the bot does not spend them all on one fight.
const CONSUMABLE_INTERVAL_TICKS: u32 = 5 * TICK_RATE;
/// Enemies within this distance count as pressing the hero.
const MELEE_RANGE: i32 = 3 * TILE;
/// The number of such enemies that is worth an offensive consumable.
const CROWD_SIZE: usize = 4;

impl Agent {
    /// Returns the most urgent command, if there is one.
    pub(super) fn choose_command(&mut self, world: &Replica, run: &RunStatus) -> Option<Command> {
        let here = world.body().position;
        let is_rested = self.ticks >= self.consume_from;
        if let Some(card) =
            world.build().pouch.iter().find(|card| is_rested && self.is_time_for(card, world, run, here))
        {
            self.consume_from = self.ticks + CONSUMABLE_INTERVAL_TICKS;
            return Some(Command::Consume(card.number));
        }
        if let Some(item) = self.find_upgrade(world) {
            return Some(Command::Wear(item));
        }
        if hostiles(world, here).next().is_some() {
            return None;
        }
        self.choose_boon(world).map(Command::ChooseBoon).or_else(|| self.make_room(world, here).map(Command::Drop))
    }

    /// Picks a boon of the bot's favourite family, or else of the family that it has most of. Of equals, it takes the
    /// first, since an offer is in random order.
    pub(super) fn choose_boon(&self, world: &Replica) -> Option<u16> {
        let build = world.build();
        let appeal = |boon: &&BoonCard| {
            (boon.family == self.favourite_family, boon.family.map(|family| build.count_in_family(family)))
        };
        build.offer.iter().rev().max_by_key(appeal).map(|boon| boon.number)
    }

    /// Returns an item in the bag that is better than the one equipped in its slot.
    fn find_upgrade(&self, world: &Replica) -> Option<ItemId> {
        let loadout = world.loadout();
        let is_better = |item: &&ItemCard| {
            loadout.worn.iter().filter(|worn| worn.slot == item.slot).all(|worn| {
                let changes_family = item.slot == Slot::Weapon && item.family != worn.family;
                let is_allowed = !changes_family || !self.keeps_weapon_family && item.is_favoured(&loadout.favoured);
                is_allowed && worn.rating(&loadout.favoured) < item.rating(&loadout.favoured)
            })
        };
        loadout.bag.iter().find(is_better).map(|item| item.id)
    }

    /// Returns the bag's poorest item, if the bag is full and the bot is about to pick up a better one.
    fn make_room(&mut self, world: &Replica, here: Point) -> Option<ItemId> {
        let goal = world.thing(self.loot_goal?).filter(|goal| here.within(goal.position, 2 * TILE))?;
        let &Role::Loot(rarity) = role(world, goal)? else { return None };
        let poorest = world.loadout().bag.iter().min_by_key(|item| item.rarity)?;
        if has_bag_room(world) || poorest.rarity >= rarity {
            return None;
        }
        self.dropped_rarity = self.dropped_rarity.max(Some(poorest.rarity));
        Some(poorest.id)
    }

    fn is_time_for(&self, card: &ConsumableCard, world: &Replica, run: &RunStatus, here: Point) -> bool {
        let pressing = || hostiles(world, here).filter(|thing| here.within(thing.position, MELEE_RANGE));
        let is_pressed = pressing().next().is_some();
        let are_exits_open = world.tick() >= run.exits_open_tick;
        match card.usage {
            ConsumableUse::Offence => {
                pressing().count() >= CROWD_SIZE || pressing().any(|thing| is_major(world, thing))
            }
            ConsumableUse::Defence => is_pressed && run.barrier == 0 && run.health.current < run.health.max / 2,
            ConsumableUse::Escape => {
                is_pressed && is_in_trouble(run) || self.is_fleeing && pressing().any(|it| is_hunter(world, it))
            }
            ConsumableUse::Scouting => {
                are_exits_open && !run.has_used_map && run.exits.iter().all(|it| it.lock.is_some())
            }
            ConsumableUse::Recall => are_exits_open && is_in_trouble(run) && !is_pressed && run.extracting.is_none(),
        }
    }
}
