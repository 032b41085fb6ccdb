//! Enemy AI: the state machine for aggro, wandering, chasing and choosing an attack.

use protocol::{Angle, PIXEL, Point, Pose, TILE, Terrain};

use super::context::{AiAction, AiContext, Perception};
use super::{AiState, Enemy, attacks};
use crate::content::{AttackDef, Stance, StatusKind, TICK_RATE};
use crate::core::entities::set_pose;
use crate::modes::dungeon::level::visual_effects::Fx;

/// The distance at which an enemy notices a hero, in world units. It is less than half the screen's height, so that an
/// enemy does not start an attack from off screen. A damaged boss uses `BOSS_AGGRO_RANGE` instead.
pub(crate) const AGGRO_RANGE: i32 = 7 * TILE;
/// A damaged boss's aggro range, in world units. It is longer than any hero's attack, so that the boss cannot be
/// attacked safely from its doorway.
const BOSS_AGGRO_RANGE: i32 = 11 * TILE;
const AMBUSH_RANGE: i32 = 30 * PIXEL;
const CHASE_TIMEOUT_TICKS: u32 = 5 * TICK_RATE;
/// How long a boss roars as a phase begins.
const ROAR_TICKS: u32 = TICK_RATE;
/// An idle enemy walks for the first `WANDER_WALK_TICKS` of each cycle.
const WANDER_CYCLE_TICKS: u32 = 128;
const WANDER_WALK_TICKS: u32 = 24;
/// An enemy's wander cycle is offset by this times its id, so that a pack does not move together.
const WANDER_OFFSET_TICKS: u32 = 37;
/// The [`Angle`] by which an idle enemy's direction turns from one wander cycle to the next, in 256ths of a turn.
const WANDER_TURN: u32 = 97;
const WANDER_SPEED_PERCENT: u32 = 50;
/// The [`Angle`] by which a `Stance::HitAndRun` enemy veers to each side as it approaches, in 256ths of a turn.
const WEAVE_ANGLE: i32 = 28;
/// How long a `Stance::HitAndRun` enemy veers to one side before it switches.
const WEAVE_TICKS: u32 = 8;

/// Runs one tick of an enemy's AI. Returns any action that the level must apply: a summon, a heal, a ward or an
/// announcement.
pub(crate) fn update_ai(ctx: &mut AiContext) -> Option<AiAction> {
    let AiContext { enemy, perception, visuals, sim, .. } = ctx;
    let now = sim.now;
    let here = enemy.thing.position;
    // Most enemies in range are idle or dead, and need nothing of their attacks.
    match enemy.state {
        AiState::Dead => return None,
        AiState::Idle if !sees_target(enemy, perception) => {
            if !enemy.route.is_empty() {
                follow_route(enemy, perception.terrain, now);
            } else if enemy.kind.stance != Stance::Rooted {
                wander(enemy, perception.terrain, now);
            }
            return None;
        }
        _ => {}
    }
    let kind = enemy.kind.clone();
    if let Some(phase) = kind.phases.get(usize::from(enemy.phase))
        && enemy.health * 100 <= enemy.max_health * i32::from(phase.health_percent)
        && matches!(enemy.state, AiState::Chasing { .. })
    {
        enemy.phase += 1;
        enemy.attack_index = u8::MAX;
        enemy.state = AiState::Recovering { until: now + ROAR_TICKS };
        set_pose(&mut enemy.thing, Pose::Ability, now);
        return Some(AiAction::Announce(phase.announcement.clone()));
    }
    let rotation = enemy.attacks(&kind);
    let attack = &rotation[usize::from(enemy.attack_index) % rotation.len()];
    match enemy.state {
        AiState::Hiding(_) if here.within(perception.target, AMBUSH_RANGE) && sees_target(enemy, perception) => {
            enemy.reveal();
            visuals.spawn_effect(Fx::new("fx.dust", "ambush"), here, sim);
        }
        AiState::Idle => {
            // A random delay stops a whole pack from attacking on the same tick.
            enemy.attack_ready_at = now + sim.ai_rng.below(TICK_RATE / 2);
            enemy.alert();
        }
        AiState::Chasing { unseen_ticks } => {
            if let Some(attack) = chase(enemy, rotation, unseen_ticks, perception, now) {
                attacks::wind_up(ctx, attack);
            }
        }
        AiState::WindingUp { until, angle, ref mut spots } if now >= until => {
            let spots = std::mem::take(spots);
            return attacks::execute(ctx, attack, angle, &spots);
        }
        AiState::Charging { until, angle, speed } => attacks::continue_charge(ctx, attack, until, angle.vector(speed)),
        AiState::Leaping { until, to } => attacks::continue_leap(ctx, attack, until, to),
        AiState::Burrowing { until, speed } => attacks::continue_burrow(ctx, attack, until, speed),
        AiState::Surfacing { until } if now >= until => attacks::erupt(ctx, attack),
        AiState::Sweeping { until } if now > until => attacks::end_sweep(ctx, attack),
        AiState::Staggered { until, knockback } if now <= until => enemy.move_by(knockback, perception.terrain),
        AiState::Staggered { .. } if !enemy.statuses.has(StatusKind::Stun, now) => {
            enemy.state = AiState::Chasing { unseen_ticks: 0 }
        }
        AiState::Recovering { until } if now >= until => enemy.state = AiState::Chasing { unseen_ticks: 0 },
        AiState::Hiding(_)
        | AiState::WindingUp { .. }
        | AiState::Surfacing { .. }
        | AiState::Sweeping { .. }
        | AiState::Staggered { .. }
        | AiState::Recovering { .. }
        | AiState::Dead => {}
    }
    None
}

/// Returns whether an enemy is idle, hiding or dead, with all of `heroes` outside its aggro range.
pub(crate) fn is_unaware(enemy: &Enemy, heroes: &[Point]) -> bool {
    matches!(enemy.state, AiState::Idle | AiState::Hiding(_) | AiState::Dead)
        && !heroes.iter().any(|&hero| is_in_aggro_range(enemy, hero))
}

fn sees_target(enemy: &Enemy, perception: &Perception) -> bool {
    is_in_aggro_range(enemy, perception.target)
        && perception.terrain.in_sight(enemy.thing.position.tile(), perception.target.tile())
}

fn is_in_aggro_range(enemy: &Enemy, spot: Point) -> bool {
    let is_provoked = enemy.health < enemy.max_health && enemy.kind.is_boss();
    enemy.thing.position.within(spot, if is_provoked { BOSS_AGGRO_RANGE } else { AGGRO_RANGE })
}

/// Walks an idle enemy one step along its route, or stands it still if it has none.
pub(crate) fn follow_route(enemy: &mut Enemy, terrain: &Terrain, now: u32) {
    let here = enemy.thing.position;
    enemy.route.pop_if(|next| here.within(next.centre(), TILE / 2));
    match enemy.route.last() {
        Some(next) => {
            enemy.walk(here.angle_to(next.centre()), 100, terrain, now);
            enemy.home = enemy.thing.position;
        }
        None => set_pose(&mut enemy.thing, Pose::Idle, now),
    }
}

/// Walks an idle enemy around its home position, or back to it. The timing comes from its id, so no random numbers are
/// drawn.
fn wander(enemy: &mut Enemy, terrain: &Terrain, now: u32) {
    let cycle_tick = now + u32::from(enemy.thing.id.0) * WANDER_OFFSET_TICKS;
    let here = enemy.thing.position;
    if cycle_tick % WANDER_CYCLE_TICKS >= WANDER_WALK_TICKS {
        set_pose(&mut enemy.thing, Pose::Idle, now);
    } else if enemy.thing.pose == Pose::Walk {
        enemy.walk(enemy.thing.angle, WANDER_SPEED_PERCENT, terrain, now);
    } else {
        let direction = if here.within(enemy.home, TILE) {
            Angle((cycle_tick / WANDER_CYCLE_TICKS * WANDER_TURN) as u8)
        } else {
            here.angle_to(enemy.home)
        };
        enemy.walk(direction, WANDER_SPEED_PERCENT, terrain, now);
    }
}

/// Runs one tick of a chase. Returns the next useful attack in the enemy's rotation, if it is ready to use one.
/// Otherwise the enemy moves, waits, or gives up on a target that it has lost.
fn chase<'a>(
    enemy: &mut Enemy,
    rotation: &'a [AttackDef],
    unseen_ticks: u32,
    perception: &Perception,
    now: u32,
) -> Option<&'a AttackDef> {
    let here = enemy.thing.position;
    let in_sight = sees_target(enemy, perception);
    if !in_sight && (unseen_ticks >= CHASE_TIMEOUT_TICKS || perception.flow_field.distance(here.tile()).is_none()) {
        enemy.state = AiState::Idle;
        return None;
    }
    enemy.state = AiState::Chasing { unseen_ticks: if in_sight { 0 } else { unseen_ticks + 1 } };
    let mut attack_order =
        (0..rotation.len()).map(|later| (usize::from(enemy.attack_index.wrapping_add(1)) + later) % rotation.len());
    if in_sight
        && now >= enemy.attack_ready_at
        && let Some(attack_index) =
            attack_order.find(|&attack_index| attacks::is_useful(&rotation[attack_index], enemy, perception))
    {
        enemy.attack_index = attack_index as u8;
        return Some(&rotation[attack_index]);
    }

    let towards = here.angle_to(perception.target);
    let range = rotation.iter().map(|attack| attack.range.0).min().unwrap_or(0);
    let approach = || perception.approach_angle(here);
    let direction = match enemy.kind.stance {
        Stance::Rooted => None,
        Stance::KeepDistance if in_sight && here.within(perception.target, range / 2) => Some(towards.turned(128)),
        Stance::HitAndRun if in_sight && now < enemy.attack_ready_at => Some(towards.turned(90)),
        Stance::HitAndRun => {
            Some(approach().turned(if (now / WEAVE_TICKS + u32::from(enemy.thing.id.0)).is_multiple_of(2) {
                WEAVE_ANGLE
            } else {
                -WEAVE_ANGLE
            }))
        }
        _ if in_sight && here.within(perception.target, range) => None,
        _ => Some(approach()),
    };
    match direction {
        Some(direction) => enemy.walk(direction, 100, perception.terrain, now),
        None => {
            enemy.thing.angle = towards.snapped();
            set_pose(&mut enemy.thing, Pose::Idle, now);
        }
    }
    None
}
