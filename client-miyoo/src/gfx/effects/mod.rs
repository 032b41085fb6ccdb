//! Short-lived visual effects: particles, one-shot sprites, floating numbers, hit flashes, screen shake and hit stop.

use protocol::{Angle, ThingId};

use crate::gfx::atlas::Sprite;
use crate::gfx::draw_list::{Colour, Layer, Primitive, SpriteStyle, WorldDrawList};
use crate::ui::{Painter, TextStyle};

const MAX_PARTICLES: usize = 256;
const MAX_NUMBERS: usize = 12;
const NUMBER_MS: u32 = 750;
const FLASH_MS: u32 = 80;
const HURT_MS: u32 = 220;
/// The particles' gravity, in pixels per second squared.
const GRAVITY: f32 = 320.0;

struct Particle {
    /// The position east, south and up, in pixels.
    position: [f32; 3],
    velocity: [f32; 3],
    colour: Colour,
    left_ms: u32,
}

/// A sprite animation that plays once.
pub struct OneShotSprite {
    pub sprite: Sprite,
    pub style: SpriteStyle,
    /// The position in world pixels, or `None` to follow the hero.
    pub at: Option<(i32, i32)>,
    pub lift: i32,
}

/// A damage, healing or currency number that rises and disappears.
pub struct FloatingNumber {
    pub sign: &'static str,
    pub amount: u32,
    pub text_style: TextStyle,
    pub at: (i32, i32),
}

/// The active effects. The `u32` paired with an effect is its age in milliseconds.
pub struct Effects {
    /// The effects' own generator. Its seed is fixed, so that a script's screenshots are reproducible.
    rng: fastrand::Rng,
    particles: Vec<Particle>,
    one_shots: Vec<(OneShotSprite, u32)>,
    numbers: Vec<(FloatingNumber, u32)>,
    flashes: Vec<((ThingId, Colour), u32)>,
    /// The time left of the screen shake. The next two fields count down too.
    shake_ms: u32,
    hit_stop_ms: u32,
    hurt_ms: u32,
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            rng: fastrand::Rng::with_seed(0),
            particles: Vec::with_capacity(MAX_PARTICLES),
            one_shots: Vec::with_capacity(MAX_PARTICLES),
            numbers: Vec::with_capacity(MAX_NUMBERS),
            flashes: Vec::with_capacity(MAX_PARTICLES),
            shake_ms: 0,
            hit_stop_ms: 0,
            hurt_ms: 0,
        }
    }
}

impl Effects {
    /// Spawns particles that fly up and out, biased towards `away` if it is given.
    pub fn spawn_burst(&mut self, (x, y): (i32, i32), count: usize, away: Option<Angle>, colours: &[Colour]) {
        for _ in 0..count.min(MAX_PARTICLES - self.particles.len()) {
            let angle = away.map_or(Angle(self.rng.u8(..)), |away| away.turned(self.rng.i32(-36..=36)));
            let direction = angle.vector(self.rng.i32(18..90));
            self.particles.push(Particle {
                position: [x as f32, y as f32, 8.0],
                velocity: [direction.x as f32, direction.y as f32 * 0.7, self.rng.i32(20..90) as f32],
                colour: colours[usize::from(self.rng.u8(..)) % colours.len()],
                left_ms: self.rng.u32(220..520),
            });
        }
    }

    pub fn spawn_sprite(&mut self, one_shot: OneShotSprite) {
        self.one_shots.push((one_shot, 0));
    }

    /// Spawns a floating number. Gains of the same style that are close in time and position are merged.
    pub fn spawn_number(&mut self, mut number: FloatingNumber) {
        let can_merge = |(other, age): &(FloatingNumber, u32)| {
            number.sign == "+"
                && other.text_style == number.text_style
                && *age < NUMBER_MS / 2
                && other.at.0.abs_diff(number.at.0) < 30
        };
        if let Some(index) = self.numbers.iter().position(can_merge) {
            number.amount = number.amount.saturating_add(self.numbers.remove(index).0.amount);
        } else if self.numbers.len() == MAX_NUMBERS {
            self.numbers.remove(0);
        }
        // Numbers that start together at one position are stacked vertically.
        let is_in_the_way = |(other, age): &(FloatingNumber, u32), (x, y): (i32, i32)| {
            *age < NUMBER_MS / 4 && (other.at.0 - x).abs() < 16 && (other.at.1 - y).abs() < 9
        };
        while self.numbers.iter().any(|other| is_in_the_way(other, number.at)) {
            number.at.1 -= 3;
        }
        self.numbers.push((number, 0));
    }

    pub fn start_flash(&mut self, target: ThingId, colour: Colour) {
        self.flashes.push(((target, colour), 0));
    }

    /// Starts a hit stop and a screen shake, unless longer ones are running.
    pub fn add_shake(&mut self, hit_stop_ms: u32, shake_ms: u32) {
        (self.hit_stop_ms, self.shake_ms) = (self.hit_stop_ms.max(hit_stop_ms), self.shake_ms.max(shake_ms));
    }

    pub fn start_hero_hurt(&mut self) {
        self.hurt_ms = HURT_MS;
    }

    pub fn is_hero_hurt(&self) -> bool {
        self.hurt_ms > 0
    }

    pub fn flash_colour(&self, target: ThingId) -> Option<Colour> {
        self.flashes.iter().find(|((flashing, _), _)| *flashing == target).map(|&((_, colour), _)| colour)
    }

    pub fn shake_offset(&mut self) -> (i32, i32) {
        let amplitude = self.shake_ms.div_ceil(70) as i32;
        (self.rng.i32(-amplitude..=amplitude), self.rng.i32(-amplitude..=amplitude))
    }

    /// Counts down the hit stop, and returns whether this frame is frozen.
    pub fn update_hit_stop(&mut self, elapsed_ms: u32) -> bool {
        self.hit_stop_ms = self.hit_stop_ms.saturating_sub(elapsed_ms);
        self.hit_stop_ms > 0
    }

    pub fn update(&mut self, elapsed_ms: u32) {
        fn age<T>(items: &mut Vec<(T, u32)>, elapsed_ms: u32, lifetime_ms: impl Fn(&T) -> u32) {
            items.iter_mut().for_each(|(_, age)| *age += elapsed_ms);
            items.retain(|(item, age)| *age < lifetime_ms(item));
        }
        age(&mut self.one_shots, elapsed_ms, |one_shot| one_shot.sprite.duration_ms());
        age(&mut self.numbers, elapsed_ms, |_| NUMBER_MS);
        age(&mut self.flashes, elapsed_ms, |_| FLASH_MS);
        (self.shake_ms, self.hurt_ms) =
            (self.shake_ms.saturating_sub(elapsed_ms), self.hurt_ms.saturating_sub(elapsed_ms));

        let seconds = elapsed_ms as f32 / 1000.0;
        self.particles.retain_mut(|Particle { position, velocity, left_ms, .. }| {
            velocity[2] -= GRAVITY * seconds;
            *position = std::array::from_fn(|axis| position[axis] + velocity[axis] * seconds);
            if position[2] < 0.0 {
                (position[2], *velocity) = (0.0, [velocity[0] / 2.0, velocity[1] / 2.0, -velocity[2] / 3.0]);
            }
            *left_ms = left_ms.saturating_sub(elapsed_ms);
            *left_ms > 0
        });
    }

    pub fn draw(&self, world: &mut WorldDrawList, hero: (i32, i32)) {
        for &(OneShotSprite { sprite, style, at, lift }, age) in &self.one_shots {
            world.push_lifted(Layer::Air, at.unwrap_or(hero), lift, Primitive::Sprite(sprite.at(age), style));
        }
        for particle in &self.particles {
            let ([x, y, lift], size) =
                (particle.position.map(|along| along as i32), if particle.left_ms > 260 { 2 } else { 1 });
            let primitive = Primitive::Block { colour: particle.colour, width: size, height: size };
            world.push_lifted(Layer::Air, (x, y), lift, primitive);
        }
    }

    /// Draws the floating numbers. Call this after the rest of the UI: a number is skipped if it would overlap the UI
    /// or a newer number. `corner` is the view's top left.
    pub fn draw_numbers(&self, ui: &mut Painter, corner: (i32, i32)) {
        for &(FloatingNumber { sign, amount, text_style, at }, age) in self.numbers.iter().rev() {
            let left = NUMBER_MS - age;
            let rise = 14 - (14 * left * left / NUMBER_MS.pow(2)) as i32;
            let (x, y) = (2 * (at.0 - corner.0), 2 * (at.1 - rise - corner.1));
            ui.text_if_clear(x, y, text_style.centred(), format_args!("{sign}{amount}"));
        }
    }
}
