//! Map generation: shuffled rooms are placed on a grid, and joined by corridors into a tree with a few loops.

use protocol::{DijkstraMap, Terrain, Tile, TileKind};

use crate::content::{MAX_ROOM_SIZE, Room, Tileset};
use crate::core::rng::Rng;

/// The rock between a room and the edge of its cell, which leaves space for a corridor to turn.
const MARGIN_TILES: i32 = 3;
const CELL_WIDTH_TILES: i32 = MAX_ROOM_SIZE.0 + 2 * MARGIN_TILES;
const CELL_HEIGHT_TILES: i32 = MAX_ROOM_SIZE.1 + 2 * MARGIN_TILES;
/// The chance that two neighbouring rooms that are already connected get a direct corridor too. The first such pair
/// always gets one.
const LOOP_PERCENT: i32 = 35;
/// The chance that a corridor tile has clutter on it.
const CLUTTER_PERCENT: i32 = 7;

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
    /// The vault's doorway.
    pub gate: [Tile; 2],
    /// The tiles between the rooms.
    pub corridors: Vec<Tile>,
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

    fn to_map_tile(&self, tile: Tile) -> Tile {
        self.corner.offset(tile.x, tile.y)
    }
}

impl<'a> Layout<'a> {
    /// Generates a map. It never needs to retry: content validation ensures that every room is passable, and the
    /// spanning tree connects them all.
    pub fn generate(tileset: &'a Tileset, [columns, rows]: [u8; 2], teams: usize, goals: usize, rng: &mut Rng) -> Self {
        let mut terrain = Terrain::new(columns * CELL_WIDTH_TILES as u8, rows * CELL_HEIGHT_TILES as u8);
        let rock = define_tile(&mut terrain, &tileset.rock);
        for tile in terrain.tiles() {
            terrain.set(tile, rock);
        }

        let columns = usize::from(columns);
        let rows = usize::from(rows);
        // The boss's room and the vault are dead ends. A grid without two corners is still connected, so they go there.
        let corners = [0, columns - 1, (rows - 1) * columns, rows * columns - 1];
        let start = rng.below(4) as usize;
        let boss_room = corners[3 - start];
        let vault = corners[start ^ (1 + rng.below(2) as usize)];
        let rooms =
            place_rooms(tileset, columns, rows, [(boss_room, &tileset.boss_room), (vault, &tileset.vault)], rng);
        for placed in &rooms {
            paint_room(&mut terrain, placed);
        }
        let mut corridors = Vec::new();
        let mut gate = [Tile::default(); 2];
        for (first, second) in choose_corridors(columns, rows, [boss_room, vault], rng) {
            let eastwards = second == first + 1;
            corridors.extend(corridor_tiles(&rooms[first], &rooms[second], eastwards));
            if let Some(side) = [first, second].iter().position(|&room| room == vault) {
                let door = facing_doors(&rooms[first], &rooms[second], eastwards)[side];
                gate = [door, door.offset((!eastwards).into(), eastwards.into())];
            }
        }
        carve_corridors(&mut terrain, tileset, &corridors, rng);
        let floor = define_tile(&mut terrain, &tileset.corridor);
        for tile in gate {
            terrain.set(tile, floor);
        }

        let mut layout =
            Self { terrain, rooms, spawns: vec![corners[start]], goals: Vec::new(), boss_room, vault, gate, corridors };
        layout.choose_spawns_and_goals(teams, goals);
        layout
    }

    /// Returns the rooms that are not dead ends: all but the boss's room and the vault.
    pub fn through_rooms(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let dead_ends = [self.boss_room, self.vault];
        (0..self.rooms.len()).filter(move |room| !dead_ends.contains(room))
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

fn define_tile(terrain: &mut Terrain, kind: &TileKind) -> u8 {
    terrain.intern_kind(kind).expect("content validation ensures that a biome's tiles fit in one legend")
}

/// Places one room in each grid cell. No template repeats until every template has been used.
fn place_rooms<'a>(
    tileset: &'a Tileset,
    columns: usize,
    rows: usize,
    special: [(usize, &'a Room); 2],
    rng: &mut Rng,
) -> Vec<PlacedRoom<'a>> {
    let mut room_pool: Vec<&Room> = tileset.rooms.iter().collect();
    rng.shuffle(&mut room_pool);
    let mut room_pool = room_pool.into_iter().cycle();
    let mut rooms = Vec::new();
    for cell in 0..columns * rows {
        let room = match special.into_iter().find(|&(at, _)| at == cell) {
            Some((_, room)) => room,
            None => room_pool.next().expect("content validation ensures that a biome has rooms"),
        };
        let (width, height) = room.template.terrain.size();
        let x = (cell % columns) as i32 * CELL_WIDTH_TILES
            + rng.between(MARGIN_TILES, CELL_WIDTH_TILES - MARGIN_TILES - i32::from(width));
        let y = (cell / columns) as i32 * CELL_HEIGHT_TILES
            + rng.between(MARGIN_TILES, CELL_HEIGHT_TILES - MARGIN_TILES - i32::from(height));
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

/// Returns the pairs of cells to connect. It runs Kruskal's algorithm over the grid's edges in random order, and keeps
/// some of the edges that close a loop. The `dead_ends` are connected last, by one corridor each.
fn choose_corridors(columns: usize, rows: usize, dead_ends: [usize; 2], rng: &mut Rng) -> Vec<(usize, usize)> {
    let cells = columns * rows;
    let eastwards = (0..cells).filter(|cell| cell % columns + 1 < columns).map(|cell| (cell, cell + 1));
    let mut pairs: Vec<_> = eastwards.chain((0..cells - columns).map(|cell| (cell, cell + columns))).collect();
    rng.shuffle(&mut pairs);
    let ends =
        |&(first, second): &(usize, usize)| dead_ends.iter().filter(|&&end| end == first || end == second).count();
    pairs.sort_by_key(ends);
    let mut components: Vec<usize> = (0..cells).collect();
    let mut has_loop = false;
    let mut corridors = Vec::new();
    for pair @ (first, second) in pairs {
        let kept = components[first];
        let merged = components[second];
        if kept != merged {
            for component in components.iter_mut().filter(|component| **component == merged) {
                *component = kept;
            }
            corridors.push(pair);
        } else if ends(&pair) == 0 && (!has_loop || rng.percent(LOOP_PERCENT)) {
            has_loop = true;
            corridors.push(pair);
        }
    }
    corridors
}

/// Returns the doors with which two neighbouring rooms face each other.
fn facing_doors(first: &PlacedRoom, second: &PlacedRoom, eastwards: bool) -> [Tile; 2] {
    let (out, into) =
        if eastwards { (first.room.east, second.room.west) } else { (first.room.south, second.room.north) };
    [first.to_map_tile(out), second.to_map_tile(into)]
}

/// Returns the tiles of a corridor, two tiles wide, between two facing doors. It bends on the boundary of their cells.
fn corridor_tiles(first: &PlacedRoom, second: &PlacedRoom, eastwards: bool) -> Vec<Tile> {
    // The corridor is computed as if it ran east. One that runs south is the same with X and Y swapped.
    let transpose = |tile: Tile| if eastwards { tile } else { Tile::new(tile.y, tile.x) };
    let [from, to] = facing_doors(first, second, eastwards).map(transpose);
    let cell = if eastwards { CELL_WIDTH_TILES } else { CELL_HEIGHT_TILES };
    let bend = to.x / cell * cell;
    let strips = [
        (from.x..=bend, from.y..=from.y + 1),
        (bend - 1..=bend, from.y.min(to.y)..=from.y.max(to.y) + 1),
        (bend..=to.x, to.y..=to.y + 1),
    ];
    strips
        .into_iter()
        .flat_map(|(xs, ys)| xs.flat_map(move |x| ys.clone().map(move |y| transpose(Tile::new(x, y)))))
        .collect()
}

fn carve_corridors(terrain: &mut Terrain, tileset: &Tileset, tiles: &[Tile], rng: &mut Rng) {
    let [rock, lit_rock, floor] =
        [&tileset.rock, &tileset.lit_rock, &tileset.corridor].map(|kind| define_tile(terrain, kind));
    for &tile in tiles {
        let clutter = if rng.percent(CLUTTER_PERCENT) { rng.pick(&tileset.clutter) } else { None };
        let code = if let Some(kind) = clutter { define_tile(terrain, kind) } else { floor };
        terrain.set(tile, code);
    }
    for wall in tiles.iter().map(|tile| tile.offset(0, -1)) {
        if terrain.code(wall) == rock && wall.around(4).all(|near| terrain.kind(near).glow.is_none()) {
            terrain.set(wall, lit_rock);
        }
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
            let Layout { mut terrain, rooms, spawns, goals, boss_room, vault, gate, .. } =
                Layout::generate(tilesets[seed / 12 % tilesets.len()], size, teams, 3, &mut rng);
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
