//! The lighting pass. Light varies so slowly that it is computed only on a light map of points four pixels apart,
//! aligned to the tiles in view, and interpolated between them.

use std::array::from_fn;
use std::ops::Range;

use kernels::{LightLevels, LightSample, MAP_PITCH, MAX_GROUPS, MAX_LIGHT, POINTS, PixelLight, RUN, SPACING};

use super::canvas::Canvas;
use crate::gfx::draw_list::{Light, MAX_GROUND_TILES, Shading, WorldDrawList};

const STEP: i32 = SPACING as i32;
/// The maximum number of the light map's columns or rows.
const MAX_POINTS: usize = MAX_GROUPS * POINTS;

pub(super) struct Lighting {
    map: Vec<[LightSample; MAP_PITCH]>,
    /// The fog at each light map point along each row of tile corners.
    fog: Vec<LightLevels>,
    /// The pixel of the ground that is under the light map's first point.
    origin: (i32, i32),
    /// The position of the ground's top left in the light map, in pixels.
    offset: (usize, usize),
    columns: usize,
    points_per_tile: usize,
    /// For each row of tiles, the runs of the ground's pixels to light.
    lit_runs: Vec<Range<usize>>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            map: Vec::with_capacity(MAX_POINTS),
            fog: Vec::with_capacity(MAX_GROUND_TILES + 1),
            origin: (0, 0),
            offset: (0, 0),
            columns: 0,
            points_per_tile: 1,
            lit_runs: Vec::with_capacity(MAX_GROUND_TILES),
        }
    }
}

impl Lighting {
    /// Computes the light map for a frame. No channel of the ambient light is taken as lower than `min_light`.
    pub fn build(&mut self, world: &WorldDrawList, min_light: u8) {
        let (first_tile, (tile_columns, tile_rows)) = (world.top_left_tile(), world.ground_tiles());
        self.origin = (first_tile.0 * world.tile_pixels, first_tile.1 * world.tile_pixels);
        self.offset = ((world.camera.0 - self.origin.0) as usize, (world.camera.1 - self.origin.1) as usize);
        self.points_per_tile = world.tile_pixels as usize / SPACING;
        self.columns = tile_columns * self.points_per_tile + 1;
        // Lights are added to the even rows, and each odd row is then the average of its neighbours.
        self.map.resize((tile_rows * self.points_per_tile).next_multiple_of(2) + 1, [[0; 3]; _]);
        let ambient = [world.ambient.map(|level| level.max(min_light)); POINTS];
        let groups = self.columns.div_ceil(POINTS);
        for row in self.map.iter_mut().step_by(2) {
            row.as_chunks_mut().0[..groups].fill(ambient);
        }
        for light in &world.lights {
            self.add_light(light);
        }
        for row in (1..self.map.len()).step_by(2) {
            let Ok([above, between, below]) = self.map.get_disjoint_mut([row - 1, row, row + 1]) else { break };
            let levels = between[..groups * POINTS].as_flattened_mut().iter_mut();
            for ((level, &above), &below) in levels.zip(above.as_flattened()).zip(below.as_flattened()) {
                *level = above.midpoint(below);
            }
        }
        let width = world.ground_size.0;
        let pixel = |column: i32| (column * world.tile_pixels - world.camera.0).clamp(0, width) as usize;
        self.lit_runs.clear();
        self.lit_runs.extend(world.columns_in_view.iter().map(|it| pixel(it.start) / RUN..pixel(it.end).div_ceil(RUN)));
        self.lit_runs.resize(tile_rows, 0..width as usize / RUN);
        self.fog.clear();
        if world.shading != Shading::PerCell {
            let corners = world.fog[..=tile_rows].iter().map(|corners| &corners[..=tile_columns]);
            self.fog.extend(corners.map(|corners| interpolate_fog(corners, self.points_per_tile)));
        }
    }

    /// Lights and fogs each pixel of the ground.
    pub fn apply(&self, ground: &mut Canvas) {
        let ((left, top), groups) = (self.offset, self.columns.div_ceil(POINTS));
        let dim = |channels: &mut [LightLevels; 3], row: usize| {
            let (fog, weight) = self.fog_around(row);
            kernels::apply_fog(channels, &self.map[row], fog, weight, groups);
        };
        // The two light map rows that the scanline lies between, the even one first.
        let mut rows: [[LightLevels; 3]; 2] = [[[0; _]; _]; _];
        let mut exposure: [PixelLight; 3] = [[0; _]; _];
        dim(&mut rows[top / SPACING % 2], top / SPACING);
        let mut runs = 0..0;
        for (y, line) in (0..ground.height()).zip(top..) {
            // Two scanlines share one line of light. Pairs of scanlines alternately use a light map row, and the
            // average of that row and the next.
            if y == 0 || line % 2 == 0 {
                let (above, below) = (line / SPACING, (line + SPACING / 2) / SPACING);
                runs = self.lit_runs[above / self.points_per_tile].clone();
                if below > above {
                    dim(&mut rows[below % 2], below);
                }
                for (channel, exposure) in exposure.iter_mut().enumerate() {
                    let between = [&rows[above % 2][channel], &rows[below % 2][channel]];
                    kernels::interpolate_light(exposure, between, groups);
                }
            }
            let left = left + runs.start * RUN;
            if let Some(pixels) = ground.runs_mut(y).get_mut(runs.clone()) {
                kernels::apply_light(pixels, from_fn(|channel| &exposure[channel][left..]));
            }
        }
    }

    /// Returns the light at a pixel of the ground, without the fog.
    #[inline]
    pub fn light_at(&self, pixel: (i32, i32)) -> LightSample {
        let (column, row) = self.nearest_point(pixel);
        self.map[row][column].map(|level| level.min(MAX_LIGHT))
    }

    #[inline]
    pub fn fogged_light_at(&self, pixel: (i32, i32)) -> LightSample {
        let (column, row) = self.nearest_point(pixel);
        let ([above, below], weight) = self.fog_around(row);
        let fog = u32::from(above[column]) * u32::from(64 - weight) + u32::from(below[column]) * u32::from(weight);
        self.light_at(pixel).map(|level| ((u32::from(level) * fog) >> 14) as u8)
    }

    #[inline]
    fn nearest_point(&self, (x, y): (i32, i32)) -> (usize, usize) {
        let nearest = |offset: i32, count: usize| ((offset + STEP / 2).max(0) as usize / SPACING).min(count - 1);
        (nearest(x - self.origin.0, self.columns), nearest(y - self.origin.1, self.map.len()))
    }

    /// Returns the two rows of fog that a light map row lies between, and how many 64ths of the way it is.
    #[inline]
    fn fog_around(&self, row: usize) -> ([&LightLevels; 2], u8) {
        let (above, steps) = (row / self.points_per_tile, row % self.points_per_tile);
        // The map may have one row more than the tiles need.
        let below = (above + usize::from(steps > 0)).min(self.fog.len() - 1);
        ([&self.fog[above], &self.fog[below]], (64 * steps / self.points_per_tile) as u8)
    }

    /// Adds a light to the light map's even rows. Its brightness falls off as (1 - d²/r²)².
    fn add_light(&mut self, light: &Light) {
        let (x, y) = (light.x - self.origin.0, light.y - self.origin.1);
        let radius = light.radius.clamp(2, 255);
        let scale = (255 << 16) / (radius * radius);
        // Squares a distance along one axis, scaled so that the radius gives 255.
        let square = |distance: i32| (((distance * distance).min(radius * radius) * scale) >> 16) as u8;
        // Beyond this distance the light adds less than one level.
        let reach = radius - radius / 32;
        let points = |centre: i32, step: i32, count: usize| {
            let after = |pixel: i32| ((pixel + step) / step).clamp(0, count as i32) as usize;
            after(centre - reach)..after(centre + reach)
        };
        let (columns, pairs) = (points(x, STEP, self.columns), points(y, 2 * STEP, self.map.len().div_ceil(2)));
        if pairs.is_empty() {
            return;
        }
        let mut peaks = [0; MAX_POINTS / 2 + 1];
        for pair in pairs.clone() {
            peaks[pair] = u8::MAX - square(pair as i32 * 2 * STEP - y);
        }
        for west in columns.step_by(POINTS) {
            let falloff = from_fn(|point| square((west + point) as i32 * STEP - x));
            let map = &mut self.map[2 * pairs.start..].as_flattened_mut()[west..];
            kernels::add_light(map, &peaks[pairs.clone()], &falloff, light.colour);
        }
    }
}

/// Returns the fog at each light map point along a row of tile corners, interpolated between the corners.
fn interpolate_fog(corners: &[u8], points_per_tile: usize) -> LightLevels {
    let mut fog = [corners[corners.len() - 1]; _];
    for (points, ends) in fog.chunks_exact_mut(points_per_tile).zip(corners.windows(2)) {
        let mut level = i32::from(ends[0]) << 8;
        let step = ((i32::from(ends[1]) << 8) - level) / points_per_tile as i32;
        for point in points {
            *point = (level >> 8) as u8;
            level += step;
        }
    }
    fog
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::gfx::draw_list::VIEW;
    use crate::gfx::rng::Rng;

    /// Lights a mid-grey floor, and returns each pixel's world position and red channel, which equals the light on it.
    fn lit_pixels(world: &WorldDrawList, ambient: u8) -> Vec<((i32, i32), i32)> {
        let mut canvas = Canvas::default();
        for y in 0..VIEW.1 {
            canvas.row_mut(y).fill(0x808080);
        }
        let mut lighting = Lighting::default();
        lighting.build(world, ambient);
        lighting.apply(&mut canvas);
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
    fn a_foot_outside_the_ground_takes_the_light_at_its_edge() {
        for (side, height) in [12, 16, 20].into_iter().flat_map(|side| (360..400).map(move |height| (side, height))) {
            let mut world = WorldDrawList::default();
            (world.tile_pixels, world.ground_size, world.shading) = (side, (512, height), Shading::Warped);
            world.fog.as_flattened_mut().fill(u8::MAX);
            let mut lighting = Lighting::default();
            lighting.build(&world, 100);
            assert_eq!([(-900, -900), (900, 900)].map(|foot| lighting.fogged_light_at(foot)), [[99; 3]; 2]);
        }
    }

    #[test]
    fn no_pixel_of_an_unseen_tile_shows() {
        for (side, offset) in [12, 16, 20].into_iter().flat_map(|side| (0..side).map(move |offset| (side, offset))) {
            let mut world = WorldDrawList::default();
            world.tile_pixels = side;
            world.camera = (offset, offset);
            world.fog.as_flattened_mut().fill(u8::MAX);
            for corners in &mut world.fog[5..=6] {
                corners[3..=4].fill(0);
            }
            for ((x, y), found) in lit_pixels(&world, 128) {
                match (x / side, y / side) {
                    (3, 5) => assert_eq!(found, 0),
                    (2..=4, 4..=6) => {}
                    _ => assert_eq!(found, 127),
                }
            }
        }
    }
}
