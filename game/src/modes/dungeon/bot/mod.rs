//! The dungeon bot's AI. It reads a client's [`Replica`] and returns the buttons to press.

mod combat;
mod in_process;
mod navigation;
mod objectives;
mod team;

use std::collections::BTreeMap;

use protocol::{
    Controls, ItemId, MoveState, Point, Pose, Replica, Role, RunStatus, StatusFlags, TILE, Teammate, Thing, ThingId,
    Visibility, WinCondition,
};

use self::combat::{hostiles, is_boss};
pub use self::navigation::Navigator;
use crate::content::{Difficulty, TICK_RATE};
use crate::core::rng::{Rng, RngStream, Seed};

/// The percentage of telegraphs and projectiles that the bot notices, indexed by difficulty.
const NOTICE_PERCENT: [i32; 3] = [45, 70, 90];
/// The ticks of each second for which the bot pauses on its way to an arena objective, indexed by difficulty.
const HESITATION_TICKS: [u32; 3] = [9, 5, 1];
/// The bot stops looting when less time than this remains.
const HURRY_TICKS: u32 = 150 * TICK_RATE;
/// After this long on one target, the bot assumes that it is stuck and picks another.
const GIVE_UP_TICKS: u32 = 15 * TICK_RATE;
/// The distance that the bot keeps from its leader.
const FOLLOW_DISTANCE: i32 = 2 * TILE;
/// Further than this from a bot leader, the bot stops looting and catches up.
const CATCH_UP_DISTANCE: i32 = 8 * TILE;
/// The maximum offset of a wander goal, on each axis.
const MAX_WANDER_TILES: i32 = 16;
/// The distance that the bot keeps from a boss that it is avoiding.
const BOSS_AVOID_RADIUS: i32 = 10 * TILE;

/// The bot's attitude to the level's boss.
#[derive(Clone, Copy, PartialEq, Eq)]
enum BossState {
    /// The bot has not seen the boss, and will avoid it once it has.
    Unseen,
    Avoided(Point),
    /// The bot walks past the boss, because it has no other route.
    Ignored,
    Hunted,
    Killed,
}

pub struct Bot {
    rng: Rng,
    difficulty: Difficulty,
    /// The number of chests to open before heading for an exit.
    chest_quota: usize,
    boss: BossState,
    /// Whether the bot follows a leader when its team has one.
    follows_leader: bool,
    /// Whether the bot searches the whole level for rivals before leaving, while it is healthy enough to fight.
    hunts_rivals: bool,
    /// The leader's last known position.
    leader_position: Option<Point>,
    exit: Option<Point>,
    /// The point that the bot is wandering to.
    wander_goal: Option<Point>,
    depth: u8,
    navigator: Navigator,
    /// Whether the bot noticed each telegraph or projectile in view.
    noticed: BTreeMap<ThingId, bool>,
    /// The things that the bot has seen and intends to pick up or open.
    loot_targets: BTreeMap<ThingId, Thing>,
    chests_opened: usize,
    /// The ticks spent on each loot target, and on each enemy since it last lost health.
    ticks_on_target: BTreeMap<ThingId, u32>,
    /// The most health that each enemy has been seen to have lost.
    enemy_health_lost: BTreeMap<ThingId, u8>,
    ticks: u32,
}

impl Bot {
    /// Creates a solo bot. With a `chest_quota` of 0, it loots only while it has no open exit to go to.
    pub fn new(seed: Seed, chest_quota: usize) -> Self {
        Self {
            rng: Rng::new(seed, RngStream::Bot),
            difficulty: Difficulty::Normal,
            chest_quota,
            boss: BossState::Unseen,
            follows_leader: false,
            hunts_rivals: false,
            leader_position: None,
            exit: None,
            wander_goal: None,
            depth: 0,
            navigator: Navigator::default(),
            noticed: BTreeMap::new(),
            loot_targets: BTreeMap::new(),
            chests_opened: 0,
            ticks_on_target: BTreeMap::new(),
            enemy_health_lost: BTreeMap::new(),
            ticks: 0,
        }
    }

    /// Creates a bot that stays until it has killed the boss.
    pub fn boss_hunter(seed: Seed) -> Self {
        Self { boss: BossState::Hunted, ..Self::new(seed, 0) }
    }

    /// Creates a bot that fills an empty seat. It stays with its team and leaves the loot to human teammates.
    pub fn companion(seed: Seed, difficulty: Difficulty) -> Self {
        let mut bot = Self { follows_leader: true, difficulty, ..Self::new(seed, 0) };
        bot.chest_quota = bot.rng.between(3, 8) as usize;
        bot
    }

    /// Makes the bot search for rivals before it leaves.
    pub fn hunting_rivals(self) -> Self {
        Self { hunts_rivals: true, ..self }
    }

    /// Returns the buttons for one tick. `body` is the hero's movement state, including any client-side prediction.
    pub fn think(&mut self, world: &Replica, body: &MoveState) -> Controls {
        let Some(run) = world.status().run.as_ref().filter(|run| run.health.0 > 0) else { return Controls::NONE };
        self.ticks += 1;
        if objectives::win_condition(world) == Some(WinCondition::Boss) {
            self.boss = BossState::Hunted;
        }
        self.observe(world);
        let needs_potion = run.health.0 < run.health.1 * 2 / 5 && run.potions.0 > 0 && self.should_tap();
        let leader = team::leader(world).filter(|_| self.follows_leader);
        let controls = combat::evade(world, body, |thing| self.noticed[&thing.id])
            .or_else(|| run.extracting.or(run.reviving).map(|_| Controls::NONE))
            .or_else(|| {
                objectives::is_urgent(world, run, body.position)
                    .then(|| self.pursue_objective(world, run, body.position))?
            })
            .or_else(|| self.retreat(world, run, body))
            .or_else(|| self.revive_teammate(world, body.position))
            .or_else(|| self.fight(world, body, is_in_trouble(run), leader.is_some_and(|it| !it.is_bot)))
            .or_else(|| self.follow(leader?, world, run, body.position))
            .or_else(|| self.travel(world, run, body.position));
        controls.unwrap_or_default() | if needs_potion { Controls::POTION } else { Controls::NONE }
    }

    /// Returns an item in the bag that is stronger than the one equipped in its slot.
    pub fn find_upgrade(world: &Replica) -> Option<ItemId> {
        let loadout = world.loadout();
        let is_better =
            |item: &&protocol::ItemCard| loadout.worn.iter().all(|on| on.slot != item.slot || on.power < item.power);
        loadout.bag.iter().find(is_better).map(|item| item.id)
    }

    /// Returns true on every sixth tick, for buttons that must be tapped and not held.
    fn should_tap(&self) -> bool {
        self.ticks.is_multiple_of(6)
    }

    /// Updates the bot's memory of loot, telegraphs and the boss from what is in view.
    fn observe(&mut self, world: &Replica) {
        if std::mem::replace(&mut self.depth, world.zone().depth) != self.depth {
            (self.navigator, self.loot_targets, self.leader_position, self.exit, self.wander_goal) = Default::default();
            self.boss = if self.boss == BossState::Hunted { BossState::Hunted } else { BossState::Unseen };
        }
        self.noticed.retain(|&id, _| world.thing(id).is_some());
        self.loot_targets.retain(|&id, target| match world.thing(id) {
            Some(thing) if thing.pose == Pose::Open => {
                self.chests_opened += usize::from(role(world, thing) == Some(&Role::Chest));
                false
            }
            Some(_) => true,
            None => world.visibility().get(target.position.tile()) != Visibility::Visible,
        });
        for (thing, archetype) in world.visible() {
            match archetype.role {
                Role::Enemy { .. } if is_boss(world, thing) => {
                    self.boss = match self.boss {
                        _ if thing.pose == Pose::Die => BossState::Killed,
                        BossState::Unseen => BossState::Avoided(thing.position),
                        known => known,
                    };
                }
                Role::Gate if thing.pose == Pose::Open && thing.pose_tick + 2 >= world.tick() => {
                    self.ticks_on_target.clear()
                }
                Role::Chest | Role::Loot(_) | Role::Corpse | Role::Shrine | Role::Gate
                    if archetype.interaction.is_none() => {}
                Role::Chest | Role::Loot(_) | Role::Pickup | Role::Corpse | Role::Shrine | Role::Gate
                    if thing.pose != Pose::Open =>
                {
                    self.loot_targets.insert(thing.id, *thing);
                }
                Role::Telegraph { .. } | Role::Projectile => {
                    self.noticed
                        .entry(thing.id)
                        .or_insert_with(|| self.rng.percent(NOTICE_PERCENT[self.difficulty as usize]));
                }
                _ => {}
            }
        }
    }

    /// When low on health, flees from a healthier rival, and dodges if the rival is close.
    fn retreat(&mut self, world: &Replica, run: &RunStatus, body: &MoveState) -> Option<Controls> {
        if !is_in_trouble(run) {
            return None;
        }
        let (here, wounds) = (body.position, world.thing(world.status().me)?.health_lost);
        let is_threat = |thing: &&Thing| thing.flags.has(StatusFlags::RIVAL) && thing.health_lost < wounds;
        let threat =
            hostiles(world, here).filter(is_threat).min_by_key(|thing| here.distance(thing.position))?.position;
        // A cornered bot fights.
        let direction = combat::escape_direction(threat, world, here)?;
        let dodge = if here.within(threat, 2 * TILE) && self.should_tap() { Controls::DODGE } else { Controls::NONE };
        Some(Controls::towards(direction) | dodge)
    }

    /// Revives a downed teammate, unless an enemy is in melee range.
    fn revive_teammate(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let downed = team::nearest_downed(world, here)?;
        if hostiles(world, here).any(|thing| here.within(thing.position, TILE * 3 / 2)) {
            None
        } else if world.nearest_usable(here).is_some_and(|(thing, _)| thing.id == downed.id) {
            Some(if self.should_tap() { Controls::USE } else { Controls::NONE })
        } else {
            self.navigator.step_towards(here, downed.position, world)
        }
    }

    /// Stays near the leader and extracts with them. If the leader is out of sight, goes to their last known position
    /// and then explores.
    fn follow(&mut self, leader: &Teammate, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let seen =
            world.thing(leader.thing).filter(|it| world.visibility().get(it.position.tile()) != Visibility::Hidden);
        if seen.is_some_and(|leader| leader.flags.has(StatusFlags::EXTRACTING)) || is_short_of_time(world, run) {
            return self.go_to_exit(world, run, here);
        }
        self.leader_position = seen
            .map(|leader| leader.position)
            .or(self.leader_position.filter(|&leader_position| !here.within(leader_position, TILE)));
        let Some(leader_position) = self.leader_position else { return self.explore(world, here) };
        let may_loot = leader.is_bot && seen.is_some() && here.within(leader_position, CATCH_UP_DISTANCE);
        if may_loot
            && let Some(step) =
                self.loot(world, here, |target| leader_position.within(target.position, CATCH_UP_DISTANCE / 2))
        {
            return Some(step);
        }
        if seen.is_some() && here.within(leader_position, FOLLOW_DISTANCE) {
            return Some(Controls::NONE);
        }
        self.navigator.step_towards(here, leader_position, world)
    }

    /// Attacks or approaches the nearest worthwhile enemy. A bot that `is_weak` starts no fight with a rival. One that
    /// `follows_human` also fights bosses.
    fn fight(&mut self, world: &Replica, body: &MoveState, is_weak: bool, follows_human: bool) -> Option<Controls> {
        let (here, reach) = (body.position, i32::from(world.loadout().move_config.attack_reach));
        let is_worth_fighting = |thing: &&Thing| match self.boss {
            boss if is_boss(world, thing) => follows_human || boss == BossState::Hunted && !is_weak,
            _ if here.within(thing.position, reach.min(2 * TILE)) => true,
            _ => !(self.has_given_up(thing.id) || is_weak && thing.flags.has(StatusFlags::RIVAL)),
        };
        let target =
            hostiles(world, here).filter(is_worth_fighting).min_by_key(|thing| here.distance(thing.position))?;
        let (wounds, effort) =
            (self.enemy_health_lost.entry(target.id).or_default(), self.ticks_on_target.entry(target.id).or_default());
        (*effort, *wounds) =
            (if target.health_lost > *wounds { 0 } else { *effort + 1 }, target.health_lost.max(*wounds));
        // No damage for a while means that something blocks the bot's shots, so it moves.
        let is_blocked = *effort % (3 * TICK_RATE) > TICK_RATE * 5 / 2 && !here.within(target.position, 2 * TILE);
        let attack = combat::engage(world, body, target, self.ticks).filter(|_| !is_blocked);
        attack.or_else(|| self.navigator.step_towards(here, target.position, world))
    }

    fn explore(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let boss = self.boss;
        world.zone().dark.then(|| self.navigator.explore(here, world, |spot| boss.is_off_limits(spot)))?
    }

    /// Heads for the arena objective, and takes the stairs or exit there.
    fn pursue_objective(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let contest = run.contest?;
        let is_at = |role| world.nearest_usable(here).is_some_and(|(_, archetype)| archetype.role == role);
        match contest.goal.map(protocol::Tile::centre) {
            _ if self.ticks % TICK_RATE < HESITATION_TICKS[self.difficulty as usize]
                && contest.ring_radius.is_none() =>
            {
                Some(Controls::NONE)
            }
            _ if contest.has_treasure => self.go_to_exit(world, run, here),
            _ if is_at(Role::Stairs) => Some(if self.should_tap() { Controls::USE } else { Controls::NONE }),
            Some(goal) if run.exits.contains(&goal.tile()) => self.go_to_exit(world, run, here),
            goal => goal
                .and_then(|goal| self.navigator.step_towards(here, goal, world))
                .or_else(|| self.explore(world, here)),
        }
    }

    /// Wanders inside the ring. If every bot went to the centre, the match would be a single brawl.
    fn wander(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        let is_valid = |&spot: &Point| {
            !world.terrain().kind(spot.tile()).solid
                && objectives::is_inside_ring(run, spot)
                && !here.within(spot, TILE)
        };
        let mut offset = || self.rng.between(-MAX_WANDER_TILES, MAX_WANDER_TILES);
        let spots = std::iter::repeat_with(|| here.tile().offset(offset(), offset()).centre()).take(16);
        let wander_goal = self.wander_goal.take().into_iter().chain(spots).find(is_valid)?;
        self.navigator.step_towards(here, wander_goal, world).inspect(|_| self.wander_goal = Some(wander_goal))
    }

    /// Chooses where to go when there is no threat to deal with and no leader to follow.
    fn travel(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        if let Some(victory) = objectives::win_condition(world) {
            let is_worth_it = |target: &Thing| objectives::is_worth_a_detour(victory, run, here, target.position);
            return self
                .loot(world, here, is_worth_it)
                .or_else(|| (victory == WinCondition::Survival).then(|| self.wander(world, run, here))?)
                .or_else(|| self.pursue_objective(world, run, here))
                .or_else(|| self.go_to_exit(world, run, here));
        }
        let late = is_short_of_time(world, run);
        let is_done_looting = match self.boss {
            BossState::Hunted => false,
            BossState::Killed => {
                self.chests_opened >= self.chest_quota
                    && !self.loot_targets().any(|it| here.within(it.position, BOSS_AVOID_RADIUS))
            }
            BossState::Unseen | BossState::Avoided(_) | BossState::Ignored => self.chests_opened >= self.chest_quota,
        };
        if self.hunts_rivals
            && is_done_looting
            && !late
            && is_fit_to_hunt(run)
            && let Some(step) = self.hunt(world, here)
        {
            return Some(step);
        }
        let done = world.tick() >= run.exits_open_tick && (is_done_looting || is_in_trouble(run) || late);
        (done.then(|| self.go_to_exit(world, run, here)).flatten())
            .or_else(|| (!late).then(|| self.loot(world, here, |_| true)).flatten())
            .or_else(|| self.explore(world, here))
            .or_else(|| self.go_to_exit(world, run, here))
            .or_else(|| self.explore_past_boss(world, here))
    }

    /// Explores for rivals, and loots corpses and drops but no more chests.
    fn hunt(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        let is_dropped_loot =
            |target: &Thing| matches!(role(world, target), Some(Role::Corpse | Role::Loot(_) | Role::Pickup));
        let step = self.loot(world, here, is_dropped_loot).or_else(|| self.explore(world, here));
        self.hunts_rivals = step.is_some();
        step
    }

    /// Stops avoiding the boss and explores. This is the last resort, when all unexplored ground is near the boss and
    /// no path to an exit is known.
    fn explore_past_boss(&mut self, world: &Replica, here: Point) -> Option<Controls> {
        if matches!(self.boss, BossState::Avoided(_)) {
            self.boss = BossState::Ignored;
        }
        self.explore(world, here)
    }

    fn go_to_exit(&mut self, world: &Replica, run: &RunStatus, here: Point) -> Option<Controls> {
        // The bot keeps its chosen exit unless another is under half as far, or it could oscillate between two.
        let weighted_distance = |&exit: &Point| here.distance(exit) * if Some(exit) == self.exit { 1 } else { 2 };
        self.exit = run.exits.iter().map(|tile| tile.centre()).min_by_key(weighted_distance);
        let exit = self.exit?;
        if !here.within(exit, i32::from(run.exit_radius) / 2) {
            return self.navigator.step_towards(here, exit, world);
        }
        Some(if world.tick() >= run.exits_open_tick { Controls::EXTRACT } else { Controls::NONE })
    }

    fn loot(&mut self, world: &Replica, here: Point, is_wanted: impl Fn(&Thing) -> bool) -> Option<Controls> {
        let has_room = world.loadout().bag.len() < world.loadout().bag_size.into();
        let has_key = world.status().run.as_ref().is_some_and(|run| run.has_key);
        let can_take = |thing: &&Thing| match role(world, thing) {
            Some(Role::Loot(_)) => has_room,
            Some(Role::Gate) => has_key,
            _ => true,
        };
        let loot_targets = self.loot_targets().filter(|thing| is_wanted(thing)).filter(can_take);
        let target = *loot_targets.min_by_key(|thing| here.distance(thing.position))?;
        let in_reach = world.nearest_usable(here).is_some_and(|(thing, _)| thing.id == target.id);
        // The bot gives up sooner on loot that it has reached but cannot take, such as a potion when the belt is full.
        let is_stuck = if role(world, &target) == Some(&Role::Corpse) {
            in_reach && !has_room
        } else {
            here.within(target.position, TILE / 2)
        };
        let effort = if is_stuck { 15 } else { 1 };
        *self.ticks_on_target.entry(target.id).or_default() += effort;
        if in_reach {
            return Some(if self.should_tap() { Controls::USE } else { Controls::NONE });
        }
        let step = self.navigator.step_towards(here, target.position, world);
        // It also gives up sooner on unreachable loot, such as a chest behind the vault's gate.
        *self.ticks_on_target.entry(target.id).or_default() += if step.is_none() { TICK_RATE / 4 } else { 0 };
        step
    }

    fn loot_targets(&self) -> impl Iterator<Item = &Thing> {
        self.loot_targets
            .values()
            .filter(|target| !self.has_given_up(target.id) && !self.boss.is_off_limits(target.position))
    }

    fn has_given_up(&self, target: ThingId) -> bool {
        self.ticks_on_target.get(&target).is_some_and(|&ticks| ticks > GIVE_UP_TICKS)
    }
}

impl BossState {
    fn is_off_limits(self, spot: Point) -> bool {
        matches!(self, Self::Avoided(boss_position) if boss_position.within(spot, BOSS_AVOID_RADIUS))
    }
}

fn role<'a>(world: &'a Replica, thing: &Thing) -> Option<&'a Role> {
    world.archetype(thing.archetype).map(|archetype| &archetype.role)
}

fn is_in_trouble(run: &RunStatus) -> bool {
    run.health.0 < run.health.1 / 3 && run.potions.0 == 0
}

fn is_fit_to_hunt(run: &RunStatus) -> bool {
    run.potions.0 > 0 || run.health.0 > run.health.1 / 2
}

fn is_short_of_time(world: &Replica, run: &RunStatus) -> bool {
    run.contest.is_none() && run.deadline.is_some_and(|deadline| world.tick() + HURRY_TICKS > deadline)
}
