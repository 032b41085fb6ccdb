//! `Agent`: a dungeon bot's settings, and its memory of what it has seen.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use protocol::{Controls, Point, Pose, Rarity, Replica, Role, Shape, TILE, Thing, ThingId, Visibility};

use super::combat::is_boss;
use super::navigation::Navigator;
use crate::content::{Difficulty, TICK_RATE};
use crate::core::rng::{Rng, RngStream, Seed};

/// The time between presses of a button that must be tapped and not held.
const TAP_INTERVAL_TICKS: u32 = 6;
/// After this long on one target, the bot assumes that it is stuck and picks another.
pub(super) const GIVE_UP_TICKS: u32 = 15 * TICK_RATE;
/// The distance that the bot keeps from a boss that it is avoiding.
pub(super) const BOSS_AVOID_RADIUS: i32 = 10 * TILE;

/// The bot's attitude to the level's boss.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BossState {
    /// The bot has not seen the boss, and will avoid it once it has.
    Unseen,
    Avoided(Point),
    /// The bot walks past the boss, because it has no other route.
    Ignored,
    Hunted,
    Killed,
}

impl BossState {
    pub fn is_off_limits(self, spot: Point) -> bool {
        matches!(self, Self::Avoided(boss_position) if boss_position.within(spot, BOSS_AVOID_RADIUS))
    }
}

/// How long a bot stays in a portal run once it has met its quota of chests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stay {
    /// It leaves at once.
    Never,
    /// It waits for the sealed chests that it has seen, up to those of this stage of the collapse, and loots meanwhile.
    /// It still leaves if it is in trouble.
    ForChests(u8),
    /// It stays until this stage, whatever happens, and opens the chests that the stage unseals.
    Until(u8),
}

pub(crate) struct Agent {
    pub(super) rng: Rng,
    pub difficulty: Difficulty,
    /// The number of chests to open before heading for an exit.
    pub(super) chest_quota: usize,
    pub(super) boss: BossState,
    pub(super) stay: Stay,
    /// Whether the bot takes the stairs of a portal run, if it finds them early and is healthy.
    pub(super) takes_stairs: bool,
    pub(super) stairs: Option<Point>,
    /// Whether the bot has met the hunter and decided to run for an exit.
    pub(super) is_fleeing: bool,
    /// The index of the family whose boons the bot picks when it can.
    pub(super) favourite_family: Option<u8>,
    /// Whether the bot swaps its weapon only for one of the same family.
    pub(super) keeps_weapon_family: bool,
    /// The best rarity that the bot has dropped to make room. It picks up nothing so poor again.
    pub(super) dropped_rarity: Option<Rarity>,
    /// The value of `ticks` from which the bot may use another consumable.
    pub(super) consume_from: u32,
    /// The loot target that the bot is walking to.
    pub(super) loot_goal: Option<ThingId>,
    /// Whether the bot follows a leader when its team has one.
    pub(super) follows_leader: bool,
    /// Whether the bot searches the whole level for rivals before leaving, while it is healthy enough to fight.
    pub(super) hunts_rivals: bool,
    /// Whether the bot pursues the goal on its quest tracker.
    pub(super) follows_tracker: bool,
    /// The last known position of the teammate whom the bot follows.
    pub(super) leader_position: Option<Point>,
    pub(super) exit: Option<Point>,
    /// The point that the bot is wandering to.
    pub(super) wander_goal: Option<Point>,
    depth: u8,
    pub navigator: Navigator,
    /// The route to the tracker's target. It is separate, so that a failed search does not discard the other's route.
    pub(super) quest_navigator: Navigator,
    /// Whether the bot noticed each telegraph or projectile in view. This is rolled once, and it evades only those that
    /// it noticed.
    pub(super) noticed: BTreeMap<ThingId, bool>,
    /// The things that the bot has seen and intends to pick up or open.
    pub(super) loot_targets: BTreeMap<ThingId, Thing>,
    pub(super) chests_opened: usize,
    /// The ticks spent on each loot target, and on each enemy since it last lost health.
    pub(super) ticks_on_target: BTreeMap<ThingId, u32>,
    /// The highest `health_lost` seen on each enemy, which tells the bot whether its attacks are making progress.
    pub(super) enemy_health_lost: BTreeMap<ThingId, u8>,
    /// The number of ticks on which the bot has played.
    pub ticks: u32,
}

impl Agent {
    pub(super) fn new(seed: Seed, chest_quota: usize) -> Self {
        Self {
            rng: Rng::new(seed, RngStream::Bot),
            difficulty: Difficulty::Normal,
            chest_quota,
            boss: BossState::Unseen,
            stay: Stay::Never,
            takes_stairs: false,
            stairs: None,
            is_fleeing: false,
            favourite_family: None,
            keeps_weapon_family: false,
            dropped_rarity: None,
            consume_from: 0,
            loot_goal: None,
            follows_leader: false,
            hunts_rivals: false,
            follows_tracker: false,
            leader_position: None,
            exit: None,
            wander_goal: None,
            depth: 0,
            navigator: Navigator::default(),
            quest_navigator: Navigator::default(),
            noticed: BTreeMap::new(),
            loot_targets: BTreeMap::new(),
            chests_opened: 0,
            ticks_on_target: BTreeMap::new(),
            enemy_health_lost: BTreeMap::new(),
            ticks: 0,
        }
    }

    /// Returns `button` on the ticks on which the bot taps, and no buttons on the others.
    pub fn tap(&self, button: Controls) -> Controls {
        if self.ticks.is_multiple_of(TAP_INTERVAL_TICKS) { button } else { Controls::NONE }
    }

    /// Updates the bot's memory of loot, telegraphs and the boss from what is in view.
    pub(super) fn observe(&mut self, world: &Replica) {
        if self.depth != world.zone().depth {
            self.depth = world.zone().depth;
            self.navigator = Navigator::default();
            self.loot_targets.clear();
            self.leader_position = None;
            self.exit = None;
            self.stairs = None;
            self.wander_goal = None;
            self.boss = if self.boss == BossState::Hunted { BossState::Hunted } else { BossState::Unseen };
        }
        self.noticed.retain(|&id, _| world.thing(id).is_some());
        self.loot_targets.retain(|&id, target| match world.thing(id) {
            Some(thing) if matches!(thing.pose, Pose::Open | Pose::Die) => {
                self.chests_opened += usize::from(role(world, thing) == Some(&Role::Chest));
                false
            }
            Some(_) => true,
            None => world.visibility().get(target.position.tile()) != Visibility::Visible,
        });
        for (thing, archetype) in world.visible_things() {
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
                Role::Stairs => self.stairs = Some(thing.position),
                // A seal is drawn as a chest that has no prompt.
                Role::Chest if archetype.prompt.is_none() => {}
                // The bot notices every other cracked wall. The two halves of one have consecutive ids.
                Role::CrackedWall if thing.id.0 % 4 != 0 => {}
                Role::Chest
                | Role::SealedChest { .. }
                | Role::Loot(_)
                | Role::Pickup
                | Role::Corpse
                | Role::Shrine
                | Role::Gate
                | Role::Offer(_)
                | Role::Lever
                | Role::CrackedWall
                    if !matches!(thing.pose, Pose::Open | Pose::Die) =>
                {
                    self.loot_targets.insert(thing.id, *thing);
                }
                // A pool lasts too long to be overlooked.
                Role::Telegraph { shape: Shape::Circle { .. }, ticks: 0 } => {
                    self.noticed.insert(thing.id, true);
                }
                Role::Telegraph { .. } | Role::Projectile => {
                    if let Entry::Vacant(entry) = self.noticed.entry(thing.id) {
                        entry.insert(self.rng.percent(notice_percent(self.difficulty)));
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn loot_targets(&self) -> impl Iterator<Item = &Thing> {
        self.loot_targets
            .values()
            .filter(|target| !self.has_given_up(target.id) && !self.boss.is_off_limits(target.position))
    }

    pub(super) fn has_given_up(&self, target: ThingId) -> bool {
        self.ticks_on_target.get(&target).is_some_and(|&ticks| ticks > GIVE_UP_TICKS)
    }
}

/// Returns the percentage of telegraphs and projectiles that a bot notices.
fn notice_percent(difficulty: Difficulty) -> i32 {
    match difficulty {
        Difficulty::Easy => 45,
        Difficulty::Normal => 70,
        Difficulty::Hard => 90,
    }
}

pub(super) fn role<'a>(world: &'a Replica, thing: &Thing) -> Option<&'a Role> {
    world.archetype(thing.archetype).map(|archetype| &archetype.role)
}

/// Returns the stage of the collapse, or 0 if there is none.
pub(super) fn stage(world: &Replica) -> u8 {
    world.loadout().collapse.map_or(0, |schedule| schedule.stage_at(world.tick()))
}
