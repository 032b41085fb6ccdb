//! A dungeon bot's combat controls: dodging, kiting and using its class's moves.

use protocol::{
    Angle, Archetype, Controls, EnemyRank, Move, MoveState, PIXEL, Point, Replica, Role, Shape, StatusFlags, TILE,
    Thing,
};

use crate::content::TICK_RATE;

/// The delay before the bot reacts to a telegraph or projectile: about a quarter of a second, like a human.
const REACTION_TICKS: u32 = 7;
/// A hero whose attack reaches further than this counts as ranged, and keeps enemies at this distance.
const KITE_DISTANCE: i32 = TILE * 5 / 2;
/// The area that the bot assumes a projectile threatens.
const PROJECTILE_HITBOX: Shape = Shape::Lane { length: 3 * TILE, radius: 3 * PIXEL };
/// The speed that the bot assumes for a projectile, in world units per tick.
const PROJECTILE_SPEED: i32 = 4 * PIXEL;
/// About half the screen's height. The bot ignores enemies further away than this.
const SCREEN_RANGE: i32 = 7 * TILE;
/// The bot dodges a threat that will hit within this time, and walks away from any other.
const DODGE_WINDOW_TICKS: u32 = 4;

/// The distance that the bot keeps from the edge of a threat, in world units.
const THREAT_MARGIN: i32 = 5 * PIXEL;
/// The bot rolls through a beam that comes this near, in world units.
const BEAM_DODGE_MARGIN: i32 = 12 * PIXEL;
/// How far ahead the bot looks for a pool in its way, in world units.
const POOL_LOOKAHEAD: i32 = 5 * PIXEL;

/// A telegraph or projectile that the bot has noticed.
struct Threat {
    thing: Thing,
    shape: Shape,
    ticks_left: u32,
}

/// Returns the visible enemies and rivals that would be on a player's screen.
pub(crate) fn hostiles(world: &Replica, here: Point) -> impl Iterator<Item = &Thing> {
    let hostile = world.visible_things().filter(|(thing, archetype)| thing.is_hostile(archetype));
    hostile.map(|(thing, _)| thing).filter(move |thing| here.within(thing.position, SCREEN_RANGE))
}

fn rank<'a>(world: &'a Replica, thing: &Thing) -> Option<&'a EnemyRank> {
    if let Role::Enemy { rank, .. } = &world.archetype(thing.archetype)?.role { Some(rank) } else { None }
}

pub(super) fn is_boss(world: &Replica, thing: &Thing) -> bool {
    matches!(rank(world, thing), Some(EnemyRank::Boss { .. }))
}

pub(super) fn is_hunter(world: &Replica, thing: &Thing) -> bool {
    rank(world, thing) == Some(&EnemyRank::Hunter)
}

/// Returns whether a hostile thing is more than a common enemy.
pub(super) fn is_major(world: &Replica, thing: &Thing) -> bool {
    rank(world, thing) != Some(&EnemyRank::Common)
}

/// Steps out of a telegraphed attack or a projectile's path, and dodges if it is about to hit.
pub(super) fn evade(world: &Replica, body: &MoveState, is_noticed: impl Fn(&Thing) -> bool) -> Option<Controls> {
    let threat = |(thing, archetype): (&Thing, &Archetype)| {
        let age = world.tick().saturating_sub(thing.pose_tick);
        let (shape, ticks_left) = match archetype.role {
            Role::Telegraph { shape: Shape::Lane { .. }, ticks: 0 } => return None,
            // A pool does too little damage to be worth a dodge.
            Role::Telegraph { shape, ticks: 0 } => (shape, u32::MAX),
            Role::Telegraph { shape, ticks } => (shape, u32::from(ticks).saturating_sub(age)),
            Role::Projectile if thing.flags.has(StatusFlags::ALLY) => return None,
            Role::Projectile => (PROJECTILE_HITBOX, (thing.position.distance(body.position) / PROJECTILE_SPEED) as u32),
            _ => return None,
        };
        (age >= REACTION_TICKS && is_noticed(thing)).then_some(Threat { thing: *thing, shape, ticks_left })
    };
    let threats: Vec<_> = world.visible_things().filter_map(threat).collect();
    let threats_at = |point| {
        threats
            .iter()
            .filter(move |Threat { thing, shape, .. }| shape.touches(thing.position, thing.angle, point, THREAT_MARGIN))
    };
    let soonest = threats_at(body.position).map(|threat| threat.ticks_left).min()?;
    let directions = (1..=6).flat_map(|stride| (0..8).map(move |direction| (Angle(direction * 32), stride * TILE / 2)));
    let mut safe = directions.filter(|&(direction, length)| {
        is_path_clear(world, body.position, direction, length)
            && threats_at(body.position + direction.vector(length)).next().is_none()
    });
    let step = safe.next().map_or(Controls::NONE, |(direction, _)| Controls::towards(direction));
    let should_dodge = soonest <= DODGE_WINDOW_TICKS && body.cooldowns[Move::Dodge as usize] == 0;
    Some(if should_dodge { step | Controls::DODGE } else { step })
}

/// Rolls through a beam that is about to reach the bot.
pub(super) fn cross_beam(world: &Replica, body: &MoveState, is_noticed: impl Fn(&Thing) -> bool) -> Option<Controls> {
    let here = body.position;
    let is_near = |(thing, archetype): &(&Thing, &Archetype)| {
        matches!(archetype.role, Role::Telegraph { shape: shape @ Shape::Lane { .. }, ticks: 0 }
            if shape.touches(thing.position, thing.angle, here, BEAM_DODGE_MARGIN) && is_noticed(thing))
    };
    let (beam, _) = world.visible_things().find(is_near)?;
    let bearing = beam.position.angle_to(here);
    let across = [64, -64].map(|side| beam.angle.turned(side)).into_iter().max_by_key(|it| it.difference(bearing))?;
    (body.cooldowns[Move::Dodge as usize] == 0).then(|| Controls::towards(across) | Controls::DODGE)
}

/// Returns `controls` with their direction turned aside, or removed, if it leads into a pool.
pub(super) fn skirt_pools(controls: Controls, world: &Replica, here: Point) -> Controls {
    let Some(wanted) = controls.direction() else { return controls };
    let is_wet = |point: Point| {
        world.visible_things().any(|(thing, archetype)| {
            matches!(archetype.role, Role::Telegraph { shape: shape @ Shape::Circle { .. }, ticks: 0 }
                if shape.touches(thing.position, thing.angle, point, THREAT_MARGIN))
        })
    };
    let is_dry = |direction: Angle| !is_wet(here + direction.vector(POOL_LOOKAHEAD));
    if is_dry(wanted) || is_wet(here) {
        return controls;
    }
    let mut detours = [32, -32, 64, -64].into_iter().map(|turn| wanted.turned(turn));
    let detour = detours.find(|&direction| is_dry(direction) && is_path_clear(world, here, direction, TILE / 2));
    (controls - Controls::towards(wanted)) | detour.map_or(Controls::NONE, Controls::towards)
}

/// Returns the clear direction that leads most directly away from `threat`, or `None` if the bot is cornered.
pub(super) fn escape_direction(threat: Point, world: &Replica, here: Point) -> Option<Angle> {
    let away = threat.angle_to(here);
    let directions = (0..8).map(|direction| Angle(direction * 32));
    directions
        .filter(|&direction| is_path_clear(world, here, direction, TILE * 3 / 2))
        .min_by_key(|direction| direction.difference(away))
        .filter(|direction| direction.difference(away) <= 64)
}

/// Returns the buttons for fighting `target`, or `None` if the bot must get closer first.
pub(super) fn engage(world: &Replica, body: &MoveState, target: &Thing, tick: u32) -> Option<Controls> {
    let here = body.position;
    let loadout = world.loadout();
    let reach = i32::from(loadout.move_config.attack_reach);
    let distance = here.distance(target.position);
    let angle = here.angle_to(target.position);
    let is_ranged = reach > KITE_DISTANCE;
    let can_dash = body.cooldowns[Move::Skill as usize] == 0 && tick.is_multiple_of(TICK_RATE / 2);
    let target_radius = if is_boss(world, target) || is_hunter(world, target) { 8 * PIXEL } else { 3 * PIXEL };
    if !world.terrain().in_sight(here.tile(), target.position.tile()) || distance > reach + target_radius {
        let should_dash = !is_ranged && can_dash && distance <= 4 * TILE && is_path_clear(world, here, angle, distance);
        return should_dash.then(|| Controls::towards(angle) | Controls::SKILL);
    }
    // Against a rival, the bot regularly stops attacking and strafes. Heroes' attacks have no telegraph, so a human
    // could not otherwise beat it.
    if target.flags.has(StatusFlags::RIVAL) && tick % (2 * TICK_RATE) < TICK_RATE * 2 / 3 {
        return Some(Controls::towards(angle.turned(80)) | Controls::KEEP_FACING);
    }
    let retreat = escape_direction(target.position, world, here).filter(|_| is_ranged && distance < KITE_DISTANCE);
    let step = match retreat {
        Some(direction) if can_dash && distance < TILE * 3 / 2 => {
            return Some(Controls::towards(direction) | Controls::SKILL);
        }
        _ if angle.difference(body.facing) > 40 => Controls::towards(angle),
        Some(direction) => Controls::towards(direction) | Controls::KEEP_FACING,
        None => Controls::NONE,
    };
    let ability_reach = i32::from(loadout.actions[Move::Ability as usize].reach);
    let targets_in_reach = hostiles(world, here).filter(|thing| here.within(thing.position, ability_reach)).count();
    let is_worth_it = targets_in_reach > 1 || targets_in_reach == 1 && is_major(world, target);
    Some(step | Controls::ATTACK | if is_worth_it { Controls::ABILITY } else { Controls::NONE })
}

fn is_path_clear(world: &Replica, from: Point, direction: Angle, length: i32) -> bool {
    (1..=length / (TILE / 2)).all(|step| !world.terrain().kind((from + direction.vector(step * TILE / 2)).tile()).solid)
}
