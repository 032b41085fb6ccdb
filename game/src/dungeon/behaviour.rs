//! Enemy AI: the state machine for aggro, wandering, chasing and choosing an attack.

use protocol::{Angle, PIXEL, Point, Pose, TILE, Terrain};

use super::assault::{Aid, Assault};
use super::danger::Dangers;
use super::enemy::{Doing, Enemy};
use super::rules::Stage;
use super::scent::Scent;
use crate::cast::hold_pose;
use crate::content::{Ailment, Attack, Deed, Stance, TICK_RATE};

/// The aggro range is less than half the screen's height, so that no enemy attacks from off screen.
pub(super) const EYESIGHT: i32 = 7 * TILE;
/// A damaged boss's aggro range is longer than any hero's attack, so that it cannot be worn down from its door.
const BOSS_EYESIGHT: i32 = 11 * TILE;
const AMBUSH_RANGE: i32 = 30 * PIXEL;
const PATIENCE: u32 = 5 * TICK_RATE;
/// How long a boss roars as a phase begins.
const ROAR_TICKS: u32 = TICK_RATE;

/// What an enemy knows about the world on one tick.
pub(super) struct Senses<'a> {
    pub terrain: &'a Terrain,
    /// The walking distance to the nearest hero, up to the maximum length of a chase.
    pub scent: &'a Scent,
    /// The position of the nearest hero in line of sight, or else of the nearest hero.
    pub prey: Point,
    /// The other enemies: those before this one in the level's list, and those after it.
    pub kin: [&'a [Enemy]; 2],
}

impl Senses<'_> {
    pub fn kin(&self) -> impl Iterator<Item = &Enemy> {
        self.kin.iter().copied().flatten().filter(|other| other.is_alive())
    }
}

/// Runs one tick of an enemy's AI. Returns any action that the level must apply: a summon, a heal or an announcement.
pub(super) fn think(enemy: &mut Enemy, senses: &Senses, dangers: &mut Dangers, stage: &mut Stage) -> Option<Aid> {
    let (now, species, here) = (stage.now, enemy.species.clone(), enemy.thing.position);
    let next_phase = species.phases.get(usize::from(enemy.phase));
    if let Some(phase) = next_phase.filter(|phase| enemy.health * 100 <= enemy.most_health * i32::from(phase.below))
        && matches!(enemy.doing, Doing::Hunting { .. })
    {
        (enemy.phase, enemy.turn, enemy.doing) =
            (enemy.phase + 1, u8::MAX, Doing::Recovering { until: now + ROAR_TICKS });
        hold_pose(&mut enemy.thing, Pose::Ability, now);
        return Some(Aid::Cry(phase.cry.clone()));
    }
    let attacks = enemy.attacks(&species);
    let attack = &attacks[usize::from(enemy.turn) % attacks.len()];
    match enemy.doing {
        Doing::Hiding(_) if here.within(senses.prey, AMBUSH_RANGE) && sees(enemy, senses) => {
            enemy.reveal();
            dangers.show("fx.dust", "ambush", here, stage);
        }
        Doing::Idling if sees(enemy, senses) => {
            // A random delay stops a whole pack from attacking on the same tick.
            enemy.ready = now + stage.ai.below(TICK_RATE / 2);
            enemy.alert();
        }
        Doing::Idling if species.stance != Stance::Rooted => loiter(enemy, senses.terrain, now),
        Doing::Hunting { lost } => {
            if let Some(attack) = hunt(enemy, attacks, lost, senses, now) {
                Assault { enemy, attack, senses, dangers, stage }.wind_up();
            }
        }
        Doing::WindingUp { until, angle, ref mut spots } if now >= until => {
            let spots = std::mem::take(spots);
            return Assault { enemy, attack, senses, dangers, stage }.strike(angle, &spots);
        }
        Doing::Charging { until, angle, speed } if now <= until => enemy.shove(angle.times(speed), senses.terrain),
        Doing::Charging { .. } => Assault { enemy, attack, senses, dangers, stage }.rest(),
        Doing::Leaping { until, to } if now < until => {
            let (way, left) = (to - here, (until - now + 1) as i32);
            enemy.thing.position += Point::new(way.x / left, way.y / left);
        }
        Doing::Leaping { to, .. } => Assault { enemy, attack, senses, dangers, stage }.land(to),
        Doing::Reeling { until, push } if now <= until => enemy.shove(push, senses.terrain),
        Doing::Reeling { .. } if !enemy.ailments.has(Ailment::Stun, now) => enemy.doing = Doing::Hunting { lost: 0 },
        Doing::Recovering { until } if now >= until => enemy.doing = Doing::Hunting { lost: 0 },
        _ => {}
    }
    None
}

/// Returns whether an enemy is idle, hiding or dead, with all of `heroes` outside its aggro range.
pub(super) fn is_oblivious(enemy: &Enemy, heroes: &[Point]) -> bool {
    matches!(enemy.doing, Doing::Idling | Doing::Hiding(_) | Doing::Dead)
        && !heroes.iter().any(|&hero| is_within_eyesight(enemy, hero))
}

fn sees(enemy: &Enemy, senses: &Senses) -> bool {
    is_within_eyesight(enemy, senses.prey) && senses.terrain.in_sight(enemy.thing.position.tile(), senses.prey.tile())
}

fn is_within_eyesight(enemy: &Enemy, spot: Point) -> bool {
    let is_roused = enemy.health < enemy.most_health && enemy.species.is_boss();
    enemy.thing.position.within(spot, if is_roused { BOSS_EYESIGHT } else { EYESIGHT })
}

/// Walks an idle enemy around its home position, or back to it. The timing comes from its id, so no random numbers are
/// drawn.
fn loiter(enemy: &mut Enemy, terrain: &Terrain, now: u32) {
    let beat = now + u32::from(enemy.thing.id.0) * 37;
    let here = enemy.thing.position;
    if beat % 128 >= 24 {
        hold_pose(&mut enemy.thing, Pose::Idle, now);
    } else if enemy.thing.pose == Pose::Walk {
        enemy.walk(enemy.thing.angle, 50, terrain, now);
    } else {
        let way =
            if here.within(enemy.home, TILE) { Angle((beat / 128 * 97) as u8) } else { here.angle_to(enemy.home) };
        enemy.walk(way, 50, terrain, now);
    }
}

/// Moves an enemy by one step, or returns the attack that it is ready to use: the next useful one in its rotation.
fn hunt<'a>(enemy: &mut Enemy, attacks: &'a [Attack], lost: u32, senses: &Senses, now: u32) -> Option<&'a Attack> {
    let (here, in_sight) = (enemy.thing.position, sees(enemy, senses));
    if !in_sight && (lost >= PATIENCE || senses.scent.steps().to(here.tile()).is_none()) {
        enemy.doing = Doing::Idling;
        return None;
    }
    enemy.doing = Doing::Hunting { lost: if in_sight { 0 } else { lost + 1 } };
    let mut turns = (0..attacks.len()).map(|later| (usize::from(enemy.turn.wrapping_add(1)) + later) % attacks.len());
    if in_sight
        && now >= enemy.ready
        && let Some(turn) = turns.find(|&turn| is_apt(&attacks[turn], enemy, senses))
    {
        enemy.turn = turn as u8;
        return Some(&attacks[turn]);
    }

    let towards = here.angle_to(senses.prey);
    let range = attacks.iter().map(|attack| attack.range.0).min().unwrap_or(0);
    // The flow field is expensive to compute, so only an enemy that is far from its target asks for it.
    let approach = || {
        let next = (!here.within(senses.prey, TILE * 3 / 2)).then(|| senses.scent.steps().downhill(here.tile()));
        next.flatten().map_or(towards, |next| here.angle_to(next.centre()))
    };
    let way = match enemy.species.stance {
        Stance::Rooted => None,
        Stance::Shy if in_sight && here.within(senses.prey, range / 2) => Some(towards.turned(128)),
        Stance::Flighty if in_sight && now < enemy.ready => Some(towards.turned(90)),
        Stance::Flighty => {
            Some(approach().turned(if (now / 8 + u32::from(enemy.thing.id.0)).is_multiple_of(2) { 28 } else { -28 }))
        }
        _ if in_sight && here.within(senses.prey, range) => None,
        _ => Some(approach()),
    };
    match way {
        Some(way) => enemy.walk(way, 100, senses.terrain, now),
        None => {
            enemy.thing.angle = towards.snapped();
            hold_pose(&mut enemy.thing, Pose::Idle, now);
        }
    }
    None
}

fn is_apt(attack: &Attack, enemy: &Enemy, senses: &Senses) -> bool {
    let here = enemy.thing.position;
    here.within(senses.prey, attack.range.0)
        && match attack.deed {
            Deed::Summon { count, .. } => {
                senses.kin().filter(|other| other.master == Some(enemy.thing.id)).count() < count.into()
            }
            Deed::Mend { .. } => senses.kin().any(|other| super::assault::is_patient(other, here, attack.shape.into())),
            _ => true,
        }
}
