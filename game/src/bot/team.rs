//! A dungeon bot's queries about its team: whom to follow and whom to revive.

use protocol::{Marks, Mate, Point, Replica, Thing};

/// Returns the teammate to follow: the first human still in the dungeon, or else the first bot. Returns `None` if that
/// is this bot.
pub(super) fn leader(world: &Replica) -> Option<&Mate> {
    let inside = world.team().filter(|(_, status)| status.standing.is_inside());
    let first = inside.map(|(mate, _)| mate).min_by_key(|mate| (mate.bot, mate.thing))?;
    (!first.bot || first.thing < world.status().me).then_some(first)
}

/// Returns the nearest downed teammate in view range.
pub(super) fn fallen(world: &Replica, here: Point) -> Option<&Thing> {
    let mates = world.loadout().team.iter().filter_map(|mate| world.thing(mate.thing));
    mates.filter(|thing| thing.marks.has(Marks::DOWNED)).min_by_key(|thing| here.distance(thing.position))
}
