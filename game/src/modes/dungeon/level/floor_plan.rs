//! `FloorPlan`: where a level's rooms and corridors are, and the order in which they cave in.

use std::sync::Arc;

use protocol::{Point, TILE, Tile};

use crate::content::SpecialRoomDef;

/// A rectangle of tiles, which includes both its corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileArea {
    pub min: Tile,
    pub max: Tile,
}

impl TileArea {
    /// Returns the smallest area that holds two tiles.
    pub fn spanning(first: Tile, second: Tile) -> Self {
        Self {
            min: Tile::new(first.x.min(second.x), first.y.min(second.y)),
            max: Tile::new(first.x.max(second.x), first.y.max(second.y)),
        }
    }

    pub fn contains(self, tile: Tile) -> bool {
        (self.min.x..=self.max.x).contains(&tile.x) && (self.min.y..=self.max.y).contains(&tile.y)
    }

    /// Returns the area with `dx` more columns and `dy` more rows on each side. Negative numbers shrink it.
    pub fn grown(self, dx: i32, dy: i32) -> Self {
        Self { min: self.min.offset(-dx, -dy), max: self.max.offset(dx, dy) }
    }

    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        (self.min.y..=self.max.y).flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Tile::new(x, y)))
    }

    /// Returns the number of columns and of rows.
    pub fn size(self) -> (i32, i32) {
        (self.max.x - self.min.x + 1, self.max.y - self.min.y + 1)
    }

    pub fn centre(self) -> Point {
        Point::new((self.min.x + self.max.x + 1) * TILE / 2, (self.min.y + self.max.y + 1) * TILE / 2)
    }
}

/// The two tiles of an opening in a room's wall.
pub(crate) type Doorway = [Tile; 2];

#[derive(Clone, Debug)]
pub(crate) struct RoomPlan {
    /// The room with its walls.
    pub area: TileArea,
    /// An open tile near the middle.
    pub centre: Tile,
    pub enemy_spots: Vec<Tile>,
    /// Whether enemies may appear here after the start. They do not in dead ends or special rooms.
    pub is_open_ground: bool,
    pub special: Option<Arc<SpecialRoomDef>>,
}

#[derive(Clone, Debug)]
pub(crate) struct CorridorPlan {
    /// The indices of the two rooms that the corridor joins.
    pub rooms: [usize; 2],
    /// The doorway in each of those rooms.
    pub doorways: [Doorway; 2],
    /// The space between the two rooms' walls. It holds no other corridor.
    pub area: TileArea,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FloorPlan {
    pub rooms: Vec<RoomPlan>,
    pub corridors: Vec<CorridorPlan>,
    /// Every room, from the furthest from the last exit to the last exit's own. Each comes before the next room on its
    /// shortest way there, so removing rooms in this order never cuts the rest off.
    pub fall_order: Vec<usize>,
    /// For each room, the next room on that way. The last exit's room has itself.
    pub next_room: Vec<usize>,
}

impl FloorPlan {
    pub fn room_at(&self, tile: Tile) -> Option<usize> {
        self.rooms.iter().position(|room| room.area.contains(tile))
    }

    /// Returns each of a room's corridors, as the doorway in this room and the index of the room at the other end.
    pub fn doorways(&self, room: usize) -> impl Iterator<Item = (Doorway, usize)> {
        self.corridors.iter().filter_map(move |corridor| {
            let side = corridor.rooms.iter().position(|&it| it == room)?;
            Some((corridor.doorways[side], corridor.rooms[1 - side]))
        })
    }

    /// Sets `fall_order` and `next_room` for a last exit in `last_room`. It runs Dijkstra's algorithm over the rooms.
    ///
    /// Returns the length of the longest way to the last room, in tiles.
    pub fn plan_cave_ins(&mut self, last_room: usize) -> u32 {
        let mut distances = vec![i32::MAX; self.rooms.len()];
        let mut next_room = vec![last_room; self.rooms.len()];
        let mut nearest_first: Vec<usize> = Vec::new();
        distances[last_room] = 0;
        while let Some(room) =
            (0..self.rooms.len()).filter(|it| !nearest_first.contains(it)).min_by_key(|&it| distances[it])
        {
            nearest_first.push(room);
            for (_, other) in self.doorways(room) {
                let (from, to) = (self.rooms[room].centre, self.rooms[other].centre);
                let distance = distances[room] + (from.x - to.x).abs() + (from.y - to.y).abs();
                if distance < distances[other] {
                    distances[other] = distance;
                    next_room[other] = room;
                }
            }
        }
        nearest_first.reverse();
        self.fall_order = nearest_first;
        self.next_room = next_room;
        distances[self.fall_order[0]].cast_unsigned()
    }
}
