//! Value types in content files. Parsing converts authors' units (milliseconds, pixels) to the simulation's (ticks,
//! world units).

use protocol::{Angle, Glow, PIXEL, Shape, TILE};
use serde::Deserialize;

/// Ticks per second, in town and in dungeons.
pub const TICK_RATE: u32 = 30;

/// A duration in ticks, written in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "u32")]
pub struct Ticks(pub u32);

impl From<u32> for Ticks {
    fn from(milliseconds: u32) -> Self {
        Self(((u64::from(milliseconds) * u64::from(TICK_RATE) + 500) / 1000) as u32)
    }
}

/// A length in world units, written in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "u8")]
pub struct Length(pub i32);

impl From<u8> for Length {
    fn from(pixels: u8) -> Self {
        Self(i32::from(pixels) * PIXEL)
    }
}

/// A speed in world units per tick, written in pixels per second. It is under one tile per tick, so nothing can tunnel
/// through a wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "u16")]
pub struct Speed(pub u8);

impl TryFrom<u16> for Speed {
    type Error = &'static str;
    fn try_from(pixels: u16) -> Result<Self, Self::Error> {
        u8::try_from(u32::from(pixels) * PIXEL as u32 / TICK_RATE)
            .map(Self)
            .or(Err("a speed must be under 480 pixels per second"))
    }
}

/// An inclusive range to roll in, written as `[min, max]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "[u16; 2]")]
pub struct RollRange(pub u16, pub u16);

impl TryFrom<[u16; 2]> for RollRange {
    type Error = &'static str;
    fn try_from([min, max]: [u16; 2]) -> Result<Self, Self::Error> {
        if min <= max { Ok(Self(min, max)) } else { Err("write the smaller number first") }
    }
}

/// A colour, written as six hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Colour(pub [u8; 3]);

impl TryFrom<String> for Colour {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let number = u32::from_str_radix(&text, 16).ok().filter(|_| text.len() == 6);
        let [_, red, green, blue] = number.ok_or("a colour is six hex digits, such as ff9a40")?.to_be_bytes();
        Ok(Self([red, green, blue]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    colour: Colour,
    radius: u8,
    #[serde(default)]
    flicker: bool,
}

impl From<Light> for Glow {
    fn from(Light { colour, radius, flicker }: Light) -> Self {
        Self { colour: colour.0, radius, flicker }
    }
}

/// The hitbox of an attack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum HitArea {
    Circle { radius: Length },
    Cone { radius: Length, degrees: u8 },
    Lane { length: Length, radius: Length },
}

impl HitArea {
    /// Returns the reach in world units: a lane's length, or else the radius.
    pub fn reach(self) -> i32 {
        let (Self::Circle { radius: length } | Self::Cone { radius: length, .. } | Self::Lane { length, .. }) = self;
        length.0
    }

    /// Returns the shape enlarged by `bonus` percent (the Reach stat), which is clamped to between -50 and 75. A lane's
    /// length is capped at 9 tiles, to stay on screen.
    pub fn with_reach_bonus(self, bonus: i32) -> Shape {
        let grow = |length: i32| length * (100 + bonus.clamp(-50, 75)) / 100;
        match self.into() {
            Shape::Circle { radius } => Shape::Circle { radius: grow(radius) },
            Shape::Cone { radius, spread } => Shape::Cone { radius: grow(radius), spread },
            Shape::Lane { length, radius } => Shape::Lane { length: grow(length).min(9 * TILE), radius: grow(radius) },
        }
    }
}

impl From<HitArea> for Shape {
    fn from(area: HitArea) -> Self {
        match area {
            HitArea::Circle { radius } => Self::Circle { radius: radius.0 },
            HitArea::Cone { radius, degrees } => {
                Self::Cone { radius: radius.0, spread: (u32::from(degrees) * 128 / 360) as u8 }
            }
            HitArea::Lane { length, radius } => Self::Lane { length: length.0, radius: radius.0 },
        }
    }
}

/// Returns `count` directions, `degrees` apart. The first is `aim`, and the rest alternate to either side of it.
pub fn fan_angles(aim: Angle, count: i32, degrees: u8) -> impl Iterator<Item = Angle> {
    let steps = |nth: i32| if nth % 2 == 0 { -nth / 2 } else { (nth + 1) / 2 };
    (0..count).map(move |nth| aim.turned(steps(nth) * i32::from(degrees) * 256 / 360))
}

/// A status effect that an attack can inflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StatusKind {
    Burn,
    Poison,
    Slow,
    Stun,
}

/// Multipliers for enemies' stats, in percent.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnemyScaling {
    pub health: u16,
    pub attack: u16,
}

impl EnemyScaling {
    /// Returns the product of two multipliers.
    pub fn times(self, other: Self) -> Self {
        let multiply =
            |first: u16, second: u16| (u32::from(first) * u32::from(second)).div_ceil(100).min(65_535) as u16;
        Self { health: multiply(self.health, other.health), attack: multiply(self.attack, other.attack) }
    }
}
