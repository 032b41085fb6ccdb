//! The software renderer: turns a draw list into pixels.
//!
//! Everything is drawn at half resolution, on a canvas that nearly fits in the handheld's CPU cache. The full-size
//! image is never stored: a display reads it one line at a time, scaled and optionally rotated in the same pass.

mod canvas;
mod lighting;
mod quad;
mod resize;
mod scaler;
mod sprite_cache;
mod telegraph;
mod ui;
mod world;

use std::rc::Rc;

use self::canvas::Canvas;
pub use self::scaler::Scaler;
use self::sprite_cache::SpriteCache;
use self::world::WorldRenderer;
use crate::gfx::atlas::Atlas;
use crate::gfx::draw_list::{DrawList, HEIGHT, VIEW, WIDTH, WorldDrawList};

/// The world's brightness behind a menu, out of 256.
const DIMMED_BRIGHTNESS: u8 = 110;

pub struct Renderer {
    atlas: Rc<Atlas>,
    canvas: Canvas,
    sprite_cache: SpriteCache,
    world: WorldRenderer,
    /// A copy of the last draw list that had a dimmed world, as a menu does. Its `world.dimmed` is cleared when an
    /// undimmed frame is rendered, so that it no longer matches any menu's frame.
    last_menu: DrawList,
    /// The dimmed world of `last_menu`, rendered without the UI.
    backdrop: Canvas,
    /// How many frames in a row have been identical to `last_menu`.
    repeat_count: u32,
}

impl Renderer {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        Self {
            sprite_cache: SpriteCache::new(&atlas),
            atlas,
            canvas: Canvas::default(),
            world: WorldRenderer::default(),
            last_menu: DrawList::default(),
            backdrop: Canvas::default(),
            repeat_count: 0,
        }
    }

    /// Changes to another atlas, if `atlas` is not the one in use.
    pub fn use_atlas(&mut self, atlas: Rc<Atlas>) {
        if !Rc::ptr_eq(&self.atlas, &atlas) {
            *self = Self::new(atlas);
        }
    }

    /// Renders a frame. In a menu, an unchanged world or an unchanged frame is reused instead of redrawn.
    pub fn render(&mut self, draw_list: &DrawList) -> RenderedFrame<'_> {
        let has_backdrop = draw_list.world.dimmed && draw_list.world == self.last_menu.world;
        if has_backdrop && draw_list.has_same_ui(&self.last_menu) {
            self.repeat_count = self.repeat_count.wrapping_add(1);
            return RenderedFrame { canvas: &self.canvas, repeat_count: self.repeat_count };
        }
        self.sprite_cache.begin_frame();
        if has_backdrop {
            self.canvas.copy_from(&self.backdrop);
        } else {
            self.draw_world(&draw_list.world);
        }
        ui::draw(&mut self.canvas, draw_list, &self.atlas, &mut self.sprite_cache);
        if draw_list.fade > 0 {
            self.canvas.dim(u8::MAX - draw_list.fade);
        }
        if let Some(table) = self.atlas.picture().shade_table() {
            for y in 0..VIEW.1 {
                kernels::map_shades(self.canvas.row_mut(y), &table);
            }
        }
        if draw_list.world.dimmed {
            self.last_menu.copy_from(draw_list);
        }
        self.last_menu.world.dimmed = draw_list.world.dimmed;
        self.repeat_count = 0;
        RenderedFrame { canvas: &self.canvas, repeat_count: 0 }
    }

    fn draw_world(&mut self, world: &WorldDrawList) {
        self.world.draw(&mut self.canvas, world, &self.atlas, &mut self.sprite_cache);
        if world.dimmed {
            self.canvas.dim(DIMMED_BRIGHTNESS);
            self.backdrop.copy_from(&self.canvas);
        }
    }
}

/// A finished frame, to be read by a display.
pub struct RenderedFrame<'a> {
    canvas: &'a Canvas,
    /// How many consecutive frames before this one are known to be identical to it.
    pub repeat_count: u32,
}

impl RenderedFrame<'_> {
    /// Calls `visit` with every line of the scaler's picture from the top, as `0xffRRGGBB` pixels.
    pub fn for_each_line(&self, scaler: &mut Scaler, visit: impl FnMut(&[u32])) {
        scaler.for_each_line(self.canvas, visit);
    }

    /// Returns the frame as the bytes of a PNG file, at the handheld's size.
    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut rgb = Vec::with_capacity((3 * WIDTH * HEIGHT) as usize);
        self.for_each_line(&mut Scaler::default(), |line| {
            for pixel in line {
                rgb.extend(&pixel.to_be_bytes()[1..]);
            }
        });
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb)?;
        writer.finish()?;
        Ok(file)
    }
}

#[cfg(test)]
mod tests;
