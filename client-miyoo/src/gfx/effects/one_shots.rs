//! One-shot sprites: animations that play once.

use protocol::Point;

use crate::gfx::atlas::Sprite;
use crate::gfx::draw_list::{Layer, Placement, Primitive, SpriteStyle, WorldDrawList};

/// The capacity reserved for the busiest frame.
const CAPACITY: usize = 256;

pub struct OneShotSprite {
    pub sprite: Sprite,
    pub style: SpriteStyle,
    /// The position, or `None` to follow the hero.
    pub at: Option<Point>,
    /// How far above its position the sprite is drawn, in pixels of art.
    pub lift: i32,
    /// The animation clock's time at the first frame.
    pub start_ms: u32,
}

/// The one-shot sprites that are playing.
pub struct OneShotSprites(Vec<OneShotSprite>);

impl Default for OneShotSprites {
    fn default() -> Self {
        Self(Vec::with_capacity(CAPACITY))
    }
}

impl OneShotSprites {
    pub fn spawn(&mut self, one_shot: OneShotSprite) {
        self.0.push(one_shot);
    }

    pub fn remove_finished(&mut self, now_ms: u32) {
        self.0.retain(|one_shot| now_ms.wrapping_sub(one_shot.start_ms) < one_shot.sprite.duration_ms());
    }

    pub fn draw(&self, world: &mut WorldDrawList, hero: Point, now_ms: u32, place: impl Fn(Point) -> Placement) {
        for &OneShotSprite { sprite, style, at, lift, start_ms } in &self.0 {
            let frame = sprite.frame_at(now_ms.wrapping_sub(start_ms));
            world.place(Layer::Air, place(at.unwrap_or(hero)).lifted(lift), Primitive::Sprite(frame, style));
        }
    }
}
