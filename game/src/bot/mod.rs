//! A player that is a program. It reads a client's [`Replica`] and answers with a player's buttons.

mod seated;
mod team;
mod walk;

use std::collections::BTreeMap;

use protocol::{
    Angle, Body, Controls, ItemId, Marks, Mate, Move, PIXEL, Point, Pose, Replica, Role, RunStatus, Sight, TILE, Thing,
    ThingId,
};

pub use self::seated::SeatedBot;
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
/// How near it keeps to its leader.
const HEEL: i32 = 2 * TILE;
/// Further than this from a leader that is a bot, it stops looting and catches up.
const LEASH: i32 = 8 * TILE;

pub struct Bot {
    dice: Dice,
    /// How many chests it opens before it makes for an exit.
    greed: usize,
    /// Whether it follows a leader when its team has one.
    follows: bool,
    /// Where it last saw its leader.
    trail: Option<Point>,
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
            follows: false,
            trail: None,
            depth: 0,
            walker: Walker::default(),
            noticed: BTreeMap::new(),
            prizes: BTreeMap::new(),
            opened: 0,
            effort: BTreeMap::new(),
            thoughts: 0,
        }
    }

    /// One that fills a seat. It keeps with its team, and leaves the loot to the people in it.
    pub fn companion(seed: Seed) -> Self {
        let mut bot = Self { follows: true, ..Self::new(seed, 0) };
        bot.greed = bot.dice.between(3, 8) as usize;
        bot
    }

    /// The buttons for one tick. `body` is the hero as the player sees it, which a client has predicted.
    pub fn think(&mut self, world: &Replica, body: &Body) -> Controls {
        let Some(run) = world.status().run.as_ref().filter(|run| run.health.0 > 0) else { return Controls::NONE };
        self.thoughts += 1;
        self.observe(world);
        let thirsty = run.health.0 < run.health.1 * 2 / 5 && run.potions.0 > 0 && self.tap();
        let leader = team::leader(world).filter(|_| self.follows);
        let plan = (self.evade(world, body))
            .or_else(|| run.extracting.or(run.helping).map(|_| Controls::NONE))
            .or_else(|| self.retreat(world, run, body))
            .or_else(|| self.help(world, body.position))
            .or_else(|| self.fight(world, body, is_in_trouble(run)))
            .or_else(|| self.follow(leader?, world, run, body.position))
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
                Role::Chest | Role::Loot(_) | Role::Pickup | Role::Corpse if thing.pose != Pose::Open => {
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

    /// When beaten, it runs from a rival who is in better shape, and rolls if they are on its heels.
    fn retreat(&mut self, world: &Replica, run: &RunStatus, body: &Body) -> Option<Controls> {
        if !is_in_trouble(run) {
            return None;
        }
        let (here, wounds) = (body.position, world.thing(world.status().me)?.wounds);
        let is_threat = |thing: &&Thing| thing.marks.has(Marks::RIVAL) && thing.wounds < wounds;
        let threat =
            hostiles(world, here).filter(is_threat).min_by_key(|thing| here.distance(thing.position))?.position;
        let is_open =
            |way: Angle| (1..=3).all(|n| !world.terrain().kind((here + way.times(n * TILE / 2)).tile()).solid);
        let ways = (0..8).map(|way| Angle(way * 32)).filter(|&way| is_open(way));
        // A cornered bot fights.
        let away = threat.angle_to(here);
        let way = ways.min_by_key(|way| way.gap(away)).filter(|way| way.gap(away) <= 64)?;
        let roll = if here.within(threat, 2 * TILE) && self.tap() { Controls::DODGE } else { Controls::NONE };
        Some(Controls::towards(way) | roll)
    }

    /// Helps a teammate up, once nothing is at its own throat.
    fn help(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let fallen = team::fallen(world, here)?;
        if hostiles(world, here).any(|thing| here.within(thing.position, TILE * 3 / 2)) {
            None
        } else if world.at_hand(here).is_some_and(|(thing, _)| thing.id == fallen.id) {
            Some(if self.tap() { Controls::USE } else { Controls::NONE })
        } else {
            self.walker.towards(here, fallen.position, world)
        }
    }

    /// Keeps near its leader, and extracts with them. Having lost them, it looks where they were and then explores.
    fn follow(&mut self, leader: &Mate, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let seen = world.thing(leader.thing).filter(|it| world.chart().sight(it.position.tile()) != Sight::Hidden);
        if seen.is_some_and(|leader| leader.marks.has(Marks::EXTRACTING)) || is_late(world, run) {
            return self.leave(world, run, here);
        }
        self.trail = seen.map(|leader| leader.position).or(self.trail.filter(|&trail| !here.within(trail, TILE)));
        let Some(trail) = self.trail else { return self.walker.explore(here, world) };
        let may_loot = leader.bot && seen.is_some() && here.within(trail, LEASH);
        if may_loot && let Some(step) = self.loot(world, here, |prize| trail.within(prize.position, LEASH / 2)) {
            return Some(step);
        }
        if seen.is_some() && here.within(trail, HEEL) {
            return Some(Controls::NONE);
        }
        self.walker.towards(here, trail, world)
    }

    /// If `wary`, it starts no fight with a rival.
    fn fight(&mut self, world: &Replica, body: &Body, wary: bool) -> Option<Controls> {
        let (here, reach) = (body.position, i32::from(world.loadout().tuning.attack_reach));
        let foes = || hostiles(world, here);
        let is_worth_chasing = |thing: &Thing| !(self.has_given_up(thing.id) || wary && thing.marks.has(Marks::RIVAL));
        let target = foes()
            .filter(|thing| here.within(thing.position, reach) || is_worth_chasing(thing))
            .min_by_key(|thing| here.distance(thing.position))?;
        *self.effort.entry(target.id).or_default() += 1;
        if !here.within(target.position, reach + 3 * PIXEL) {
            return self.walker.towards(here, target.position, world);
        }
        let angle = here.angle_to(target.position);
        let turn = if angle.gap(body.facing) > 40 { Controls::towards(angle) } else { Controls::NONE };
        // A rival gets no warning of a swing, so a bot that never let up could not be beaten by thumbs.
        if target.marks.has(Marks::RIVAL) && self.thoughts % (2 * TICK_RATE) < TICK_RATE * 2 / 3 {
            return Some(Controls::towards(angle.turned(80)) | Controls::KEEP_FACING);
        }
        let mobbed = foes().filter(|thing| here.within(thing.position, 2 * TILE)).count() > 1 && self.tap();
        Some(turn | if mobbed { Controls::ABILITY } else { Controls::ATTACK })
    }

    fn travel(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let late = is_late(world, run);
        let done = world.tick() >= run.exits_open && (self.opened >= self.greed || is_in_trouble(run) || late);
        (done.then(|| self.leave(world, run, here)).flatten())
            .or_else(|| (!late).then(|| self.loot(world, here, |_| true)).flatten())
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

    fn loot(&mut self, world: &Replica, here: Point, is_wanted: impl Fn(&Thing) -> bool) -> Option<Controls> {
        let has_room = world.loadout().bag.len() < world.loadout().bag_size.into();
        let role = |thing: &Thing| world.figure(thing.figure).map(|figure| &figure.role);
        let prize = *(self.prizes.values())
            .filter(|thing| is_wanted(thing))
            .filter(|thing| !self.has_given_up(thing.id) && (has_room || !matches!(role(thing), Some(Role::Loot(_)))))
            .min_by_key(|thing| here.distance(thing.position))?;
        let at_hand = world.at_hand(here).is_some_and(|(thing, _)| thing.id == prize.id);
        // Standing on a prize that will not come, such as a potion with the belt full, soon wears thin.
        let is_stubborn = if role(&prize) == Some(&Role::Corpse) {
            at_hand && !has_room
        } else {
            here.within(prize.position, TILE / 2)
        };
        let effort = if is_stubborn { 15 } else { 1 };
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

/// The enemies and rivals that it would see on a screen.
fn hostiles(world: &Replica, here: Point) -> impl Iterator<Item = &Thing> {
    let hostile = world.visible().filter(|(thing, figure)| thing.is_hostile(figure));
    hostile.map(|(thing, _)| thing).filter(move |thing| here.within(thing.position, 7 * TILE))
}

fn is_in_trouble(run: &RunStatus) -> bool {
    run.health.0 < run.health.1 / 3 && run.potions.0 == 0
}

fn is_late(world: &Replica, run: &RunStatus) -> bool {
    run.deadline.is_some_and(|deadline| world.tick() + HURRY_TICKS > deadline)
}
