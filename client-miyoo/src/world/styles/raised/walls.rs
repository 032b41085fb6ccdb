//! Raised walls: their heights, which sink where a wall would hide floor that the hero sees, and their quads.

use protocol::{PIXEL, Point, TILE, Terrain, Tile, Visibility};

use super::camera::RaisedCamera;
use crate::gfx::atlas::FrameId;
use crate::gfx::draw_list::{Quad, QuadTexture, WorldDrawList};
use crate::world::styles::sprites::SpriteScene;
use crate::world::view::WorldView;

/// The height of a wall that is cut down, in world units.
const CUT_HEIGHT: i32 = 4 * PIXEL;
/// The speeds at which a wall sinks and rises, in world units per millisecond. It sinks quickly, to show what is
/// behind.
const SINK_SPEED: i32 = 4;
const RISE_SPEED: i32 = 1;

/// One side of a wall: the neighbour that it faces, the tile's corners at its left and right as seen from there, and
/// the share of light that it reflects, out of 256. Light comes from the north-west, as in the art.
struct Side {
    towards: (i32, i32),
    corners: [(i32, i32); 2],
    brightness: u8,
}

/// No camera sees a wall's north side.
const SIDES: [Side; 3] = [
    Side { towards: (0, 1), corners: [(0, 1), (1, 1)], brightness: 255 },
    Side { towards: (1, 0), corners: [(1, 1), (1, 0)], brightness: 176 },
    Side { towards: (-1, 0), corners: [(0, 0), (0, 1)], brightness: 216 },
];

#[derive(Default)]
pub(super) struct Walls {
    /// The height of each tile in world units, in the order of `Terrain::index`. It is zero for a floor, and for a wall
    /// that has not been seen.
    heights: Vec<u16>,
    updated_ms: u32,
}

impl Walls {
    pub fn new(terrain: &Terrain) -> Self {
        Self { heights: vec![0; terrain.tiles().count()], updated_ms: 0 }
    }

    /// Moves each wall in view towards its height. A wall that is seen for the first time has its height at once.
    pub fn update<C: RaisedCamera>(&mut self, view: &WorldView, camera: &C) {
        let elapsed_ms =
            view.now_ms.wrapping_sub(std::mem::replace(&mut self.updated_ms, view.now_ms)).min(1000) as i32;
        for_each_tile_in_view(view, camera, |tile, index| {
            let height = i32::from(self.heights[index]);
            if !view.terrain.kind(tile).wall {
                self.heights[index] = 0;
            } else if height == 0 || elapsed_ms > 0 {
                let wanted = if hides_visible_floor(tile, view, camera) { CUT_HEIGHT } else { C::WALL_HEIGHT };
                let moved = wanted.clamp(height - SINK_SPEED * elapsed_ms, height + RISE_SPEED * elapsed_ms);
                self.heights[index] = if height == 0 { wanted } else { moved } as u16;
            }
        });
    }

    /// Returns whether the wall on a tile is high enough to carry a prop.
    pub fn is_whole(&self, view: &WorldView, tile: Tile) -> bool {
        self.height(view, tile) >= TILE
    }

    fn height(&self, view: &WorldView, tile: Tile) -> i32 {
        view.terrain.index(tile).map_or(0, |index| self.heights[index].into())
    }

    pub fn draw(&self, world: &mut WorldDrawList, view: &WorldView, camera: &impl RaisedCamera, scene: &SpriteScene) {
        for_each_tile_in_view(view, camera, |tile, index| {
            if self.heights[index] > 0
                && let Some(face) = scene.wall_face(view, tile)
            {
                self.draw_wall(world, tile, face, view, camera);
            }
        });
    }

    fn draw_wall<C: RaisedCamera>(
        &self,
        world: &mut WorldDrawList,
        tile: Tile,
        frame: FrameId,
        view: &WorldView,
        camera: &C,
    ) {
        let (height, depth, viewport) = (self.height(view, tile), camera.wall_depth(tile), camera.viewport());
        let corner = |(dx, dy): (i32, i32)| Point::new((tile.x + dx) * TILE, (tile.y + dy) * TILE);
        for Side { towards, corners, brightness } in SIDES {
            // Only the part of a side that is above the neighbour shows.
            let base = self.height(view, tile.offset(towards.0, towards.1));
            if base >= height {
                continue;
            }
            let [left, right] = corners.map(corner);
            let corners = [(left, height), (right, height), (right, base), (left, base)];
            let corners = corners.map(|(point, height)| camera.to_canvas(point, height));
            if faces_camera(&corners) {
                let rows = [height, base].map(|height| 1.0 - height as f32 / C::WALL_HEIGHT as f32);
                let lit_from = [left, right].map(|point| viewport.scale.to_pixels(point));
                world.place_quad(
                    depth,
                    Quad { corners, texture: QuadTexture::Face { frame, rows, lit_from, brightness } },
                );
            }
        }
        let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|at| camera.to_canvas(corner(at), height));
        let texture = QuadTexture::Ground(viewport.scale.to_pixels(corner((0, 0))));
        world.place_quad(depth, Quad { corners, texture });
    }
}

/// Calls `visit` with each tile in view that has been seen, and its index in the terrain.
fn for_each_tile_in_view(view: &WorldView, camera: &impl RaisedCamera, mut visit: impl FnMut(Tile, usize)) {
    let in_view = camera.viewport().tiles().on_map(view.terrain);
    for y in in_view.rows {
        let columns = camera.columns_in_view(y);
        for x in columns.start.max(in_view.columns.start)..columns.end.min(in_view.columns.end) {
            let tile = Tile::new(x, y);
            if view.visibility.get(tile) != Visibility::Hidden
                && let Some(index) = view.terrain.index(tile)
            {
                visit(tile, index);
            }
        }
    }
}

/// Returns whether a whole wall on `tile` would cover any floor that is in sight.
fn hides_visible_floor(tile: Tile, view: &WorldView, camera: &impl RaisedCamera) -> bool {
    // A wall that covers only the edge of a tile hides nothing on it, so the tile's far edge is left out.
    const EDGE: i32 = TILE / 4;
    let (centre, behind) = (tile.centre(), camera.behind_wall(tile.centre()));
    let along =
        |from: i32, to: i32| (from.min(to - EDGE)).div_euclid(TILE)..=(from.max(to + EDGE - 1)).div_euclid(TILE);
    along(centre.y, behind.y).any(|y| {
        along(centre.x, behind.x).any(|x| {
            let covered = Tile::new(x, y);
            view.visibility.get(covered) == Visibility::Visible && !view.terrain.kind(covered).wall
        })
    })
}

/// Returns whether a quad's corners run clockwise on the canvas.
fn faces_camera([a, b, _, d]: &[(f32, f32); 4]) -> bool {
    (b.0 - a.0) * (d.1 - a.1) > (b.1 - a.1) * (d.0 - a.0)
}
