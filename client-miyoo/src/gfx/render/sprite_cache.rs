//! The sprite cache: recently drawn frames, unpacked and already flipped or scaled.
//!
//! A cached sprite is a set of vertical strips, each one block wide and trimmed of transparent rows. The memory is
//! reserved once. When it is full the whole cache is cleared, so memory use does not grow with the art that is seen.

use std::ops::Range;

use kernels::{BLOCK, Block, NOT_FLOOR};

use super::resize::{Bitmap, Resizer};
use crate::gfx::atlas::{Atlas, FrameId};
use crate::gfx::draw_list::{Scale, VIEW};

/// The number of 32-byte blocks above which the cache is cleared: about four times what the busiest screen needs.
const MAX_BLOCKS: usize = 3 << 15;
const MAX_STRIPS: usize = MAX_BLOCKS / 8;
/// The side of a nine-slice frame's corner, in art pixels.
const CORNER_PIXELS: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Transform {
    Sprite {
        mirrored: bool,
        upside_down: bool,
        scale: Scale,
    },
    /// A floor tile, which a pack may darken.
    Floor(Scale),
    /// The frame with its pixels flagged as wall, so that telegraphs are not drawn on them.
    Wall(Scale),
    /// The frame slanted down to the right by one pixel in two.
    Slanted(Scale),
    /// The frame enlarged by a whole number.
    Zoomed(u8),
    /// The frame stretched as a nine-slice, to a width and height.
    NineSlice(i16, i16),
}

impl Transform {
    pub const IDENTITY: Self = Self::Sprite { mirrored: false, upside_down: false, scale: Scale::ONE };

    pub fn zoomed(by: i32) -> Self {
        if by > 1 { Self::Zoomed(by as u8) } else { Self::IDENTITY }
    }

    /// Returns a number that no other transform has, which is quicker to compare than the transform.
    #[inline(always)]
    fn key(self) -> u32 {
        let (kind, value) = match self {
            Self::Sprite { mirrored, upside_down, scale } => {
                (u32::from(mirrored) + 2 * u32::from(upside_down), scale.0.into())
            }
            Self::Floor(scale) => (4, scale.0.into()),
            Self::Wall(scale) => (5, scale.0.into()),
            Self::Slanted(scale) => (6, scale.0.into()),
            Self::Zoomed(by) => (7, by.into()),
            Self::NineSlice(width, height) => (8, (width as u32 & 0x3fff) << 14 | height as u32 & 0x3fff),
        };
        value << 4 | kind
    }

    fn scale(self) -> Scale {
        match self {
            Self::Sprite { scale, .. } | Self::Floor(scale) | Self::Wall(scale) | Self::Slanted(scale) => scale,
            Self::Zoomed(_) | Self::NineSlice(..) => Scale::ONE,
        }
    }

    /// For an axis on which the scaled frame is `length` long, returns the transformed length and a map from output to
    /// source pixel.
    fn map_axis(self, is_horizontal: bool, length: i32) -> (i32, impl Fn(i32) -> i32) {
        let size = match self {
            Self::Zoomed(by) => length * i32::from(by),
            Self::NineSlice(..) if length != 3 * CORNER_PIXELS => 0,
            Self::NineSlice(width, height) => i32::from(if is_horizontal { width } else { height }),
            _ => length,
        };
        let source = move |at: i32| match self {
            Self::Sprite { mirrored, upside_down, .. } if (if is_horizontal { mirrored } else { upside_down }) => {
                size - 1 - at
            }
            Self::Zoomed(by) => at / i32::from(by),
            // If a nine-slice is too short for both its corners, they are cropped.
            Self::NineSlice(..) if size - at <= CORNER_PIXELS.min(at) => length - (size - at),
            Self::NineSlice(..) if at >= CORNER_PIXELS => CORNER_PIXELS + at % CORNER_PIXELS,
            _ => at,
        };
        (size, source)
    }
}

pub(super) struct Strip {
    pub left: i32,
    pub top: i32,
    pub rows: i32,
    /// The index of the strip's first block in [`CachedSprite::blocks`].
    pub first_block: usize,
    pub is_opaque: bool,
}

#[derive(Clone, Copy)]
pub(super) struct CachedSprite<'a> {
    pub strips: &'a [Strip],
    pub blocks: &'a [Block],
}

impl CachedSprite<'_> {
    /// Returns the part of the sprite that is in the `nth` column of blocks.
    pub fn strip(self, nth: usize) -> Self {
        let found = self.strips.iter().find(|strip| strip.left == (nth * BLOCK) as i32);
        Self { strips: found.map(std::slice::from_ref).unwrap_or_default(), ..self }
    }
}

struct Entry {
    /// The transform's [key](Transform::key).
    key: u32,
    strips: Range<usize>,
    /// The index of the entry for another transform of the same frame, or `u32::MAX` if there is none.
    next_entry: u32,
}

pub(super) struct SpriteCache {
    /// The index of each frame's newest entry, which heads a list linked by [`Entry::next_entry`], or `u32::MAX`.
    list_heads: Vec<u32>,
    entries: Vec<Entry>,
    strips: Vec<Strip>,
    blocks: Vec<Block>,
    unpacked: Bitmap,
    resizer: Resizer,
}

impl SpriteCache {
    /// Creates an empty cache. It reserves twice `MAX_BLOCKS` and `MAX_STRIPS`, because those limits are checked only
    /// between frames, and a frame that passes them should not have to reallocate. The operating system provides the
    /// reserved memory only when it is first written to.
    pub fn new(atlas: &Atlas) -> Self {
        Self {
            list_heads: vec![u32::MAX; atlas.frame_count()],
            entries: Vec::with_capacity(2 * MAX_STRIPS),
            strips: Vec::with_capacity(2 * MAX_STRIPS),
            blocks: Vec::with_capacity(2 * MAX_BLOCKS),
            unpacked: Bitmap::with_capacity((VIEW.0 * VIEW.1) as usize),
            resizer: Resizer::with_capacity((VIEW.0 * VIEW.1) as usize),
        }
    }

    /// Clears the cache if it is over a limit. Call this before rendering each frame.
    pub fn evict_if_full(&mut self) {
        if self.blocks.len() > MAX_BLOCKS || self.strips.len().max(self.entries.len()) > MAX_STRIPS {
            self.list_heads.fill(u32::MAX);
            self.entries.clear();
            self.strips.clear();
            self.blocks.clear();
        }
    }

    #[inline(always)]
    pub fn get(&mut self, atlas: &Atlas, frame: FrameId, transform: Transform) -> CachedSprite<'_> {
        let mut index = self.list_heads[frame.index()];
        let strips = loop {
            match self.entries.get(index as usize) {
                Some(entry) if entry.key == transform.key() => break entry.strips.clone(),
                Some(entry) => index = entry.next_entry,
                None => break self.insert(atlas, frame, transform),
            }
        };
        CachedSprite { strips: &self.strips[strips], blocks: &self.blocks }
    }

    #[cold]
    fn insert(&mut self, atlas: &Atlas, id: FrameId, transform: Transform) -> Range<usize> {
        let first_strip = self.strips.len();
        self.unpack(atlas, id, transform);
        let (width, column) = transform.map_axis(true, self.unpacked.width as i32);
        let (height, row) = transform.map_axis(false, self.unpacked.height as i32);
        for left in (0..width).step_by(BLOCK) {
            let columns: [usize; BLOCK] = std::array::from_fn(|x| {
                if left + (x as i32) < width { column(left + x as i32) as usize } else { usize::MAX }
            });
            let is_contiguous = columns.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == 1);
            let first = self.blocks.len();
            self.blocks.extend((0..height).map(|y| {
                let pixels = self.unpacked.row(row(y) as usize);
                let contiguous = pixels.get(columns[0]..).and_then(<[u32]>::first_chunk).filter(|_| is_contiguous);
                contiguous.copied().unwrap_or_else(|| columns.map(|x| pixels.get(x).copied().unwrap_or(0)))
            }));
            self.push_trimmed_strip(first, left);
        }
        let strips = first_strip..self.strips.len();
        let older = std::mem::replace(&mut self.list_heads[id.index()], self.entries.len() as u32);
        self.entries.push(Entry { key: transform.key(), strips: strips.clone(), next_entry: older });
        strips
    }

    /// Fills `unpacked` with a frame's pixels: recoloured, scaled and slanted, but not yet flipped or stretched.
    fn unpack(&mut self, atlas: &Atlas, id: FrameId, transform: Transform) {
        let (frame, bitmap) = (atlas.frame(id), &mut self.unpacked);
        frame.unpack(&mut bitmap.pixels);
        (bitmap.width, bitmap.height) = (frame.width as usize, frame.height as usize);
        let visible = bitmap.pixels.iter_mut().filter(|pixel| **pixel != 0);
        match (transform, atlas.picture().floor_brightness) {
            (Transform::Wall(_), _) => visible.for_each(|pixel| *pixel |= NOT_FLOOR),
            (Transform::Floor(_), percent @ ..100) => visible.for_each(|pixel| *pixel = darkened(*pixel, percent)),
            _ => {}
        }
        let scale = transform.scale();
        if scale != Scale::ONE {
            let [width, height] = [frame.width, frame.height].map(|length| scale.apply(length).max(1) as usize);
            self.resizer.resize(bitmap, width, height);
        }
        if let Transform::Slanted(_) = transform {
            self.resizer.slant(bitmap);
        }
    }

    /// Adds a strip made of the blocks from `first` on, without the empty blocks at either end.
    fn push_trimmed_strip(&mut self, first: usize, left: i32) {
        let is_visible = |block: &Block| block.iter().fold(0, |any, pixel| any | pixel) != 0;
        let end = self.blocks[first..].iter().rposition(is_visible).map_or(first, |last| first + last + 1);
        self.blocks.truncate(end);
        if let Some(top) = self.blocks[first..].iter().position(is_visible) {
            self.blocks.drain(first..first + top);
            let rows = end - first - top;
            let is_opaque = !self.blocks[first..].as_flattened().contains(&0);
            self.strips.push(Strip { left, top: top as i32, rows: rows as i32, first_block: first, is_opaque });
        }
    }
}

/// Returns a pixel at `percent` of its brightness, with the same flags.
fn darkened(pixel: u32, percent: u8) -> u32 {
    let [flags, colour @ ..] = pixel.to_be_bytes();
    let [red, green, blue] = colour.map(|level| (u32::from(level) * u32::from(percent) / 100) as u8);
    u32::from_be_bytes([flags, red, green, blue])
}
