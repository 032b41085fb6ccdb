//! Particles: sparks that fly out of a hit, fall and bounce.

use protocol::{Angle, PIXEL, Point};
use rand::RngExt;

use crate::gfx::draw_list::{Colour, Layer, Placement, Primitive, WorldDrawList};
use crate::gfx::rng::Rng;

pub(super) const MAX_PARTICLES: usize = 256;
/// The height at which a particle starts, in world units.
const START_HEIGHT: i32 = 8 * PIXEL;
/// Gravity, in world units per second squared.
const GRAVITY: f32 = (320 * PIXEL) as f32;
/// How far a directed burst spreads to each side, in 256ths of a turn.
const SPREAD: i32 = 36;
/// How long before its end a particle starts to fade.
const FADE_MS: u32 = 260;

pub struct Particle {
    /// The position east, south and up, in world units.
    position: [f32; 3],
    /// The velocity along the same axes, in world units per second.
    velocity: [f32; 3],
    pub colour: Colour,
    left_ms: u32,
}

impl Particle {
    /// Returns the point on the ground under the particle.
    pub fn position(&self) -> Point {
        Point::new(self.position[0] as i32, self.position[1] as i32)
    }

    /// Returns the height above the ground, in world units.
    pub fn height(&self) -> i32 {
        self.position[2] as i32
    }

    pub fn is_fading(&self) -> bool {
        self.left_ms <= FADE_MS
    }
}

pub(super) struct Particles(Vec<Particle>);

impl Default for Particles {
    fn default() -> Self {
        Self(Vec::with_capacity(MAX_PARTICLES))
    }
}

impl Particles {
    pub fn as_slice(&self) -> &[Particle] {
        &self.0
    }

    pub fn spawn_burst(
        &mut self,
        at: Point,
        count: usize,
        direction: Option<Angle>,
        colours: &[Colour],
        rng: &mut Rng,
    ) {
        let at = at.floor_to_pixel();
        for _ in 0..count.min(MAX_PARTICLES - self.0.len()) {
            let mut angle = Angle(rng.random());
            if let Some(away) = direction {
                angle = away.turned(rng.random_range(-SPREAD..=SPREAD));
            }
            let outward = angle.vector(rng.random_range(18..90));
            let upward: i32 = rng.random_range(20..90);
            let colour = colours[usize::from(rng.random::<u8>()) % colours.len()];
            let left_ms = rng.random_range(220..520);
            self.0.push(Particle {
                position: [at.x as f32, at.y as f32, START_HEIGHT as f32],
                velocity: [outward.x as f32, outward.y as f32 * 0.7, upward as f32].map(|speed| speed * PIXEL as f32),
                colour,
                left_ms,
            });
        }
    }

    pub fn update(&mut self, elapsed_ms: u32) {
        let seconds = elapsed_ms as f32 / 1000.0;
        self.0.retain_mut(|Particle { position, velocity, left_ms, .. }| {
            velocity[2] -= GRAVITY * seconds;
            *position = std::array::from_fn(|axis| position[axis] + velocity[axis] * seconds);
            if position[2] < 0.0 {
                position[2] = 0.0;
                *velocity = [velocity[0] / 2.0, velocity[1] / 2.0, -velocity[2] / 3.0];
            }
            *left_ms = left_ms.saturating_sub(elapsed_ms);
            *left_ms > 0
        });
    }
}

/// Draws particles as small squares. `place` gives the placement of a point on the ground.
pub fn draw_particles(world: &mut WorldDrawList, particles: &[Particle], place: impl Fn(Point) -> Placement) {
    for particle in particles {
        let primitive = Primitive::Particle { colour: particle.colour, is_large: !particle.is_fading() };
        world.place(Layer::Air, place(particle.position()).lifted(particle.height() / PIXEL), primitive);
    }
}
