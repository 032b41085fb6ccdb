//! A dungeon bot's combat controls: dodging, kiting and using its class's moves.

use protocol::{Angle, Body, Controls, Marks, Move, PIXEL, Point, Rank, Replica, Role, Shape, TILE, Thing};

use crate::content::TICK_RATE;

/// The delay before the bot reacts to a telegraph or projectile: about a quarter of a second, like a human.
const REACTION_TICKS: u32 = 7;
/// A hero whose attack reaches further than this counts as ranged, and keeps enemies at this distance.
const ARMS_LENGTH: i32 = TILE * 5 / 2;
/// The area that the bot assumes a projectile threatens.
const MISSILE_LANE: Shape = Shape::Lane { length: 3 * TILE, radius: 3 * PIXEL };
/// The speed that the bot assumes for a projectile, in sub-pixels per tick.
const MISSILE_SPEED: i32 = 4 * PIXEL;

/// Returns the visible enemies and rivals that would be on a player's screen.
pub(super) fn hostiles(world: &Replica, here: Point) -> impl Iterator<Item = &Thing> {
    let hostile = world.visible().filter(|(thing, figure)| thing.is_hostile(figure));
    hostile.map(|(thing, _)| thing).filter(move |thing| here.within(thing.position, 7 * TILE))
}

pub(super) fn rank<'a>(world: &'a Replica, thing: &Thing) -> Option<&'a Rank> {
    if let Role::Foe { rank, .. } = &world.figure(thing.figure)?.role { Some(rank) } else { None }
}

pub(super) fn is_boss(world: &Replica, thing: &Thing) -> bool {
    matches!(rank(world, thing), Some(Rank::Boss { .. }))
}

/// Steps out of a telegraphed attack or a projectile's path, and dodges if it is about to hit.
pub(super) fn evade(world: &Replica, body: &Body, is_noticed: impl Fn(&Thing) -> bool) -> Option<Controls> {
    let threat = |(thing, figure): (&Thing, &protocol::Figure)| {
        let age = world.tick().saturating_sub(thing.since);
        let (shape, left) = match figure.role {
            Role::Warning { shape, ticks } => (shape, u32::from(ticks).saturating_sub(age)),
            Role::Missile => (MISSILE_LANE, (thing.position.distance(body.position) / MISSILE_SPEED) as u32),
            _ => return None,
        };
        (age >= REACTION_TICKS && is_noticed(thing)).then_some((*thing, shape, left))
    };
    let threats: Vec<_> = world.visible().filter_map(threat).collect();
    let over = |point| {
        threats.iter().filter(move |(thing, shape, _)| shape.touches(thing.position, thing.angle, point, 5 * PIXEL))
    };
    let soonest = over(body.position).map(|&(_, _, left)| left).min()?;
    let ways = (1..=6).flat_map(|stride| (0..8).map(move |way| (Angle(way * 32), stride * TILE / 2)));
    let mut safe = ways.filter(|&(way, length)| {
        is_open(world, body.position, way, length) && over(body.position + way.times(length)).next().is_none()
    });
    let step = safe.next().map_or(Controls::NONE, |(way, _)| Controls::towards(way));
    let rolls = soonest <= 4 && body.cooldowns[Move::Dodge as usize] == 0;
    Some(if rolls { step | Controls::DODGE } else { step })
}

/// Returns the clear direction that leads most directly away from `threat`, or `None` if the bot is cornered.
pub(super) fn way_from(threat: Point, world: &Replica, here: Point) -> Option<Angle> {
    let (away, ways) = (threat.angle_to(here), (0..8).map(|way| Angle(way * 32)));
    ways.filter(|&way| is_open(world, here, way, TILE * 3 / 2))
        .min_by_key(|way| way.gap(away))
        .filter(|way| way.gap(away) <= 64)
}

/// Returns the buttons for fighting `target`, or `None` if the bot must get closer first.
pub(super) fn engage(world: &Replica, body: &Body, target: &Thing, beat: u32) -> Option<Controls> {
    let (here, loadout) = (body.position, world.loadout());
    let (reach, distance) = (i32::from(loadout.tuning.attack_reach), here.distance(target.position));
    let (angle, is_ranged) = (here.angle_to(target.position), reach > ARMS_LENGTH);
    let can_dash = body.cooldowns[Move::Skill as usize] == 0 && beat.is_multiple_of(TICK_RATE / 2);
    let girth = if is_boss(world, target) { 8 * PIXEL } else { 3 * PIXEL };
    if !world.terrain().in_sight(here.tile(), target.position.tile()) || distance > reach + girth {
        let pounces = !is_ranged && can_dash && distance <= 4 * TILE && is_open(world, here, angle, distance);
        return pounces.then(|| Controls::towards(angle) | Controls::SKILL);
    }
    // Heroes' attacks have no telegraph, so the bot pauses regularly against rivals, or a human could not beat it.
    if target.marks.has(Marks::RIVAL) && beat % (2 * TICK_RATE) < TICK_RATE * 2 / 3 {
        return Some(Controls::towards(angle.turned(80)) | Controls::KEEP_FACING);
    }
    let retreat = way_from(target.position, world, here).filter(|_| is_ranged && distance < ARMS_LENGTH);
    let step = match retreat {
        Some(way) if can_dash && distance < TILE * 3 / 2 => return Some(Controls::towards(way) | Controls::SKILL),
        _ if angle.gap(body.facing) > 40 => Controls::towards(angle),
        Some(way) => Controls::towards(way) | Controls::KEEP_FACING,
        None => Controls::NONE,
    };
    let sweep = i32::from(loadout.actions[Move::Ability as usize].reach);
    let caught = hostiles(world, here).filter(|thing| here.within(thing.position, sweep)).count();
    let is_worth_it = caught > 1 || caught == 1 && rank(world, target) != Some(&Rank::Common);
    Some(step | Controls::ATTACK | if is_worth_it { Controls::ABILITY } else { Controls::NONE })
}

fn is_open(world: &Replica, from: Point, way: Angle, length: i32) -> bool {
    (1..=length / (TILE / 2)).all(|step| !world.terrain().kind((from + way.times(step * TILE / 2)).tile()).solid)
}
