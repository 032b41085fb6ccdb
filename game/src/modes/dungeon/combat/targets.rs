//! Hit detection: what a hero can hit, at the positions where its player's screen shows them.

use protocol::{Angle, PIXEL, Point, Pose, Shape, ThingId};

use super::context::CombatContext;
use crate::modes::dungeon::enemy::Enemy;

/// A hero's hitbox for attacks by rivals, which is as wide as the sprite.
const RIVAL_HITBOX_RADIUS: i32 = 5 * PIXEL;
const BREAKABLE_HITBOX_RADIUS: i32 = 5 * PIXEL;
/// The margin added to a target's radius, because its position on the screen is rounded.
const HITBOX_TOLERANCE: i32 = 2 * PIXEL;

/// The kind of a target, with its index in the context's rivals, or in the level's list of that kind.
#[derive(Clone, Copy)]
pub(super) enum TargetKind {
    Enemy(usize),
    Rival(usize),
    Breakable(usize),
    Keg(usize),
    CrackedWall(usize),
}

/// Something that can be hit, at the position where the attacker's screen shows it.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub kind: TargetKind,
    pub id: ThingId,
    pub position: Point,
    radius: i32,
    /// Whether auto-aim can choose this target. It never chooses a disguised enemy, a teammate or a breakable.
    pub is_aim_target: bool,
}

impl CombatContext<'_> {
    /// Returns everything that the hero can hit, with enemies and rivals rewound to its client tick. A rival who had
    /// i-frames on that tick is left out, and so is an enemy that was under the floor.
    pub(super) fn targets(&self) -> impl Iterator<Item = Target> {
        let client_tick = self.hero.client_tick;
        let now = self.sim.now;
        let enemies = self
            .level
            .enemies
            .iter()
            .enumerate()
            .filter(move |(_, enemy)| enemy.health > 0 && !enemy.was_underground(client_tick, now));
        let enemies = enemies.map(move |(index, enemy)| Target {
            kind: TargetKind::Enemy(index),
            id: enemy.thing.id,
            position: enemy.position_at(client_tick, now),
            radius: enemy.kind.radius.0,
            is_aim_target: !enemy.is_hiding(),
        });
        let rivals = self.rivals.iter().enumerate().filter_map(move |(index, rival)| {
            let kind = TargetKind::Rival(index);
            let position = rival.hittable_position(client_tick, now)?;
            Some(Target {
                kind,
                id: rival.thing.id,
                position,
                radius: RIVAL_HITBOX_RADIUS,
                is_aim_target: rival.team != self.hero.team,
            })
        });
        let props = &self.level.props;
        let breakables = props.breakables.iter().enumerate().map(|(index, it)| (TargetKind::Breakable(index), it));
        let kegs = props.kegs.iter().enumerate().map(|(index, keg)| (TargetKind::Keg(index), &keg.thing));
        let walls = self.level.doors.cracked_walls.iter().enumerate();
        let walls =
            walls.flat_map(|(index, it)| it.halves.iter().map(move |half| (TargetKind::CrackedWall(index), half)));
        let intact = breakables.chain(kegs).chain(walls).filter(|(_, thing)| thing.pose == Pose::Idle);
        enemies.chain(rivals).chain(intact.map(|(kind, thing)| Target {
            kind,
            id: thing.id,
            position: thing.position,
            radius: BREAKABLE_HITBOX_RADIUS,
            is_aim_target: false,
        }))
    }

    /// Returns the positions of the targets that auto-aim can choose from: those in sight of `from`, within `range`.
    pub(super) fn aim_targets(&self, from: Point, range: i32) -> impl Iterator<Item = Point> {
        let positions = self.targets().filter(|target| target.is_aim_target).map(|target| target.position);
        positions.filter(move |&position| self.level.is_in_view(from, position, range))
    }

    /// Returns the targets that a shape at `origin` touches, except those that are `excluded` or behind a wall.
    pub(super) fn targets_in_hitbox(
        &self,
        shape: Shape,
        origin: Point,
        angle: Angle,
        excluded: &[ThingId],
    ) -> Vec<Target> {
        let is_hit = |target: &Target| {
            shape.touches(origin, angle, target.position, target.radius + HITBOX_TOLERANCE)
                && !excluded.contains(&target.id)
                && self.level.terrain.in_sight(origin.tile(), target.position.tile())
        };
        self.targets().filter(is_hit).collect()
    }

    /// Returns the indices of the living enemies above ground that are within `range` of `centre` and in its sight.
    pub(super) fn enemies_near(&self, centre: Point, range: i32) -> Vec<usize> {
        let is_near = |enemy: &Enemy| {
            enemy.health > 0
                && !enemy.is_underground()
                && self.level.is_in_view(centre, enemy.thing.position, range + enemy.kind.radius.0)
        };
        (0..self.level.enemies.len()).filter(|&index| is_near(&self.level.enemies[index])).collect()
    }
}
