//! Renders the world's draw commands, layer by layer, before lighting.

use super::canvas::Canvas;
use super::sprite_cache::{SpriteCache, Transform};
use super::telegraph::TelegraphRenderer;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Layer, Primitive, VIEW, WorldCommand, WorldDrawList};

/// Buffers reused from frame to frame.
pub(super) struct Scratch {
    order: Vec<u32>,
    telegraphs: TelegraphRenderer,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { order: Vec::with_capacity(1024), telegraphs: TelegraphRenderer::default() }
    }
}

pub(super) fn draw(
    canvas: &mut Canvas,
    world: &WorldDrawList,
    atlas: &Atlas,
    cache: &mut SpriteCache,
    scratch: &mut Scratch,
) {
    let Scratch { order, telegraphs } = scratch;
    let mut draw = |command| draw_one(canvas, command, world.camera, atlas, cache, telegraphs);
    for layer in Layer::ALL {
        let commands = world.layer(layer);
        if layer == Layer::Standing {
            // A sort key has the depth in its high 16 bits and the command's index in its low 16, so commands of equal
            // depth keep their order.
            let depth = |command: &WorldCommand| (command.y - world.camera.1 + 0x8000) as u32;
            order.clear();
            order.extend((0..=0xffff).zip(commands).map(|(index, command)| depth(command) << 16 | index));
            order.sort_unstable();
            for &key in order.iter() {
                draw(&commands[key as usize & 0xffff]);
            }
        } else {
            for command in commands {
                draw(command);
            }
        }
    }
}

#[inline(always)]
fn draw_one(
    canvas: &mut Canvas,
    command: &WorldCommand,
    camera: (i32, i32),
    atlas: &Atlas,
    cache: &mut SpriteCache,
    telegraphs: &mut TelegraphRenderer,
) {
    let (x, y) = (command.x - camera.0, command.y - command.lift - camera.1);
    match command.primitive {
        Primitive::Tile(frame) => canvas.blit(cache.get(atlas, frame, Transform::IDENTITY), x, y),
        Primitive::Wall(frame) => canvas.blit(cache.get(atlas, frame, Transform::Wall), x, y),
        Primitive::Sprite(id, style) => {
            let frame = atlas.frame(id);
            let anchor = style.anchor_of(frame);
            let (x, y) = (x - anchor.0, y - anchor.1);
            if x < VIEW.0 && y < VIEW.1 && x + frame.width > 0 && y + frame.height > 0 {
                let sprite = cache.get(
                    atlas,
                    id,
                    Transform::Flipped { horizontal: style.mirrored, vertical: style.upside_down },
                );
                match style.silhouette {
                    None => canvas.blit(sprite, x, y),
                    Some(colour) => canvas.blit_silhouette(sprite, x, y, colour),
                }
            }
        }
        Primitive::Shadow { radius } => {
            for (rows, half) in [(y - 2..y - 1, radius - 2), (y - 1..y + 1, radius), (y + 1..y + 2, radius - 2)] {
                canvas.darken(x - half..x + half, rows);
            }
        }
        Primitive::Shade { width, height } => canvas.darken(x..x + width, y..y + height),
        Primitive::Telegraph { shape, angle, progress } => telegraphs.draw(canvas, (x, y), shape, angle, progress),
        Primitive::Fill { colour, width, height } => canvas.fill(x..x + width, y..y + height, colour),
    }
}
