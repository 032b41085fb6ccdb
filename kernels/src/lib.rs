//! The loops that touch every pixel and every sample.
//!
//! `plain` says what each one does. The handheld's build has `neon` in its place, and `make smoke` runs this crate's
//! tests on ARM, where they hold the two to the same bits.

#[cfg(neon)]
mod neon;
#[cfg(any(test, not(neon)))]
mod plain;
#[cfg(all(test, neon))]
mod tests;

#[cfg(neon)]
pub use self::neon::*;
#[cfg(not(neon))]
pub use self::plain::*;

/// The pixels in a row of the picture, before it is doubled.
pub const WIDTH: usize = 320;
/// From a pixel of a canvas to the one below it. A row has a [`Block`] to spare at each end, so none is ever split.
pub const PITCH: usize = WIDTH + 2 * BLOCK;
pub const BLOCK: usize = 8;

/// Pixels side by side, each `0xTTRRGGBB`. One that is all zeros is transparent. A strip is a column of blocks.
pub type Block = [u32; BLOCK];
/// Set in a pixel that no light or darkness changes.
pub const GLOWING: u32 = 1 << 31;
/// Set in a pixel of a wall, and in one where nothing has been drawn.
pub const OFF_THE_FLOOR: u32 = 1 << 30;
/// Set in every pixel that goes to a screen.
pub const OPAQUE: u32 = 0xff00_0000;

/// The parts of a pixel in which edges are kept.
pub const FINE: f32 = 256.0;
/// How many rows are traced at a time.
pub const LANES: usize = 4;

/// A straight edge, as its `x` at `y = 0` and what each row adds, in [`FINE`] parts of a pixel.
#[derive(Clone, Copy)]
pub struct Edge(pub i32, pub i32);

/// A disc cut by straight edges, about the origin.
pub struct Outline {
    pub radius: f32,
    /// The edges that it lies east of, and west of.
    pub west: [Edge; 2],
    pub east: [Edge; 2],
}

/// A light map has a point every so many pixels, across and down.
pub const SPACING: usize = 4;
/// Its points are worked on in groups of this many.
pub const POINTS: usize = 16;
/// The groups in one of its rows, which is more than a tile wider than the picture.
pub const GROUPS: usize = 6;
/// From a point to the one below it. A row has a group to spare, so one may start at any point.
pub const MAP_PITCH: usize = (GROUPS + 1) * POINTS;
/// The red, green and blue light on a point, where 128 leaves art as it was drawn.
pub type Glare = [u8; 3];
/// A level for each point of a row, and for the spare ones.
pub type Levels = [u8; MAP_PITCH];
/// A level for each pixel under a row.
pub type Exposure = [u8; GROUPS * POINTS * SPACING];
/// Any more, and a hero beside a torch is bleached white.
pub const BRIGHTEST: u8 = 176;

/// How many samples are mixed at a time.
pub const SAMPLES: usize = 256;
/// The most that a voice may advance for each of them, in 65,536ths of one of its own.
pub const LONGEST_STEP: u32 = 0xc000;
/// All of a voice that can be heard in that time, and a little more.
pub type Window = [i16; SAMPLES * 3 / 4 + 16];
