//! Field of view: which tiles a hero sees now, and which it has explored.

use std::ops::Range;

use crate::world::geometry::{TILE, Tile};
use crate::world::terrain::Terrain;

/// The view radius, which is enough to reach the corners of the screen.
const VIEW_RADIUS_TILES: i32 = 13;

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
}

impl VisibilityMap {
    pub(crate) fn new(terrain: &Terrain, initial: Visibility) -> Self {
        Self { width: terrain.size().0, cells: terrain.tiles().map(|_| initial).collect(), viewpoint: None }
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

    /// Recomputes the field of view from `viewpoint`, unless that is unchanged.
    pub(crate) fn update(&mut self, terrain: &Terrain, viewpoint: Tile) {
        match self.viewpoint.replace(viewpoint) {
            Some(before) if before == viewpoint => return,
            Some(before) => {
                for tile in before.around(VIEW_RADIUS_TILES + 2) {
                    self.mark_remembered(tile);
                }
            }
            None => {}
        }
        let is_wall = |tile| terrain.kind(tile).wall;
        for floor in viewpoint.around(VIEW_RADIUS_TILES) {
            if is_wall(floor)
                || !viewpoint.centre().within(floor.centre(), VIEW_RADIUS_TILES * TILE)
                || !terrain.in_sight(viewpoint, floor)
            {
                continue;
            }
            self.mark_visible(floor);
            for wall in floor.around(1).filter(|&tile| is_wall(tile)) {
                self.mark_visible(wall);
                // A wall to the north is drawn two tiles high (its face, then its top), so reveal both.
                if wall.y < floor.y && is_wall(wall.offset(0, -1)) {
                    self.mark_visible(wall.offset(0, -1));
                }
            }
        }
    }

    /// Marks every floor tile, and the walls around it, as seen before.
    pub(crate) fn remember_all(&mut self, terrain: &Terrain) {
        for tile in terrain.tiles().filter(|&tile| !terrain.kind(tile).wall).flat_map(|floor| floor.around(1)) {
            if let Some(index) = self.index(tile) {
                self.cells[index] = self.cells[index].max(Visibility::Remembered);
            }
        }
    }

    fn mark_visible(&mut self, tile: Tile) {
        if let Some(index) = self.index(tile) {
            self.cells[index] = Visibility::Visible;
        }
    }

    fn mark_remembered(&mut self, tile: Tile) {
        if let Some(index) = self.index(tile) {
            self.cells[index] = self.cells[index].min(Visibility::Remembered);
        }
    }

    #[inline]
    fn index(&self, tile: Tile) -> Option<usize> {
        let inside = (tile.x as u32) < u32::from(self.width) && (tile.y as u32) < 256;
        inside.then(|| tile.y as usize * usize::from(self.width) + tile.x as usize).filter(|&i| i < self.cells.len())
    }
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
}
