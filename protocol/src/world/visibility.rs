//! Field of view: which tiles a hero sees now, and which it has explored.

use std::ops::Range;

use crate::world::geometry::Tile;
use crate::world::line_of_sight::in_sight;
use crate::world::terrain::Terrain;

/// The view radius, which is enough to reach the corners of the screen.
const VIEW_RADIUS_TILES: i32 = 13;
/// How far from the viewpoint a wall can be revealed.
const REACH: i32 = VIEW_RADIUS_TILES + 2;

/// A set of tiles within `REACH` of a centre: a bit for each column of each row, from the north-west.
type Window = [u32; 32];

/// A tile's visibility to the hero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// Never seen.
    Hidden,
    /// Seen before, but not now.
    Remembered,
    /// In line of sight.
    Visible,
}

/// The [`Visibility`] of each tile of a [`Terrain`].
#[derive(Clone, Debug)]
pub struct VisibilityMap {
    width: u8,
    cells: Vec<Visibility>,
    viewpoint: Option<Tile>,
    /// The tiles that are visible from `viewpoint`.
    in_view: Window,
}

impl VisibilityMap {
    pub(crate) fn new(terrain: &Terrain, initial: Visibility) -> Self {
        Self {
            width: terrain.size().0,
            cells: terrain.tiles().map(|_| initial).collect(),
            viewpoint: None,
            in_view: Window::default(),
        }
    }

    /// Returns the visibility of `tile`. Tiles off the map are hidden.
    #[inline]
    pub fn get(&self, tile: Tile) -> Visibility {
        self.index(tile).map_or(Visibility::Hidden, |index| self.cells[index])
    }

    /// Returns the visibility of some columns of row `y`, or nothing unless they are all on the map.
    pub fn row(&self, columns: Range<i32>, y: i32) -> &[Visibility] {
        let first = self.index(Tile::new(columns.start, y)).filter(|_| columns.end <= self.width.into());
        first.map_or(&[], |first| &self.cells[first..][..columns.len()])
    }

    /// Recomputes the field of view from `viewpoint`, unless that is unchanged. Returns whether it did.
    pub(crate) fn update(&mut self, terrain: &Terrain, viewpoint: Tile) -> bool {
        match self.viewpoint.replace(viewpoint) {
            Some(before) if before == viewpoint => return false,
            Some(before) => self.set_view(before, Visibility::Remembered),
            None => {}
        }
        self.in_view = field_of_view(terrain, viewpoint);
        self.set_view(viewpoint, Visibility::Visible);
        true
    }

    /// Marks every floor tile, and the walls around it, as seen before.
    pub(crate) fn remember_all(&mut self, terrain: &Terrain) {
        for tile in terrain.tiles().filter(|&tile| !terrain.kind(tile).wall).flat_map(|floor| floor.around(1)) {
            if let Some(index) = self.index(tile) {
                self.cells[index] = self.cells[index].max(Visibility::Remembered);
            }
        }
    }

    /// Sets the visibility of each tile of `in_view`, which was seen from `centre`.
    fn set_view(&mut self, centre: Tile, visibility: Visibility) {
        for (dy, mut row) in (-REACH..).zip(self.in_view) {
            while row != 0 {
                if let Some(index) = self.index(centre.offset(row.trailing_zeros() as i32 - REACH, dy)) {
                    self.cells[index] = visibility;
                }
                row &= row - 1;
            }
        }
    }

    #[inline]
    fn index(&self, tile: Tile) -> Option<usize> {
        let inside = (tile.x as u32) < u32::from(self.width) && (tile.y as u32) < 256;
        inside.then(|| tile.y as usize * usize::from(self.width) + tile.x as usize).filter(|&i| i < self.cells.len())
    }
}

/// Returns the floor that is in sight of `viewpoint`, and the walls beside it.
fn field_of_view(terrain: &Terrain, viewpoint: Tile) -> Window {
    let corner = viewpoint.offset(-REACH, -REACH);
    let wall_bit = |x: i32, y: usize| u32::from(terrain.is_wall(corner.offset(x, y as i32))) << x;
    let walls: Window = std::array::from_fn(|y| (0..=2 * REACH).fold(0, |row, x| row | wall_bit(x, y)));
    let is_wall = |Tile { x, y }| walls[y as usize % walls.len()] >> x & 1 == 1;
    let (centre, mut in_view) = (Tile::new(REACH, REACH), Window::default());
    for y in REACH - VIEW_RADIUS_TILES..=REACH + VIEW_RADIUS_TILES {
        let half_width = (VIEW_RADIUS_TILES.pow(2) - (y - REACH).pow(2)).isqrt();
        let is_seen = |&x: &i32| !is_wall(Tile::new(x, y)) && in_sight(centre, Tile::new(x, y), is_wall);
        let floor = (REACH - half_width..=REACH + half_width).filter(is_seen).fold(0_u32, |row, x| row | 1 << x);
        let (beside, y) = (floor | floor << 1 | floor >> 1, y as usize);
        in_view[y] |= floor;
        for row in y - 1..=y + 1 {
            in_view[row] |= beside & walls[row];
        }
        // A wall to the north is drawn two tiles high (its face, then its top), so both are revealed.
        in_view[y - 2] |= beside & walls[y - 1] & walls[y - 2];
    }
    in_view
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wall_hides_the_next_room_and_the_last_one_is_remembered() {
        let terrain = Terrain::from_ascii(&["#########", "#..###..#", "#########"]);
        let (west, east) = (Tile::new(1, 1), Tile::new(7, 1));
        let mut map = VisibilityMap::new(&terrain, Visibility::Hidden);
        map.update(&terrain, west);
        assert_eq!(
            [2, 3, 6].map(|x| map.get(Tile::new(x, 1))),
            [Visibility::Visible, Visibility::Visible, Visibility::Hidden]
        );
        map.update(&terrain, east);
        assert_eq!((map.get(west), map.get(east)), (Visibility::Remembered, Visibility::Visible));
    }

    #[test]
    fn the_field_of_view_is_the_floor_in_sight_and_range_and_the_walls_beside_it() {
        let is_pillar = |x: i32, y: i32| (x * x + 3 * y * y + x * y) % 11 == 0;
        let rows: Vec<String> =
            (0..36).map(|y| (0..36).map(|x| if is_pillar(x, y) { '#' } else { '.' }).collect()).collect();
        let terrain = Terrain::from_ascii(&rows.iter().map(String::as_str).collect::<Vec<_>>());
        let is_wall = |tile: Tile| terrain.kind(tile).wall;
        let mut map = VisibilityMap::new(&terrain, Visibility::Hidden);
        for eye in terrain.tiles().step_by(47) {
            map.update(&terrain, eye);
            let is_seen_floor = |tile: Tile| {
                !is_wall(tile)
                    && eye.centre().within(tile.centre(), VIEW_RADIUS_TILES * crate::TILE)
                    && terrain.in_sight(eye, tile)
            };
            for tile in terrain.tiles() {
                let tops_a_face = is_wall(tile.offset(0, 1)) && (-1..=1).any(|dx| is_seen_floor(tile.offset(dx, 2)));
                let is_seen_wall = is_wall(tile) && (tile.around(1).any(is_seen_floor) || tops_a_face);
                assert_eq!(map.get(tile) == Visibility::Visible, is_seen_floor(tile) || is_seen_wall, "{tile:?}");
            }
        }
    }
}
