//! Hero movement, tile collision and auto-aim. The server and the client's prediction run this same step, so they agree
//! exactly.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::world::controls::Controls;
use crate::world::geometry::{Angle, PIXEL, Point, TILE};
use crate::world::pose::Pose;
use crate::world::terrain::Terrain;

/// Half the side of the square with which a hero or an enemy (an actor) collides with tiles, in world units.
const HITBOX_HALF_SIZE: i32 = 5 * PIXEL;
/// When an actor walks into a corner, it is steered sideways into any gap within this distance, in world units.
const CORNER_ASSIST_RANGE: i32 = 8 * PIXEL;
/// A slowed hero's walking speed, as a percentage of normal.
const SLOWED_PERCENT: i32 = 60;
/// A sprinting hero's walking speed, as a percentage of normal.
const SPRINT_PERCENT: i32 = 140;
/// The speed at which an enemy's hook flies, and at which it pulls a hero back, in world units per tick.
pub const HOOK_SPEED: i32 = 8 * PIXEL;
/// How long after the attack is ready again a combo can still be continued.
const COMBO_WINDOW_TICKS: u8 = 15;
/// The maximum turn that auto-aim makes, in the units of an [`Angle`].
const MAX_AIM_ANGLE: u8 = 64;
/// When auto-aim compares targets, each [`Angle`] unit of turn counts as this many world units of distance.
const AIM_TURN_COST: i32 = 3;

/// A hero's action that lasts several ticks. A move can interrupt any move that comes later in this enum, except that
/// `Attack` cannot interrupt `Finisher`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, VariantArray)]
pub enum Move {
    /// The class's movement skill.
    Skill,
    /// A dodge roll, which grants invulnerability.
    Dodge,
    /// The class's ability.
    Ability,
    /// The weapon's attack.
    Attack,
    /// The last attack of the weapon's combo. It shares the button and the cooldown of `Attack`.
    Finisher,
}

impl Move {
    /// Every move, in the order of [`MoveConfig::moves`].
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    /// Returns the move's animation.
    pub fn pose(self) -> Pose {
        match self {
            Self::Skill => Pose::Skill,
            Self::Dodge => Pose::Dodge,
            Self::Ability => Pose::Ability,
            Self::Attack => Pose::Attack,
            Self::Finisher => Pose::Finisher,
        }
    }

    /// Returns whether the weapon decides this move.
    pub fn is_weapon_attack(self) -> bool {
        self >= Self::Attack
    }

    fn control(self) -> Controls {
        match self {
            Self::Skill => Controls::SKILL,
            Self::Dodge => Controls::DODGE,
            Self::Ability => Controls::ABILITY,
            Self::Attack | Self::Finisher => Controls::ATTACK,
        }
    }

    fn is_dash(self) -> bool {
        self <= Self::Dodge
    }
}

/// The timing and speed of one [`Move`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MoveTuning {
    /// The move's duration, in ticks. 0 disables the move.
    pub ticks: u8,
    /// The time from the move's start until it can start again, in ticks.
    pub cooldown: u16,
    /// The hero's speed during the move, in world units per tick.
    pub speed: u8,
}

/// A hero's movement constants. The server sends them, so balance changes need no new client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MoveConfig {
    /// The walking speed, in world units per tick.
    pub walk_speed: u8,
    /// Each move's duration, cooldown and speed, indexed by [`Move`].
    pub moves: [MoveTuning; Move::ALL.len()],
    /// The number of attacks in a combo, including its finisher. With 0, there is no finisher.
    pub combo_length: u8,
    /// The basic attack's range, in world units.
    pub attack_reach: u16,
    /// The maximum distance at which a thing can be used, in world units.
    pub use_reach: u16,
}

/// A [`Move`] in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ActiveMove {
    /// The move that the hero is making.
    pub kind: Move,
    /// The move's remaining ticks.
    pub ticks_left: u8,
}

/// A hero's movement state, which is the part that the client predicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MoveState {
    /// The position of the hero's feet.
    pub position: Point,
    /// The direction that the hero faces and attacks in.
    pub facing: Angle,
    /// The direction of the current dash (a dodge or a movement skill), or of a hook's pull.
    pub dash_direction: Angle,
    /// The move in progress.
    pub active_move: Option<ActiveMove>,
    /// Ticks until each [`Move`] up to `Attack` is ready.
    pub cooldowns: [u16; 4],
    /// The remaining ticks of slowed walking. Dashes are not slowed.
    pub slow_ticks: u8,
    /// The remaining ticks of stun, during which input is ignored.
    pub stun_ticks: u8,
    /// The remaining ticks of faster walking.
    pub sprint_ticks: u8,
    /// The remaining ticks of being pulled by a hook, during which input is ignored.
    pub pull_ticks: u8,
    /// The number of attacks made so far in the current combo.
    pub combo: u8,
    /// The ticks left in which to continue the combo. They run only while the attack is ready.
    pub combo_ticks: u8,
}

/// A large enemy's body, which a hero cannot walk through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocker {
    position: Point,
    radius: i32,
}

impl Blocker {
    /// The smallest hitbox radius that blocks a hero, in world units.
    const MIN_RADIUS: i32 = 8 * PIXEL;

    /// Returns the blocker for a living enemy whose hitbox has this `radius` in world units, or `None` if the enemy is
    /// small enough to pass.
    pub fn of_enemy(position: Point, radius: i32) -> Option<Self> {
        (radius >= Self::MIN_RADIUS).then(|| Self { position: position.floor_to_pixel(), radius })
    }

    /// Returns where a walk from `from` to `to` ends. It slides round the blocker. A hero who already overlaps the
    /// blocker is not pushed out, but can get no closer.
    fn deflect(self, from: Point, to: Point, terrain: &Terrain) -> Point {
        let nearest = (self.radius + HITBOX_HALF_SIZE).min(self.position.distance(from));
        if self.position.distance(to) >= nearest {
            return to;
        }
        let around = self.position + self.position.angle_to(to).vector(nearest + 1);
        if can_stand_at(terrain, around) { around } else { from }
    }
}

impl MoveState {
    /// Returns an idle state at `position`, facing south.
    pub fn at(position: Point) -> Self {
        Self { position, facing: Angle::SOUTH, ..Self::default() }
    }

    /// Returns the move in progress.
    pub fn current_move(&self) -> Option<Move> {
        self.active_move.map(|active| active.kind)
    }

    /// Returns the animation to show, given whether the last step changed the position.
    pub fn pose(&self, moved: bool) -> Pose {
        if self.pull_ticks > 0 {
            return Pose::Hurt;
        }
        self.current_move().map_or(if moved { Pose::Walk } else { Pose::Idle }, Move::pose)
    }

    /// Starts to pull the hero towards `anchor`, until it is within `gap` world units of it.
    pub fn pull_towards(&mut self, anchor: Point, gap: i32) {
        let length = (self.position.distance(anchor) - gap).max(0);
        self.pull_ticks = u8::try_from((length + HOOK_SPEED - 1) / HOOK_SPEED).unwrap_or(u8::MAX);
        self.dash_direction = self.position.angle_to(anchor);
        self.facing = self.dash_direction.snapped();
    }

    /// Advances one tick with no [`Blocker`] near, and returns the move that started on it.
    pub fn step(&mut self, controls: Controls, config: &MoveConfig, terrain: &Terrain) -> Option<Move> {
        self.step_among(std::iter::empty(), controls, config, terrain)
    }

    /// Advances one tick, and returns the move that started on it. Only a dash passes through `blockers`.
    pub fn step_among(
        &mut self,
        blockers: impl Iterator<Item = Blocker>,
        controls: Controls,
        config: &MoveConfig,
        terrain: &Terrain,
    ) -> Option<Move> {
        if self.pull_ticks > 0 {
            self.count_down();
            self.position = move_and_slide(terrain, self.position, self.dash_direction.vector(HOOK_SPEED));
            return None;
        }
        let controls = if self.stun_ticks > 0 { Controls::NONE } else { controls };
        let walk_percent = match (self.slow_ticks, self.sprint_ticks) {
            (1.., 0) => SLOWED_PERCENT,
            (0, 1..) => SPRINT_PERCENT,
            _ => 100,
        };
        self.count_down();

        let input = controls.direction();
        let pressed = [Move::Skill, Move::Dodge, Move::Ability, Move::Attack].into_iter().find(|&wanted| {
            controls.has(wanted.control())
                && config.moves[wanted as usize].ticks > 0
                && self.cooldowns[wanted as usize] == 0
                && self.current_move().is_none_or(|current| wanted < current.min(Move::Attack))
        });
        let started = pressed.map(|pressed| if pressed == Move::Attack { self.advance_combo(config) } else { pressed });
        if (self.active_move.is_none() || started.is_some()) && !controls.has(Controls::KEEP_FACING) {
            self.facing = input.unwrap_or(self.facing);
        }
        if let Some(started) = started {
            let tuning = config.moves[started as usize];
            self.active_move = Some(ActiveMove { kind: started, ticks_left: tuning.ticks });
            self.cooldowns[started.min(Move::Attack) as usize] = tuning.cooldown;
            self.dash_direction = input.unwrap_or(self.facing);
        }

        let speed = self.current_move().map_or(config.walk_speed, |current| config.moves[current as usize].speed);
        if self.current_move().is_some_and(Move::is_dash) {
            self.position = move_and_slide(terrain, self.position, self.dash_direction.vector(speed.into()));
        } else if let Some(direction) = input {
            let from = self.position;
            let velocity = direction.vector((i32::from(speed) * walk_percent / 100).min(TILE - 1));
            let to = move_and_slide(terrain, from, velocity);
            self.position = blockers.fold(to, |to, blocker| blocker.deflect(from, to, terrain));
        }
        started
    }

    /// Runs every timer down by one tick.
    pub(crate) fn count_down(&mut self) {
        for ticks in [&mut self.slow_ticks, &mut self.stun_ticks, &mut self.sprint_ticks, &mut self.pull_ticks] {
            *ticks = ticks.saturating_sub(1);
        }
        if self.cooldowns[Move::Attack as usize] == 0 {
            self.combo_ticks = self.combo_ticks.saturating_sub(1);
        }
        if self.combo_ticks == 0 {
            self.combo = 0;
        }
        self.cooldowns = self.cooldowns.map(|ticks| ticks.saturating_sub(1));
        self.active_move = self
            .active_move
            .filter(|active| active.ticks_left > 1)
            .map(|active| ActiveMove { ticks_left: active.ticks_left - 1, ..active });
    }

    /// Counts one more attack in the combo, and returns whether it is an ordinary attack or the finisher.
    fn advance_combo(&mut self, config: &MoveConfig) -> Move {
        if config.combo_length == 0 {
            return Move::Attack;
        }
        self.combo_ticks = COMBO_WINDOW_TICKS;
        self.combo = self.combo.saturating_add(1);
        if self.combo < config.combo_length {
            return Move::Attack;
        }
        self.combo = 0;
        Move::Finisher
    }
}

/// Returns where a hero or an enemy at `from` ends up after moving by `by`, sliding along walls and round corners. `by`
/// must be shorter than a tile, because a longer step could pass through a wall.
pub fn move_and_slide(terrain: &Terrain, from: Point, by: Point) -> Point {
    let across = move_along_axis(terrain, from, Point::new(by.x, 0));
    let to = move_along_axis(terrain, across, Point::new(0, by.y));
    if to != from || (by.x == 0) == (by.y == 0) {
        return to;
    }
    let aside = |length: i32| if by.x == 0 { Point::new(length, 0) } else { Point::new(0, length) };
    let gap = (1..=CORNER_ASSIST_RANGE / PIXEL)
        .flat_map(|pixels| [pixels * PIXEL, -pixels * PIXEL])
        .find(|&gap| can_stand_at(terrain, from + aside(gap)) && can_stand_at(terrain, from + aside(gap) + by));
    let step_length = by.x.abs() + by.y.abs();
    gap.map_or(from, |gap| from + aside(gap.clamp(-step_length, step_length)))
}

/// Moves along one axis, stopping flush against any solid tile.
fn move_along_axis(terrain: &Terrain, from: Point, by: Point) -> Point {
    let to = from + by;
    if can_stand_at(terrain, to) {
        return to;
    }
    let flush = |at: i32, step: i32| match step.signum() {
        1 => (at + HITBOX_HALF_SIZE - 1).div_euclid(TILE) * TILE + TILE - HITBOX_HALF_SIZE,
        -1 => (at - HITBOX_HALF_SIZE).div_euclid(TILE) * TILE + HITBOX_HALF_SIZE,
        _ => at,
    };
    Point::new(flush(from.x, by.x), flush(from.y, by.y))
}

/// Returns whether a collision box centred on `feet` overlaps no solid tile.
pub fn can_stand_at(terrain: &Terrain, feet: Point) -> bool {
    let corners = [
        (-HITBOX_HALF_SIZE, -HITBOX_HALF_SIZE),
        (HITBOX_HALF_SIZE - 1, -HITBOX_HALF_SIZE),
        (-HITBOX_HALF_SIZE, HITBOX_HALF_SIZE - 1),
        (HITBOX_HALF_SIZE - 1, HITBOX_HALF_SIZE - 1),
    ];
    corners.into_iter().all(|(x, y)| !terrain.kind((feet + Point::new(x, y)).tile()).solid)
}

/// Returns an attack's direction: towards the best target that is ahead and at most half a tile beyond `reach`, which
/// is in world units, or else the facing direction.
pub fn auto_aim(body: &MoveState, reach: i32, targets: impl Iterator<Item = Point>) -> Angle {
    targets
        .filter(|&target| body.position.within(target, reach + TILE / 2))
        .map(|target| (body.position.angle_to(target), body.position.distance(target)))
        .filter(|(angle, _)| angle.difference(body.facing) <= MAX_AIM_ANGLE)
        .min_by_key(|&(angle, distance)| distance + AIM_TURN_COST * i32::from(angle.difference(body.facing)))
        .map_or(body.facing, |(angle, _)| angle)
}

#[cfg(test)]
pub(crate) mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::world::geometry::Tile;

    pub(crate) const MOVE_CONFIG: MoveConfig = MoveConfig {
        walk_speed: 38,
        moves: [
            MoveTuning { ticks: 9, cooldown: 90, speed: 120 },
            MoveTuning { ticks: 8, cooldown: 20, speed: 75 },
            MoveTuning { ticks: 9, cooldown: 90, speed: 0 },
            MoveTuning { ticks: 8, cooldown: 12, speed: 20 },
            MoveTuning { ticks: 10, cooldown: 18, speed: 10 },
        ],
        combo_length: 3,
        attack_reach: 400,
        use_reach: 400,
    };

    pub(crate) fn hall() -> Terrain {
        Terrain::from_ascii(&["#########", "#...#...#", "#.......#", "#...#.#.#", "#########"])
    }

    #[test]
    fn walking_into_a_doorpost_slides_through_the_door() {
        let mut body = MoveState::at(Tile::new(2, 2).centre() + Point::new(0, -7 * PIXEL));
        for _ in 0..60 {
            body.step(Controls::EAST, &MOVE_CONFIG, &hall());
        }
        assert_eq!(body.position.tile(), Tile::new(7, 2));
    }

    #[test]
    fn a_dodge_cuts_an_attack_short_but_not_the_other_way_round() {
        let mut body = MoveState::at(Tile::new(2, 2).centre());
        let inputs = [Controls::ATTACK, Controls::DODGE, Controls::ABILITY, Controls::SKILL, Controls::SKILL];
        let started = inputs.map(|controls| body.step(controls, &MOVE_CONFIG, &hall()));
        assert_eq!(started, [Some(Move::Attack), Some(Move::Dodge), None, Some(Move::Skill), None]);
    }

    #[test]
    fn every_third_attack_is_a_finisher_unless_the_hero_pauses() {
        use Move::{Attack, Finisher};
        let attacks = |period: u32| {
            let mut body = MoveState::at(Tile::new(2, 2).centre());
            let controls = |tick: u32| if tick.is_multiple_of(period) { Controls::ATTACK } else { Controls::NONE };
            (0..).filter_map(|tick| body.step(controls(tick), &MOVE_CONFIG, &hall())).take(4).collect::<Vec<_>>()
        };
        assert_eq!(attacks(1), [Attack, Attack, Finisher, Attack]);
        assert_eq!(attacks(24), [Attack, Attack, Finisher, Attack]);
        assert_eq!(attacks(30), [Attack; 4]);
    }

    #[test]
    fn a_large_enemy_blocks_a_doorway_to_a_walk_but_not_to_a_dodge() {
        let passes = |radius, controls| {
            let mut body = MoveState::at(Tile::new(2, 2).centre());
            for _ in 0..60 {
                let blocker = Blocker::of_enemy(Tile::new(4, 2).centre(), radius);
                body.step_among(blocker.into_iter(), controls | Controls::EAST, &MOVE_CONFIG, &hall());
            }
            body.position.tile().x > 4
        };
        assert!(!passes(8 * PIXEL, Controls::NONE));
        assert!(passes(8 * PIXEL, Controls::DODGE) && passes(7 * PIXEL, Controls::NONE));
    }

    #[test]
    fn keeping_the_facing_walks_backwards() {
        let start = Tile::new(2, 2).centre();
        let mut body = MoveState::at(start);
        body.step(Controls::NORTH | Controls::KEEP_FACING, &MOVE_CONFIG, &hall());
        assert_eq!((body.facing, body.position), (Angle::SOUTH, start + Point::new(0, -38)));
    }

    #[test]
    fn a_stun_and_a_slow_wear_off() {
        let start = Tile::new(2, 2).centre();
        let mut body = MoveState { stun_ticks: 2, slow_ticks: 3, ..MoveState::at(start) };
        let travelled = [(); 4].map(|()| {
            body.step(Controls::EAST, &MOVE_CONFIG, &hall());
            body.position.x - start.x
        });
        assert_eq!(travelled, [0, 0, 22, 60]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn no_buttons_put_a_hero_in_a_wall(presses in prop::collection::vec((0..1u16 << 9, 1..12), 1..40)) {
            let terrain = hall();
            let mut body = MoveState::at(Tile::new(2, 2).centre());
            for (controls, ticks) in presses {
                for _ in 0..ticks {
                    let before = body.position;
                    body.step(Controls(controls), &MOVE_CONFIG, &terrain);
                    prop_assert!(can_stand_at(&terrain, body.position));
                    prop_assert!(before.within(body.position, 121));
                }
            }
        }
    }
}
