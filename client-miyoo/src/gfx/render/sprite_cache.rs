//! The sprite cache: recently drawn frames, unpacked and already flipped or scaled.
//!
//! A cached sprite is a set of vertical strips, each one block wide and trimmed of transparent rows. The memory is
//! reserved once. When it is full the whole cache is cleared, so memory use does not grow with the art that is seen.

use std::ops::Range;

use kernels::{BLOCK, Block, NOT_FLOOR};

use crate::gfx::atlas::{Atlas, FrameId};
use crate::gfx::draw_list::VIEW;

/// The number of 32-byte blocks above which the cache is cleared: about four times what the busiest screen needs.
const MAX_BLOCKS: usize = 3 << 15;
const MAX_STRIPS: usize = MAX_BLOCKS / 8;
/// The side of a nine-slice frame's corner, in art pixels.
const CORNER_PIXELS: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Transform {
    Flipped {
        horizontal: bool,
        vertical: bool,
    },
    /// The frame unchanged, but with its pixels flagged as wall, so that telegraphs are not drawn on them.
    Wall,
    Zoomed(u8),
    /// The frame stretched as a nine-slice, to a width and height.
    NineSlice(i16, i16),
}

impl Transform {
    pub const IDENTITY: Self = Self::Flipped { horizontal: false, vertical: false };

    pub fn zoomed(by: i32) -> Self {
        if by > 1 { Self::Zoomed(by as u8) } else { Self::IDENTITY }
    }

    /// For an axis on which the frame is `length` long, returns the transformed length and a map from output to source
    /// pixel.
    fn map_axis(self, is_horizontal: bool, length: i32) -> (i32, impl Fn(i32) -> i32) {
        let size = match self {
            Self::Flipped { .. } | Self::Wall => length,
            Self::Zoomed(by) => length * i32::from(by),
            Self::NineSlice(..) if length != 3 * CORNER_PIXELS => 0,
            Self::NineSlice(width, height) => i32::from(if is_horizontal { width } else { height }),
        };
        let source = move |at: i32| match self {
            Self::Flipped { horizontal, vertical } if (if is_horizontal { horizontal } else { vertical }) => {
                size - 1 - at
            }
            Self::Flipped { .. } | Self::Wall => at,
            Self::Zoomed(by) => at / i32::from(by),
            // If a nine-slice is too short for both its corners, they are cropped.
            Self::NineSlice(..) if size - at <= CORNER_PIXELS.min(at) => length - (size - at),
            Self::NineSlice(..) if at < CORNER_PIXELS => at,
            Self::NineSlice(..) => CORNER_PIXELS + at % CORNER_PIXELS,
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

struct Entry {
    transform: Transform,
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
    unpacked: Vec<u32>,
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
            unpacked: Vec::with_capacity((VIEW.0 * VIEW.1) as usize),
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
                Some(entry) if entry.transform == transform => break entry.strips.clone(),
                Some(entry) => index = entry.next_entry,
                None => break self.insert(atlas, frame, transform),
            }
        };
        CachedSprite { strips: &self.strips[strips], blocks: &self.blocks }
    }

    #[cold]
    fn insert(&mut self, atlas: &Atlas, id: FrameId, transform: Transform) -> Range<usize> {
        let frame = atlas.frame(id);
        let first_strip = self.strips.len();
        frame.unpack(&mut self.unpacked);
        if transform == Transform::Wall {
            for pixel in self.unpacked.iter_mut().filter(|pixel| **pixel != 0) {
                *pixel |= NOT_FLOOR;
            }
        }
        let (width, column) = transform.map_axis(true, frame.width);
        let (height, row) = transform.map_axis(false, frame.height);
        for left in (0..width).step_by(BLOCK) {
            let columns: [usize; BLOCK] = std::array::from_fn(|x| {
                if left + (x as i32) < width { column(left + x as i32) as usize } else { usize::MAX }
            });
            let is_contiguous = columns.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == 1);
            let first = self.blocks.len();
            self.blocks.extend((0..height).map(|y| {
                let pixels = &self.unpacked[(row(y) * frame.width) as usize..][..frame.width as usize];
                let contiguous = pixels.get(columns[0]..).and_then(<[u32]>::first_chunk).filter(|_| is_contiguous);
                contiguous.copied().unwrap_or_else(|| columns.map(|x| pixels.get(x).copied().unwrap_or(0)))
            }));
            self.push_trimmed_strip(first, left);
        }
        let strips = first_strip..self.strips.len();
        let older = std::mem::replace(&mut self.list_heads[id.index()], self.entries.len() as u32);
        self.entries.push(Entry { transform, strips: strips.clone(), next_entry: older });
        strips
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
