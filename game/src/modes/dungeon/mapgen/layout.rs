//! Map generation: shuffled rooms are placed on a grid, and joined by corridors into a tree with a few loops.

use protocol::{DijkstraMap, Terrain, Tile, TileKind};

use super::corridors::{self, define_tile};
use super::room_graph::Grid;
use crate::content::{MAX_ROOM_SIZE, Room, Tileset};
use crate::core::rng::Rng;
use crate::modes::dungeon::level::doors::DoorwayCodes;
use crate::modes::dungeon::level::floor_plan::{CorridorPlan, Doorway, FloorPlan, RoomPlan, TileArea};

/// The rooms that a map needs.
#[derive(Clone, Copy)]
pub(super) struct LayoutRequest {
    /// The map's size in rooms, as columns and rows.
    pub size: [u8; 2],
    pub teams: usize,
    pub goals: usize,
    /// The number of dead ends wanted besides the boss's room and the vault. A small map gets fewer.
    pub side_rooms: usize,
}

/// A generated map, before it is populated.
pub(super) struct Layout<'a> {
    pub terrain: Terrain,
    pub rooms: Vec<PlacedRoom<'a>>,
    /// The index in `rooms` of each team's spawn room.
    pub spawns: Vec<usize>,
    /// The indices of the rooms for stairs or exits, which are far from the spawns and from each other.
    pub goals: Vec<usize>,
    /// The index of the boss's room. It and the vault are dead ends, so no route passes through them.
    pub boss_room: usize,
    pub vault: usize,
    /// The other dead ends, which can be shut off.
    pub side_rooms: Vec<usize>,
    pub corridors: Vec<CorridorPlan>,
    /// The tiles between the rooms.
    pub corridor_tiles: Vec<Tile>,
    pub doorway_codes: DoorwayCodes,
    pub rubble_code: u8,
}

/// A room template at its position on the map.
pub(super) struct PlacedRoom<'a> {
    room: &'a Room,
    corner: Tile,
    /// The walking distance from the nearest spawn, from 0 to 100, where 100 is as far as the furthest goal room or
    /// further.
    pub remoteness: u32,
}

impl PlacedRoom<'_> {
    pub fn centre(&self) -> Tile {
        self.to_map_tile(self.room.centre)
    }

    pub fn marked_tiles(&self, name: &str) -> Vec<Tile> {
        self.room.template.markers(name).map(|tile| self.to_map_tile(tile)).collect()
    }

    /// Returns the room's interior tiles that have no mark in its template.
    pub fn unmarked_tiles(&self) -> impl Iterator<Item = Tile> {
        let plan = &self.room.template;
        let (width, height) = self.room.template.terrain.size();
        let is_inside = move |tile: &Tile| {
            (1..i32::from(width) - 1).contains(&tile.x) && (1..i32::from(height) - 1).contains(&tile.y)
        };
        plan.terrain.tiles().filter(is_inside).filter(|&tile| !plan.has_marker(tile)).map(|tile| self.to_map_tile(tile))
    }

    pub fn area(&self) -> TileArea {
        let (width, height) = self.room.template.terrain.size();
        TileArea { min: self.corner, max: self.corner.offset(i32::from(width) - 1, i32::from(height) - 1) }
    }

    fn to_map_tile(&self, tile: Tile) -> Tile {
        self.corner.offset(tile.x, tile.y)
    }
}

impl<'a> Layout<'a> {
    /// Generates a map. It never needs to retry: content validation ensures that every room is passable, and the
    /// spanning tree connects them all.
    pub fn generate(tileset: &'a Tileset, request: LayoutRequest, rng: &mut Rng) -> Self {
        let grid = Grid { columns: request.size[0].into(), rows: request.size[1].into() };
        // The boss's room and the vault are dead ends. A grid without two corners is still connected, so they go there.
        let corners = grid.corners();
        let corner = rng.below(4) as usize;
        let start = corners[corner];
        let boss_room = corners[3 - corner];
        let vault = corners[corner ^ (1 + rng.below(2) as usize)];
        let mut dead_ends = vec![boss_room, vault];
        let spare_rooms = grid.cell_count().saturating_sub(dead_ends.len() + request.teams + request.goals);
        grid.add_dead_ends(&mut dead_ends, request.side_rooms.min(spare_rooms / 2), start, rng);

        let (cell_width, cell_height) = cell_size(tileset);
        let mut terrain = Terrain::new(request.size[0] * cell_width as u8, request.size[1] * cell_height as u8);
        let doorway_codes = DoorwayCodes {
            walled: define_tile(&mut terrain, &tileset.rock),
            open: define_tile(&mut terrain, &tileset.corridor),
            barred: define_tile(&mut terrain, &TileKind { solid: true, ..tileset.corridor.clone() }),
        };
        let rubble_code = define_tile(&mut terrain, &tileset.rubble);
        for tile in terrain.tiles() {
            terrain.set(tile, doorway_codes.walled);
        }
        let rooms = place_rooms(tileset, grid, [(boss_room, &tileset.boss_room), (vault, &tileset.vault)], rng);
        for placed in &rooms {
            paint_room(&mut terrain, placed);
        }

        let mut layout = Self {
            terrain,
            rooms,
            spawns: vec![start],
            goals: Vec::new(),
            boss_room,
            vault,
            side_rooms: dead_ends[2..].to_vec(),
            corridors: Vec::new(),
            corridor_tiles: Vec::new(),
            doorway_codes,
            rubble_code,
        };
        for (first, second) in grid.choose_corridors(tileset.plan, &dead_ends, start, rng) {
            layout.add_corridor([first, second], tileset, rng);
        }
        corridors::carve(&mut layout.terrain, tileset, &layout.corridor_tiles, rng);
        layout.choose_spawns_and_goals(request.teams, request.goals);
        layout
    }

    /// Returns the rooms that are not dead ends.
    pub fn through_rooms(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let dead_ends = [&[self.boss_room, self.vault], &self.side_rooms[..]].concat();
        (0..self.rooms.len()).filter(move |room| !dead_ends.contains(room))
    }

    /// Returns the two doorways of a dead end's only corridor: its own, and the one in the room that leads to it.
    pub fn way_into(&self, dead_end: usize) -> [Doorway; 2] {
        let corridor = self.corridors.iter().find(|corridor| corridor.rooms.contains(&dead_end));
        let CorridorPlan { rooms, doorways, .. } = corridor.expect("every room has a corridor");
        if rooms[0] == dead_end { *doorways } else { [doorways[1], doorways[0]] }
    }

    pub fn floor_plan(&self) -> FloorPlan {
        let room_plan = |(index, placed): (usize, &PlacedRoom)| RoomPlan {
            area: placed.area(),
            centre: placed.centre(),
            enemy_spots: placed.marked_tiles("enemy"),
            is_open_ground: self.through_rooms().any(|room| room == index),
            special: None,
        };
        let rooms = self.rooms.iter().enumerate().map(room_plan).collect();
        FloorPlan { rooms, corridors: self.corridors.clone(), ..FloorPlan::default() }
    }

    /// Opens the doorways of two neighbouring rooms, and plans the corridor between them.
    fn add_corridor(&mut self, rooms: [usize; 2], tileset: &Tileset, rng: &mut Rng) {
        let is_eastwards = rooms[1] == rooms[0] + 1;
        let [first, second] = rooms.map(|room| &self.rooms[room]);
        let (out, into) =
            if is_eastwards { (first.room.east, second.room.west) } else { (first.room.south, second.room.north) };
        let doors = [first.to_map_tile(out), second.to_map_tile(into)];
        let style = tileset.plan.corridors;
        let corridor = corridors::plan(rooms, doors, is_eastwards, style);
        for &tile in corridor.doorways.as_flattened() {
            self.terrain.set(tile, self.doorway_codes.open);
        }
        self.corridor_tiles.extend(corridors::tiles(&corridor, cell_size(tileset), style, rng));
        self.corridors.push(corridor);
    }

    /// Chooses the remaining spawn rooms and the goal rooms, each as far as possible from those chosen before, and sets
    /// every room's remoteness.
    fn choose_spawns_and_goals(&mut self, teams: usize, goals: usize) {
        let distances = |from: &[usize]| -> Vec<u32> {
            let distances =
                DijkstraMap::from_walkable(&self.terrain, from.iter().map(|&room| self.rooms[room].centre()), u16::MAX);
            self.rooms.iter().map(|placed| distances.distance(placed.centre()).unwrap_or(0).into()).collect()
        };
        let open = self.through_rooms();
        let best = |score: &dyn Fn(usize) -> u32| open.clone().max_by_key(|&room| score(room)).unwrap_or(0);
        let mut from_spawns = distances(&self.spawns);
        while self.spawns.len() < teams {
            self.spawns.push(best(&|room| from_spawns[room]));
            from_spawns = distances(&self.spawns);
        }
        self.goals.push(best(&|room| from_spawns[room]));
        while self.goals.len() < goals {
            let from_goals = distances(&self.goals);
            self.goals.push(best(&|room| from_spawns[room].min(from_goals[room] * 3 / 2)));
        }
        let longest = from_spawns[self.goals[0]].max(1);
        for (placed, distance) in self.rooms.iter_mut().zip(from_spawns) {
            placed.remoteness = (distance * 100 / longest).min(100);
        }
    }
}

/// Returns the width and height of a grid cell, in tiles: the largest room, and a margin for corridors on each side.
fn cell_size(tileset: &Tileset) -> (i32, i32) {
    let margins = 2 * i32::from(tileset.plan.margin);
    (MAX_ROOM_SIZE.0 + margins, MAX_ROOM_SIZE.1 + margins)
}

/// Places one room in each grid cell. No template repeats until every template has been used.
fn place_rooms<'a>(
    tileset: &'a Tileset,
    grid: Grid,
    special: [(usize, &'a Room); 2],
    rng: &mut Rng,
) -> Vec<PlacedRoom<'a>> {
    let (cell_width, cell_height) = cell_size(tileset);
    let margin = i32::from(tileset.plan.margin);
    let mut room_pool: Vec<&Room> = tileset.rooms.iter().collect();
    rng.shuffle(&mut room_pool);
    let mut room_pool = room_pool.into_iter().cycle();
    let mut rooms = Vec::new();
    for cell in 0..grid.cell_count() {
        let room = match special.into_iter().find(|&(at, _)| at == cell) {
            Some((_, room)) => room,
            None => room_pool.next().expect("content validation ensures that a biome has rooms"),
        };
        let (width, height) = room.template.terrain.size();
        let x = (cell % grid.columns) as i32 * cell_width + rng.between(margin, cell_width - margin - i32::from(width));
        let y =
            (cell / grid.columns) as i32 * cell_height + rng.between(margin, cell_height - margin - i32::from(height));
        rooms.push(PlacedRoom { room, corner: Tile::new(x, y), remoteness: 0 });
    }
    rooms
}

fn paint_room(terrain: &mut Terrain, placed: &PlacedRoom) {
    let plan = &placed.room.template.terrain;
    let codes: Vec<u8> = plan.legend().iter().map(|kind| define_tile(terrain, kind)).collect();
    for tile in plan.tiles() {
        terrain.set(placed.to_map_tile(tile), codes[usize::from(plan.code(tile))]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::{Content, make_solid};
    use crate::core::rng::{RngStream, Seed};

    #[test]
    fn all_but_the_vault_can_be_reached_without_the_key() {
        check_maps(1000);
    }

    #[test]
    #[ignore = "long: `make test-long` runs it"]
    fn ten_thousand_seeds_give_maps_where_all_but_the_vault_can_be_reached_without_the_key() {
        check_maps(10_000);
    }

    fn check_maps(seeds: usize) {
        let content = Content::embedded().unwrap();
        let tilesets: Vec<_> = content.biomes.values().map(|(_, tileset)| tileset).collect();
        for seed in 0..seeds {
            let size = content.portals.get(seed % 7).map_or([3 + seed as u8 % 2, 3], |portal| portal.rooms);
            let mut rng = Rng::new(Seed::from(seed as u64), RngStream::Map);
            let teams = 1 + seed % 4;
            let request = LayoutRequest { size, teams, goals: 3, side_rooms: seed % 3 };
            let layout = Layout::generate(tilesets[seed / 12 % tilesets.len()], request, &mut rng);
            let [gate, _] = layout.way_into(layout.vault);
            let Layout { mut terrain, rooms, spawns, goals, boss_room, vault, .. } = layout;
            let chests: Vec<Tile> = rooms.iter().flat_map(|placed| placed.marked_tiles("chest")).collect();
            for &tile in &chests {
                make_solid(&mut terrain, tile).unwrap();
            }

            let distances = DijkstraMap::from_walkable(&terrain, [rooms[spawns[0]].centre()], u16::MAX);
            assert!(rooms.iter().all(|placed| distances.distance(placed.centre()).is_some()), "seed {seed}");
            assert!(chests.iter().all(|&tile| distances.can_approach(tile)), "seed {seed}");
            for tile in gate {
                make_solid(&mut terrain, tile).unwrap();
            }
            let distances = DijkstraMap::from_walkable(&terrain, [rooms[spawns[0]].centre()], u16::MAX);
            let unreachable_rooms: Vec<_> =
                (0..rooms.len()).filter(|&room| distances.distance(rooms[room].centre()).is_none()).collect();
            assert_eq!(unreachable_rooms, [vault], "seed {seed}");
            let distinct: std::collections::BTreeSet<_> =
                spawns.iter().chain(&goals).chain([&boss_room, &vault]).collect();
            assert_eq!(distinct.len(), teams + 5, "seed {seed}");
            assert!(teams > 1 || goals.iter().all(|&goal| rooms[goal].remoteness >= 25), "seed {seed}");
        }
    }
}
