//! Map generation: shuffled rooms are placed on a grid, and joined by corridors into a tree with a few loops.

use protocol::{Terrain, Tile, TileKind};

use crate::chance::Dice;
use crate::content::{LARGEST_ROOM, Room, Tileset};
use crate::path::Distances;

/// The rock between a room and the edge of its cell, which leaves space for a corridor to turn.
const MARGIN: i32 = 3;
const CELL: (i32, i32) = (LARGEST_ROOM.0 + 2 * MARGIN, LARGEST_ROOM.1 + 2 * MARGIN);
/// The chance that two neighbouring rooms that are already connected get a direct corridor too.
const LOOP_PERCENT: i32 = 35;

/// A generated map, before it is populated.
pub struct Layout<'a> {
    pub terrain: Terrain,
    pub rooms: Vec<Site<'a>>,
    /// The room in which each team spawns.
    pub spawns: Vec<usize>,
    /// The rooms for stairs or exits, far from the spawns and from each other.
    pub goals: Vec<usize>,
    /// The boss's room. It and the vault are dead ends, so nobody has to enter them.
    pub lair: usize,
    pub vault: usize,
    /// The vault's doorway.
    pub gate: [Tile; 2],
    /// The tiles between the rooms.
    pub passages: Vec<Tile>,
}

/// A room template at its position on the map.
pub struct Site<'a> {
    room: &'a Room,
    corner: Tile,
    /// The walking distance from the nearest spawn, as a percentage of the longest such distance.
    pub remoteness: u32,
}

impl Site<'_> {
    pub fn centre(&self) -> Tile {
        self.place(self.room.centre)
    }

    pub fn marks(&self, name: &str) -> Vec<Tile> {
        self.room.plan.marks(name).map(|tile| self.place(tile)).collect()
    }

    /// Returns the room's interior tiles that have no mark in its template.
    pub fn unmarked(&self) -> impl Iterator<Item = Tile> {
        let (plan, (width, height)) = (&self.room.plan, self.room.plan.terrain.size());
        let is_inside = move |tile: &Tile| {
            (1..i32::from(width) - 1).contains(&tile.x) && (1..i32::from(height) - 1).contains(&tile.y)
        };
        plan.terrain.tiles().filter(is_inside).filter(|&tile| !plan.is_marked(tile)).map(|tile| self.place(tile))
    }

    fn place(&self, tile: Tile) -> Tile {
        self.corner.offset(tile.x, tile.y)
    }
}

impl<'a> Layout<'a> {
    /// Generates a map. It never needs to retry: content validation ensures that every room is passable, and the
    /// spanning tree connects them all.
    pub fn generate(
        tileset: &'a Tileset,
        [columns, rows]: [u8; 2],
        teams: usize,
        goals: usize,
        dice: &mut Dice,
    ) -> Self {
        let mut terrain = Terrain::new(columns * CELL.0 as u8, rows * CELL.1 as u8);
        let rock = define(&mut terrain, &tileset.rock);
        terrain.tiles().for_each(|tile| terrain.set(tile, rock));

        let (columns, rows) = (usize::from(columns), usize::from(rows));
        // The dead ends go in corners, because a grid without two of its corners is still connected.
        let (corners, start) = ([0, columns - 1, (rows - 1) * columns, rows * columns - 1], dice.below(4) as usize);
        let (lair, vault) = (corners[3 - start], corners[start ^ (1 + dice.below(2) as usize)]);
        let rooms = deal_rooms(tileset, columns, rows, [(lair, &tileset.lair), (vault, &tileset.vault)], dice);
        rooms.iter().for_each(|site| paint(&mut terrain, site));
        let (mut passages, mut gate) = (Vec::new(), [Tile::default(); 2]);
        for (first, second) in choose_passages(columns, rows, [lair, vault], dice) {
            let eastwards = second == first + 1;
            passages.extend(passage(&rooms[first], &rooms[second], eastwards));
            if let Some(side) = [first, second].iter().position(|&room| room == vault) {
                let door = doors(&rooms[first], &rooms[second], eastwards)[side];
                gate = [door, door.offset((!eastwards).into(), eastwards.into())];
            }
        }
        dig(&mut terrain, tileset, &passages, dice);
        let floor = define(&mut terrain, &tileset.corridor);
        gate.into_iter().for_each(|tile| terrain.set(tile, floor));

        let mut layout =
            Self { terrain, rooms, spawns: vec![corners[start]], goals: Vec::new(), lair, vault, gate, passages };
        layout.spread_out(teams, goals);
        layout
    }

    /// Chooses the remaining spawn rooms and the goal rooms, each as far as possible from those chosen before, and sets
    /// every room's remoteness.
    fn spread_out(&mut self, teams: usize, goals: usize) {
        let walks = |from: &[usize]| -> Vec<u32> {
            let walks = Distances::on_foot(&self.terrain, from.iter().map(|&room| self.rooms[room].centre()), u16::MAX);
            self.rooms.iter().map(|site| walks.to(site.centre()).unwrap_or(0).into()).collect()
        };
        let open = (0..self.rooms.len()).filter(|room| ![self.lair, self.vault].contains(room));
        let best = |score: &dyn Fn(usize) -> u32| open.clone().max_by_key(|&room| score(room)).unwrap_or(0);
        let mut from_spawns = walks(&self.spawns);
        while self.spawns.len() < teams {
            self.spawns.push(best(&|room| from_spawns[room]));
            from_spawns = walks(&self.spawns);
        }
        self.goals.push(best(&|room| from_spawns[room]));
        while self.goals.len() < goals {
            let from_goals = walks(&self.goals);
            self.goals.push(best(&|room| from_spawns[room].min(from_goals[room] * 3 / 2)));
        }
        let longest = from_spawns[self.goals[0]].max(1);
        self.rooms
            .iter_mut()
            .zip(from_spawns)
            .for_each(|(site, walk)| site.remoteness = (walk * 100 / longest).min(100));
    }
}

fn define(terrain: &mut Terrain, kind: &TileKind) -> u8 {
    terrain.define(kind).expect("the content check fits a biome into one legend")
}

/// Places one room in each grid cell. No template repeats until every template has been used.
fn deal_rooms<'a>(
    tileset: &'a Tileset,
    columns: usize,
    rows: usize,
    special: [(usize, &'a Room); 2],
    dice: &mut Dice,
) -> Vec<Site<'a>> {
    let mut deck: Vec<&Room> = tileset.rooms.iter().collect();
    dice.shuffle(&mut deck);
    let site = |(cell, room): (usize, &'a Room)| {
        let (width, height) = room.plan.terrain.size();
        let x = (cell % columns) as i32 * CELL.0 + dice.between(MARGIN, CELL.0 - MARGIN - i32::from(width));
        let y = (cell / columns) as i32 * CELL.1 + dice.between(MARGIN, CELL.1 - MARGIN - i32::from(height));
        Site { room, corner: Tile::new(x, y), remoteness: 0 }
    };
    let mut deck = deck.into_iter().cycle();
    let deal = |cell| special.into_iter().find(|&(at, _)| at == cell).or_else(|| Some((cell, deck.next()?)));
    (0..columns * rows).filter_map(deal).map(site).collect()
}

fn paint(terrain: &mut Terrain, site: &Site) {
    let plan = &site.room.plan.terrain;
    let codes: Vec<u8> = plan.legend().iter().map(|kind| define(terrain, kind)).collect();
    plan.tiles().for_each(|tile| terrain.set(site.place(tile), codes[usize::from(plan.code(tile))]));
}

/// Returns the pairs of cells to connect. It runs Kruskal's algorithm over the grid's edges in random order, and keeps
/// some of the edges that close a loop. The `dead_ends` are connected last, by one corridor each.
fn choose_passages(columns: usize, rows: usize, dead_ends: [usize; 2], dice: &mut Dice) -> Vec<(usize, usize)> {
    let cells = columns * rows;
    let eastwards = (0..cells).filter(|cell| cell % columns + 1 < columns).map(|cell| (cell, cell + 1));
    let mut pairs: Vec<_> = eastwards.chain((0..cells - columns).map(|cell| (cell, cell + columns))).collect();
    dice.shuffle(&mut pairs);
    let ends =
        |&(first, second): &(usize, usize)| dead_ends.iter().filter(|&&end| end == first || end == second).count();
    pairs.sort_by_key(ends);
    let mut islands: Vec<usize> = (0..cells).collect();
    let mut has_loop = false;
    pairs.retain(|&(first, second)| {
        let (kept, merged) = (islands[first], islands[second]);
        islands.iter_mut().filter(|island| **island == merged).for_each(|island| *island = kept);
        kept != merged
            || ends(&(first, second)) == 0 && (!std::mem::replace(&mut has_loop, true) || dice.percent(LOOP_PERCENT))
    });
    pairs
}

/// Returns the doors with which two neighbouring rooms face each other.
fn doors(first: &Site, second: &Site, eastwards: bool) -> [Tile; 2] {
    let (out, into) =
        if eastwards { (first.room.east, second.room.west) } else { (first.room.south, second.room.north) };
    [first.place(out), second.place(into)]
}

/// Returns the tiles of a corridor, two tiles wide, between two facing doors. It bends on the boundary of their cells.
fn passage(first: &Site, second: &Site, eastwards: bool) -> Vec<Tile> {
    // The corridor is computed as if it ran east. One that runs south is the same with X and Y swapped.
    let turn = |tile: Tile| if eastwards { tile } else { Tile::new(tile.y, tile.x) };
    let [from, to] = doors(first, second, eastwards).map(turn);
    let cell = if eastwards { CELL.0 } else { CELL.1 };
    let bend = to.x / cell * cell;
    let strips = [
        (from.x..=bend, from.y..=from.y + 1),
        (bend - 1..=bend, from.y.min(to.y)..=from.y.max(to.y) + 1),
        (bend..=to.x, to.y..=to.y + 1),
    ];
    strips
        .into_iter()
        .flat_map(|(xs, ys)| xs.flat_map(move |x| ys.clone().map(move |y| turn(Tile::new(x, y)))))
        .collect()
}

fn dig(terrain: &mut Terrain, tileset: &Tileset, tiles: &[Tile], dice: &mut Dice) {
    let [rock, lit_rock, floor] =
        [&tileset.rock, &tileset.lit_rock, &tileset.corridor].map(|kind| define(terrain, kind));
    for &tile in tiles {
        let clutter = dice.percent(7).then(|| dice.pick(&tileset.clutter)).flatten();
        let code = clutter.map_or(floor, |kind| define(terrain, kind));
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
    use crate::chance::{Seed, Stream};
    use crate::content::{Content, block};

    #[test]
    fn ten_thousand_seeds_give_maps_where_all_but_the_vault_can_be_reached_without_the_key() {
        let content = Content::embedded().unwrap();
        let tilesets: Vec<_> = content.biomes.values().map(|(_, tileset)| tileset).collect();
        for seed in 0..10_000 {
            let size = content.portals.get(seed % 7).map_or([3 + seed as u8 % 2, 3], |portal| portal.rooms);
            let mut dice = Dice::new(Seed::from(seed as u64), Stream::Map);
            let teams = 1 + seed % 4;
            let Layout { mut terrain, rooms, spawns, goals, lair, vault, gate, .. } =
                Layout::generate(tilesets[seed / 12 % tilesets.len()], size, teams, 3, &mut dice);
            let chests: Vec<Tile> = rooms.iter().flat_map(|site| site.marks("chest")).collect();
            chests.iter().for_each(|&tile| block(&mut terrain, tile).unwrap());

            let walks = Distances::on_foot(&terrain, [rooms[spawns[0]].centre()], u16::MAX);
            assert!(rooms.iter().all(|site| walks.to(site.centre()).is_some()), "seed {seed}");
            assert!(chests.iter().all(|&tile| walks.touches(tile)), "seed {seed}");
            gate.into_iter().for_each(|tile| block(&mut terrain, tile).unwrap());
            let walks = Distances::on_foot(&terrain, [rooms[spawns[0]].centre()], u16::MAX);
            let barred: Vec<_> = (0..rooms.len()).filter(|&room| walks.to(rooms[room].centre()).is_none()).collect();
            assert_eq!(barred, [vault], "seed {seed}");
            let distinct: std::collections::BTreeSet<_> = spawns.iter().chain(&goals).chain([&lair, &vault]).collect();
            assert_eq!(distinct.len(), teams + 5, "seed {seed}");
            assert!(teams > 1 || goals.iter().all(|&goal| rooms[goal].remoteness >= 25), "seed {seed}");
        }
    }
}
