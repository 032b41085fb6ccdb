//! Rasterises telegraphs: the red floor marks where an attack will land. Every shape is convex, so each row or column
//! of it is one span.

use std::ops::Range;

use kernels::{BORDER, COUNTERS, Edge, FILLED, INSIDE, LANES, Outline, SUBPIXELS};
use protocol::{Angle, PIXEL, Shape};

use super::canvas::Canvas;
use crate::gfx::draw_list::{MAX_GROUND_SIDE, Scale};

const MAX_SIDE: usize = MAX_GROUND_SIDE as usize;
/// The number of columns that `find_boundaries` handles at a time: as many as fit in one SIMD register.
const BATCH: usize = 8;
/// The size of a buffer of spans: the canvas's side, plus one batch for the extra span on each side of a shape.
const MAX_SPANS: usize = MAX_SIDE + BATCH;
/// The height of a band: the rows of a strip that are either all painted or all skipped.
const BAND_ROWS: usize = MAX_SIDE / u64::BITS as usize;
/// The changes to a pixel's counter down one column of a shape: at the top of its border, of its inside and of its
/// fill, and then below each of those in turn.
const STEPS: [u16; 6] = [
    BORDER,
    INSIDE.wrapping_sub(BORDER),
    FILLED - INSIDE,
    INSIDE.wrapping_sub(FILLED),
    BORDER - INSIDE,
    BORDER.wrapping_neg(),
];

/// The start and end of each row of a shape, as written by [`kernels::rasterise_spans`].
struct Spans {
    starts: [i16; MAX_SPANS],
    ends: [i16; MAX_SPANS],
}

impl Spans {
    const NONE: Self = Self { starts: [0; _], ends: [0; _] };

    fn rasterise(&mut self, outline: &Outline, x: i32, rows: Range<i32>) {
        let starts = &mut self.starts.as_chunks_mut().0[..rows.len().div_ceil(LANES)];
        kernels::rasterise_spans(starts, self.ends.as_chunks_mut().0, outline, (x, rows.start));
    }
}

/// Returns a shape's outline. `scale` is the fraction of its full reach, from 0 to 1.
fn outline(shape: Shape, angle: Angle, scale: f32) -> Outline {
    let mut outline = Outline { radius: 0.0, west: [Edge(i32::MIN, 0); 2], east: [Edge(i32::MAX, 0); 2] };
    // Clips the shape with a straight edge. The edge lies `distance` pixels from the origin, in the direction of
    // `angle` plus `steps` 256ths of a turn, and everything beyond it is cut off. The outline holds two west and two
    // east edges, and `slot` says which of the two to set.
    let mut cut = |which: usize, steps: i32, distance: f32| {
        let direction = angle.turned(steps).vector(1 << 14);
        // A horizontal edge is tilted slightly, so that it is either a west or an east edge.
        let across = if direction.x == 0 { 8 * direction.y.signum() } else { direction.x } as f32;
        let slope = -direction.y as f32 / across * SUBPIXELS;
        let edge = Edge((distance * (1 << 14) as f32 / across * SUBPIXELS + slope / 2.0) as i32, slope as i32);
        *if across > 0.0 { &mut outline.east[which] } else { &mut outline.west[which] } = edge;
    };
    let radius = match shape {
        Shape::Circle { radius } => to_pixels(radius) * scale,
        Shape::Cone { radius, spread } => {
            let side = i32::from(spread.min(64)) + 64;
            cut(0, side, 0.0);
            cut(1, -side, 0.0);
            to_pixels(radius) * scale
        }
        Shape::Lane { length, radius } => {
            cut(0, 0, to_pixels(length) * scale);
            cut(0, 128, 0.0);
            cut(1, 64, to_pixels(radius));
            cut(1, -64, to_pixels(radius));
            to_pixels(length) + to_pixels(radius)
        }
    };
    Outline { radius: radius.max(0.0), ..outline }
}

/// Converts a length from world units to pixels, clamped to the widest canvas.
fn to_pixels(length: i32) -> f32 {
    (length / PIXEL).clamp(0, MAX_GROUND_SIDE) as f32 + (length % PIXEL) as f32 / PIXEL as f32
}

fn scaled(shape: Shape, scale: Scale) -> Shape {
    let scaled = |length: i32| scale.apply(length.clamp(0, 1 << 20));
    match shape {
        Shape::Circle { radius } => Shape::Circle { radius: scaled(radius) },
        Shape::Cone { radius, spread } => Shape::Cone { radius: scaled(radius), spread },
        Shape::Lane { length, radius } => Shape::Lane { length: scaled(length), radius: scaled(radius) },
    }
}

/// Returns the rows that a shape can touch, relative to its origin.
fn row_range(shape: Shape, angle: Angle) -> Range<i32> {
    let (north, south) = match shape {
        Shape::Circle { radius } => (-to_pixels(radius) as i32, to_pixels(radius) as i32),
        Shape::Cone { radius, spread } => {
            let radius = to_pixels(radius) as i32;
            let spread = i32::from(spread);
            let [first, last] = [-spread, spread].map(|steps| angle.turned(steps).vector(radius).y);
            let reaches = |direction: Angle| i32::from(angle.difference(direction)) <= spread;
            (
                if reaches(Angle::SOUTH.turned(128)) { -radius } else { first.min(last).min(0) },
                if reaches(Angle::SOUTH) { radius } else { first.max(last).max(0) },
            )
        }
        Shape::Lane { length, radius } => {
            let far = angle.vector(to_pixels(length) as i32).y;
            let side = angle.vector(to_pixels(radius) as i32).x.abs();
            (far.min(0) - side, far.max(0) + side)
        }
    };
    north - 2..south + 2
}

/// Collects a frame's telegraphs, and then paints them all at once, so that a pixel costs the same however many cover
/// it. Each telegraph only records where its parts start and end in each column of pixels.
pub(super) struct TelegraphRenderer {
    whole: Spans,
    filled: Spans,
    /// For each column of the shape being added, the row at which each of [`STEPS`] is taken.
    boundaries: [[u16; MAX_SPANS]; STEPS.len()],
    /// For each strip of the canvas, the change in each pixel's counter from the pixel above. See
    /// [`kernels::paint_telegraphs`]. It is all zero between frames.
    steps: Box<[[[u16; COUNTERS]; MAX_SIDE]]>,
    /// For each strip, a bit for each band of rows that may hold a step.
    used_bands: [u64; MAX_SIDE / COUNTERS],
}

impl Default for TelegraphRenderer {
    fn default() -> Self {
        let steps = bytemuck::zeroed_slice_box(MAX_SIDE / COUNTERS);
        Self { whole: Spans::NONE, filled: Spans::NONE, boundaries: [[0; _]; _], steps, used_bands: [0; _] }
    }
}

impl TelegraphRenderer {
    #[inline(never)]
    pub fn add(
        &mut self,
        canvas: &Canvas,
        (x, y): (i32, i32),
        (shape, scale): (Shape, Scale),
        angle: Angle,
        progress: f32,
    ) {
        // Where the art is enlarged, a telegraph is made of cells of two by two pixels, which also halves the work.
        let cell = if scale > Scale::ONE { 2 } else { 1 };
        let shape = scaled(shape, Scale(scale.0 / cell as u8));
        // The rasteriser works in rows, so it is given the shape with its axes swapped.
        let swapped = Angle(Angle::SOUTH.0.wrapping_sub(angle.0));
        // The last row is kept for the steps that end a shape.
        let height = canvas.height().min(MAX_SIDE as i32 - 1);
        let (x, across, down) = (x.div_euclid(cell), row_range(shape, swapped), row_range(shape, angle));
        let columns = (x + across.start).max(0)..(x + across.end).min(canvas.width() / cell);
        let rows = (y + cell * down.start).max(0)..(y + cell * down.end).min(height);
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        // The whole shape is rasterised for one extra column on each side, which is needed to find its border.
        let y_in_cells = y.div_euclid(cell);
        self.whole.rasterise(&outline(shape, swapped, 1.0), y_in_cells, columns.start - 1 - x..columns.end + 1 - x);
        self.filled.rasterise(&outline(shape, swapped, progress), y_in_cells, columns.start - x..columns.end - x);
        self.find_boundaries(columns.len(), cell as i16, rows.start as i16..rows.end as i16);

        let bands = u64::MAX << (rows.start as usize / BAND_ROWS) & u64::MAX >> (63 - rows.end as usize / BAND_ROWS);
        let [left, right] = [columns.start, columns.end].map(|column| (cell * column) as usize);
        for used in &mut self.used_bands[left / COUNTERS..right.div_ceil(COUNTERS)] {
            *used |= bands;
        }
        if cell == 1 { self.add_steps(left..right) } else { self.add_steps_in_pairs(left / 2..right / 2) }
    }

    /// Paints every telegraph that has been added since the last call.
    pub fn paint(&mut self, canvas: &mut Canvas) {
        let (pitch, height) = (canvas.pitch(), canvas.height() as usize);
        for (left, (steps, used)) in (0..).step_by(COUNTERS).zip(self.steps.iter_mut().zip(&mut self.used_bands)) {
            while *used != 0 {
                let first = used.trailing_zeros();
                let end = first + (*used >> first).trailing_ones();
                *used &= u64::MAX.unbounded_shl(end);
                let [top, bottom] = [first, end].map(|band| band as usize * BAND_ROWS);
                let (on_canvas, below) = steps[top..bottom].split_at_mut(height.min(bottom) - top);
                if !on_canvas.is_empty() {
                    kernels::paint_telegraphs(canvas.pixels_from(left, top as i32), pitch, on_canvas);
                }
                below.fill([0; _]);
            }
        }
    }

    /// Fills in `boundaries` for the first `count` columns, whose spans are in cells of `cell` pixels, within `rows`.
    #[inline(never)]
    fn find_boundaries(&mut self, count: usize, cell: i16, rows: Range<i16>) {
        let (Spans { starts, ends }, filled) = (&self.whole, &self.filled);
        for at in 0..count.next_multiple_of(BATCH).min(MAX_SPANS - BATCH) {
            let within = |row: i16, first: i16, last: i16| (cell * row).max(first).min(last);
            let top = within(starts[at + 1], rows.start, rows.end);
            let bottom = within(ends[at + 1], top, rows.end);
            // The border is every cell of the shape that has a neighbour outside the shape.
            let inner_top = within((starts[at + 1] + 1).max(starts[at]).max(starts[at + 2]), top, bottom);
            let inner_bottom = within((ends[at + 1] - 1).min(ends[at]).min(ends[at + 2]), inner_top, bottom);
            let fill_top = within(filled.starts[at], inner_top, inner_bottom);
            let fill_bottom = within(filled.ends[at], fill_top, inner_bottom);
            let rows = [top, inner_top, fill_top, fill_bottom, inner_bottom, bottom];
            for (boundary, row) in self.boundaries.iter_mut().zip(rows) {
                boundary[at] = row as u16;
            }
        }
    }

    /// Takes the steps of `boundaries` in these columns of the canvas.
    #[inline(never)]
    fn add_steps(&mut self, columns: Range<usize>) {
        for (at, x) in (0..MAX_SPANS).zip(columns) {
            let strip = &mut self.steps[x / COUNTERS];
            for (boundary, step) in self.boundaries.iter().zip(STEPS) {
                // The remainder changes nothing, but is cheaper than a bounds check.
                let counter = &mut strip[usize::from(boundary[at]) % MAX_SIDE][x % COUNTERS];
                *counter = counter.wrapping_add(step);
            }
        }
    }

    /// Takes the steps of `boundaries` in these pairs of the canvas's columns.
    #[inline(never)]
    fn add_steps_in_pairs(&mut self, pairs: Range<usize>) {
        const PAIRS: usize = COUNTERS / 2;
        const CARRY: u32 = 1 << 16;
        for (at, x) in (0..MAX_SPANS).zip(pairs) {
            let strip = &mut self.steps[x / PAIRS];
            for (boundary, step) in self.boundaries.iter().zip(STEPS) {
                let pair = &mut strip[usize::from(boundary[at]) % MAX_SIDE].as_chunks_mut::<2>().0[x % PAIRS];
                let sum = bytemuck::cast::<_, u32>(*pair).wrapping_add(bytemuck::cast([step; 2]));
                *pair = bytemuck::cast(sum & !CARRY);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use protocol::Point;

    use super::*;

    #[test]
    fn the_telegraph_matches_the_attacks_hitbox() {
        let shapes = [
            Shape::Circle { radius: 300 },
            Shape::Cone { radius: 430, spread: 39 },
            Shape::Lane { length: 450, radius: 112 },
        ];
        for (shape, angle) in
            shapes.into_iter().flat_map(|shape| (0..=255).step_by(16).map(move |angle| (shape, Angle(angle))))
        {
            let mut canvas = Canvas::default();
            let mut renderer = TelegraphRenderer::default();
            renderer.add(&canvas, (32, 32), (shape, Scale::ONE), angle, 0.5);
            renderer.paint(&mut canvas);
            for (index, &pixel) in (0..).zip((0..64).flat_map(|y| &canvas.row(y)[..64])) {
                let corner = Point::new((index % 64 - 32) * PIXEL, (index / 64 - 32) * PIXEL);
                let corners = [(0, 0), (PIXEL, 0), (0, PIXEL), (PIXEL, PIXEL)].map(|(x, y)| corner + Point::new(x, y));
                let hurts = corners.map(|point| shape.touches(Point::default(), angle, point, 0));
                assert!(hurts.contains(&(pixel != 0)), "{shape:?} at {angle:?} is wrong at {corner:?}");
            }
        }
    }

    #[test]
    fn an_enlarged_telegraph_is_the_one_at_half_its_scale_doubled() {
        let painted = |at: i32, scale: Scale| {
            let (mut canvas, mut renderer) = (Canvas::default(), TelegraphRenderer::default());
            for angle in [Angle(20), Angle(50)] {
                renderer.add(&canvas, (at, at), (Shape::Cone { radius: 600, spread: 39 }, scale), angle, 0.5);
            }
            renderer.paint(&mut canvas);
            canvas
        };
        let (small, large) = (painted(10, Scale(48)), painted(20, Scale(96)));
        assert!((0..240).all(|y| (0..320).all(|x| large.row(y)[x] == small.row(y / 2)[x / 2])));
    }

    #[test]
    fn a_telegraph_that_crosses_the_canvas_edges_leaves_nothing_for_the_next_frame() {
        let mut renderer = TelegraphRenderer::default();
        for (width, height) in [(320, 240), (448, 300), (MAX_GROUND_SIDE, MAX_GROUND_SIDE)] {
            let mut canvas = Canvas::new((width, height));
            for at in [(0, 0), (width, 5), (3, height), (width + 20, height + 20)] {
                renderer.add(&canvas, at, (Shape::Circle { radius: 40 * PIXEL }, Scale::of_tile(24)), Angle(0), 0.9);
            }
            renderer.paint(&mut canvas);
            assert!(canvas.pixels_from(width - 5, height - 5)[0] != 0 && canvas.pixels_from(100, 100)[0] == 0);
            assert!(renderer.steps.as_flattened().as_flattened().iter().all(|&step| step == 0));
        }
    }
}
