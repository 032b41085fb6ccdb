//! Field of view: which tiles a hero sees now, and which it has explored.

use crate::geometry::{TILE, Tile};
use crate::terrain::Terrain;

/// The view radius, which is enough to reach the corners of the screen.
const EYESIGHT: i32 = 13;

/// A tile's visibility to the hero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    /// Never seen.
    Hidden,
    /// Seen before, but not now.
    Remembered,
    /// In line of sight.
    Visible,
}

/// The [`Visibility`] of each tile of a [`Terrain`].
#[derive(Clone, Debug)]
pub struct Chart {
    width: u8,
    cells: Vec<Sight>,
    eye: Option<Tile>,
}

impl Chart {
    pub(crate) fn new(terrain: &Terrain, sight: Sight) -> Self {
        Self { width: terrain.size().0, cells: terrain.tiles().map(|_| sight).collect(), eye: None }
    }

    /// Returns the visibility of `tile`. Tiles off the map are hidden.
    #[inline]
    pub fn sight(&self, tile: Tile) -> Sight {
        self.index(tile).map_or(Sight::Hidden, |index| self.cells[index])
    }

    /// Recomputes the field of view from `viewpoint`, unless that is unchanged.
    pub(crate) fn look(&mut self, terrain: &Terrain, eye: Tile) {
        match self.eye.replace(eye) {
            Some(before) if before == eye => return,
            Some(before) => before.around(EYESIGHT + 2).for_each(|tile| self.lower(tile)),
            None => {}
        }
        let is_wall = |tile| terrain.kind(tile).wall;
        for floor in eye.around(EYESIGHT) {
            if is_wall(floor) || !eye.centre().within(floor.centre(), EYESIGHT * TILE) || !terrain.in_sight(eye, floor)
            {
                continue;
            }
            self.show(floor);
            for wall in floor.around(1).filter(|&tile| is_wall(tile)) {
                self.show(wall);
                // A wall to the north is drawn two tiles high (its face, then its top), so reveal both.
                if wall.y < floor.y && is_wall(wall.offset(0, -1)) {
                    self.show(wall.offset(0, -1));
                }
            }
        }
    }

    fn show(&mut self, tile: Tile) {
        if let Some(index) = self.index(tile) {
            self.cells[index] = Sight::Visible;
        }
    }

    fn lower(&mut self, tile: Tile) {
        if let Some(index) = self.index(tile) {
            self.cells[index] = self.cells[index].min(Sight::Remembered);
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
        let terrain = Terrain::sketch(&["#########", "#..###..#", "#########"]);
        let (west, east) = (Tile::new(1, 1), Tile::new(7, 1));
        let mut chart = Chart::new(&terrain, Sight::Hidden);
        chart.look(&terrain, west);
        assert_eq!([2, 3, 6].map(|x| chart.sight(Tile::new(x, 1))), [Sight::Visible, Sight::Visible, Sight::Hidden]);
        chart.look(&terrain, east);
        assert_eq!((chart.sight(west), chart.sight(east)), (Sight::Remembered, Sight::Visible));
    }
}
