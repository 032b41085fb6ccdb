//! Short-lived visual effects: particles, one-shot sprites, floating numbers, hit flashes, screen shake and hit stop.

use protocol::{Angle, ThingId};

use crate::art::Sprite;
use crate::scene::{Colour, Layer, Look, Style, World};
use crate::ui::{Painter, Pen};

const MOST_SPARKS: usize = 256;
const MOST_NUMBERS: usize = 12;
const NUMBER_MS: u32 = 750;
const FLASH_MS: u32 = 80;
const HURT_MS: u32 = 220;
/// The particles' gravity, in pixels per second squared.
const GRAVITY: f32 = 320.0;

struct Spark {
    /// The position east, south and up, in pixels.
    position: [f32; 3],
    velocity: [f32; 3],
    colour: Colour,
    left_ms: u32,
}

/// A sprite animation that plays once.
pub struct Flourish {
    pub sprite: Sprite,
    pub style: Style,
    /// The position in world pixels, or `None` to follow the hero.
    pub at: Option<(i32, i32)>,
    pub lift: i32,
}

/// A damage, healing or currency number that rises and disappears.
pub struct Number {
    pub sign: &'static str,
    pub amount: u32,
    pub pen: Pen,
    pub at: (i32, i32),
}

/// The active effects. The `u32` paired with an effect is its age in milliseconds.
pub struct Effects {
    /// The effects' own generator. Its seed is fixed, so that a script's screenshots are reproducible.
    chance: fastrand::Rng,
    sparks: Vec<Spark>,
    flourishes: Vec<(Flourish, u32)>,
    numbers: Vec<(Number, u32)>,
    flashes: Vec<((ThingId, Colour), u32)>,
    /// The time left of the screen shake. The next two fields count down too.
    shake_ms: u32,
    pause_ms: u32,
    hurt_ms: u32,
}

impl Default for Effects {
    fn default() -> Self {
        Self {
            chance: fastrand::Rng::with_seed(0),
            sparks: Vec::with_capacity(MOST_SPARKS),
            flourishes: Vec::with_capacity(MOST_SPARKS),
            numbers: Vec::with_capacity(MOST_NUMBERS),
            flashes: Vec::with_capacity(MOST_SPARKS),
            shake_ms: 0,
            pause_ms: 0,
            hurt_ms: 0,
        }
    }
}

impl Effects {
    /// Spawns particles that fly up and out, biased towards `away` if it is given.
    pub fn burst(&mut self, (x, y): (i32, i32), count: usize, away: Option<Angle>, colours: &[Colour]) {
        for _ in 0..count.min(MOST_SPARKS - self.sparks.len()) {
            let angle = away.map_or(Angle(self.chance.u8(..)), |away| away.turned(self.chance.i32(-36..=36)));
            let way = angle.times(self.chance.i32(18..90));
            self.sparks.push(Spark {
                position: [x as f32, y as f32, 8.0],
                velocity: [way.x as f32, way.y as f32 * 0.7, self.chance.i32(20..90) as f32],
                colour: colours[usize::from(self.chance.u8(..)) % colours.len()],
                left_ms: self.chance.u32(220..520),
            });
        }
    }

    pub fn flourish(&mut self, flourish: Flourish) {
        self.flourishes.push((flourish, 0));
    }

    /// Spawns a floating number. Gains of the same style that are close in time and position are merged.
    pub fn number(&mut self, mut number: Number) {
        let is_like = |(other, age): &(Number, u32)| {
            number.sign == "+"
                && other.pen == number.pen
                && *age < NUMBER_MS / 2
                && other.at.0.abs_diff(number.at.0) < 30
        };
        if let Some(like) = self.numbers.iter().position(is_like) {
            number.amount = number.amount.saturating_add(self.numbers.remove(like).0.amount);
        } else if self.numbers.len() == MOST_NUMBERS {
            self.numbers.remove(0);
        }
        // Numbers that start together at one position are stacked vertically.
        let is_in_the_way = |(other, age): &(Number, u32), (x, y): (i32, i32)| {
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
    pub fn jolt(&mut self, pause_ms: u32, shake_ms: u32) {
        (self.pause_ms, self.shake_ms) = (self.pause_ms.max(pause_ms), self.shake_ms.max(shake_ms));
    }

    pub fn hurt_hero(&mut self) {
        self.hurt_ms = HURT_MS;
    }

    pub fn is_hero_hurt(&self) -> bool {
        self.hurt_ms > 0
    }

    pub fn flash(&self, target: ThingId) -> Option<Colour> {
        self.flashes.iter().find(|((flashing, _), _)| *flashing == target).map(|&((_, colour), _)| colour)
    }

    pub fn shake(&mut self) -> (i32, i32) {
        let reach = self.shake_ms.div_ceil(70) as i32;
        (self.chance.i32(-reach..=reach), self.chance.i32(-reach..=reach))
    }

    /// Counts down the hit stop, and returns whether this frame is frozen.
    pub fn hold_picture(&mut self, elapsed_ms: u32) -> bool {
        self.pause_ms = self.pause_ms.saturating_sub(elapsed_ms);
        self.pause_ms > 0
    }

    pub fn update(&mut self, elapsed_ms: u32) {
        fn age<T>(things: &mut Vec<(T, u32)>, elapsed_ms: u32, life: impl Fn(&T) -> u32) {
            things.iter_mut().for_each(|(_, age)| *age += elapsed_ms);
            things.retain(|(thing, age)| *age < life(thing));
        }
        age(&mut self.flourishes, elapsed_ms, |flourish| flourish.sprite.duration_ms());
        age(&mut self.numbers, elapsed_ms, |_| NUMBER_MS);
        age(&mut self.flashes, elapsed_ms, |_| FLASH_MS);
        (self.shake_ms, self.hurt_ms) =
            (self.shake_ms.saturating_sub(elapsed_ms), self.hurt_ms.saturating_sub(elapsed_ms));

        let seconds = elapsed_ms as f32 / 1000.0;
        self.sparks.retain_mut(|Spark { position, velocity, left_ms, .. }| {
            velocity[2] -= GRAVITY * seconds;
            *position = std::array::from_fn(|axis| position[axis] + velocity[axis] * seconds);
            if position[2] < 0.0 {
                (position[2], *velocity) = (0.0, [velocity[0] / 2.0, velocity[1] / 2.0, -velocity[2] / 3.0]);
            }
            *left_ms = left_ms.saturating_sub(elapsed_ms);
            *left_ms > 0
        });
    }

    pub fn draw(&self, world: &mut World, hero: (i32, i32)) {
        for &(Flourish { sprite, style, at, lift }, age) in &self.flourishes {
            world.raise(Layer::Air, at.unwrap_or(hero), lift, Look::Sprite(sprite.at(age), style));
        }
        for spark in &self.sparks {
            let ([x, y, lift], size) =
                (spark.position.map(|along| along as i32), if spark.left_ms > 260 { 2 } else { 1 });
            let look = Look::Block { colour: spark.colour, width: size, height: size };
            world.raise(Layer::Air, (x, y), lift, look);
        }
    }

    /// Draws the floating numbers. Call this after the rest of the UI: a number is skipped if it would overlap the UI
    /// or a newer number. `corner` is the view's top left.
    pub fn draw_numbers(&self, ui: &mut Painter, corner: (i32, i32)) {
        for &(Number { sign, amount, pen, at }, age) in self.numbers.iter().rev() {
            let left = NUMBER_MS - age;
            let rise = 14 - (14 * left * left / NUMBER_MS.pow(2)) as i32;
            let (x, y) = (2 * (at.0 - corner.0), 2 * (at.1 - rise - corner.1));
            ui.aside(x, y, pen.centred(), format_args!("{sign}{amount}"));
        }
    }
}
