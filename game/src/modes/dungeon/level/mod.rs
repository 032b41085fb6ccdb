//! One level of a dungeon: its terrain, and everything on it except the heroes.

pub(super) mod corpse;
mod enemies;
pub(super) mod hazards;
pub(crate) mod loot;
pub(super) mod props;
pub(super) mod telegraphs;
pub(crate) mod visual_effects;

use std::sync::Arc;

use protocol::{
    Angle, Archetype, Glow, NoticeKind, Point, Role, TILE, Terrain, Thing, UsePrompt, Zone, move_and_slide,
};

use self::hazards::Hazards;
use self::loot::LevelLoot;
use self::props::Props;
use self::visual_effects::VisualEffects;
use super::enemy::Enemy;
use super::enemy::flow_field::FlowField;
use super::world::{SimContext, digest_fields};
use crate::mode::Seat;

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
    pub exits: Vec<Thing>,
    pub stairs: Option<Thing>,
    pub enemies: Vec<Enemy>,
    pub loot: LevelLoot,
    pub props: Props,
    pub hazards: Hazards,
    pub visuals: VisualEffects,
    /// The announcements made on this tick.
    pub announcements: Vec<Announcement>,
    flow_field: FlowField,
}

digest_fields!(Level {
    terrain, spawns, centre, exits, stairs, enemies, loot, props, hazards,
} except { zone, visuals, announcements, flow_field });

impl Level {
    pub fn new(zone: Zone, terrain: Terrain, spawns: Vec<Point>, centre: Point) -> Self {
        let terrain = Arc::new(terrain);
        Self {
            zone: Arc::new(zone),
            terrain: terrain.clone(),
            spawns,
            centre,
            exits: Vec::new(),
            stairs: None,
            enemies: Vec::new(),
            loot: LevelLoot::default(),
            props: Props::default(),
            hazards: Hazards::default(),
            visuals: VisualEffects::default(),
            announcements: Vec::new(),
            flow_field: FlowField::new(terrain, Vec::new()),
        }
    }

    /// Spawns the stairs, if there are any, at the first position, and an exit at each of the rest.
    pub fn add_stairs_and_exits(
        &mut self,
        mut positions: impl Iterator<Item = Point>,
        has_stairs: bool,
        sim: &mut SimContext,
    ) {
        if has_stairs && let Some(at) = positions.next() {
            self.stairs = Some(sim.spawn(stairs_archetype(), at));
        }
        for at in positions {
            self.exits.push(sim.spawn(exit_archetype(false), at));
        }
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

    pub fn open_exits(&mut self, sim: &mut SimContext) {
        let archetype = sim.archetypes.intern(exit_archetype(true));
        for exit in &mut self.exits {
            exit.archetype = archetype;
            exit.pose_tick = sim.now;
        }
    }

    pub fn end_tick(&mut self, now: u32) {
        self.enemies.retain(|enemy| !enemy.should_despawn(now));
        for enemy in &mut self.enemies {
            enemy.end_tick(now);
        }
        self.hazards.expire(now);
        self.visuals.expire(now);
        self.announcements.clear();
    }

    /// Returns the level's things as `seat` sees them.
    pub fn things(&self, seat: Seat, now: u32) -> impl Iterator<Item = Thing> {
        let exits = self.exits.iter().chain(&self.stairs).copied();
        let enemies = self.enemies.iter().map(|enemy| enemy.thing);
        exits
            .chain(enemies)
            .chain(self.loot.things())
            .chain(self.props.things(seat))
            .chain(self.hazards.things(now))
            .chain(self.visuals.things(now))
    }
}

fn exit_archetype(open: bool) -> Archetype {
    let colour = if open { [40, 130, 160] } else { [20, 44, 64] };
    Archetype {
        name: "Exit".into(),
        glow: Some(Glow { colour, radius: if open { 5 } else { 3 }, flicker: false }),
        ..Archetype::new(if open { "exit.open" } else { "exit.closed" }, Role::Exit)
    }
}

fn stairs_archetype() -> Archetype {
    Archetype {
        name: "Stairs".into(),
        prompt: Some(UsePrompt::activate("Descend")),
        ..Archetype::new("stairs", Role::Stairs)
    }
}
