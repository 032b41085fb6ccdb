//! The dungeon bot's AI. It reads a client's [`Replica`] and returns the buttons to press.

mod contest;
mod seated;
mod tactics;
mod team;
mod walk;

use std::collections::BTreeMap;

use protocol::{
    Body, Controls, ItemId, Marks, Mate, Point, Pose, Replica, Role, RunStatus, Sight, TILE, Thing, ThingId, Victory,
};

pub use self::seated::SeatedBot;
use self::tactics::{hostiles, is_boss};
pub use self::walk::Walker;
use crate::chance::{Dice, Seed, Stream};
use crate::content::{Skill, TICK_RATE};

/// The percentage of telegraphs and projectiles that the bot notices, indexed by difficulty.
const ALERTNESS_PERCENT: [i32; 3] = [45, 70, 90];
/// The ticks of each second for which the bot pauses on its way to an arena objective, indexed by difficulty.
const HESITATION: [u32; 3] = [9, 5, 1];
/// The bot stops looting when less time than this remains.
const HURRY_TICKS: u32 = 150 * TICK_RATE;
/// After this long on one target, the bot assumes that it is stuck and picks another.
const PERSISTENCE_TICKS: u32 = 15 * TICK_RATE;
/// The distance that the bot keeps from its leader.
const HEEL: i32 = 2 * TILE;
/// Further than this from a bot leader, the bot stops looting and catches up.
const LEASH: i32 = 8 * TILE;
/// The maximum offset of a wander goal, on each axis.
const ROAMING: i32 = 16;
/// The distance that the bot keeps from a boss that it is avoiding.
const LAIR: i32 = 10 * TILE;

/// The bot's attitude to the level's boss.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Boss {
    /// The bot has not seen the boss, and will avoid it once it has.
    Unseen,
    Shunned(Point),
    /// The bot walks past the boss, because it has no other route.
    Ignored,
    Hunted,
    Slain,
}

pub struct Bot {
    dice: Dice,
    skill: Skill,
    /// The number of chests to open before heading for an exit.
    greed: usize,
    boss: Boss,
    /// Whether the bot follows a leader when its team has one.
    follows: bool,
    /// Whether the bot searches the whole level for rivals before leaving, while it is healthy enough to fight.
    hunts: bool,
    /// The leader's last known position.
    trail: Option<Point>,
    exit: Option<Point>,
    /// The point that the bot is wandering to.
    haunt: Option<Point>,
    depth: u8,
    walker: Walker,
    /// Whether the bot noticed each telegraph or projectile in view.
    noticed: BTreeMap<ThingId, bool>,
    /// The things that the bot has seen and intends to pick up or open.
    prizes: BTreeMap<ThingId, Thing>,
    opened: usize,
    /// The ticks spent on each loot target, and on each enemy since it last lost health.
    effort: BTreeMap<ThingId, u32>,
    /// The most health that each enemy has been seen to have lost.
    wounds: BTreeMap<ThingId, u8>,
    thoughts: u32,
}

impl Bot {
    /// Creates a solo bot. With a `chest_quota` of 0, it loots only while it has no open exit to go to.
    pub fn new(seed: Seed, greed: usize) -> Self {
        Self {
            dice: Dice::new(seed, Stream::Bot),
            skill: Skill::Normal,
            greed,
            boss: Boss::Unseen,
            follows: false,
            hunts: false,
            trail: None,
            exit: None,
            haunt: None,
            depth: 0,
            walker: Walker::default(),
            noticed: BTreeMap::new(),
            prizes: BTreeMap::new(),
            opened: 0,
            effort: BTreeMap::new(),
            wounds: BTreeMap::new(),
            thoughts: 0,
        }
    }

    /// Creates a bot that stays until it has killed the boss.
    pub fn slayer(seed: Seed) -> Self {
        Self { boss: Boss::Hunted, ..Self::new(seed, 0) }
    }

    /// Creates a bot that fills an empty seat. It stays with its team and leaves the loot to human teammates.
    pub fn companion(seed: Seed, skill: Skill) -> Self {
        let mut bot = Self { follows: true, skill, ..Self::new(seed, 0) };
        bot.greed = bot.dice.between(3, 8) as usize;
        bot
    }

    /// Makes the bot search for rivals before it leaves.
    pub fn hunting(self) -> Self {
        Self { hunts: true, ..self }
    }

    /// Returns the buttons for one tick. `body` is the hero's movement state, including any client-side prediction.
    pub fn think(&mut self, world: &Replica, body: &Body) -> Controls {
        let Some(run) = world.status().run.as_ref().filter(|run| run.health.0 > 0) else { return Controls::NONE };
        self.thoughts += 1;
        if contest::victory(world) == Some(Victory::Boss) {
            self.boss = Boss::Hunted;
        }
        self.observe(world);
        let thirsty = run.health.0 < run.health.1 * 2 / 5 && run.potions.0 > 0 && self.tap();
        let leader = team::leader(world).filter(|_| self.follows);
        let plan = tactics::evade(world, body, |thing| self.noticed[&thing.id])
            .or_else(|| run.extracting.or(run.helping).map(|_| Controls::NONE))
            .or_else(|| {
                contest::is_urgent(world, run, body.position).then(|| self.press_on(world, run, body.position))?
            })
            .or_else(|| self.retreat(world, run, body))
            .or_else(|| self.help(world, body.position))
            .or_else(|| self.fight(world, body, is_in_trouble(run), leader.is_some_and(|it| !it.bot)))
            .or_else(|| self.follow(leader?, world, run, body.position))
            .or_else(|| self.travel(world, run, body.position));
        plan.unwrap_or_default() | if thirsty { Controls::POTION } else { Controls::NONE }
    }

    /// Returns an item in the bag that is stronger than the one equipped in its slot.
    pub fn upgrade(world: &Replica) -> Option<ItemId> {
        let loadout = world.loadout();
        let is_better =
            |item: &&protocol::ItemCard| loadout.worn.iter().all(|on| on.slot != item.slot || on.power < item.power);
        loadout.bag.iter().find(is_better).map(|item| item.id)
    }

    /// Returns true on every sixth tick, for buttons that must be tapped and not held.
    fn tap(&self) -> bool {
        self.thoughts.is_multiple_of(6)
    }

    /// Updates the bot's memory of loot, telegraphs and the boss from what is in view.
    fn observe(&mut self, world: &Replica) {
        if std::mem::replace(&mut self.depth, world.zone().depth) != self.depth {
            (self.walker, self.prizes, self.trail, self.exit, self.haunt) = Default::default();
            self.boss = if self.boss == Boss::Hunted { Boss::Hunted } else { Boss::Unseen };
        }
        self.noticed.retain(|&id, _| world.thing(id).is_some());
        self.prizes.retain(|&id, prize| match world.thing(id) {
            Some(thing) if thing.pose == Pose::Open => {
                self.opened += usize::from(role(world, thing) == Some(&Role::Chest));
                false
            }
            Some(_) => true,
            None => world.chart().sight(prize.position.tile()) != Sight::Visible,
        });
        for (thing, figure) in world.visible() {
            match figure.role {
                Role::Foe { .. } if is_boss(world, thing) => {
                    self.boss = match self.boss {
                        _ if thing.pose == Pose::Die => Boss::Slain,
                        Boss::Unseen => Boss::Shunned(thing.position),
                        known => known,
                    };
                }
                Role::Gate if thing.pose == Pose::Open && thing.since + 2 >= world.tick() => self.effort.clear(),
                Role::Chest | Role::Loot(_) | Role::Corpse | Role::Shrine | Role::Gate if figure.usable.is_none() => {}
                Role::Chest | Role::Loot(_) | Role::Pickup | Role::Corpse | Role::Shrine | Role::Gate
                    if thing.pose != Pose::Open =>
                {
                    self.prizes.insert(thing.id, *thing);
                }
                Role::Warning { .. } | Role::Missile => {
                    self.noticed
                        .entry(thing.id)
                        .or_insert_with(|| self.dice.percent(ALERTNESS_PERCENT[self.skill as usize]));
                }
                _ => {}
            }
        }
    }

    /// When low on health, flees from a healthier rival, and dodges if the rival is close.
    fn retreat(&mut self, world: &Replica, run: &RunStatus, body: &Body) -> Option<Controls> {
        if !is_in_trouble(run) {
            return None;
        }
        let (here, wounds) = (body.position, world.thing(world.status().me)?.wounds);
        let is_threat = |thing: &&Thing| thing.marks.has(Marks::RIVAL) && thing.wounds < wounds;
        let threat =
            hostiles(world, here).filter(is_threat).min_by_key(|thing| here.distance(thing.position))?.position;
        // A cornered bot fights.
        let way = tactics::way_from(threat, world, here)?;
        let roll = if here.within(threat, 2 * TILE) && self.tap() { Controls::DODGE } else { Controls::NONE };
        Some(Controls::towards(way) | roll)
    }

    /// Revives a downed teammate, unless an enemy is in melee range.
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

    /// Stays near the leader and extracts with them. If the leader is out of sight, goes to their last known position
    /// and then explores.
    fn follow(&mut self, leader: &Mate, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let seen = world.thing(leader.thing).filter(|it| world.chart().sight(it.position.tile()) != Sight::Hidden);
        if seen.is_some_and(|leader| leader.marks.has(Marks::EXTRACTING)) || is_late(world, run) {
            return self.leave(world, run, here);
        }
        self.trail = seen.map(|leader| leader.position).or(self.trail.filter(|&trail| !here.within(trail, TILE)));
        let Some(trail) = self.trail else { return self.explore(world, here) };
        let may_loot = leader.bot && seen.is_some() && here.within(trail, LEASH);
        if may_loot && let Some(step) = self.loot(world, here, |prize| trail.within(prize.position, LEASH / 2)) {
            return Some(step);
        }
        if seen.is_some() && here.within(trail, HEEL) {
            return Some(Controls::NONE);
        }
        self.walker.towards(here, trail, world)
    }

    /// Attacks or approaches the nearest worthwhile enemy. A bot that `is_weak` starts no fight with a rival. One that
    /// `follows_human` also fights bosses.
    fn fight(&mut self, world: &Replica, body: &Body, wary: bool, serves: bool) -> Option<Controls> {
        let (here, reach) = (body.position, i32::from(world.loadout().tuning.attack_reach));
        let is_worth_fighting = |thing: &&Thing| match self.boss {
            boss if is_boss(world, thing) => serves || boss == Boss::Hunted && !wary,
            _ if here.within(thing.position, reach.min(2 * TILE)) => true,
            _ => !(self.has_given_up(thing.id) || wary && thing.marks.has(Marks::RIVAL)),
        };
        let target =
            hostiles(world, here).filter(is_worth_fighting).min_by_key(|thing| here.distance(thing.position))?;
        let (wounds, effort) = (self.wounds.entry(target.id).or_default(), self.effort.entry(target.id).or_default());
        (*effort, *wounds) = (if target.wounds > *wounds { 0 } else { *effort + 1 }, target.wounds.max(*wounds));
        // No damage for a while means that something blocks the bot's shots, so it moves.
        let is_thwarted = *effort % (3 * TICK_RATE) > TICK_RATE * 5 / 2 && !here.within(target.position, 2 * TILE);
        let blows = tactics::engage(world, body, target, self.thoughts).filter(|_| !is_thwarted);
        blows.or_else(|| self.walker.towards(here, target.position, world))
    }

    fn explore(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let boss = self.boss;
        world.zone().dark.then(|| self.walker.explore(here, world, |spot| boss.bars(spot)))?
    }

    /// Heads for the arena objective, and takes the stairs or exit there.
    fn press_on(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let contest = run.contest?;
        let is_at = |role| world.at_hand(here).is_some_and(|(_, figure)| figure.role == role);
        match contest.goal.map(protocol::Tile::centre) {
            _ if self.thoughts % TICK_RATE < HESITATION[self.skill as usize] && contest.ring.is_none() => {
                Some(Controls::NONE)
            }
            _ if contest.has_treasure => self.leave(world, run, here),
            _ if is_at(Role::Stairs) => Some(if self.tap() { Controls::USE } else { Controls::NONE }),
            Some(goal) if run.exits.contains(&goal.tile()) => self.leave(world, run, here),
            goal => goal.and_then(|goal| self.walker.towards(here, goal, world)).or_else(|| self.explore(world, here)),
        }
    }

    /// Wanders inside the ring. If every bot went to the centre, the match would be a single brawl.
    fn roam(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let is_fit = |&spot: &Point| {
            !world.terrain().kind(spot.tile()).solid && contest::is_safe(run, spot) && !here.within(spot, TILE)
        };
        let mut offset = || self.dice.between(-ROAMING, ROAMING);
        let spots = std::iter::repeat_with(|| here.tile().offset(offset(), offset()).centre()).take(16);
        let haunt = self.haunt.take().into_iter().chain(spots).find(is_fit)?;
        self.walker.towards(here, haunt, world).inspect(|_| self.haunt = Some(haunt))
    }

    /// Chooses where to go when there is no threat to deal with and no leader to follow.
    fn travel(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        if let Some(victory) = contest::victory(world) {
            let is_worth_it = |prize: &Thing| contest::is_worth_a_detour(victory, run, here, prize.position);
            return self
                .loot(world, here, is_worth_it)
                .or_else(|| (victory == Victory::Survival).then(|| self.roam(world, run, here))?)
                .or_else(|| self.press_on(world, run, here))
                .or_else(|| self.leave(world, run, here));
        }
        let late = is_late(world, run);
        let is_sated = match self.boss {
            Boss::Hunted => false,
            Boss::Slain => self.opened >= self.greed && !self.prizes().any(|it| here.within(it.position, LAIR)),
            Boss::Unseen | Boss::Shunned(_) | Boss::Ignored => self.opened >= self.greed,
        };
        if self.hunts
            && is_sated
            && !late
            && is_fit_to_hunt(run)
            && let Some(step) = self.hunt(world, here)
        {
            return Some(step);
        }
        let done = world.tick() >= run.exits_open && (is_sated || is_in_trouble(run) || late);
        (done.then(|| self.leave(world, run, here)).flatten())
            .or_else(|| (!late).then(|| self.loot(world, here, |_| true)).flatten())
            .or_else(|| self.explore(world, here))
            .or_else(|| self.leave(world, run, here))
            .or_else(|| self.pass_the_boss(world, here))
    }

    /// Explores for rivals, and loots corpses and drops but no more chests.
    fn hunt(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let is_plunder =
            |prize: &Thing| matches!(role(world, prize), Some(Role::Corpse | Role::Loot(_) | Role::Pickup));
        let step = self.loot(world, here, is_plunder).or_else(|| self.explore(world, here));
        self.hunts = step.is_some();
        step
    }

    /// Stops avoiding the boss and explores. This is the last resort, when all unexplored ground is near the boss and
    /// no path to an exit is known.
    fn pass_the_boss(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        if matches!(self.boss, Boss::Shunned(_)) {
            self.boss = Boss::Ignored;
        }
        self.explore(world, here)
    }

    fn leave(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        // The bot keeps its chosen exit unless another is under half as far, or it could oscillate between two.
        let remoteness = |&exit: &Point| here.distance(exit) * if Some(exit) == self.exit { 1 } else { 2 };
        self.exit = run.exits.iter().map(|tile| tile.centre()).min_by_key(remoteness);
        let exit = self.exit?;
        if !here.within(exit, i32::from(run.exit_radius) / 2) {
            return self.walker.towards(here, exit, world);
        }
        Some(if world.tick() >= run.exits_open { Controls::EXTRACT } else { Controls::NONE })
    }

    fn loot(&mut self, world: &Replica, here: Point, is_wanted: impl Fn(&Thing) -> bool) -> Option<Controls> {
        let has_room = world.loadout().bag.len() < world.loadout().bag_size.into();
        let has_key = world.status().run.as_ref().is_some_and(|run| run.has_key);
        let can_take = |thing: &&Thing| match role(world, thing) {
            Some(Role::Loot(_)) => has_room,
            Some(Role::Gate) => has_key,
            _ => true,
        };
        let prizes = self.prizes().filter(|thing| is_wanted(thing)).filter(can_take);
        let prize = *prizes.min_by_key(|thing| here.distance(thing.position))?;
        let at_hand = world.at_hand(here).is_some_and(|(thing, _)| thing.id == prize.id);
        // The bot gives up sooner on loot that it has reached but cannot take, such as a potion when the belt is full.
        let is_stubborn = if role(world, &prize) == Some(&Role::Corpse) {
            at_hand && !has_room
        } else {
            here.within(prize.position, TILE / 2)
        };
        let effort = if is_stubborn { 15 } else { 1 };
        *self.effort.entry(prize.id).or_default() += effort;
        if at_hand {
            return Some(if self.tap() { Controls::USE } else { Controls::NONE });
        }
        let step = self.walker.towards(here, prize.position, world);
        // It also gives up sooner on unreachable loot, such as a chest behind the vault's gate.
        *self.effort.entry(prize.id).or_default() += if step.is_none() { TICK_RATE / 4 } else { 0 };
        step
    }

    fn prizes(&self) -> impl Iterator<Item = &Thing> {
        self.prizes.values().filter(|prize| !self.has_given_up(prize.id) && !self.boss.bars(prize.position))
    }

    fn has_given_up(&self, target: ThingId) -> bool {
        self.effort.get(&target).is_some_and(|&ticks| ticks > PERSISTENCE_TICKS)
    }
}

impl Boss {
    fn bars(self, spot: Point) -> bool {
        matches!(self, Self::Shunned(lair) if lair.within(spot, LAIR))
    }
}

fn role<'a>(world: &'a Replica, thing: &Thing) -> Option<&'a Role> {
    world.figure(thing.figure).map(|figure| &figure.role)
}

fn is_in_trouble(run: &RunStatus) -> bool {
    run.health.0 < run.health.1 / 3 && run.potions.0 == 0
}

fn is_fit_to_hunt(run: &RunStatus) -> bool {
    run.potions.0 > 0 || run.health.0 > run.health.1 / 2
}

fn is_late(world: &Replica, run: &RunStatus) -> bool {
    run.contest.is_none() && run.deadline.is_some_and(|deadline| world.tick() + HURRY_TICKS > deadline)
}
