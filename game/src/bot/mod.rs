//! A player that is a program. It reads a client's [`Replica`] and answers with a player's buttons.

mod walk;

use std::collections::BTreeMap;

use protocol::{
    Angle, Body, Controls, ItemId, Move, PIXEL, Point, Pose, Replica, Role, RunStatus, Sight, TILE, Thing, ThingId,
};

pub use self::walk::Walker;
use crate::chance::{Dice, Seed, Stream};
use crate::content::TICK_RATE;

/// A warning is noticed this long after it appears, like a person's quarter of a second.
const REACTION_TICKS: u32 = 7;
/// The share of warnings that it notices at all.
const ALERTNESS_PERCENT: i32 = 70;
/// With less than this left, it stops looting.
const HURRY_TICKS: u32 = 150 * TICK_RATE;
/// After so long on one target it is stuck, and tries something else.
const PERSISTENCE_TICKS: u32 = 15 * TICK_RATE;

pub struct Bot {
    dice: Dice,
    /// How many chests it opens before it makes for an exit.
    greed: usize,
    depth: u8,
    walker: Walker,
    /// Whether each warning in view was noticed.
    noticed: BTreeMap<ThingId, bool>,
    /// What it has seen and means to pick up or open.
    prizes: BTreeMap<ThingId, Thing>,
    opened: usize,
    /// The ticks spent on each enemy and prize.
    effort: BTreeMap<ThingId, u32>,
    thoughts: u32,
}

impl Bot {
    /// With no `greed` it loots only while it has no open exit to go to.
    pub fn new(seed: Seed, greed: usize) -> Self {
        Self {
            dice: Dice::new(seed, Stream::Bot),
            greed,
            depth: 0,
            walker: Walker::default(),
            noticed: BTreeMap::new(),
            prizes: BTreeMap::new(),
            opened: 0,
            effort: BTreeMap::new(),
            thoughts: 0,
        }
    }

    /// The buttons for one tick. `body` is the hero as the player sees it, which a client has predicted.
    pub fn think(&mut self, world: &Replica, body: &Body) -> Controls {
        let Some(run) = &world.status().run else { return Controls::NONE };
        self.thoughts += 1;
        self.observe(world);
        let thirsty = run.health.0 < run.health.1 * 2 / 5 && run.potions.0 > 0 && self.tap();
        let plan = (self.evade(world, body))
            .or_else(|| run.extracting.map(|_| Controls::NONE))
            .or_else(|| self.fight(world, body))
            .or_else(|| self.travel(world, run, body.position));
        plan.unwrap_or_default() | if thirsty { Controls::POTION } else { Controls::NONE }
    }

    /// An item in the bag that is better than what is worn in its slot.
    pub fn upgrade(world: &Replica) -> Option<ItemId> {
        let loadout = world.loadout();
        let is_better =
            |item: &&protocol::ItemCard| loadout.worn.iter().all(|on| on.slot != item.slot || on.power < item.power);
        loadout.bag.iter().find(is_better).map(|item| item.id)
    }

    /// True now and then, for a button that must be pressed and not held.
    fn tap(&self) -> bool {
        self.thoughts.is_multiple_of(6)
    }

    fn observe(&mut self, world: &Replica) {
        if std::mem::replace(&mut self.depth, world.zone().depth) != self.depth {
            (self.walker, self.prizes) = Default::default();
        }
        self.noticed.retain(|&id, _| world.thing(id).is_some());
        self.prizes.retain(|&id, prize| match world.thing(id) {
            Some(thing) if thing.pose == Pose::Open => {
                self.opened += 1;
                false
            }
            Some(_) => true,
            None => world.chart().sight(prize.position.tile()) != Sight::Visible,
        });
        for (thing, figure) in world.visible() {
            match figure.role {
                Role::Chest | Role::Loot(_) | Role::Pickup if thing.pose != Pose::Open => {
                    self.prizes.insert(thing.id, *thing);
                }
                Role::Warning { .. } => {
                    self.noticed.entry(thing.id).or_insert_with(|| self.dice.percent(ALERTNESS_PERCENT));
                }
                _ => {}
            }
        }
    }

    /// Steps out of a marked blow, or rolls when it is about to land.
    fn evade(&self, world: &Replica, body: &Body) -> Option<Controls> {
        let threats = || {
            world.visible().filter_map(|(thing, figure)| {
                let Role::Warning { shape, ticks } = figure.role else { return None };
                let age = world.tick().saturating_sub(thing.since);
                (age >= REACTION_TICKS && self.noticed[&thing.id])
                    .then(|| (thing, shape, u32::from(ticks).saturating_sub(age)))
            })
        };
        let over = |point| {
            threats().filter(move |(thing, shape, _)| shape.touches(thing.position, thing.angle, point, 5 * PIXEL))
        };
        let soonest = over(body.position).map(|(_, _, left)| left).min()?;
        let ways = (1..=4).flat_map(|stride| (0..8).map(move |way| (Angle(way * 32), stride * TILE / 2)));
        let mut safe = ways.filter(|&(way, length)| {
            let is_open = |length| !world.terrain().kind((body.position + way.times(length)).tile()).solid;
            is_open(length) && is_open(length / 2) && over(body.position + way.times(length)).next().is_none()
        });
        let step = safe.next().map_or(Controls::NONE, |(way, _)| Controls::towards(way));
        let rolls = soonest <= 4 && body.cooldowns[Move::Dodge as usize] == 0;
        Some(if rolls { step | Controls::DODGE } else { step })
    }

    fn fight(&mut self, world: &Replica, body: &Body) -> Option<Controls> {
        let here = body.position;
        let foes = || {
            let foes = world
                .visible()
                .filter(|(thing, figure)| matches!(figure.role, Role::Foe { .. }) && thing.pose != Pose::Die);
            foes.map(|(thing, _)| thing).filter(|thing| here.within(thing.position, 7 * TILE))
        };
        let reach = i32::from(world.loadout().tuning.attack_reach);
        let target = foes()
            .filter(|thing| here.within(thing.position, reach) || !self.has_given_up(thing.id))
            .min_by_key(|thing| here.distance(thing.position))?;
        *self.effort.entry(target.id).or_default() += 1;
        if !here.within(target.position, reach + 3 * PIXEL) {
            return self.walker.towards(here, target.position, world);
        }
        let angle = here.angle_to(target.position);
        let turn = if angle.gap(body.facing) > 40 { Controls::towards(angle) } else { Controls::NONE };
        let mobbed = foes().filter(|thing| here.within(thing.position, 2 * TILE)).count() > 1 && self.tap();
        Some(turn | if mobbed { Controls::ABILITY } else { Controls::ATTACK })
    }

    fn travel(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let in_trouble = run.health.0 < run.health.1 / 3 && run.potions.0 == 0;
        let late = run.deadline.is_some_and(|deadline| world.tick() + HURRY_TICKS > deadline);
        let done = world.tick() >= run.exits_open && (self.opened >= self.greed || in_trouble || late);
        (done.then(|| self.leave(world, run, here)).flatten())
            .or_else(|| (!late).then(|| self.loot(world, here)).flatten())
            .or_else(|| self.walker.explore(here, world))
            .or_else(|| self.leave(world, run, here))
    }

    fn leave(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let exit = run.exits.iter().map(|tile| tile.centre()).min_by_key(|&exit| here.distance(exit))?;
        if !here.within(exit, i32::from(run.exit_radius) / 2) {
            return self.walker.towards(here, exit, world);
        }
        Some(if world.tick() >= run.exits_open { Controls::EXTRACT } else { Controls::NONE })
    }

    fn loot(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let has_room = world.loadout().bag.len() < world.loadout().bag_size.into();
        let role = |thing: &Thing| world.figure(thing.figure).map(|figure| &figure.role);
        let prize = *(self.prizes.values())
            .filter(|thing| !self.has_given_up(thing.id) && (has_room || !matches!(role(thing), Some(Role::Loot(_)))))
            .min_by_key(|thing| here.distance(thing.position))?;
        let at_hand = world.at_hand(here).is_some_and(|(thing, _)| thing.id == prize.id);
        // Standing on a prize that will not come, such as a potion with the belt full, soon wears thin.
        let effort = if here.within(prize.position, TILE / 2) { 15 } else { 1 };
        *self.effort.entry(prize.id).or_default() += effort;
        if at_hand {
            return Some(if self.tap() { Controls::USE } else { Controls::NONE });
        }
        self.walker.towards(here, prize.position, world)
    }

    fn has_given_up(&self, target: ThingId) -> bool {
        self.effort.get(&target).is_some_and(|&ticks| ticks > PERSISTENCE_TICKS)
    }
}
