//! The hunter: one strong, slow enemy that always knows the way to the richest hero.

use protocol::{DijkstraMap, NoticeKind, Point, ThingId};

use crate::content::TICK_RATE;
use crate::mode::{Effects, Seat};
use crate::modes::dungeon::enemy::{AiState, Enemy};
use crate::modes::dungeon::hero::Hero;
use crate::modes::dungeon::level::Level;
use crate::modes::dungeon::world::{World, digest_fields};

/// The time between updates of the hunter's route.
const TRACKING_INTERVAL_TICKS: u32 = TICK_RATE;
/// The time between choices of the hunter's quarry.
const CHOICE_INTERVAL_TICKS: u32 = 15 * TICK_RATE;
/// The walking distance from its quarry at which the hunter prefers to enter a level, in tiles.
const ENTRY_STEPS: u16 = 60;

#[derive(Default)]
pub(super) struct Hunt {
    /// The hunter, once it has appeared. The hunt is over when no level has it alive.
    hunter: Option<ThingId>,
    quarry: Option<Seat>,
}

digest_fields!(Hunt { hunter, quarry });

impl Hunt {
    pub fn update(&mut self, world: &mut World, effects: &mut Effects) {
        let now = world.sim.now;
        if !now.is_multiple_of(TRACKING_INTERVAL_TICKS) {
            return;
        }
        let place = self.find_hunter(&world.levels);
        let is_slain = self.hunter.is_some() && place.is_none();
        let has_lost_quarry = self.quarry.is_none_or(|seat| !world.heroes[seat.index()].is_up());
        if is_slain || has_lost_quarry || now.is_multiple_of(CHOICE_INTERVAL_TICKS) {
            self.set_quarry(richest_hero(world).filter(|_| !is_slain), &mut world.heroes, effects);
        }
        if let Some(quarry) = self.quarry {
            self.track(quarry, place, world);
        }
    }

    /// Returns the living hunter's depth, and its index in that level's enemies.
    fn find_hunter(&self, levels: &[Level]) -> Option<(usize, usize)> {
        let is_hunter = |enemy: &Enemy| Some(enemy.thing.id) == self.hunter && enemy.is_alive();
        levels.iter().enumerate().find_map(|(depth, level)| Some((depth, level.enemies.iter().position(is_hunter)?)))
    }

    fn set_quarry(&mut self, quarry: Option<Seat>, heroes: &mut [Hero], effects: &mut Effects) {
        self.quarry = quarry;
        for hero in heroes {
            let was_hunted = std::mem::replace(&mut hero.is_hunted, quarry == Some(hero.seat));
            if hero.is_hunted && !was_hunted {
                hero.notify("It has your scent. Keep moving.", NoticeKind::Silent, None, effects);
            }
        }
    }

    /// Brings the hunter to its quarry's level, if it is elsewhere or under rubble, and gives it the route to the
    /// quarry.
    fn track(&mut self, quarry: Seat, place: Option<(usize, usize)>, world: &mut World) {
        let World { rules, sim, biome, levels, heroes, .. } = world;
        let hero = &heroes[quarry.index()];
        let depth = usize::from(hero.depth);
        let distances = DijkstraMap::from_walkable(&levels[depth].terrain, [hero.body.position.tile()], u16::MAX);
        let is_in_play = |&(at, index): &(usize, usize)| {
            let level = &levels[at];
            at == depth && level.terrain.code(level.enemies[index].thing.position.tile()) != level.rubble_code
        };
        let Some((_, index)) = place.filter(is_in_play) else {
            let watchers: Vec<Point> = heroes
                .iter()
                .filter(|it| it.depth == hero.depth && it.is_playing())
                .map(|it| it.body.position)
                .collect();
            let level = &levels[depth];
            let buried_at = place.filter(|&(at, _)| at == depth).map(|(_, index)| level.enemies[index].thing.position);
            let dug_out = || buried_at.map(|at| level.clear_of_rubble(at));
            let Some(entry) = entry_point(level, &distances, &watchers, sim.now).or_else(dug_out) else { return };
            let mut hunter = match place {
                Some((at, index)) => levels[at].enemies.remove(index),
                None => {
                    let kind = rules.content.hunter(&rules.content.biomes[biome.as_str()].0);
                    Enemy::hunter(kind, levels[depth].tuning.enemy_scaling, entry, sim)
                }
            };
            hunter.teleport(entry);
            self.hunter = Some(hunter.thing.id);
            return levels[depth].enemies.push(hunter);
        };
        let hunter = &mut levels[depth].enemies[index];
        let loses_trail = rules.content.collapse.hunter.loses_trail.0;
        hunter.route.clear();
        if hunter.state == AiState::Idle && hero.vitals.hidden_until.is_none_or(|until| sim.now >= until + loses_trail)
        {
            hunter.route.extend(distances.route_from(hunter.thing.position.tile()));
            hunter.route.reverse();
        }
    }
}

/// Returns the standing hero who has found the most. Of equals, it is the first.
fn richest_hero(world: &World) -> Option<Seat> {
    let standing = world.heroes.iter().filter(|hero| hero.is_up());
    standing.rev().max_by_key(|hero| hero.inventory.wealth(&world.rules.content)).map(|hero| hero.seat)
}

/// Returns the centre of the unseen room whose walking distance in `distances` is nearest to `ENTRY_STEPS`.
fn entry_point(level: &Level, distances: &DijkstraMap, watchers: &[Point], now: u32) -> Option<Point> {
    let rooms =
        level.unseen_rooms(watchers, now).filter_map(|room| Some((room.centre, distances.distance(room.centre)?)));
    rooms.min_by_key(|&(_, steps)| steps.abs_diff(ENTRY_STEPS)).map(|(centre, _)| centre.centre())
}
