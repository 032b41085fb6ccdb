//! Rasterises textured quads, which are the sides of raised walls.
//!
//! A quad's corners are exact, and its texture is mapped affinely between them. A quad is at most one tile across, over
//! which that differs from true perspective by a fraction of a pixel.

use kernels::Texture;

use super::canvas::Canvas;
use crate::gfx::draw_list::VIEW;

const FIXED_ONE: f32 = 65536.0;

/// The part of a texture that a quad shows, in pixels.
pub(super) struct TextureArea {
    pub width: f32,
    pub top: f32,
    pub bottom: f32,
}

/// Draws quads, with buffers that are reused between calls.
pub(super) struct QuadRenderer {
    /// For each row of the canvas, the first pixel inside the quad and the first beyond it.
    spans: [[i16; 2]; VIEW.1 as usize],
}

impl Default for QuadRenderer {
    fn default() -> Self {
        Self { spans: [[0; 2]; _] }
    }
}

impl QuadRenderer {
    /// Draws the pixels whose centres are inside `corners`, so two quads that share an edge leave no gap.
    pub fn draw(&mut self, canvas: &mut Canvas, corners: &[(f32, f32); 4], texture: Texture, area: TextureArea) {
        let Some(mapping) = Mapping::new(corners, &area) else { return };
        let (mut top, mut bottom) = (VIEW.1, 0);
        for (index, &from) in corners.iter().enumerate() {
            let to = corners[(index + 1) % corners.len()];
            // Going clockwise, the edges that descend are on the right.
            let (upper, lower, side) = if to.1 > from.1 { (from, to, 1) } else { (to, from, 0) };
            let rows = canvas.clip(first_pixel(upper.1)..first_pixel(lower.1));
            if !rows.is_empty() {
                (top, bottom) = (top.min(rows.start), bottom.max(rows.end));
                trace_edge(&mut self.spans[rows.start as usize..rows.end as usize], side, rows.start, upper, lower);
            }
        }
        for y in top..bottom {
            let [left, right] = self.spans[y as usize].map(|x| i32::from(x).clamp(0, VIEW.0));
            if left < right {
                let span = &mut canvas.pixels_from(left, y)[..(right - left) as usize];
                kernels::sample_span(span, texture, mapping.at(left, y), mapping.per_column);
            }
        }
    }
}

/// Returns the first pixel whose centre is at or beyond `position`.
fn first_pixel(position: f32) -> i32 {
    ((position * 256.0) as i32 + 127) >> 8
}

/// Writes one `side` of each span, from row `top` on, along the edge from `upper` to `lower`.
fn trace_edge(spans: &mut [[i16; 2]], side: usize, top: i32, upper: (f32, f32), lower: (f32, f32)) {
    let slope = (lower.0 - upper.0) / (lower.1 - upper.1);
    let mut x = ((upper.0 + slope * (top as f32 + 0.5 - upper.1) + 0.5) * FIXED_ONE) as i32;
    let step = (slope * FIXED_ONE) as i32;
    for span in spans {
        span[side] = (x >> 16) as i16;
        x = x.wrapping_add(step);
    }
}

/// The texture's column and row as linear functions of a pixel of the canvas, in 65,536ths.
struct Mapping {
    origin: [i32; 2],
    per_column: [i32; 2],
    per_row: [i32; 2],
}

impl Mapping {
    /// Fits a mapping to the corners. Returns `None` if the quad faces away or is seen edge on.
    fn new([a, b, c, d]: &[(f32, f32); 4], area: &TextureArea) -> Option<Self> {
        let across = ((b.0 - a.0 + c.0 - d.0) / 2.0, (b.1 - a.1 + c.1 - d.1) / 2.0);
        let down = ((d.0 - a.0 + c.0 - b.0) / 2.0, (d.1 - a.1 + c.1 - b.1) / 2.0);
        let size = across.0 * down.1 - across.1 * down.0;
        if size < 1.0 {
            return None;
        }
        let (width, height) = (area.width * FIXED_ONE / size, (area.bottom - area.top) * FIXED_ONE / size);
        let per_column = [down.1 * width, -across.1 * height];
        let per_row = [-down.0 * width, across.0 * height];
        let centre = ((a.0 + b.0 + c.0 + d.0) / 4.0, (a.1 + b.1 + c.1 + d.1) / 4.0);
        let (column, row) = (centre.0 as i32, centre.1 as i32);
        let middle = [area.width / 2.0, (area.top + area.bottom) / 2.0];
        // The mapping is fixed at the pixel in the quad's centre, so that rounding its steps moves no pixel far.
        let origin = [0, 1].map(|axis| {
            let at_pixel = middle[axis] * FIXED_ONE
                + per_column[axis] * (column as f32 + 0.5 - centre.0)
                + per_row[axis] * (row as f32 + 0.5 - centre.1);
            (at_pixel as i32)
                .wrapping_sub((per_column[axis] as i32).wrapping_mul(column))
                .wrapping_sub((per_row[axis] as i32).wrapping_mul(row))
        });
        Some(Self { origin, per_column: per_column.map(|it| it as i32), per_row: per_row.map(|it| it as i32) })
    }

    #[inline]
    fn at(&self, x: i32, y: i32) -> [i32; 2] {
        [0, 1].map(|axis| {
            let offset = self.per_column[axis].wrapping_mul(x).wrapping_add(self.per_row[axis].wrapping_mul(y));
            self.origin[axis].wrapping_add(offset)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(canvas: &mut Canvas, corners: [(f32, f32); 4], pixels: &[u32; 4]) {
        let texture = Texture { pixels, pitch: 2, last: [1, 1] };
        QuadRenderer::default().draw(canvas, &corners, texture, TextureArea { width: 2.0, top: 0.0, bottom: 2.0 });
    }

    #[test]
    fn a_quad_shows_its_texture_from_its_first_corner_and_only_from_the_front() {
        let mut canvas = Canvas::default();
        draw(&mut canvas, [(3.0, 1.0), (3.0, 3.0), (1.0, 3.0), (1.0, 1.0)], &[1, 2, 3, 4]);
        draw(&mut canvas, [(0.0, 0.0), (0.0, 4.0), (4.0, 4.0), (4.0, 0.0)], &[9; 4]);
        let rows = [0, 1, 2, 3].map(|y| *canvas.row(y).first_chunk::<4>().unwrap());
        assert_eq!(rows, [[0; 4], [0, 3, 1, 0], [0, 4, 2, 0], [0; 4]]);
    }

    #[test]
    fn quads_that_share_an_edge_leave_no_gap() {
        let mut canvas = Canvas::default();
        let (top, bottom) = ((20.3, -7.7), (31.9, 250.2));
        draw(&mut canvas, [(-9.0, -7.7), top, bottom, (-9.0, 250.2)], &[1; 4]);
        draw(&mut canvas, [top, (400.0, -7.7), (400.0, 250.2), bottom], &[2; 4]);
        assert!((0..VIEW.1).all(|y| !canvas.row(y).contains(&0)));
    }
}
