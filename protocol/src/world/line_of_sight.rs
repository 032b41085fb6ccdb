//! Line of sight between two tiles.

use crate::world::geometry::Tile;

/// Returns whether there is a line of sight between two tiles. The result is symmetric.
#[inline]
pub(super) fn in_sight(from: Tile, to: Tile, is_wall: impl Fn(Tile) -> bool) -> bool {
    is_line_clear(from, to, &is_wall) || is_line_clear(to, from, &is_wall)
}

/// Returns whether the Bresenham line between two tiles crosses no wall, excluding its ends.
#[inline]
fn is_line_clear(from: Tile, to: Tile, is_wall: impl Fn(Tile) -> bool) -> bool {
    let (dx, dy) = ((to.x - from.x).abs(), (to.y - from.y).abs());
    let (east, south) = ((to.x - from.x).signum(), (to.y - from.y).signum());
    let (mut tile, mut error) = (from, dx - dy);
    (1..dx.max(dy)).all(|_| {
        let twice = 2 * error;
        if twice > -dy {
            error -= dy;
            tile.x += east;
        }
        if twice < dx {
            error += dx;
            tile.y += south;
        }
        !is_wall(tile)
    })
}
