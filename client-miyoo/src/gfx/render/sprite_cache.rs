//! The sprite cache: recently drawn frames, unpacked and already flipped or scaled.
//!
//! A cached sprite is a set of vertical strips, each one block wide and trimmed of transparent rows. The memory is
//! reserved once. When it is full it keeps only what was drawn lately. Its limit grows only if it fills too often, so
//! memory use follows what the style and zoom need, and does not grow with the art that is seen.

use std::ops::Range;

use kernels::{BLOCK, Block, NOT_FLOOR};

use super::resize::{Bitmap, Resizer};
use crate::gfx::atlas::{Atlas, FrameId};
use crate::gfx::draw_list::{Scale, VIEW};

/// The first limit on the cache's size, in 32-byte blocks.
const MIN_BLOCKS: usize = 3 << 13;
/// The highest limit, which is about four times what the busiest screen needs.
const MAX_BLOCKS: usize = 3 << 15;
const MAX_STRIPS: usize = MAX_BLOCKS / 8;
/// An eviction keeps the sprites drawn within the first of these numbers of frames that frees a third of the cache.
const KEPT_AGES: [u32; 5] = [120, 30, 8, 1, 0];
/// The limit grows by a quarter when this many evictions in a row each come within `THRASH_FRAMES` of the one before. A
/// change of scene causes fewer.
const THRASH_EVICTIONS: u32 = 2;
const THRASH_FRAMES: u32 = 60;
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

#[derive(Clone, Copy)]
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
    /// The width and height that hold every pixel.
    pub size: (i32, i32),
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
    size: (i32, i32),
    frame: FrameId,
    /// The value of [`SpriteCache::clock`] when the entry was last drawn.
    last_used: u32,
    /// The index of the entry for another transform of the same frame, or `u32::MAX` if there is none.
    next_entry: u32,
}

pub(super) struct SpriteCache {
    /// The index of each frame's newest entry, which heads a list linked by [`Entry::next_entry`], or `u32::MAX`.
    list_heads: Vec<u32>,
    /// The number of frames rendered.
    clock: u32,
    /// The size above which the cache evicts, in blocks.
    limit: usize,
    /// The value of `clock` at the last eviction.
    evicted_at: u32,
    /// The number of evictions in a row that have come too soon.
    early_evictions: u32,
    /// The entries, oldest first. Their strips and blocks are in the same order.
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
            clock: 0,
            limit: MIN_BLOCKS,
            evicted_at: 0,
            early_evictions: 0,
            entries: Vec::with_capacity(2 * MAX_STRIPS),
            strips: Vec::with_capacity(2 * MAX_STRIPS),
            blocks: Vec::with_capacity(2 * MAX_BLOCKS),
            unpacked: Bitmap::with_capacity((VIEW.0 * VIEW.1) as usize),
            resizer: Resizer::with_capacity((VIEW.0 * VIEW.1) as usize),
        }
    }

    /// Evicts sprites if the cache is over a limit. Call this before rendering each frame.
    pub fn begin_frame(&mut self) {
        let fullness = |blocks: usize, strips: usize| blocks.max(strips * (MAX_BLOCKS / MAX_STRIPS));
        if fullness(self.blocks.len(), self.strips.len().max(self.entries.len())) > self.limit {
            let is_early = self.clock.wrapping_sub(self.evicted_at) < THRASH_FRAMES;
            self.evicted_at = self.clock;
            self.early_evictions = if is_early { self.early_evictions.saturating_add(1) } else { 0 };
            if self.early_evictions >= THRASH_EVICTIONS {
                self.limit = (self.limit * 5 / 4).min(MAX_BLOCKS);
            }
            let frees_enough = |&max_age: &u32| {
                let kept = self.entries.iter().filter(|entry| self.clock.wrapping_sub(entry.last_used) < max_age);
                let sizes = kept
                    .map(|entry| &self.strips[entry.strips.clone()])
                    .map(|strips| fullness(strips.iter().map(|strip| strip.rows as usize).sum(), strips.len().max(1)));
                sizes.sum::<usize>() <= self.limit * 2 / 3
            };
            self.keep_newer_than(KEPT_AGES.into_iter().find(frees_enough).unwrap_or(0));
        }
        self.clock = self.clock.wrapping_add(1);
    }

    /// Removes the entries that have not been drawn within `max_age` frames, and moves the others together.
    fn keep_newer_than(&mut self, max_age: u32) {
        self.list_heads.fill(u32::MAX);
        self.entries.retain(|entry| self.clock.wrapping_sub(entry.last_used) < max_age);
        let (mut strip_count, mut block_count) = (0, 0);
        for (index, entry) in (0..).zip(&mut self.entries) {
            let first_strip = strip_count;
            for old in entry.strips.clone() {
                let strip = self.strips[old];
                self.blocks.copy_within(strip.first_block..strip.first_block + strip.rows as usize, block_count);
                self.strips[strip_count] = Strip { first_block: block_count, ..strip };
                strip_count += 1;
                block_count += strip.rows as usize;
            }
            entry.strips = first_strip..strip_count;
            entry.next_entry = std::mem::replace(&mut self.list_heads[entry.frame.index()], index);
        }
        self.strips.truncate(strip_count);
        self.blocks.truncate(block_count);
    }

    #[inline(always)]
    pub fn get(&mut self, atlas: &Atlas, frame: FrameId, transform: Transform) -> CachedSprite<'_> {
        let mut index = self.list_heads[frame.index()];
        let entry = loop {
            match self.entries.get(index as usize) {
                Some(entry) if entry.key == transform.key() => break &mut self.entries[index as usize],
                Some(entry) => index = entry.next_entry,
                None => index = self.insert(atlas, frame, transform),
            }
        };
        entry.last_used = self.clock;
        CachedSprite { strips: &self.strips[entry.strips.clone()], blocks: &self.blocks, size: entry.size }
    }

    /// Adds an entry, and returns its index.
    #[cold]
    fn insert(&mut self, atlas: &Atlas, id: FrameId, transform: Transform) -> u32 {
        let first_strip = self.strips.len();
        self.unpack(atlas, id, transform);
        let (width, column) = transform.map_axis(true, self.unpacked.width as i32);
        let (height, row) = transform.map_axis(false, self.unpacked.height as i32);
        // A tile's last strip overlaps the one before, so that it has no transparent part and is simply copied.
        let is_tile = matches!(transform, Transform::Floor(_) | Transform::Wall(_));
        let last_left = if is_tile { (width - BLOCK as i32).max(0) } else { width };
        for left in (0..width).step_by(BLOCK).map(|left| left.min(last_left)) {
            let columns: [usize; BLOCK] = std::array::from_fn(|x| {
                if left + (x as i32) < width { column(left + x as i32) as usize } else { usize::MAX }
            });
            let is_contiguous = columns.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == 1);
            let first = self.blocks.len();
            let rows = (0..height).map(|y| self.unpacked.row(row(y) as usize));
            if is_contiguous {
                self.blocks.extend(rows.map(|pixels| pixels[columns[0]..].first_chunk().copied().unwrap_or_default()));
            } else {
                self.blocks.extend(rows.map(|pixels| columns.map(|x| pixels.get(x).copied().unwrap_or(0))));
            }
            self.push_trimmed_strip(first, left);
        }
        let (strips, index) = (first_strip..self.strips.len(), self.entries.len() as u32);
        let next_entry = std::mem::replace(&mut self.list_heads[id.index()], index);
        let (key, size) = (transform.key(), (width, height));
        self.entries.push(Entry { key, strips, size, frame: id, last_used: self.clock, next_entry });
        index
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_eviction_keeps_the_sprites_in_use_intact_and_bounds_the_memory() {
        let atlas = Atlas::embedded().unwrap();
        let (old, in_use) = (atlas.sprite("town.portal"), atlas.sprite("rattler.idle").nth(0));
        let mut cache = SpriteCache::new(&atlas);
        let contents = |sprite: CachedSprite| -> Vec<_> {
            let blocks = |strip: &Strip| sprite.blocks[strip.first_block..][..strip.rows as usize].to_vec();
            sprite.strips.iter().map(|strip| (strip.left, strip.top, blocks(strip))).collect()
        };
        let expected = contents(SpriteCache::new(&atlas).get(&atlas, in_use, Transform::IDENTITY));
        let mut evictions = 0;
        for scale in 64..=u8::MAX {
            let before = cache.blocks.len();
            cache.begin_frame();
            evictions += u32::from(cache.blocks.len() < before);
            assert!(cache.blocks.len() <= MAX_BLOCKS);
            assert_eq!(cache.list_heads[in_use.index()] != u32::MAX, scale > 64);
            cache.get(&atlas, old.nth(0), Transform::Floor(Scale(scale)));
            assert_eq!(contents(cache.get(&atlas, in_use, Transform::IDENTITY)), expected);
        }
        assert!(evictions >= 2);
    }
}
