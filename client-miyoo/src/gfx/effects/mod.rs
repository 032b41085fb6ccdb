//! Short-lived visual effects: particles, floating numbers, hit flashes, screen shake and hit stop.
//!
//! [`Effects`] simulates them in world units, and knows nothing of how they are drawn.

mod fixed_camera;
mod numbers;
mod one_shots;
mod particles;

use protocol::{Angle, PIXEL, Point, ThingId};
use rand::RngExt;

pub use self::fixed_camera::FixedCameraEffects;
use self::numbers::FloatingNumbers;
pub use self::numbers::{FloatingNumber, Number, draw_numbers};
pub use self::one_shots::{OneShotSprite, OneShotSprites};
use self::particles::{MAX_PARTICLES, Particles};
pub use self::particles::{Particle, draw_particles};
use crate::gfx::draw_list::Colour;
use crate::gfx::rng::Rng;

const FLASH_MS: u32 = 80;
const HURT_MS: u32 = 220;
/// The time in which a screen shake's amplitude falls by one world pixel.
const SHAKE_STEP_MS: u32 = 70;

struct Flash {
    target: ThingId,
    colour: Colour,
    left_ms: u32,
}

/// The particles, floating numbers, flashes and effect timers that are running.
pub struct Effects {
    /// The random number generator for effects. Its seed is fixed, so that a script's screenshots are reproducible.
    rng: Rng,
    particles: Particles,
    numbers: FloatingNumbers,
    flashes: Vec<Flash>,
    shake_left_ms: u32,
    hit_stop_left_ms: u32,
    hurt_left_ms: u32,
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            rng: Rng::new(0),
            particles: Particles::default(),
            numbers: FloatingNumbers::default(),
            flashes: Vec::with_capacity(MAX_PARTICLES),
            shake_left_ms: 0,
            hit_stop_left_ms: 0,
            hurt_left_ms: 0,
        }
    }
}

impl Effects {
    /// Spawns particles that fly up and out, biased towards `direction` if it is given.
    pub fn spawn_burst(&mut self, at: Point, count: usize, direction: Option<Angle>, colours: &[Colour]) {
        self.particles.spawn_burst(at, count, direction, colours, &mut self.rng);
    }

    /// Spawns a number that rises from `height` world units above a position.
    pub fn spawn_number(&mut self, number: Number, at: Point, height: i32) {
        self.numbers.spawn(number, at, height);
    }

    pub fn start_flash(&mut self, target: ThingId, colour: Colour) {
        self.flashes.push(Flash { target, colour, left_ms: FLASH_MS });
    }

    /// Starts a screen shake, unless a longer one is running.
    pub fn start_shake(&mut self, ms: u32) {
        self.shake_left_ms = self.shake_left_ms.max(ms);
    }

    /// Starts a hit stop (a brief freeze of the animation on impact), unless a longer one is running.
    pub fn start_hit_stop(&mut self, ms: u32) {
        self.hit_stop_left_ms = self.hit_stop_left_ms.max(ms);
    }

    pub fn start_hero_hurt(&mut self) {
        self.hurt_left_ms = HURT_MS;
    }

    pub fn is_hero_hurt(&self) -> bool {
        self.hurt_left_ms > 0
    }

    pub fn particles(&self) -> &[Particle] {
        self.particles.as_slice()
    }

    /// Returns the floating numbers, oldest first.
    pub fn numbers(&self) -> &[FloatingNumber] {
        self.numbers.as_slice()
    }

    pub fn flash_colour(&self, target: ThingId) -> Option<Colour> {
        self.flashes.iter().find(|flash| flash.target == target).map(|flash| flash.colour)
    }

    /// Returns a random camera offset for one frame of screen shake, in world units. It is zero if no shake is running.
    pub fn roll_shake(&mut self) -> Point {
        let amplitude = self.shake_left_ms.div_ceil(SHAKE_STEP_MS) as i32;
        let x = self.rng.random_range(-amplitude..=amplitude);
        let y = self.rng.random_range(-amplitude..=amplitude);
        Point::new(x * PIXEL, y * PIXEL)
    }

    /// Counts down the hit stop, and returns whether this frame is frozen.
    pub fn update_hit_stop(&mut self, elapsed_ms: u32) -> bool {
        self.hit_stop_left_ms = self.hit_stop_left_ms.saturating_sub(elapsed_ms);
        self.hit_stop_left_ms > 0
    }

    pub fn update(&mut self, elapsed_ms: u32) {
        self.particles.update(elapsed_ms);
        self.numbers.update(elapsed_ms);
        self.flashes.retain_mut(|flash| {
            flash.left_ms = flash.left_ms.saturating_sub(elapsed_ms);
            flash.left_ms > 0
        });
        self.shake_left_ms = self.shake_left_ms.saturating_sub(elapsed_ms);
        self.hurt_left_ms = self.hurt_left_ms.saturating_sub(elapsed_ms);
    }
}
