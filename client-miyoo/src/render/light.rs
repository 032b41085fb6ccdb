//! Lights the world, through a map with one cell for each 2×2 pixels. The map is aligned to the tiles in view, and is
//! made a row at a time. Light changes so gently that every other row is the mean of its neighbours.

use std::array::from_fn;
use std::ops::Range;

use kernels::{CELLS, Exposure, GROUPS, Glare, Levels};

use super::canvas::Canvas;
use crate::scene::{Light, TILE_PIXELS, VIEW, VIEW_TILES, World};

const CELLS_A_TILE: usize = TILE_PIXELS as usize / 2;
const COLUMNS: i32 = (GROUPS * CELLS) as i32;
const USUAL_LAMPS: usize = 128;

/// A light whose brightness falls as (1 - d²/r²)².
struct Lamp {
    colour: [u8; 3],
    /// In cells.
    middle: i32,
    radius: i32,
    /// What a squared distance is multiplied by, so that the rim comes to 255 << 8.
    scale: i32,
    /// The groups that it reaches, and for each of their cells the part of the squared distance that lies across.
    groups: Range<usize>,
    falloff: [Levels; GROUPS],
}

impl Lamp {
    fn new(light: &Light, origin: (i32, i32)) -> Self {
        let (x, y, radius) = ((light.x - origin.0) >> 1, (light.y - origin.1) >> 1, (light.radius / 2).clamp(1, 127));
        let (scale, mut falloff) = ((255 << 8) / (radius * radius), [[0; CELLS]; GROUPS]);
        // Beyond this, less than one level is left.
        let radius = radius - radius / 32;
        let [west, east] = [x - radius, x + radius].map(|column| column.clamp(0, COLUMNS) as usize);
        let groups = west / CELLS..east.div_ceil(CELLS);
        for (column, level) in ((groups.start * CELLS) as i32..).zip(falloff[groups.clone()].as_flattened_mut()) {
            let dx = (column - x).clamp(-128, 128);
            *level = ((dx * dx * scale) >> 8).min(255) as u8;
        }
        Self { colour: light.colour, middle: y, radius, scale, groups, falloff }
    }

    fn shine(&self, y: i32, row: &mut [Glare; GROUPS]) {
        let dy = y - self.middle;
        if dy.abs() < self.radius {
            let peak = (255 - ((dy * dy * self.scale) >> 8)) as u8;
            kernels::shine(&mut row[self.groups.clone()], &self.falloff[self.groups.clone()], peak, self.colour);
        }
    }
}

pub(super) struct Lighting {
    lamps: Vec<Lamp>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self { lamps: Vec::with_capacity(USUAL_LAMPS) }
    }
}

impl Lighting {
    pub fn apply(&mut self, canvas: &mut Canvas, world: &World, ambient: [u8; 3]) {
        let origin = (world.first_tile().0 * TILE_PIXELS, world.first_tile().1 * TILE_PIXELS);
        let (left, top) = ((world.camera.0 - origin.0) as usize, world.camera.1 - origin.1);
        self.lamps.clear();
        self.lamps.extend(world.lights.iter().map(|light| Lamp::new(light, origin)).filter(|it| !it.groups.is_empty()));

        let (clarity, unlit) = (world.clarity.each_ref().map(spread), [ambient.map(|level| [level; CELLS]); GROUPS]);
        let lit = |cell: i32| {
            let mut row = unlit;
            self.lamps.iter().for_each(|lamp| lamp.shine(cell, &mut row));
            row
        };
        let (mut exposure, mut glare): (Exposure, _) = ([[0; _]; _], lit((top / 2) & !1));
        for y in 0..VIEW.1 {
            if y == 0 || (top + y) % 2 == 0 {
                let cell = (top + y) / 2;
                let (tile, eighths) = (cell as usize / CELLS_A_TILE, (cell as usize % CELLS_A_TILE) as u8);
                let below = (cell % 2 == 1).then(|| lit(cell + 1));
                if let Some(below) = &below {
                    blend(&mut glare, below);
                }
                kernels::expose(&mut exposure, &glare, [&clarity[tile], &clarity[tile + 1]], eighths);
                if let Some(below) = below {
                    glare = below;
                }
            }
            let in_view = |plane: usize| exposure[plane][left..].first_chunk().expect("the map is a tile wider");
            kernels::illuminate(canvas.row_mut(y), from_fn(in_view));
        }
    }
}

fn blend(row: &mut [Glare; GROUPS], other: &[Glare; GROUPS]) {
    for (level, other) in row.as_flattened_mut().as_flattened_mut().iter_mut().zip(other.as_flattened().as_flattened())
    {
        *level = level.midpoint(*other);
    }
}

/// The fog along the line between two rows of tiles, blended from each corner to the next.
fn spread(corners: &[u8; VIEW_TILES.0 + 1]) -> [Levels; GROUPS] {
    const STEPS: u16 = CELLS_A_TILE as u16;
    let mut clarity = [[0; CELLS]; GROUPS];
    for (cells, ends) in clarity.as_flattened_mut().as_chunks_mut::<CELLS_A_TILE>().0.iter_mut().zip(corners.windows(2))
    {
        let (from, to) = (u16::from(ends[0]), u16::from(ends[1]));
        *cells = from_fn(|step| ((from * (STEPS - step as u16) + to * step as u16) / STEPS) as u8);
    }
    clarity
}
