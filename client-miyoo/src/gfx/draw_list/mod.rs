//! The draw list: one frame as data, without pixels. Screens fill it, and the renderer turns it into pixels.

mod geometry;
mod world;

use std::fmt::{Display, Write};
use std::ops::Range;

pub use self::geometry::{Colour, HEIGHT, Rect, Scale, TILE_PIXELS, VIEW, WIDTH, from_pixels, to_pixels, to_screen};
pub use self::world::{
    GroundLine, Layer, Light, MAX_GROUND_SIDE, MAX_GROUND_TILES, Placement, Primitive, Quad, QuadTexture, Shading,
    SpriteStyle, WorldCommand, WorldDrawList,
};
use crate::gfx::atlas::FrameId;

/// A UI element that fills a rectangle of the screen. Like the world, the UI is made of 2×2 pixels, so a `scale` is
/// even, and an odd position or size is rounded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UiCommand {
    Fill(Colour),
    /// A fill at 75% opacity.
    Overlay(Colour),
    Image {
        frame: FrameId,
        scale: i32,
    },
    /// An image's silhouette, in one colour.
    Silhouette {
        frame: FrameId,
        scale: i32,
        colour: Colour,
    },
    /// A nine-slice frame, stretched to fit.
    Border(FrameId),
    Text {
        text: Range<usize>,
        colour: Colour,
        scale: i32,
    },
}

#[derive(Debug)]
pub struct DrawList {
    pub world: WorldDrawList,
    pub ui_commands: Vec<(Rect, UiCommand)>,
    /// The whole screen's fade to black, from 0 (none) to 255 (black).
    pub fade: u8,
    text_buffer: String,
    strings: Vec<Range<usize>>,
}

impl Default for DrawList {
    fn default() -> Self {
        Self {
            world: WorldDrawList::default(),
            ui_commands: Vec::with_capacity(4096),
            fade: 0,
            text_buffer: String::with_capacity(8192),
            strings: Vec::with_capacity(256),
        }
    }
}

impl DrawList {
    /// Clears the UI but keeps its buffers, so that a steady-state frame does not allocate.
    pub fn clear_ui(&mut self) {
        self.ui_commands.clear();
        self.text_buffer.clear();
        self.strings.clear();
    }

    pub fn has_same_ui(&self, other: &Self) -> bool {
        self.fade == other.fade && self.text_buffer == other.text_buffer && self.ui_commands == other.ui_commands
    }

    /// Copies everything that the renderer reads from another draw list, reusing this one's buffers.
    pub fn copy_from(&mut self, other: &Self) {
        self.world.copy_from(&other.world);
        self.ui_commands.clone_from(&other.ui_commands);
        self.text_buffer.clone_from(&other.text_buffer);
        self.fade = other.fade;
    }

    /// Stores a string and returns its range, which [`UiCommand::Text`] refers to whole or line by line.
    pub fn push_text(&mut self, text: impl Display) -> Range<usize> {
        let start = self.text_buffer.len();
        // Writing to a `String` cannot fail.
        let _ = write!(self.text_buffer, "{text}");
        self.strings.push(start..self.text_buffer.len());
        start..self.text_buffer.len()
    }

    /// Removes the last string and the last UI command, which must be the one that draws it.
    pub fn pop_text(&mut self) {
        self.ui_commands.pop();
        let last = self.strings.pop().unwrap_or_default();
        self.text_buffer.truncate(last.start);
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.text_buffer[range.clone()]
    }

    /// Returns every string on the screen.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.strings.iter().map(|range| self.text(range)).filter(|text| !text.is_empty())
    }
}
