//! Draws the interface at full size, over some rows of the screen.

use std::ops::Range;

use super::pixels::{Canvas, tint};
use crate::art::{Atlas, Frame};
use crate::scene::{Colour, Mark, Rect, Scene, WIDTH};

const TEXT_SHADOW: Colour = 0x0f0b1a;
/// The side of a border's corner, in pixels of the art.
const CORNER: i32 = 8;

pub(super) fn draw(canvas: &mut Canvas, scene: &Scene, atlas: &Atlas) {
    for &(rect, ref mark) in &scene.marks {
        let rows = canvas.clip(rect.y..rect.bottom());
        if rows.is_empty() {
            continue;
        }
        match *mark {
            Mark::Fill(colour) => rows.for_each(|y| canvas.span(y, rect.x..rect.right()).fill(colour)),
            Mark::Veil(colour) => rows.for_each(|y| tint(canvas.span(y, rect.x..rect.right()), colour, 3)),
            Mark::Picture { frame, scale } => picture(canvas, atlas.frame(frame), rect.x, rect.y, scale, |pixel| pixel),
            Mark::Silhouette { frame, scale, colour } => {
                picture(canvas, atlas.frame(frame), rect.x, rect.y, scale, |_| colour)
            }
            Mark::Border(frame) => border(canvas, atlas.frame(frame), rect, rows),
            Mark::Text { ref text, colour, scale } => {
                let mut x = rect.x;
                for letter in scene.text(text).chars().map(|letter| atlas.letter(letter)) {
                    picture(canvas, letter, x + scale, rect.y + scale, scale, |_| TEXT_SHADOW);
                    picture(canvas, letter, x, rect.y, scale, |_| colour);
                    x += (letter.width + 1) * scale;
                }
            }
        }
    }
}

#[inline]
fn picture(canvas: &mut Canvas, frame: &Frame, x: i32, y: i32, scale: i32, paint: impl Fn(u32) -> u32) {
    let rows = canvas.clip(y + frame.inked.start * scale..y + frame.inked.end * scale);
    if scale == 2 && y % 2 == 0 && x >= 0 && x + 2 * frame.width <= canvas.width {
        return doubled(canvas, frame, x, y, rows, paint);
    }
    for row in rows {
        for (column, &pixel) in (0..).zip(frame.row((row - y) / scale)).filter(|(_, pixel)| **pixel != 0) {
            canvas.span(row, x + column * scale..x + (column + 1) * scale).fill(paint(pixel));
        }
    }
}

/// The usual case, two rows at a time: twice the size, on even rows, and within the sides.
#[inline]
fn doubled(canvas: &mut Canvas, frame: &Frame, x: i32, y: i32, rows: Range<i32>, paint: impl Fn(u32) -> u32) {
    let band = canvas.pixels.as_chunks_mut::<{ WIDTH as usize }>().0.as_chunks_mut::<2>().0;
    for row in rows.start / 2..rows.end / 2 {
        let [upper, lower] =
            band[(row - canvas.rows.start / 2) as usize].each_mut().map(|row| row[x as usize..].as_chunks_mut::<2>().0);
        for ((upper, lower), &pixel) in upper.iter_mut().zip(lower).zip(frame.row(row - y / 2)) {
            if pixel != 0 {
                (*upper, *lower) = ([paint(pixel); 2], [paint(pixel); 2]);
            }
        }
    }
}

fn border(canvas: &mut Canvas, frame: &Frame, rect: Rect, rows: Range<i32>) {
    if (frame.width, frame.height) != (3 * CORNER, 3 * CORNER) {
        return;
    }
    // The place in the art for a place along a side, both in pixels of the art. A short side crops its corners.
    let source = |at: i32, length: i32| match length - at {
        from_end if from_end <= CORNER && from_end <= at => 3 * CORNER - from_end,
        _ if at < CORNER => at,
        _ => CORNER + at % CORNER,
    };
    let (width, height) = (rect.width / 2, (rect.height + 1) / 2);
    for y in rows {
        let art = frame.row(source((y - rect.y) / 2, height));
        let middle = &art[CORNER as usize..2 * CORNER as usize];
        let is_flat = width > 2 * CORNER && middle[0] != 0 && middle.iter().all(|&pixel| pixel == middle[0]);
        let flat = if is_flat { CORNER..width - CORNER } else { 0..0 };
        canvas.span(y, rect.x + 2 * flat.start..rect.x + 2 * flat.end).fill(middle[0]);
        for column in (0..flat.start).chain(flat.end..width) {
            let pixel = art[source(column, width) as usize];
            if pixel != 0 {
                canvas.span(y, rect.x + 2 * column..rect.x + 2 * column + 2).fill(pixel);
            }
        }
    }
}
