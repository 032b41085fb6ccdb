//! The per-pixel and per-sample inner loops of the renderer and the audio mixer.
//!
//! `scalar` is the reference implementation, and documents each function. The handheld's build uses the SIMD versions
//! in `neon` instead. `make smoke` runs this crate's tests on ARM, which check that the two are bit-identical.

// `make smoke` builds the tests with `clippy-driver`, which takes no `--deny` from cargo.
#![cfg_attr(clippy, deny(warnings))]

#[cfg(neon)]
mod neon;
#[cfg(any(test, not(neon)))]
mod scalar;
#[cfg(all(test, neon))]
mod tests;

#[cfg(neon)]
pub use self::neon::*;
#[cfg(not(neon))]
pub use self::scalar::*;

/// The canvas width, in pixels, before 2× scaling.
pub const WIDTH: usize = 320;
/// The canvas row stride, in pixels. A row has one [`Block`] of padding at each end, so a block never needs clipping.
pub const PITCH: usize = WIDTH + 2 * BLOCK;
/// The number of pixels in a `Block`.
pub const BLOCK: usize = 8;

/// A horizontal run of pixels, each `0xTTRRGGBB` with flags in `TT`. A zero pixel is transparent.
///
/// Sprites are drawn in strips. A strip is a slice of blocks, which are drawn one under another.
pub type Block = [u32; BLOCK];
/// The flag for a pixel that lighting does not affect.
pub const EMISSIVE: u32 = 1 << 31;
/// The flag for a pixel that telegraphs are not drawn on: a wall, or a place where nothing has been drawn.
pub const NOT_FLOOR: u32 = 1 << 30;
/// The alpha bits, which are set in every pixel sent to the screen.
pub const OPAQUE: u32 = 0xff00_0000;

/// The fixed-point units per pixel in an `Edge`.
pub const SUBPIXELS: f32 = 256.0;
/// The number of rows that are rasterised at a time.
pub const LANES: usize = 4;

/// A straight edge: its `x` at `y = 0`, and the change in `x` per row. Both are fixed point, with [`SUBPIXELS`] units
/// per pixel.
#[derive(Clone, Copy)]
pub struct Edge(pub i32, pub i32);

/// A convex shape: a disc centred on the origin, clipped by straight edges.
pub struct Outline {
    pub radius: f32,
    /// The edges that bound the shape on the west. `east` holds those on the east.
    pub west: [Edge; 2],
    pub east: [Edge; 2],
}

/// The distance between the light map's points, in pixels, on both axes.
pub const SPACING: usize = 4;
/// The number of adjacent light map points in a group, the unit that the kernels process at once.
pub const POINTS: usize = 16;
/// The number of groups of `POINTS` points in a light map row. A row is more than a tile wider than the canvas.
pub const GROUPS: usize = 6;
/// The light map's row stride, in points. A row has one group of padding, so a group may start at any point.
pub const MAP_PITCH: usize = (GROUPS + 1) * POINTS;
/// The RGB light at one point. 128 leaves art at its original brightness.
pub type LightSample = [u8; 3];
/// One channel's level at each point of a light map row, including the padding.
pub type LightLevels = [u8; MAP_PITCH];
/// One channel's level at each pixel of a row.
pub type PixelLight = [u8; GROUPS * POINTS * SPACING];
/// The maximum light level. A higher one washes a hero beside a torch out to white.
pub const MAX_LIGHT: u8 = 176;

/// The number of output samples that are mixed at a time.
pub const SAMPLES: usize = 256;
/// The maximum distance that a playing sound advances per output sample, in 65,536ths of a source sample.
pub const MAX_STEP: u32 = 0xc000;
/// The source samples that one mixing pass can read at `MAX_STEP`, plus padding.
pub type SampleWindow = [i16; SAMPLES * 3 / 4 + 16];
