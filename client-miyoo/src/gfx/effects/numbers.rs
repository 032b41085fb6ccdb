//! Floating numbers: damage, healing and currency amounts that rise and disappear.

use protocol::{PIXEL, Point};

use crate::gfx::draw_list::Colour;
use crate::ui::{Painter, TextStyle};

const MAX_NUMBERS: usize = 12;
const LIFETIME_MS: u32 = 750;
/// How far a floating number rises in its lifetime, in world pixels.
const RISE_PIXELS: u32 = 14;
/// Two gains are merged if they are within this distance on both axes, in world units.
const MERGE_RANGE: i32 = 30 * PIXEL;
/// The space that a number takes up, in world units.
const NUMBER_WIDTH: i32 = 16 * PIXEL;
const NUMBER_HEIGHT: i32 = 9 * PIXEL;
/// The step by which a new number is raised until it is clear of the others, in world units.
const STACK_STEP: i32 = 3 * PIXEL;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sign {
    Plus,
    Minus,
    None,
}

/// The amount that a floating number shows, with its sign, colour and size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    sign: Sign,
    amount: u32,
    colour: Colour,
    is_large: bool,
}

impl Number {
    /// Creates a number with a plus sign.
    pub fn gain(amount: u32, colour: Colour) -> Self {
        Self { sign: Sign::Plus, amount, colour, is_large: false }
    }

    /// Creates a number with a minus sign.
    pub fn loss(amount: u32, colour: Colour) -> Self {
        Self { sign: Sign::Minus, amount, colour, is_large: false }
    }

    pub fn unsigned(amount: u32, colour: Colour) -> Self {
        Self { sign: Sign::None, amount, colour, is_large: false }
    }

    pub fn large(self) -> Self {
        Self { is_large: true, ..self }
    }
}

pub struct FloatingNumber {
    pub number: Number,
    /// The point on the ground under the number.
    pub position: Point,
    start_height: i32,
    age_ms: u32,
}

impl FloatingNumber {
    /// Returns the height above the ground, in world units. A number rises quickly at first, and slows to a stop.
    pub fn height(&self) -> i32 {
        let left_ms = LIFETIME_MS - self.age_ms;
        let steps = RISE_PIXELS - RISE_PIXELS * left_ms * left_ms / LIFETIME_MS.pow(2);
        self.start_height + steps as i32 * PIXEL
    }

    fn can_merge(&self, older: &Self) -> bool {
        self.number.sign == Sign::Plus
            && self.number.colour == older.number.colour
            && self.number.is_large == older.number.is_large
            && older.age_ms < LIFETIME_MS / 2
            && (older.position.x - self.position.x).abs() < MERGE_RANGE
            && (older.position.y - self.position.y).abs() < MERGE_RANGE
    }

    fn would_overlap(&self, older: &Self) -> bool {
        let top = |number: &Self| number.position.y - number.start_height;
        older.age_ms < LIFETIME_MS / 4
            && (older.position.x - self.position.x).abs() < NUMBER_WIDTH
            && (top(older) - top(self)).abs() < NUMBER_HEIGHT
    }
}

/// The floating numbers, oldest first.
pub(super) struct FloatingNumbers(Vec<FloatingNumber>);

impl Default for FloatingNumbers {
    fn default() -> Self {
        Self(Vec::with_capacity(MAX_NUMBERS))
    }
}

impl FloatingNumbers {
    pub fn as_slice(&self) -> &[FloatingNumber] {
        &self.0
    }

    /// Adds a number. A gain is merged with a recent number of the same colour and size within `MERGE_RANGE`. A number
    /// that would overlap a recent one starts above it.
    pub fn spawn(&mut self, number: Number, at: Point, height: i32) {
        let mut new = FloatingNumber { number, position: at.floor_to_pixel(), start_height: height, age_ms: 0 };
        if let Some(index) = self.0.iter().position(|older| new.can_merge(older)) {
            let older = self.0.remove(index);
            new.number.amount = number.amount.saturating_add(older.number.amount);
        } else if self.0.len() == MAX_NUMBERS {
            self.0.remove(0);
        }
        while self.0.iter().any(|older| new.would_overlap(older)) {
            new.start_height += STACK_STEP;
        }
        self.0.push(new);
    }

    pub fn update(&mut self, elapsed_ms: u32) {
        self.0.retain_mut(|number| {
            number.age_ms += elapsed_ms;
            number.age_ms < LIFETIME_MS
        });
    }
}

/// Draws floating numbers. `project` gives the screen position of a point at a height. Call this after the rest of the
/// UI: a number is skipped if it would overlap the UI or a newer number.
pub fn draw_numbers(ui: &mut Painter, numbers: &[FloatingNumber], project: impl Fn(Point, i32) -> (i32, i32)) {
    for floating in numbers.iter().rev() {
        let Number { sign, amount, colour, is_large } = floating.number;
        let sign = match sign {
            Sign::Plus => "+",
            Sign::Minus => "-",
            Sign::None => "",
        };
        let style = if is_large { TextStyle::new(colour).large() } else { TextStyle::new(colour) };
        let (x, y) = project(floating.position, floating.height());
        ui.text_if_clear(x, y, style.centred(), format_args!("{sign}{amount}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gains_merge_and_other_numbers_stack() {
        let mut numbers = FloatingNumbers::default();
        for number in [Number::gain(2, 1), Number::gain(3, 1), Number::loss(4, 2)] {
            numbers.spawn(number, Point::default(), 0);
        }
        let shown: Vec<_> = numbers.as_slice().iter().map(|floating| (floating.number, floating.height())).collect();
        assert_eq!(shown, [(Number::gain(5, 1), 0), (Number::loss(4, 2), NUMBER_HEIGHT)]);
    }

    #[test]
    fn gains_that_are_far_apart_in_one_column_stay_separate() {
        let mut numbers = FloatingNumbers::default();
        for y in [0, MERGE_RANGE] {
            numbers.spawn(Number::gain(2, 1), Point { x: 0, y }, 0);
        }
        assert_eq!(numbers.as_slice().len(), 2);
    }
}
