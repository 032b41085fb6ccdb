//! The cave-ins of one level: when each room and corridor falls, the warnings, and the guide to the last exit.

use protocol::{Archetype, CaveIn, CollapseSchedule, DijkstraMap, Glow, Point, Role, Terrain, Thing, Tile};

use super::floor_plan::{FloorPlan, TileArea};
use crate::modes::dungeon::world::{Rules, SimContext, digest_fields};

/// The time allowed for each tile of the way from a room to the next, between their falls. It is longer than a slow hero
/// takes, so one who leaves at the warning stays ahead.
pub(crate) const TICKS_PER_STEP: u32 = 11;
/// How many tiles ahead of a hero the guide floats, at most.
const GUIDE_LEAD_STEPS: usize = 4;
const GUIDE_GLOW: Glow = Glow { colour: [40, 110, 130], radius: 3, flicker: false };

/// A room or a corridor that will fall.
#[derive(Debug)]
pub(crate) struct DoomedArea {
    pub area: TileArea,
    pub is_room: bool,
    pub marked_at: u32,
    pub falls_at: u32,
    /// The warning, from when the area is marked until it falls.
    warning: Option<Thing>,
}

#[derive(Debug)]
pub(crate) struct CaveIns {
    pub areas: Vec<DoomedArea>,
    guide: Thing,
    /// The steps from each tile to the last exit, by the way that stays ahead of the cave-ins.
    escape_routes: DijkstraMap,
}

digest_fields!(DoomedArea { marked_at, falls_at, warning } except { area, is_room });
digest_fields!(CaveIns { areas } except { guide, escape_routes });

impl CaveIns {
    /// Schedules the fall of everything but the last exit's room and its corridors. Call it when the cave-ins begin.
    pub fn schedule(plan: &FloorPlan, terrain: &Terrain, rules: &Rules, sim: &mut SimContext) -> Self {
        let warning_ticks = rules.content.collapse.cave_ins.warning.0.min(rules.deadline.saturating_sub(sim.now) / 3);
        let escape_routes = escape_routes(plan, terrain);
        let falls_at = room_fall_ticks(plan, &escape_routes, sim.now + warning_ticks, rules);
        let rooms = plan.rooms.iter().zip(&falls_at).map(|(room, &tick)| (room.area, true, tick));
        let corridors =
            plan.corridors.iter().map(|it| (it.area, false, falls_at[it.rooms[0]].max(falls_at[it.rooms[1]])));
        let doomed = rooms.chain(corridors).filter(|&(_, _, tick)| tick < rules.deadline);
        let areas = doomed.map(|(area, is_room, falls_at)| {
            // A corridor falls with the later of its rooms, which a hero in it has yet to cross, so it is marked sooner.
            let warning_ticks = if is_room { warning_ticks } else { warning_ticks * 5 / 4 };
            let marked_at = falls_at.saturating_sub(warning_ticks).max(sim.now);
            DoomedArea { area, is_room, marked_at, falls_at, warning: None }
        });
        Self::new(areas.collect(), escape_routes, sim)
    }

    /// Returns the guide, and one warning that covers a whole screen around `centre` and is about to end.
    pub fn for_bench(centre: Point, plan: &FloorPlan, terrain: &Terrain, sim: &mut SimContext) -> Self {
        let warning = Archetype::new("", Role::CaveIn(CaveIn { columns: 63, rows: 63, ticks: 1 }));
        let warning = Some(sim.spawn(warning, centre.tile().centre()));
        let area = DoomedArea { area: plan.rooms[0].area, is_room: true, marked_at: 0, falls_at: u32::MAX, warning };
        Self::new(vec![area], escape_routes(plan, terrain), sim)
    }

    fn new(areas: Vec<DoomedArea>, escape_routes: DijkstraMap, sim: &mut SimContext) -> Self {
        let guide = Archetype { glow: Some(GUIDE_GLOW), ..Archetype::new("guide", Role::Guide) };
        Self { areas, guide: sim.spawn(guide, Point::default()), escape_routes }
    }

    /// Shows the warnings that are due, and removes those of areas that have fallen.
    pub fn update_warnings(&mut self, sim: &mut SimContext) {
        for doomed in &mut self.areas {
            if sim.now >= doomed.falls_at {
                doomed.warning = None;
            } else if sim.now == doomed.marked_at {
                let (columns, rows) = doomed.area.size();
                let cave_in =
                    CaveIn { columns: columns as u8, rows: rows as u8, ticks: (doomed.falls_at - sim.now) as u16 };
                doomed.warning = Some(sim.spawn(Archetype::new("", Role::CaveIn(cave_in)), doomed.area.centre()));
            }
        }
    }

    /// Returns whether `tile` is in an area that has been marked or has fallen by the tick `now`.
    pub fn is_unsafe(&self, tile: Tile, now: u32) -> bool {
        self.areas.iter().any(|doomed| now >= doomed.marked_at && doomed.area.contains(tile))
    }

    /// Returns the tiles of the way from `from` to the last exit, without `from` itself.
    pub fn escape_route(&self, from: Tile) -> impl Iterator<Item = Tile> {
        self.escape_routes.route_from(from)
    }

    /// Returns the warnings, and the guide as a hero at `viewpoint` sees it. There is no guide at the exit itself.
    pub fn things(&self, viewpoint: Point, terrain: &Terrain) -> impl Iterator<Item = Thing> {
        let from = viewpoint.tile();
        let ahead = self.escape_route(from).take(GUIDE_LEAD_STEPS).take_while(|&tile| terrain.in_sight(from, tile));
        let guide = ahead.last().map(|tile| Thing { position: tile.centre(), ..self.guide });
        self.areas.iter().filter_map(|doomed| doomed.warning).chain(guide)
    }
}

/// Returns the tick on which each room falls, none before `first`. The last exit's room gets the deadline. The falls are
/// evenly spaced, except that each leaves time to walk to the next room, and from there to the exit by the deadline.
fn room_fall_ticks(plan: &FloorPlan, escape_routes: &DijkstraMap, first: u32, rules: &Rules) -> Vec<u32> {
    let final_stage = rules.collapse.map_or(0, |schedule| schedule.start_of(CollapseSchedule::FINAL)).max(first);
    let count = plan.rooms.len() as u32 - 1;
    let outer = count * u32::from(rules.content.collapse.cave_ins.outer_rooms) / 100;
    let walk_to_exit =
        |room: usize| u32::from(escape_routes.distance(plan.rooms[room].centre).unwrap_or(0)) * TICKS_PER_STEP;
    let mut ticks = vec![first; plan.rooms.len()];
    for (nth, &room) in (0..count).zip(&plan.fall_order) {
        let evenly_spaced = if nth < outer {
            first + (final_stage - first) * nth / outer
        } else {
            final_stage + rules.deadline.saturating_sub(final_stage) * (nth - outer + 1) / (count - outer + 1)
        };
        let latest = rules.deadline.saturating_sub(walk_to_exit(room));
        ticks[room] = ticks[room].max(evenly_spaced).min(latest).max(first);
        // The guide leads out of each corridor into the later of its two rooms, so that one must not fall first.
        for (_, other) in plan.doorways(room).filter(|(_, other)| plan.fall_order[nth as usize..].contains(other)) {
            let walk = if other == plan.next_room[room] { walk_to_exit(room).abs_diff(walk_to_exit(other)) } else { 0 };
            ticks[other] = ticks[other].max(ticks[room] + walk);
        }
    }
    ticks[plan.fall_order[count as usize]] = rules.deadline;
    ticks
}

/// Builds the distance map that the guide follows. It leads from each room to its `next_room`: every other corridor is
/// cut at the doorway of whichever of its rooms falls first. Doors count as open, as they are behind a hero who has
/// passed them.
fn escape_routes(plan: &FloorPlan, terrain: &Terrain) -> DijkstraMap {
    let place_in_order = |room| plan.fall_order.iter().position(|&it| it == room);
    let mut open_doorways = Vec::new();
    let mut cut_doorways = Vec::new();
    for corridor in &plan.corridors {
        let earlier = usize::from(place_in_order(corridor.rooms[1]) < place_in_order(corridor.rooms[0]));
        let is_on_the_way = plan.next_room[corridor.rooms[earlier]] == corridor.rooms[1 - earlier];
        open_doorways.extend(corridor.doorways[1 - earlier]);
        if is_on_the_way { &mut open_doorways } else { &mut cut_doorways }.extend(corridor.doorways[earlier]);
    }
    let is_passable =
        |tile| if terrain.kind(tile).solid { open_doorways.contains(&tile) } else { !cut_doorways.contains(&tile) };
    let last_exit = plan.fall_order.last().map(|&room| plan.rooms[room].centre);
    DijkstraMap::flood_fill(terrain, last_exit, is_passable, |_, _| true)
}
