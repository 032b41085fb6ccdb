//! Enemy AI: the state machine for aggro, wandering, chasing and choosing an attack.

use protocol::{Angle, PIXEL, Point, Pose, TILE, Terrain};

use super::attack::{AiAction, AttackContext};
use super::flow_field::FlowField;
use super::{AiState, Enemy};
use crate::content::{AttackDef, AttackKind, Stance, StatusKind, TICK_RATE};
use crate::core::entities::set_pose;
use crate::modes::dungeon::level::hazards::Hazards;
use crate::modes::dungeon::setup::SimContext;

/// The aggro range is less than half the screen's height, so that no enemy attacks from off screen.
pub(crate) const AGGRO_RANGE: i32 = 7 * TILE;
/// A damaged boss's aggro range is longer than any hero's attack, so that it cannot be worn down from its door.
const BOSS_AGGRO_RANGE: i32 = 11 * TILE;
const AMBUSH_RANGE: i32 = 30 * PIXEL;
const CHASE_TIMEOUT_TICKS: u32 = 5 * TICK_RATE;
/// How long a boss roars as a phase begins.
const ROAR_TICKS: u32 = TICK_RATE;

/// What an enemy knows about the world on one tick.
pub(crate) struct Perception<'a> {
    pub terrain: &'a Terrain,
    /// The walking distance to the nearest hero, up to the maximum length of a chase.
    pub flow_field: &'a FlowField,
    /// The position of the nearest hero in line of sight, or else of the nearest hero.
    pub target: Point,
    /// The other enemies: those before this one in the level's list, and those after it.
    pub allies: [&'a [Enemy]; 2],
}

impl Perception<'_> {
    pub fn allies(&self) -> impl Iterator<Item = &Enemy> {
        self.allies.iter().copied().flatten().filter(|other| other.is_alive())
    }
}

/// Runs one tick of an enemy's AI. Returns any action that the level must apply: a summon, a heal or an announcement.
pub(crate) fn update_ai(
    enemy: &mut Enemy,
    perception: &Perception,
    hazards: &mut Hazards,
    sim: &mut SimContext,
) -> Option<AiAction> {
    let (now, kind, here) = (sim.now, enemy.kind.clone(), enemy.thing.position);
    let next_phase = kind.phases.get(usize::from(enemy.phase));
    if let Some(phase) = next_phase.filter(|phase| enemy.health * 100 <= enemy.max_health * i32::from(phase.below))
        && matches!(enemy.state, AiState::Chasing { .. })
    {
        (enemy.phase, enemy.attack_index, enemy.state) =
            (enemy.phase + 1, u8::MAX, AiState::Recovering { until: now + ROAR_TICKS });
        set_pose(&mut enemy.thing, Pose::Ability, now);
        return Some(AiAction::Announce(phase.cry.clone()));
    }
    let attacks = enemy.attacks(&kind);
    let attack = &attacks[usize::from(enemy.attack_index) % attacks.len()];
    match enemy.state {
        AiState::Hiding(_) if here.within(perception.target, AMBUSH_RANGE) && sees_target(enemy, perception) => {
            enemy.reveal();
            hazards.spawn_effect("fx.dust", "ambush", here, sim);
        }
        AiState::Idle if sees_target(enemy, perception) => {
            // A random delay stops a whole pack from attacking on the same tick.
            enemy.attack_ready_at = now + sim.ai_rng.below(TICK_RATE / 2);
            enemy.alert();
        }
        AiState::Idle if kind.stance != Stance::Rooted => wander(enemy, perception.terrain, now),
        AiState::Chasing { unseen_ticks } => {
            if let Some(attack) = chase(enemy, attacks, unseen_ticks, perception, now) {
                AttackContext { enemy, attack, perception, hazards, sim }.wind_up();
            }
        }
        AiState::WindingUp { until, angle, ref mut spots } if now >= until => {
            let spots = std::mem::take(spots);
            return AttackContext { enemy, attack, perception, hazards, sim }.execute(angle, &spots);
        }
        AiState::Charging { until, angle, speed } if now <= until => {
            enemy.move_by(angle.vector(speed), perception.terrain)
        }
        AiState::Charging { .. } => AttackContext { enemy, attack, perception, hazards, sim }.end_charge(),
        AiState::Leaping { until, to } if now < until => {
            let (direction, left) = (to - here, (until - now + 1) as i32);
            enemy.thing.position += Point::new(direction.x / left, direction.y / left);
        }
        AiState::Leaping { to, .. } => AttackContext { enemy, attack, perception, hazards, sim }.end_leap(to),
        AiState::Staggered { until, knockback } if now <= until => enemy.move_by(knockback, perception.terrain),
        AiState::Staggered { .. } if !enemy.statuses.has(StatusKind::Stun, now) => {
            enemy.state = AiState::Chasing { unseen_ticks: 0 }
        }
        AiState::Recovering { until } if now >= until => enemy.state = AiState::Chasing { unseen_ticks: 0 },
        _ => {}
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

/// Walks an idle enemy around its home position, or back to it. The timing comes from its id, so no random numbers are
/// drawn.
fn wander(enemy: &mut Enemy, terrain: &Terrain, now: u32) {
    let cycle_tick = now + u32::from(enemy.thing.id.0) * 37;
    let here = enemy.thing.position;
    if cycle_tick % 128 >= 24 {
        set_pose(&mut enemy.thing, Pose::Idle, now);
    } else if enemy.thing.pose == Pose::Walk {
        enemy.walk(enemy.thing.angle, 50, terrain, now);
    } else {
        let direction = if here.within(enemy.home, TILE) {
            Angle((cycle_tick / 128 * 97) as u8)
        } else {
            here.angle_to(enemy.home)
        };
        enemy.walk(direction, 50, terrain, now);
    }
}

/// Moves an enemy by one step, or returns the attack that it is ready to use: the next useful one in its rotation.
fn chase<'a>(
    enemy: &mut Enemy,
    attacks: &'a [AttackDef],
    unseen_ticks: u32,
    perception: &Perception,
    now: u32,
) -> Option<&'a AttackDef> {
    let (here, in_sight) = (enemy.thing.position, sees_target(enemy, perception));
    if !in_sight
        && (unseen_ticks >= CHASE_TIMEOUT_TICKS || perception.flow_field.distances().distance(here.tile()).is_none())
    {
        enemy.state = AiState::Idle;
        return None;
    }
    enemy.state = AiState::Chasing { unseen_ticks: if in_sight { 0 } else { unseen_ticks + 1 } };
    let mut attack_order =
        (0..attacks.len()).map(|later| (usize::from(enemy.attack_index.wrapping_add(1)) + later) % attacks.len());
    if in_sight
        && now >= enemy.attack_ready_at
        && let Some(attack_index) =
            attack_order.find(|&attack_index| is_attack_useful(&attacks[attack_index], enemy, perception))
    {
        enemy.attack_index = attack_index as u8;
        return Some(&attacks[attack_index]);
    }

    let towards = here.angle_to(perception.target);
    let range = attacks.iter().map(|attack| attack.range.0).min().unwrap_or(0);
    // The flow field is expensive to compute, so only an enemy that is far from its target asks for it.
    let approach = || {
        let next = (!here.within(perception.target, TILE * 3 / 2))
            .then(|| perception.flow_field.distances().next_step(here.tile()));
        next.flatten().map_or(towards, |next| here.angle_to(next.centre()))
    };
    let direction = match enemy.kind.stance {
        Stance::Rooted => None,
        Stance::Shy if in_sight && here.within(perception.target, range / 2) => Some(towards.turned(128)),
        Stance::Flighty if in_sight && now < enemy.attack_ready_at => Some(towards.turned(90)),
        Stance::Flighty => {
            Some(approach().turned(if (now / 8 + u32::from(enemy.thing.id.0)).is_multiple_of(2) { 28 } else { -28 }))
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

fn is_attack_useful(attack: &AttackDef, enemy: &Enemy, perception: &Perception) -> bool {
    let here = enemy.thing.position;
    here.within(perception.target, attack.range.0)
        && match attack.deed {
            AttackKind::Summon { count, .. } => {
                perception.allies().filter(|other| other.summoner == Some(enemy.thing.id)).count() < count.into()
            }
            AttackKind::Mend { .. } => {
                perception.allies().any(|other| super::attack::is_heal_target(other, here, attack.shape.into()))
            }
            _ => true,
        }
}
