//! The sprite cache: recently drawn frames, unpacked and already flipped or scaled.
//!
//! A cached sprite is a set of vertical strips, each one block wide and trimmed of transparent rows. The memory is
//! reserved once. When it is full the whole cache is cleared, so memory use does not grow with the art that is seen.

use std::ops::Range;

use kernels::{BLOCK, Block, OFF_THE_FLOOR};

use crate::art::{Atlas, FrameId};
use crate::scene::VIEW;

/// The cache's capacity, in blocks of 32 bytes: about four times what the busiest screen needs.
const MOST_BLOCKS: usize = 3 << 15;
const MOST_STRIPS: usize = MOST_BLOCKS / 8;
/// The side of a nine-slice frame's corner, in art pixels.
const CORNER: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Flipped {
        across: bool,
        down: bool,
    },
    /// The frame unchanged, but with its pixels flagged as wall.
    Wall,
    Zoomed(u8),
    /// The frame stretched as a nine-slice, to a width and height.
    Stretched(i16, i16),
}

impl Form {
    pub const PLAIN: Self = Self::Flipped { across: false, down: false };

    pub fn zoomed(by: i32) -> Self {
        if by > 1 { Self::Zoomed(by as u8) } else { Self::PLAIN }
    }

    /// For an axis on which the frame is `length` long, returns the transformed length and a map from output to source
    /// pixel.
    fn along(self, is_across: bool, length: i32) -> (i32, impl Fn(i32) -> i32) {
        let size = match self {
            Self::Flipped { .. } | Self::Wall => length,
            Self::Zoomed(by) => length * i32::from(by),
            Self::Stretched(..) if length != 3 * CORNER => 0,
            Self::Stretched(width, height) => i32::from(if is_across { width } else { height }),
        };
        let source = move |at: i32| match self {
            Self::Flipped { across, down } if (if is_across { across } else { down }) => size - 1 - at,
            Self::Flipped { .. } | Self::Wall => at,
            Self::Zoomed(by) => at / i32::from(by),
            // A short side crops its corners.
            Self::Stretched(..) if size - at <= CORNER.min(at) => length - (size - at),
            Self::Stretched(..) if at < CORNER => at,
            Self::Stretched(..) => CORNER + at % CORNER,
        };
        (size, source)
    }
}

pub(super) struct Strip {
    pub left: i32,
    pub top: i32,
    pub rows: i32,
    /// The index of the strip's first block in [`CachedSprite::blocks`].
    pub first: usize,
    pub is_opaque: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Cutout<'a> {
    pub strips: &'a [Strip],
    pub blocks: &'a [Block],
}

struct Entry {
    form: Form,
    strips: Range<usize>,
    /// The index of the entry for another transform of the same frame, or `u32::MAX` if there is none.
    older: u32,
}

pub(super) struct Cutouts {
    /// The index of each frame's newest entry, which heads a list linked by [`Entry::older`], or `u32::MAX`.
    newest: Vec<u32>,
    entries: Vec<Entry>,
    strips: Vec<Strip>,
    blocks: Vec<Block>,
    unpacked: Vec<u32>,
}

impl Cutouts {
    /// Reserves twice the limits, so that a frame that starts at a limit still fits. Pages that are never written cost
    /// no memory.
    pub fn new(atlas: &Atlas) -> Self {
        Self {
            newest: vec![u32::MAX; atlas.frame_count()],
            entries: Vec::with_capacity(2 * MOST_STRIPS),
            strips: Vec::with_capacity(2 * MOST_STRIPS),
            blocks: Vec::with_capacity(2 * MOST_BLOCKS),
            unpacked: Vec::with_capacity((VIEW.0 * VIEW.1) as usize),
        }
    }

    /// Clears the cache if it is over a limit. Call this before rendering each frame.
    pub fn make_room(&mut self) {
        if self.blocks.len() > MOST_BLOCKS || self.strips.len().max(self.entries.len()) > MOST_STRIPS {
            self.newest.fill(u32::MAX);
            self.entries.clear();
            self.strips.clear();
            self.blocks.clear();
        }
    }

    #[inline(always)]
    pub fn get(&mut self, atlas: &Atlas, frame: FrameId, form: Form) -> Cutout<'_> {
        let mut place = self.newest[frame.index()];
        let strips = loop {
            match self.entries.get(place as usize) {
                Some(entry) if entry.form == form => break entry.strips.clone(),
                Some(entry) => place = entry.older,
                None => break self.cut(atlas, frame, form),
            }
        };
        Cutout { strips: &self.strips[strips], blocks: &self.blocks }
    }

    #[cold]
    fn cut(&mut self, atlas: &Atlas, id: FrameId, form: Form) -> Range<usize> {
        let (frame, first_strip) = (atlas.frame(id), self.strips.len());
        frame.unpack(&mut self.unpacked);
        if form == Form::Wall {
            self.unpacked.iter_mut().filter(|pixel| **pixel != 0).for_each(|pixel| *pixel |= OFF_THE_FLOOR);
        }
        let ((width, column), (height, row)) = (form.along(true, frame.width), form.along(false, frame.height));
        for left in (0..width).step_by(BLOCK) {
            let columns: [usize; BLOCK] = std::array::from_fn(|x| {
                if left + (x as i32) < width { column(left + x as i32) as usize } else { usize::MAX }
            });
            let is_straight = columns.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == 1);
            let first = self.blocks.len();
            self.blocks.extend((0..height).map(|y| {
                let pixels = &self.unpacked[(row(y) * frame.width) as usize..][..frame.width as usize];
                let straight = pixels.get(columns[0]..).and_then(<[u32]>::first_chunk).filter(|_| is_straight);
                straight.copied().unwrap_or_else(|| columns.map(|x| pixels.get(x).copied().unwrap_or(0)))
            }));
            self.trim(first, left);
        }
        let strips = first_strip..self.strips.len();
        let older = std::mem::replace(&mut self.newest[id.index()], self.entries.len() as u32);
        self.entries.push(Entry { form, strips: strips.clone(), older });
        strips
    }

    /// Adds a strip made of the blocks from `first` on, without the empty blocks at either end.
    fn trim(&mut self, first: usize, left: i32) {
        let is_inked = |block: &Block| block.iter().fold(0, |any, pixel| any | pixel) != 0;
        let end = self.blocks[first..].iter().rposition(is_inked).map_or(first, |last| first + last + 1);
        self.blocks.truncate(end);
        if let Some(top) = self.blocks[first..].iter().position(is_inked) {
            self.blocks.drain(first..first + top);
            let (rows, is_opaque) = (end - first - top, !self.blocks[first..].as_flattened().contains(&0));
            self.strips.push(Strip { left, top: top as i32, rows: rows as i32, first, is_opaque });
        }
    }
}
