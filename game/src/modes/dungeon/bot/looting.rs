//! How a dungeon bot loots: which chests, drops, offers, levers and cracked walls it goes to, and what it does there.

use protocol::{CollapseSchedule, Controls, OfferTerms, Point, Rarity, Replica, Role, RunStatus, TILE, Thing};

use super::agent::{Agent, role, stage};
use crate::content::TICK_RATE;

/// While the bot is at loot that it cannot take, each tick counts as this many towards giving up.
const STUCK_EFFORT_TICKS: u32 = 15;
/// Beyond this distance from its target, only one tick in `FAR_EFFORT_INTERVAL` counts towards giving up.
const NEAR_DISTANCE: i32 = 8 * TILE;
const FAR_EFFORT_INTERVAL: u32 = 4;
/// Once the cave-ins have begun, the bot goes no further than this for loot.
const COLLAPSE_LOOT_RANGE: i32 = 30 * TILE;
/// The bot hits a cracked wall from within this distance.
const WALL_REACH: i32 = TILE * 5 / 4;

impl Agent {
    /// Walks to the nearest loot that `is_wanted`, and takes, opens or uses it.
    pub fn loot(&mut self, world: &Replica, here: Point, is_wanted: impl Fn(&Thing) -> bool) -> Option<Controls> {
        let run = world.status().run.as_ref()?;
        let targets = self.loot_targets().filter(|it| is_wanted(it) && self.can_take(it, world, run));
        // The bot keeps its target unless another is under half as far, or it could oscillate between two.
        let weighted_distance =
            |it: &&Thing| here.distance(it.position) * if Some(it.id) == self.loot_goal { 1 } else { 2 };
        let target = *targets.min_by_key(weighted_distance)?;
        self.loot_goal = Some(target.id);
        let in_reach = world.nearest_usable(here).is_some_and(|(thing, _)| thing.id == target.id);
        // The bot gives up sooner on loot that it has reached but cannot take, such as a potion when the belt is full.
        let is_stuck = match role(world, &target) {
            Some(Role::Corpse) => in_reach && !has_bag_room(world),
            Some(Role::Offer(_)) => in_reach,
            _ => here.within(target.position, TILE / 2),
        };
        let effort = match is_stuck {
            true => STUCK_EFFORT_TICKS,
            false => {
                (here.within(target.position, NEAR_DISTANCE) || self.ticks.is_multiple_of(FAR_EFFORT_INTERVAL)).into()
            }
        };
        *self.ticks_on_target.entry(target.id).or_default() += effort;
        if in_reach {
            return Some(self.tap(Controls::USE));
        }
        if role(world, &target) == Some(&Role::CrackedWall) && here.within(target.position, WALL_REACH) {
            return Some(Controls::towards(here.angle_to(target.position)) | Controls::ATTACK);
        }
        let step = self.navigator.step_towards(here, target.position, world);
        // It also gives up sooner on unreachable loot, such as a chest behind the vault's gate.
        *self.ticks_on_target.entry(target.id).or_default() += if step.is_none() { TICK_RATE / 4 } else { 0 };
        step
    }

    /// Returns whether the bot wants an item of this rarity: the bag has room for it, or holds something poorer.
    fn wants_item(&self, rarity: Rarity, world: &Replica) -> bool {
        Some(rarity) > self.dropped_rarity
            && (has_bag_room(world) || world.loadout().bag.iter().any(|it| it.rarity < rarity))
    }

    pub(super) fn can_take(&self, target: &Thing, world: &Replica, run: &RunStatus) -> bool {
        let here = world.body().position;
        let is_safe = stage(world) < CollapseSchedule::CAVE_INS || here.within(target.position, COLLAPSE_LOOT_RANGE);
        is_safe
            && match role(world, target) {
                Some(&Role::Loot(rarity)) => self.wants_item(rarity, world),
                Some(&Role::SealedChest { stage: opens_in }) => stage(world) >= opens_in,
                Some(&Role::Offer(terms)) => is_worth_its_price(terms, run),
                Some(Role::Gate) => run.has_key,
                _ => true,
            }
    }
}

pub(super) fn has_bag_room(world: &Replica) -> bool {
    world.loadout().bag.len() < world.loadout().bag_size.into()
}

/// Returns whether the bot can afford an offer, and is healthy enough for it, or hurt enough if it heals.
fn is_worth_its_price(terms: OfferTerms, run: &RunStatus) -> bool {
    let health_percent = 100 * u32::from(run.health.current) / u32::from(run.health.max.max(1));
    let is_risky = terms.is_dangerous || terms.health_percent > 0;
    run.crux >= terms.crux
        && (!is_risky || health_percent >= 80 && run.potions.current > 0)
        && (!terms.heals || health_percent < 60 || terms.crux > 0 && run.potions.current < run.potions.max)
}
