//! The lighting pass. Light varies so slowly that it is computed only on a light map of points four pixels apart,
//! aligned to the tiles in view, and interpolated between them.

use std::array::from_fn;

use kernels::{GROUPS, LightLevels, LightSample, MAP_PITCH, POINTS, PixelLight, SPACING};

use super::canvas::Canvas;
use crate::gfx::draw_list::{Light, TILE_PIXELS, VIEW, VIEW_TILES, WorldDrawList};

const POINTS_PER_TILE: usize = TILE_PIXELS as usize / SPACING;
const COLUMNS: usize = VIEW_TILES.0 * POINTS_PER_TILE + 1;
const ROWS: usize = VIEW_TILES.1 * POINTS_PER_TILE + 1;
const _: () = assert!(COLUMNS <= GROUPS * POINTS);

pub(super) struct Lighting {
    map: Box<[[LightSample; MAP_PITCH]; ROWS]>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self { map: Box::new([[[0; _]; _]; _]) }
    }
}

impl Lighting {
    pub fn apply(&mut self, canvas: &mut Canvas, world: &WorldDrawList, ambient: LightSample) {
        let first_tile = world.top_left_tile();
        let origin = (first_tile.0 * TILE_PIXELS, first_tile.1 * TILE_PIXELS);
        let (left, top) = ((world.camera.0 - origin.0) as usize, (world.camera.1 - origin.1) as usize);
        self.map.fill([ambient; _]);
        for light in &world.lights {
            self.add_light(light, origin);
        }

        let fog = world.fog.each_ref().map(interpolate_fog);
        let dim = |channels: &mut [LightLevels; 3], row: usize| {
            let (above, below) = (&fog[row / POINTS_PER_TILE], &fog[row.div_ceil(POINTS_PER_TILE)]);
            kernels::apply_fog(channels, &self.map[row], [above, below], (row % POINTS_PER_TILE) as u8);
        };
        // The two light map rows that the scanline lies between, the even one first.
        let mut rows: [[LightLevels; 3]; 2] = [[[0; _]; _]; _];
        let mut exposure: [PixelLight; 3] = [[0; _]; _];
        dim(&mut rows[top / SPACING % 2], top / SPACING);
        for (y, line) in (0..VIEW.1).zip(top..) {
            // Two scanlines share one line of light. Pairs of scanlines alternately use a light map row, and the
            // average of that row and the next.
            if y == 0 || line % 2 == 0 {
                let (above, below) = (line / SPACING, (line + SPACING / 2) / SPACING);
                if below > above {
                    dim(&mut rows[below % 2], below);
                }
                for (channel, exposure) in exposure.iter_mut().enumerate() {
                    kernels::interpolate_light(exposure, [&rows[above % 2][channel], &rows[below % 2][channel]]);
                }
            }
            let in_view = |channel: usize| {
                exposure[channel][left..].first_chunk().expect("the light map is a tile wider than the canvas")
            };
            kernels::apply_light(canvas.row_mut(y), from_fn(in_view));
        }
    }

    /// Adds a light to the light map. Its brightness falls off as (1 - d²/r²)².
    fn add_light(&mut self, light: &Light, origin: (i32, i32)) {
        const STEP: i32 = SPACING as i32;
        let (x, y) = (light.x - origin.0, light.y - origin.1);
        let radius = light.radius.clamp(2, 255);
        let scale = (255 << 16) / (radius * radius);
        // Squares a distance along one axis, scaled so that the radius gives 255.
        let square = |distance: i32| (((distance * distance).min(radius * radius) * scale) >> 16) as u8;
        // Beyond this distance the light adds less than one level.
        let reach = radius - radius / 32;
        let points = |centre: i32, count: usize| {
            let after = |pixel: i32| ((pixel + STEP) / STEP).clamp(0, count as i32) as usize;
            after(centre - reach)..after(centre + reach)
        };
        let (columns, rows) = (points(x, COLUMNS), points(y, ROWS));
        if rows.is_empty() {
            return;
        }
        let mut peaks = [0; ROWS];
        for row in rows.clone() {
            peaks[row] = u8::MAX - square(row as i32 * STEP - y);
        }
        for west in columns.step_by(POINTS) {
            let falloff = from_fn(|point| square((west + point) as i32 * STEP - x));
            let map = &mut self.map[rows.clone()].as_flattened_mut()[west..];
            kernels::add_light(map, &peaks[rows.clone()], &falloff, light.colour);
        }
    }
}

/// Returns the fog at each light map point along a row of tile corners, interpolated between the corners.
fn interpolate_fog(corners: &[u8; VIEW_TILES.0 + 1]) -> LightLevels {
    const STEPS: u16 = POINTS_PER_TILE as u16;
    let mut fog = [corners[VIEW_TILES.0]; _];
    for (points, ends) in fog.as_chunks_mut::<POINTS_PER_TILE>().0.iter_mut().zip(corners.windows(2)) {
        let (from, to) = (u16::from(ends[0]), u16::from(ends[1]));
        *points = from_fn(|step| ((from * (STEPS - step as u16) + to * step as u16) / STEPS) as u8);
    }
    fog
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::gfx::rng::Rng;

    /// Lights a mid-grey floor, and returns each pixel's world position and red channel, which equals the light on it.
    fn lit_pixels(world: &WorldDrawList, ambient: u8) -> Vec<((i32, i32), i32)> {
        let mut canvas = Canvas::default();
        for y in 0..VIEW.1 {
            canvas.row_mut(y).fill(0x808080);
        }
        Lighting::default().apply(&mut canvas, world, [ambient; 3]);
        let position = |x, y| (x + world.camera.0, y + world.camera.1);
        (0..VIEW.1)
            .flat_map(|y| (0..).zip(canvas.row(y)).map(move |(x, pixel)| (position(x, y), (pixel >> 16) as i32)))
            .collect()
    }

    #[test]
    fn a_light_falls_off_evenly_wherever_it_and_the_camera_are() {
        let mut rng = Rng::new(1);
        for _ in 0..24 {
            let mut world = WorldDrawList::default();
            world.camera = (rng.random_range(-20..20), rng.random_range(-20..20));
            world.fog.as_flattened_mut().fill(u8::MAX);
            let (x, y): (i32, i32) = (rng.random_range(-40..360), rng.random_range(-40..280));
            let radius: i32 = rng.random_range(48..=128);
            world.lights.push(Light { x, y, radius, colour: [120, 0, 0] });
            for (at, found) in lit_pixels(&world, 40) {
                let left = 1.0 - ((at.0 - x).pow(2) + (at.1 - y).pow(2)) as f32 / radius.pow(2) as f32;
                let expected = 40 + (120.0 * left.max(0.0).powi(2)) as i32;
                assert!((found - expected).abs() <= 7, "{found}, not {expected}, at {at:?} with a light at {x}, {y}");
            }
        }
    }

    #[test]
    fn no_pixel_of_an_unseen_tile_shows() {
        for offset in 0..TILE_PIXELS {
            let mut world = WorldDrawList::default();
            world.camera = (offset, offset);
            world.fog.as_flattened_mut().fill(u8::MAX);
            for corners in &mut world.fog[5..=6] {
                corners[3..=4].fill(0);
            }
            for ((x, y), found) in lit_pixels(&world, 128) {
                match (x / TILE_PIXELS, y / TILE_PIXELS) {
                    (3, 5) => assert_eq!(found, 0),
                    (2..=4, 4..=6) => {}
                    _ => assert_eq!(found, 127),
                }
            }
        }
    }
}
