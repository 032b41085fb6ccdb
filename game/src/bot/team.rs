//! What a bot makes of its teammates.

use protocol::{Marks, Mate, Point, Replica, Thing};

/// Whom a companion follows: the first person still inside, or else the first bot, unless that is itself.
pub(super) fn leader(world: &Replica) -> Option<&Mate> {
    let inside = world.team().filter(|(_, status)| status.standing.is_inside());
    let first = inside.map(|(mate, _)| mate).min_by_key(|mate| (mate.bot, mate.thing))?;
    (!first.bot || first.thing < world.status().me).then_some(first)
}

/// The nearest teammate in range who is waiting to be helped up.
pub(super) fn fallen(world: &Replica, here: Point) -> Option<&Thing> {
    let mates = world.loadout().team.iter().filter_map(|mate| world.thing(mate.thing));
    mates.filter(|thing| thing.marks.has(Marks::DOWNED)).min_by_key(|thing| here.distance(thing.position))
}
