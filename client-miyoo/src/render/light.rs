//! Lights the world, through a map with one cell for each 2×2 pixels. The map is aligned to the tiles in view.

use super::passes::illuminate;
use crate::scene::{Light, TILE_PIXELS, VIEW, VIEW_TILES, World};

const CELLS_A_TILE: usize = TILE_PIXELS as usize / 2;
const COLUMNS: usize = VIEW_TILES.0 * CELLS_A_TILE;
const WIDTH: usize = VIEW.0 as usize;
/// Where 128 leaves art as it was drawn. Any more, and a hero beside a torch is bleached white.
const BRIGHTEST: u16 = 176;

/// A light, ready to be added a row at a time.
struct Lamp {
    colour: [u16; 3],
    /// In cells.
    centre: (i32, i32),
    radius: i32,
    /// What a squared distance is multiplied by, so that the rim comes to 255 << 8.
    scale: i32,
    /// The part of the squared distance that depends on the column.
    across: [u16; COLUMNS],
}

impl Lamp {
    fn new(light: &Light, origin: (i32, i32)) -> Self {
        let (centre, radius) =
            (((light.x - origin.0) >> 1, (light.y - origin.1) >> 1), (light.radius / 2).clamp(1, 127));
        let scale = (255 << 8) / (radius * radius);
        let across = std::array::from_fn(|column| {
            let dx = (column as i32 - centre.0).clamp(-128, 128);
            ((dx * dx * scale) >> 8).min(255) as u16
        });
        Self { colour: light.colour.map(u16::from), centre, radius, scale, across }
    }

    /// Its brightness falls as (1 - d²/r²)².
    fn shine(&self, row: i32, [red, green, blue]: &mut [[u16; COLUMNS]; 3]) {
        let dy = row - self.centre.1;
        if dy.abs() >= self.radius {
            return;
        }
        let peak = (255 - ((dy * dy * self.scale) >> 8)) as u16;
        // Whole blocks of eight, so that the loop has no scalar tail.
        let edge = |column: i32| (column.clamp(0, COLUMNS as i32) & !7) as usize;
        let lit = edge(self.centre.0 - self.radius)..edge(self.centre.0 + self.radius + 8);
        let cells = red[lit.clone()].iter_mut().zip(&mut green[lit.clone()]).zip(&mut blue[lit.clone()]);
        for (((red, green), blue), &across) in cells.zip(&self.across[lit]) {
            let near = peak.saturating_sub(across);
            let level = near.wrapping_mul(near) >> 8;
            *red = red.wrapping_add(level.wrapping_mul(self.colour[0]) >> 8);
            *green = green.wrapping_add(level.wrapping_mul(self.colour[1]) >> 8);
            *blue = blue.wrapping_add(level.wrapping_mul(self.colour[2]) >> 8);
        }
    }
}

#[derive(Default)]
pub(super) struct Lighting {
    lamps: Vec<Lamp>,
}

impl Lighting {
    pub fn apply(&mut self, pixels: &mut [u32], world: &World, ambient: [u8; 3]) {
        let origin = (world.first_tile().0 * TILE_PIXELS, world.first_tile().1 * TILE_PIXELS);
        let (left, top) = ((world.camera.0 - origin.0) as usize, (world.camera.1 - origin.1) as usize);
        self.lamps.clear();
        self.lamps.extend(world.lights.iter().map(|light| Lamp::new(light, origin)));

        let mut cells = [[0; COLUMNS]; 3];
        for (y, row) in (top..).zip(pixels.as_chunks_mut::<WIDTH>().0) {
            if y == top || y % 2 == 0 {
                self.gather(y / 2, world, ambient, &mut cells);
            }
            let in_view = |plane: usize| {
                bytemuck::cast_slice(&cells[plane])[left..]
                    .first_chunk()
                    .expect("the map is a tile wider than the view")
            };
            illuminate(row, [2, 1, 0].map(in_view));
        }
    }

    /// One row of the map, as red, green and blue, with each cell's level in both of its bytes.
    fn gather(&self, row: usize, world: &World, ambient: [u8; 3], cells: &mut [[u16; COLUMNS]; 3]) {
        let mut planes = ambient.map(|level| [u16::from(level); COLUMNS]);
        self.lamps.iter().for_each(|lamp| lamp.shine(row as i32, &mut planes));
        let clarity = clarity(row, world);
        for (cells, plane) in cells.iter_mut().zip(&planes) {
            for ((cell, light), clarity) in cells.iter_mut().zip(plane).zip(&clarity) {
                *cell = ((*light).min(BRIGHTEST).wrapping_mul(*clarity) >> 8) * 0x0101;
            }
        }
    }
}

/// The fog along one row of the map, blended between the corners of each tile.
fn clarity(row: usize, world: &World) -> [u16; COLUMNS] {
    const STEPS: u16 = CELLS_A_TILE as u16;
    let blend = |from: u16, to: u16, step: u16| (from * (STEPS - step) + to * step) / STEPS;
    let (above, below) = (&world.clarity[row / CELLS_A_TILE], &world.clarity[row / CELLS_A_TILE + 1]);
    let edges: [u16; VIEW_TILES.0 + 1] =
        std::array::from_fn(|corner| blend(above[corner].into(), below[corner].into(), (row % CELLS_A_TILE) as u16));
    let mut clarity = [0; COLUMNS];
    for (tile, cells) in clarity.as_chunks_mut::<CELLS_A_TILE>().0.iter_mut().enumerate() {
        *cells = std::array::from_fn(|step| blend(edges[tile], edges[tile + 1], step as u16));
    }
    clarity
}
