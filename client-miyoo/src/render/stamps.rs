//! Renders the world's sprite commands, layer by layer, before lighting.

use super::canvas::Canvas;
use super::cutouts::{Cutouts, Form};
use super::warning::Warnings;
use crate::art::Atlas;
use crate::scene::{Layer, Look, Stamp, VIEW, World};

/// Buffers reused from frame to frame.
pub(super) struct Scratch {
    order: Vec<u32>,
    warnings: Warnings,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { order: Vec::with_capacity(1024), warnings: Warnings::default() }
    }
}

pub(super) fn draw(canvas: &mut Canvas, world: &World, atlas: &Atlas, cutouts: &mut Cutouts, scratch: &mut Scratch) {
    let Scratch { order, warnings } = scratch;
    let mut draw = |stamp| draw_one(canvas, stamp, world.camera, atlas, cutouts, warnings);
    for layer in Layer::ALL {
        let stamps = world.layer(layer);
        if layer == Layer::Standing {
            let south = |stamp: &Stamp| (stamp.y - world.camera.1 + 0x8000) as u32;
            order.clear();
            order.extend((0..=0xffff).zip(stamps).map(|(index, stamp)| south(stamp) << 16 | index));
            order.sort_unstable();
            order.iter().for_each(|key| draw(&stamps[*key as usize & 0xffff]));
        } else {
            stamps.iter().for_each(&mut draw);
        }
    }
}

#[inline(always)]
fn draw_one(
    canvas: &mut Canvas,
    stamp: &Stamp,
    camera: (i32, i32),
    atlas: &Atlas,
    cutouts: &mut Cutouts,
    warnings: &mut Warnings,
) {
    let (x, y) = (stamp.x - camera.0, stamp.y - stamp.lift - camera.1);
    match stamp.look {
        Look::Tile(frame) => canvas.paste(cutouts.get(atlas, frame, Form::PLAIN), x, y),
        Look::Wall(frame) => canvas.paste(cutouts.get(atlas, frame, Form::Wall), x, y),
        Look::Sprite(id, style) => {
            let frame = atlas.frame(id);
            let anchor = style.anchor_of(frame);
            let (x, y) = (x - anchor.0, y - anchor.1);
            if x < VIEW.0 && y < VIEW.1 && x + frame.width > 0 && y + frame.height > 0 {
                let cutout = cutouts.get(atlas, id, Form::Flipped { across: style.mirrored, down: style.upside_down });
                match style.flash {
                    None => canvas.paste(cutout, x, y),
                    Some(colour) => canvas.stencil(cutout, x, y, colour),
                }
            }
        }
        Look::Shadow { radius } => {
            for (rows, half) in [(y - 2..y - 1, radius - 2), (y - 1..y + 1, radius), (y + 1..y + 2, radius - 2)] {
                canvas.darken(x - half..x + half, rows);
            }
        }
        Look::Shade { width, height } => canvas.darken(x..x + width, y..y + height),
        Look::Warning { shape, angle, progress } => warnings.draw(canvas, (x, y), shape, angle, progress),
        Look::Block { colour, width, height } => canvas.fill(x..x + width, y..y + height, colour),
    }
}
