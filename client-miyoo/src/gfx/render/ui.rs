//! Renders the UI commands. UI art is pixel-doubled like the world's, so it is also drawn at half resolution.

use super::canvas::Canvas;
use super::sprite_cache::{SpriteCache, Transform};
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{Colour, DrawList, UiCommand};

const TEXT_SHADOW: Colour = 0x0f0b1a;

pub(super) fn draw(canvas: &mut Canvas, draw_list: &DrawList, atlas: &Atlas, cache: &mut SpriteCache) {
    for (rect, command) in &draw_list.ui_commands {
        let (x, y) = (rect.x >> 1, rect.y >> 1);
        let (width, height) = ((rect.width + 1) >> 1, (rect.height + 1) >> 1);
        match *command {
            UiCommand::Fill(colour) => canvas.fill(x..x + width, y..y + height, atlas.ui_colour(colour)),
            UiCommand::Overlay(colour) => canvas.tint(x..x + width, y..y + height, atlas.ui_colour(colour)),
            UiCommand::Image { frame, scale } => {
                canvas.blit(cache.get(atlas, frame, Transform::zoomed(scale / 2)), x, y)
            }
            UiCommand::Silhouette { frame, scale, colour } => canvas.blit_silhouette(
                cache.get(atlas, frame, Transform::zoomed(scale / 2)),
                x,
                y,
                atlas.ui_colour(colour),
            ),
            UiCommand::Border(frame) => {
                canvas.blit(cache.get(atlas, frame, Transform::NineSlice(width as i16, height as i16)), x, y)
            }
            UiCommand::Text { ref text, colour, scale } => {
                let (zoom, colour) = (scale / 2, atlas.ui_colour(colour));
                let mut x = x;
                for character in draw_list.text(text).chars() {
                    let sprite = cache.get(atlas, atlas.glyph(character), Transform::zoomed(zoom));
                    let top = y - atlas.glyph_rise(character) * zoom;
                    canvas.blit_silhouette(sprite, x + zoom, top + zoom, TEXT_SHADOW);
                    canvas.blit_silhouette(sprite, x, top, colour);
                    x += atlas.glyph_advance(character) * zoom;
                }
            }
        }
    }
}
