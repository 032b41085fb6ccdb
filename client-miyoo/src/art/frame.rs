//! One frame of a sprite, kept packed until it is drawn.

use std::borrow::Cow;
use std::rc::Rc;

use super::sheet::Palette;

#[derive(Clone, Debug)]
pub struct Frame {
    pub width: i32,
    pub height: i32,
    pub anchor: (i32, i32),
    pub(super) source: Source,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    /// Run-length encoded palette keys.
    Keys(Cow<'static, [u8]>, Rc<Palette>),
    /// Pixels decoded from a PNG.
    Pixels(Box<[u32]>),
}

impl Frame {
    pub(super) fn new(source: Source, (width, height): (usize, usize), anchor: (i32, i32)) -> Self {
        Self { width: width as i32, height: height as i32, anchor, source }
    }

    /// Returns the unpacked pixels, row by row.
    pub fn pixels(&self) -> Vec<u32> {
        let mut pixels = Vec::new();
        self.unpack(&mut pixels);
        pixels
    }

    /// Replaces the contents of `pixels` with the unpacked pixels, row by row.
    pub fn unpack(&self, pixels: &mut Vec<u32>) {
        pixels.clear();
        match &self.source {
            Source::Keys(packed, palette) => palette.unpack(packed, pixels),
            Source::Pixels(own) => pixels.extend_from_slice(own),
        }
    }

    /// Returns the frame's memory use, not counting its palette.
    pub(super) fn memory(&self) -> usize {
        size_of::<Self>()
            + match &self.source {
                Source::Keys(Cow::Borrowed(_), _) => 0,
                Source::Keys(Cow::Owned(packed), _) => packed.len(),
                Source::Pixels(pixels) => size_of_val(&**pixels),
            }
    }

    pub(super) fn recolour(&mut self, change: impl Fn(u32) -> u32) {
        match &mut self.source {
            Source::Keys(_, palette) => *palette = Rc::new(palette.map(change)),
            Source::Pixels(pixels) => pixels.iter_mut().for_each(|pixel| *pixel = change(*pixel)),
        }
    }
}
