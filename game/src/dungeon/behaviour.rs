//! An enemy's mind: noticing, closing in, announcing a blow and landing it.

use protocol::{Angle, Figure, PIXEL, Point, Pose, Role, Shape, TILE, Terrain, Thing};

use super::danger::{Dangers, Hazard};
use super::enemy::{Doing, Enemy};
use super::rules::Stage;
use crate::cast::hold_pose;
use crate::content::{Behaviour, TICK_RATE};
use crate::path::Distances;
use crate::stats::Stat;

/// Less than half the screen's height, so that nothing attacks unseen.
const EYESIGHT: i32 = 7 * TILE;
const PATIENCE: u32 = 5 * TICK_RATE;
/// How long the pose of a blow is held.
const FOLLOW_THROUGH: u32 = 8;

/// What an enemy can know on one tick.
pub(super) struct Senses<'a> {
    pub terrain: &'a Terrain,
    /// Steps to the nearest hero, as far as a chase goes.
    pub scent: &'a Distances,
    /// The nearest hero.
    pub prey: Point,
}

pub(super) fn think(enemy: &mut Enemy, senses: &Senses, dangers: &mut Dangers, stage: &mut Stage) {
    let now = stage.now;
    match enemy.doing {
        Doing::Idling if sees(enemy, senses) => {
            // Packs do not all strike on one tick.
            enemy.ready = now + stage.ai.below(TICK_RATE / 2);
            enemy.alert();
        }
        Doing::Idling => loiter(enemy, senses.terrain, now),
        Doing::Hunting { lost } => hunt(enemy, lost, senses, dangers, stage),
        Doing::WindingUp { until, angle, ref mut spots } if now >= until => {
            let spots = std::mem::take(spots);
            strike(enemy, angle, &spots, senses.terrain, dangers, stage);
        }
        Doing::Charging { until, angle, speed } if now <= until => enemy.shove(angle.times(speed), senses.terrain),
        Doing::Charging { .. } => recover(enemy, now),
        Doing::Reeling { until, push } if now <= until => enemy.shove(push, senses.terrain),
        Doing::Reeling { .. } if now >= enemy.stunned_until => enemy.doing = Doing::Hunting { lost: 0 },
        Doing::Recovering { until } if now >= until => enemy.doing = Doing::Hunting { lost: 0 },
        Doing::WindingUp { .. } | Doing::Reeling { .. } | Doing::Recovering { .. } | Doing::Dead => {}
    }
}

fn sees(enemy: &Enemy, senses: &Senses) -> bool {
    let here = enemy.thing.position;
    here.within(senses.prey, EYESIGHT) && senses.terrain.in_sight(here.tile(), senses.prey.tile())
}

/// Strolls about its post, or back to it. Each enemy keeps its own rhythm, which costs no dice.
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

fn hunt(enemy: &mut Enemy, lost: u32, senses: &Senses, dangers: &mut Dangers, stage: &mut Stage) {
    let (here, now, species) = (enemy.thing.position, stage.now, enemy.species.clone());
    let in_sight = sees(enemy, senses);
    if !in_sight && (lost >= PATIENCE || senses.scent.to(here.tile()).is_none()) {
        enemy.doing = Doing::Idling;
        return;
    }
    enemy.doing = Doing::Hunting { lost: if in_sight { 0 } else { lost + 1 } };
    let (towards, range) = (here.angle_to(senses.prey), species.range.0);
    let in_range = in_sight && here.within(senses.prey, range);
    if in_range && now >= enemy.ready {
        return wind_up(enemy, senses, dangers, stage);
    }

    let approach = match senses.scent.downhill(here.tile()) {
        Some(next) if !here.within(senses.prey, TILE * 3 / 2) => here.angle_to(next.centre()),
        _ => towards,
    };
    let way = match species.behaviour {
        Behaviour::Archer { .. } | Behaviour::Caster { .. } if in_sight && here.within(senses.prey, range / 2) => {
            Some(towards.turned(128))
        }
        Behaviour::Swarm if in_sight && now < enemy.ready => Some(towards.turned(90)),
        Behaviour::Swarm => {
            Some(approach.turned(if (now / 8 + u32::from(enemy.thing.id.0)) % 2 == 0 { 28 } else { -28 }))
        }
        _ => Some(approach).filter(|_| !in_range),
    };
    match way {
        Some(way) => enemy.walk(way, 100, senses.terrain, now),
        None => {
            enemy.thing.angle = towards.snapped();
            hold_pose(&mut enemy.thing, Pose::Idle, now);
        }
    }
}

fn wind_up(enemy: &mut Enemy, senses: &Senses, dangers: &mut Dangers, stage: &mut Stage) {
    let (here, species) = (enemy.thing.position, &enemy.species);
    let angle = here.angle_to(senses.prey);
    let spots = match species.behaviour {
        Behaviour::Caster { circles, .. } => {
            let first = Angle(stage.ai.below(256) as u8);
            let ring = (1..i32::from(circles)).map(|n| senses.prey + first.turned(n * 85).times(34 * PIXEL));
            [senses.prey].into_iter().chain(ring.filter(|spot| !senses.terrain.kind(spot.tile()).wall)).collect()
        }
        _ => vec![here],
    };
    let shape = reach(enemy, angle, senses.terrain);
    spots.iter().for_each(|&spot| dangers.warn(enemy.thing.id, shape, spot, angle, species.windup.0, stage));
    enemy.doing = Doing::WindingUp { until: stage.now + species.windup.0, angle, spots };
    enemy.thing.angle = angle.snapped();
    hold_pose(&mut enemy.thing, Pose::Windup, stage.now);
}

/// The ground that its blow would cover. A lane ends at what stops the missile or the charge.
fn reach(enemy: &Enemy, angle: Angle, terrain: &Terrain) -> Shape {
    const STRIDE: i32 = TILE / 2;
    let shape = enemy.species.shape.into();
    let Shape::Lane { length, radius } = shape else { return shape };
    let flies = matches!(enemy.species.behaviour, Behaviour::Archer { .. });
    let is_clear = |strides: &i32| {
        let kind = terrain.kind((enemy.thing.position + angle.times(strides * STRIDE)).tile());
        !kind.wall && (flies || !kind.solid)
    };
    Shape::Lane { length: (1..=length / STRIDE).take_while(is_clear).count() as i32 * STRIDE, radius }
}

fn strike(
    enemy: &mut Enemy,
    angle: Angle,
    spots: &[Point],
    terrain: &Terrain,
    dangers: &mut Dangers,
    stage: &mut Stage,
) {
    let (now, species, shape) = (stage.now, enemy.species.clone(), reach(enemy, angle, terrain));
    let (force, wielder) = (enemy.stats[Stat::Atk], Some(enemy.thing.id));
    let blow = |origin| Hazard {
        shape,
        origin,
        angle,
        speed: 0,
        ticks: (now, now),
        force,
        killer: species.name.clone(),
        wielder,
        missile: None,
        struck: 0,
    };
    let rush = |speed: u8| {
        let (length, radius) = if let Shape::Lane { length, radius } = shape { (length, radius) } else { (0, 0) };
        let speed = i32::from(speed).max(1);
        Hazard { shape: Shape::Circle { radius }, speed, ticks: (now, now + (length / speed) as u32), ..blow(spots[0]) }
    };
    hold_pose(&mut enemy.thing, Pose::Attack, now);
    recover(enemy, now);
    match &species.behaviour {
        Behaviour::Chaser | Behaviour::Swarm => dangers.hazards.push(blow(spots[0])),
        Behaviour::Charger { speed } => {
            let charge = rush(speed.0);
            enemy.doing = Doing::Charging { until: charge.ticks.1, angle, speed: charge.speed };
            dangers.hazards.push(charge);
        }
        Behaviour::Archer { missile, speed } => {
            let missile = Some(Thing { angle, ..stage.passing(Figure::new(missile, Role::Missile), spots[0]) });
            dangers.hazards.push(Hazard { missile, wielder: None, ..rush(speed.0) });
        }
        Behaviour::Caster { effect, .. } | Behaviour::Bomber { effect } => {
            for &spot in spots {
                dangers.show(effect, spot, stage);
                dangers.hazards.push(Hazard { wielder: None, ..blow(spot) });
            }
        }
    }
    if matches!(species.behaviour, Behaviour::Bomber { .. }) {
        enemy.health = 0;
    }
}

fn recover(enemy: &mut Enemy, now: u32) {
    let rest = enemy.species.recovery.0;
    enemy.ready = now + rest;
    // A charger stands winded, which is the moment to hit it. The others are soon moving again.
    let winded = matches!(enemy.doing, Doing::Charging { .. });
    enemy.doing = Doing::Recovering { until: now + if winded { rest } else { FOLLOW_THROUGH } };
    if winded {
        hold_pose(&mut enemy.thing, Pose::Idle, now);
    }
}
