//! One level of a dungeon: its terrain, and everything on it except the heroes.

pub(super) mod cave_ins;
pub(super) mod corpse;
pub(super) mod doors;
mod enemies;
pub(crate) mod exits;
pub(super) mod floor_plan;
pub(super) mod hazards;
mod kegs;
pub(crate) mod loot;
pub(super) mod offers;
pub(super) mod props;
pub(super) mod spawning;
mod splitting;
pub(super) mod telegraphs;
pub(crate) mod visual_effects;

use std::sync::Arc;

use protocol::{Angle, Blocker, NoticeKind, Point, TILE, Terrain, Thing, Zone, move_and_slide};

use self::cave_ins::CaveIns;
use self::doors::Doors;
use self::exits::{Exit, stairs_archetype};
use self::floor_plan::FloorPlan;
use self::hazards::Hazards;
use self::loot::LevelLoot;
use self::offers::{LockIn, Offer};
use self::props::Props;
use self::visual_effects::VisualEffects;
use super::enemy::Enemy;
use super::enemy::flow_field::FlowField;
use super::world::{LevelTuning, Rules, SimContext, digest_fields};
use crate::content::EnemyDef;
use crate::mode::Seat;

/// The distance within which a large enemy can block a hero's next step, in world units.
const BLOCKER_RANGE: i32 = 3 * TILE;
const SPARE_ENEMIES: usize = 8;
/// How far from their spawn point heroes stand, in world units.
const SPAWN_CIRCLE_RADIUS: i32 = TILE * 3 / 4;
/// The [`Angle`] around the spawn point from one seat to the next, in 256ths of a turn.
const SPAWN_ANGLE_STEP: u8 = 37;

/// A message for the heroes in range of `at`.
pub(crate) struct Announcement {
    pub at: Point,
    pub text: String,
    pub kind: NoticeKind,
}

pub(crate) struct Level {
    pub zone: Arc<Zone>,
    pub terrain: Arc<Terrain>,
    /// The spawn points, indexed by team. There is only one if all teams share a spawn room.
    pub spawns: Vec<Point>,
    /// The centre of the room nearest the middle of the map.
    pub centre: Point,
    pub plan: FloorPlan,
    pub tuning: LevelTuning,
    /// The biome's enemies, each with its spawn weight.
    pub spawn_table: Vec<(Arc<EnemyDef>, u16)>,
    /// The terrain code of a tile that has caved in.
    pub rubble_code: u8,
    pub exits: Vec<Exit>,
    pub stairs: Option<Thing>,
    pub enemies: Vec<Enemy>,
    pub loot: LevelLoot,
    pub props: Props,
    pub doors: Doors,
    pub offers: Vec<Offer>,
    pub lock_ins: Vec<LockIn>,
    /// The level's cave-ins, once they have begun.
    pub cave_ins: Option<CaveIns>,
    pub hazards: Hazards,
    pub visuals: VisualEffects,
    /// The announcements made on this tick.
    pub announcements: Vec<Announcement>,
    flow_field: FlowField,
}

digest_fields!(Level {
    terrain, spawns, centre, exits, stairs, enemies, loot, props, doors, offers, lock_ins, cave_ins, hazards,
} except { zone, plan, tuning, spawn_table, rubble_code, visuals, announcements, flow_field });

impl Level {
    /// Creates a level with nothing on it.
    pub fn new(zone: Zone, terrain: Terrain, plan: FloorPlan, tuning: LevelTuning) -> Self {
        let terrain = Arc::new(terrain);
        Self {
            zone: Arc::new(zone),
            terrain: terrain.clone(),
            spawns: Vec::new(),
            centre: Point::default(),
            plan,
            tuning,
            spawn_table: Vec::new(),
            rubble_code: 0,
            exits: Vec::new(),
            stairs: None,
            enemies: Vec::new(),
            loot: LevelLoot::new(tuning.riches),
            props: Props::default(),
            doors: Doors::default(),
            offers: Vec::new(),
            lock_ins: Vec::new(),
            cave_ins: None,
            hazards: Hazards::default(),
            visuals: VisualEffects::default(),
            announcements: Vec::new(),
            flow_field: FlowField::new(terrain),
        }
    }

    /// Spawns the stairs, if there are any, at the first position, and an exit at each of the rest.
    pub fn add_stairs_and_exits(&mut self, positions: Vec<Point>, rules: &Rules, sim: &mut SimContext) {
        let mut positions = positions.into_iter();
        if self.zone.depth + 1 < rules.ruleset.levels
            && let Some(at) = positions.next()
        {
            let detail =
                if rules.deep_level.is_some() { "Richer and harder, on the same clock. No way back." } else { "" };
            self.stairs = Some(sim.spawn(stairs_archetype(detail), at));
        }
        self.exits.extend(positions.map(|at| Exit::new(at, sim)));
    }

    /// Returns where a hero arrives on this level. Seat 0 stands on its team's spawn point, and every other seat on a
    /// circle around its team's.
    pub fn spawn_position(&self, team: u8, seat: Seat) -> Point {
        let spawn = self.spawns[usize::from(team) % self.spawns.len()];
        if seat == Seat(0) {
            return spawn;
        }
        move_and_slide(&self.terrain, spawn, Angle(seat.0.wrapping_mul(SPAWN_ANGLE_STEP)).vector(SPAWN_CIRCLE_RADIUS))
    }

    /// Returns whether `spot` is within `range` of `eye` and in its line of sight.
    pub fn is_in_view(&self, eye: Point, spot: Point, range: i32) -> bool {
        eye.within(spot, range) && self.terrain.in_sight(eye.tile(), spot.tile())
    }

    /// Returns the level's boss, alive or dead.
    pub fn boss(&self) -> Option<&Enemy> {
        self.enemies.iter().find(|enemy| enemy.kind.is_boss())
    }

    /// Returns the large enemies near `hero`, where they were on `tick`.
    pub fn blockers(&self, hero: Point, tick: u32, now: u32) -> impl Iterator<Item = Blocker> {
        let near = self.enemies.iter().filter(move |enemy| hero.within(enemy.thing.position, BLOCKER_RANGE));
        near.filter(|enemy| enemy.is_alive() && !enemy.is_hiding())
            .filter(move |enemy| !enemy.was_underground(tick, now))
            .filter_map(move |enemy| Blocker::of_enemy(enemy.position_at(tick, now), enemy.kind.radius.0))
    }

    /// Returns the tier of a chest whose own tier is `tier`, with the level's luck. Luck never raises a chest to the
    /// tier of the boss's.
    pub fn lucky_tier(&self, tier: u8) -> u8 {
        tier.saturating_add(self.tuning.luck).min(loot::BOSS_CHEST_TIER - 1).max(tier)
    }

    /// Returns `at`, or if that is under rubble, the first open ground on the way from there to the last exit.
    pub fn clear_of_rubble(&self, at: Point) -> Point {
        let is_buried = |tile| self.terrain.code(tile) == self.rubble_code;
        let cave_ins = self.cave_ins.as_ref().filter(|_| is_buried(at.tile()));
        let open = cave_ins.and_then(|it| it.escape_route(at.tile()).find(|&tile| !self.terrain.kind(tile).solid));
        open.map_or(at, |tile| tile.centre())
    }

    pub fn open_exits(&mut self, sim: &mut SimContext) {
        for exit in &mut self.exits {
            exit.wake(sim);
        }
    }

    pub fn end_tick(&mut self, now: u32) {
        self.enemies.retain(|enemy| !enemy.should_despawn(now));
        // Enemies are large, and a vector's doubling would leave half of this one empty.
        if self.enemies.capacity() > self.enemies.len() + 2 * SPARE_ENEMIES {
            self.enemies.shrink_to(self.enemies.len() + SPARE_ENEMIES);
        }
        for enemy in &mut self.enemies {
            enemy.end_tick(now);
        }
        self.hazards.expire(now);
        self.visuals.expire(now);
        self.announcements.clear();
    }

    /// Returns the level's things as `seat` sees them from `viewpoint`.
    pub fn things(&self, seat: Seat, viewpoint: Point, now: u32) -> impl Iterator<Item = Thing> {
        let exits = self.exits.iter().map(|exit| exit.thing).chain(self.stairs);
        let fixed = exits
            .chain(self.props.things(seat))
            .chain(self.doors.things())
            .chain(self.offers.iter().map(move |offer| offer.thing_for(seat)));
        let is_unburied = move |thing: &Thing| {
            self.cave_ins.is_none() || self.terrain.code(thing.position.tile()) != self.rubble_code
        };
        fixed
            .chain(self.loot.things())
            .filter(is_unburied)
            .chain(self.enemies.iter().map(|enemy| enemy.thing))
            .chain(self.hazards.things(now))
            .chain(self.visuals.things(now))
            .chain(self.cave_ins.iter().flat_map(move |cave_ins| cave_ins.things(viewpoint, &self.terrain)))
    }
}
