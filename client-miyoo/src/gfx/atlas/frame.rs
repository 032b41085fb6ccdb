//! One frame of a sprite: its size, anchor and pixels. A frame from a text sheet stays run-length encoded until it is
//! drawn.

use std::borrow::Cow;
use std::rc::Rc;

use super::sheet::Palette;

#[derive(Clone, Debug)]
pub struct Frame {
    pub width: i32,
    pub height: i32,
    pub anchor: (i32, i32),
    /// Where a held weapon is drawn, if this frame shows one.
    pub hand: Option<Hand>,
    pub(super) data: FrameData,
}

/// The position of a hero's weapon hand in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hand {
    /// The offset from the frame's anchor, in pixels.
    pub offset: (i16, i16),
    /// Whether the weapon is drawn behind the body.
    pub is_behind: bool,
}

#[derive(Clone, Debug)]
pub(super) enum FrameData {
    /// Run-length encoded pixels, each a colour's character in `palette.txt`, and the palette that decodes them.
    Packed(Cow<'static, [u8]>, Rc<Palette>),
    /// Pixels decoded from a PNG.
    Pixels(Box<[u32]>),
}

impl Frame {
    pub(super) fn new(data: FrameData, (width, height): (usize, usize), anchor: (i32, i32)) -> Self {
        Self { width: width as i32, height: height as i32, anchor, hand: None, data }
    }

    /// Returns the pixels row by row, as `0xTTRRGGBB`, where `TT` holds flags. A transparent pixel is 0.
    pub fn pixels(&self) -> Vec<u32> {
        let mut pixels = Vec::new();
        self.unpack(&mut pixels);
        pixels
    }

    /// Replaces the contents of `pixels` with the unpacked pixels, row by row.
    pub fn unpack(&self, pixels: &mut Vec<u32>) {
        pixels.clear();
        match &self.data {
            FrameData::Packed(packed, palette) => palette.unpack(packed, pixels),
            FrameData::Pixels(own) => pixels.extend_from_slice(own),
        }
    }

    /// Returns the frame's memory use, not counting its palette or data embedded in the executable.
    pub(super) fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.data {
                FrameData::Packed(Cow::Borrowed(_), _) => 0,
                FrameData::Packed(Cow::Owned(packed), _) => packed.len(),
                FrameData::Pixels(pixels) => size_of_val(&**pixels),
            }
    }

    /// Changes the frame's colours. `last_palette` is the palette that the same `change` last made, which the frame
    /// shares if it can.
    pub(super) fn recolour(&mut self, change: impl Fn(u32) -> u32, last_palette: &mut Option<Rc<Palette>>) {
        match &mut self.data {
            FrameData::Packed(_, palette) => {
                let changed = palette.map(change);
                last_palette.take_if(|last| **last != changed);
                *palette = last_palette.get_or_insert_with(|| Rc::new(changed)).clone();
            }
            FrameData::Pixels(pixels) => {
                for pixel in pixels {
                    *pixel = change(*pixel);
                }
            }
        }
    }
}
