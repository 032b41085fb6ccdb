//! Renders the UI commands. UI art is pixel-doubled like the world's, so it is also drawn at half resolution.

use super::canvas::Canvas;
use super::cutouts::{Cutouts, Form};
use crate::art::Atlas;
use crate::scene::{Colour, Mark, Scene};

const TEXT_SHADOW: Colour = 0x0f0b1a;

pub(super) fn draw(canvas: &mut Canvas, scene: &Scene, atlas: &Atlas, cutouts: &mut Cutouts) {
    for (rect, mark) in &scene.marks {
        let (x, y, width, height) = (rect.x >> 1, rect.y >> 1, (rect.width + 1) >> 1, (rect.height + 1) >> 1);
        match *mark {
            Mark::Fill(colour) => canvas.fill(x..x + width, y..y + height, colour),
            Mark::Veil(colour) => canvas.tint(x..x + width, y..y + height, colour, 3),
            Mark::Picture { frame, scale } => canvas.paste(cutouts.get(atlas, frame, Form::zoomed(scale / 2)), x, y),
            Mark::Silhouette { frame, scale, colour } => {
                canvas.stencil(cutouts.get(atlas, frame, Form::zoomed(scale / 2)), x, y, colour)
            }
            Mark::Border(frame) => {
                canvas.paste(cutouts.get(atlas, frame, Form::Stretched(width as i16, height as i16)), x, y)
            }
            Mark::Text { ref text, colour, scale } => {
                let (mut x, zoom) = (x, scale / 2);
                for letter in scene.text(text).chars() {
                    let cutout = cutouts.get(atlas, atlas.letter(letter), Form::zoomed(zoom));
                    let top = y - atlas.letter_rise(letter) * zoom;
                    canvas.stencil(cutout, x + zoom, top + zoom, TEXT_SHADOW);
                    canvas.stencil(cutout, x, top, colour);
                    x += atlas.letter_width(letter) * zoom;
                }
            }
        }
    }
}
