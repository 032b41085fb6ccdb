//! A dungeon bot's queries about its team: whom to follow and whom to revive.

use protocol::{Point, Replica, StatusFlags, Teammate, Thing};

/// Returns the teammate to follow: the team's first human still in the dungeon, or else its first bot. Returns `None`
/// if this bot is itself the leader.
pub(super) fn leader(world: &Replica) -> Option<&Teammate> {
    let inside = world.team().filter(|(_, status)| status.state.is_in_run());
    let first = inside.map(|(mate, _)| mate).min_by_key(|mate| (mate.is_bot, mate.thing))?;
    (!first.is_bot || first.thing < world.status().me).then_some(first)
}

/// Returns the nearest downed teammate in view range.
pub(super) fn nearest_downed(world: &Replica, here: Point) -> Option<&Thing> {
    let mates = world.loadout().team.iter().filter_map(|mate| world.thing(mate.thing));
    mates.filter(|thing| thing.flags.has(StatusFlags::DOWNED)).min_by_key(|thing| here.distance(thing.position))
}

pub(super) fn is_on_another_level(teammate: &Teammate, world: &Replica) -> bool {
    world.team().any(|(mate, status)| mate.thing == teammate.thing && status.bearing.is_none())
}
