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

/// The width of the screen's canvas, in pixels, before it is scaled to the display.
pub const WIDTH: usize = 320;
/// The width of the widest canvas, in pixels.
pub const MAX_WIDTH: usize = 512;
/// The number of pixels in a `Block`. A canvas row has one block of padding at each end, so a block never needs
/// clipping. A kernel's `pitch` is the row's length with that padding.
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

/// The light level that leaves art at its original brightness.
pub const NEUTRAL_LIGHT: u8 = 128;

/// A rectangle of pixels to sample from. Its top left pixel is `pixels[0]`.
#[derive(Clone, Copy)]
pub struct Texture<'a> {
    pub pixels: &'a [u32],
    pub pitch: u16,
    /// The last column and the last row.
    pub last: [u16; 2],
}

/// The sources of four adjacent pixels of a stretched row. Each pixel is the average of two source pixels.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Taps {
    /// The first of the four adjacent source pixels that `offsets` chooses from. It is at most `WIDTH - 4`.
    first: u32,
    /// For each of the two samples, the offset from `first` of the source of each byte of the result.
    offsets: [[u8; 16]; 2],
}

impl Taps {
    /// Takes the two source columns of each pixel.
    ///
    /// # Panics
    /// If the columns are not all within four adjacent columns of the canvas.
    pub fn new(columns: [[usize; 2]; 4]) -> Self {
        let first = columns.as_flattened().iter().fold(WIDTH - 4, |first, &column| first.min(column));
        assert!(columns.as_flattened().iter().all(|column| column - first < 4), "a row can only be enlarged");
        let offset = |sample: usize, byte: usize| (4 * (columns[byte / 4][sample] - first) + byte % 4) as u8;
        Self { first: first as u32, offsets: [0, 1].map(|sample| std::array::from_fn(|byte| offset(sample, byte))) }
    }
}

/// The blue, green and red of the colour that replaces each of 16 levels of brightness, darkest first.
pub type ShadeTable = [[u8; 16]; 3];

/// The width of a column of telegraph counters, in pixels. A canvas's width is a multiple of it.
pub const COUNTERS: usize = 16;
/// A pixel's telegraph counter is a sum of these, one for each telegraph: for a pixel inside its border, for one that
/// its fill has reached, and for one on its border. The largest that is present decides the colour. The
/// lowest bit is unused, so that it can take the carry when two counters are added to as one word.
pub const INSIDE: u16 = 1 << 1;
pub const FILLED: u16 = 1 << 6;
pub const BORDER: u16 = 1 << 11;
/// The colours of a telegraph's area and of its border.
pub const TELEGRAPH_COLOURS: [u32; 2] = [0xd82828, 0xff6a4a];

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
/// The maximum number of groups in a light map row, which is more than a tile wider than its canvas.
pub const MAX_GROUPS: usize = 9;
/// The light map's row stride, in points. A row has one group of padding, so a group may start at any point.
pub const MAP_PITCH: usize = (MAX_GROUPS + 1) * POINTS;
/// The RGB light at one point.
pub type LightSample = [u8; 3];
/// One channel's level at each point of a light map row, including the padding.
pub type LightLevels = [u8; MAP_PITCH];
/// One channel's level at each pixel of a row.
pub type PixelLight = [u8; MAX_GROUPS * POINTS * SPACING];
/// The number of pixels that `apply_light` and `clear` handle at a time. A canvas's width is a multiple of it.
pub const RUN: usize = 64;
/// The maximum light level. A higher one washes a hero beside a torch out to white.
pub const MAX_LIGHT: u8 = 176;

/// The number of output samples that are mixed at a time.
pub const SAMPLES: usize = 256;
/// The maximum distance that a playing sound advances per output sample, in 65,536ths of a source sample.
pub const MAX_STEP: u32 = 0xc000;
/// The source samples that one mixing pass can read at `MAX_STEP`, plus padding.
pub type SampleWindow = [i16; SAMPLES * 3 / 4 + 16];
