//! Draws the world's stamps, unlit.

use std::ops::Range;

use super::pixels::{Canvas, darken, overlay, silhouette};
use super::warning;
use crate::art::{Atlas, Frame, GLOWING};
use crate::scene::{Layer, Look, Style, TILE_PIXELS, World};

/// `order` is scratch space.
pub(super) fn draw(canvas: &mut Canvas, world: &World, atlas: &Atlas, order: &mut Vec<u64>) {
    order.clear();
    for (index, stamp) in (0..).zip(&world.stamps) {
        // The ground comes first and in order, which spares the sort most of the stamps.
        if stamp.layer == Layer::Ground {
            draw_one(canvas, world, index as usize, atlas);
        } else {
            let south = if stamp.layer == Layer::Standing { (stamp.y - world.camera.1 + 0x8000) as u16 } else { 0 };
            order.push((stamp.layer as u64) << 48 | u64::from(south) << 32 | index);
        }
    }
    order.sort_unstable();
    order.iter().for_each(|&key| draw_one(canvas, world, key as u32 as usize, atlas));
}

fn draw_one(canvas: &mut Canvas, world: &World, index: usize, atlas: &Atlas) {
    let stamp = &world.stamps[index];
    let (x, y) = (stamp.x - world.camera.0, stamp.y - stamp.lift - world.camera.1);
    match stamp.look {
        Look::Tile(frame) => tile(canvas, atlas.frame(frame), x, y),
        Look::Sprite(frame, style) => {
            let frame = atlas.frame(frame);
            let left = if style.mirrored { frame.width - frame.anchor.0 } else { frame.anchor.0 };
            let top = if style.upside_down { frame.height - frame.anchor.1 } else { frame.anchor.1 };
            sprite(canvas, frame, x - left, y - top, style);
        }
        Look::Shadow { radius } => {
            for row in canvas.clip(y - 2..y + 2) {
                let half = if row == y - 2 || row == y + 1 { radius - 2 } else { radius };
                darken(canvas.span(row, x - half..x + half));
            }
        }
        Look::Shade { width, height } => {
            canvas.clip(y..y + height).for_each(|row| darken(canvas.span(row, x..x + width)))
        }
        Look::Warning { shape, angle, progress } => warning::draw(canvas, (x, y), shape, angle, progress),
        Look::Block { colour, width, height } => {
            canvas.clip(y..y + height).for_each(|row| canvas.span(row, x..x + width).fill(colour | GLOWING))
        }
    }
}

/// Most tiles are whole and opaque, and a row of known length is copied in a few instructions.
fn tile(canvas: &mut Canvas, frame: &Frame, x: i32, y: i32) {
    const SIDE: usize = TILE_PIXELS as usize;
    let rows = canvas.clip(y + frame.inked.start..y + frame.inked.end);
    if frame.width != TILE_PIXELS || x < 0 || x + TILE_PIXELS > canvas.width || rows.is_empty() {
        return sprite(canvas, frame, x, y, Style::default());
    }
    let sources = &frame.pixels.as_chunks::<SIDE>().0[(rows.start - y) as usize..(rows.end - y) as usize];
    let targets = canvas.pixels[(rows.start * canvas.width + x) as usize..].chunks_mut(canvas.width as usize);
    let pairs = targets.filter_map(|row| row.first_chunk_mut::<SIDE>()).zip(sources);
    if frame.opaque {
        pairs.for_each(|(target, source)| *target = *source);
    } else {
        pairs.for_each(|(target, &source)| overlay(target, source.iter()));
    }
}

fn sprite(canvas: &mut Canvas, frame: &Frame, x: i32, y: i32, style: Style) {
    let (left, right) = ((-x).max(0), (canvas.width - x).min(frame.width));
    if left >= right {
        return;
    }
    let columns = if style.mirrored { frame.width - right..frame.width - left } else { left..right };
    let Range { start, end } = frame.inked;
    let inked = if style.upside_down { frame.height - end..frame.height - start } else { start..end };
    for row in canvas.clip(y + inked.start..y + inked.end) {
        let source = frame.row(if style.upside_down { y + frame.height - 1 - row } else { row - y });
        let source = &source[columns.start as usize..columns.end as usize];
        let target = canvas.span(row, x + left..x + right);
        match (style.flash, style.mirrored) {
            (None, false) if frame.opaque => target.copy_from_slice(source),
            (None, false) => overlay(target, source.iter()),
            (None, true) => overlay(target, source.iter().rev()),
            (Some(colour), false) => silhouette(target, source.iter(), colour),
            (Some(colour), true) => silhouette(target, source.iter().rev(), colour),
        }
    }
}
