//! Effects for a view that is laid out directly in world pixels, and whose camera moves only to shake.

use protocol::{Point, ThingId};

use super::{Effects, Number, OneShotSprite, OneShotSprites, draw_numbers, draw_particles};
use crate::gfx::atlas::Sprite;
use crate::gfx::draw_list::{Colour, Placement, Scale, SpriteStyle, WorldDrawList, from_pixels, to_pixels, to_screen};
use crate::ui::Painter;

#[derive(Default)]
pub struct FixedCameraEffects {
    effects: Effects,
    one_shots: OneShotSprites,
    now_ms: u32,
    shake: Point,
}

impl FixedCameraEffects {
    pub fn spawn_burst(&mut self, at: (i32, i32), count: usize, colours: &[Colour]) {
        self.effects.spawn_burst(from_pixels(at), count, None, colours);
    }

    pub fn spawn_number(&mut self, number: Number, at: (i32, i32)) {
        self.effects.spawn_number(number, from_pixels(at), 0);
    }

    /// Plays a sprite once, `lift` pixels above a position.
    pub fn spawn_sprite(&mut self, sprite: Sprite, at: (i32, i32), lift: i32) {
        let style = SpriteStyle::default();
        self.one_shots.spawn(OneShotSprite { sprite, style, at: Some(from_pixels(at)), lift, start_ms: self.now_ms });
    }

    pub fn start_flash(&mut self, target: ThingId, colour: Colour) {
        self.effects.start_flash(target, colour);
    }

    pub fn flash_colour(&self, target: ThingId) -> Option<Colour> {
        self.effects.flash_colour(target)
    }

    pub fn start_shake(&mut self, ms: u32) {
        self.effects.start_shake(ms);
    }

    pub fn update(&mut self, elapsed_ms: u32, allows_shake: bool) {
        self.now_ms = self.now_ms.wrapping_add(elapsed_ms);
        self.one_shots.remove_finished(self.now_ms);
        self.effects.update(elapsed_ms);
        self.shake = if allows_shake { self.effects.roll_shake() } else { Point::default() };
    }

    /// Draws the sprites and particles, and offsets the camera by the shake.
    pub fn draw(&self, world: &mut WorldDrawList) {
        world.camera = to_pixels(self.shake);
        let place = |point| Placement::on_ground(to_pixels(point), Scale::ONE);
        self.one_shots.draw(world, Point::default(), self.now_ms, place);
        draw_particles(world, self.effects.particles(), place);
    }

    /// Draws the floating numbers, which do not shake.
    pub fn draw_numbers(&self, ui: &mut Painter) {
        draw_numbers(ui, self.effects.numbers(), |point, height| to_screen(point, height, (0, 0)));
    }
}
