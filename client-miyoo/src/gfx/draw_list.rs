//! The draw list: one frame as data, without pixels. Screens fill it, and the renderer turns it into pixels.

use std::fmt::{Display, Write};
use std::ops::Range;

use protocol::{Angle, Shape};

use crate::gfx::atlas::{Frame, FrameId};

/// The screen's size in pixels, in which the UI is laid out.
pub const WIDTH: i32 = 640;
pub const HEIGHT: i32 = 480;
/// The view's size in world pixels. The world is drawn at half the screen's resolution, and doubled.
pub const VIEW: (i32, i32) = (WIDTH / 2, HEIGHT / 2);
/// The side of a tile, in world pixels.
pub const TILE_PIXELS: i32 = 16;
/// The maximum number of tile columns and rows that the view can overlap.
pub const VIEW_TILES: (usize, usize) = ((VIEW.0 / TILE_PIXELS) as usize + 1, (VIEW.1 / TILE_PIXELS) as usize + 1);

/// A colour, as `0xRRGGBB`.
pub type Colour = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const SCREEN: Self = Self::new(0, 0, WIDTH, HEIGHT);

    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self { x, y, width, height }
    }

    /// Returns a rectangle centred horizontally on the screen.
    pub const fn centred(y: i32, width: i32, height: i32) -> Self {
        Self::new((WIDTH - width) / 2, y, width, height)
    }

    pub const fn right(self) -> i32 {
        self.x + self.width
    }

    pub const fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub const fn centre_x(self) -> i32 {
        self.x + self.width / 2
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub const fn contains(self, inner: Self) -> bool {
        self.x <= inner.x && inner.right() <= self.right() && self.y <= inner.y && inner.bottom() <= self.bottom()
    }

    /// Returns the rectangle without its top `by` rows.
    pub const fn below(self, by: i32) -> Self {
        Self::new(self.x, self.y + by, self.width, self.height - by)
    }

    pub const fn inset(self, by: i32) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)
    }
}

/// The world's draw layers, from bottom to top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Ground,
    /// Flat objects: rugs, bones and exits.
    Floor,
    /// Shadows and telegraphs.
    Decals,
    /// Upright objects, depth-sorted from north to south.
    Standing,
    Air,
}

impl Layer {
    pub const ALL: [Self; 5] = [Self::Ground, Self::Floor, Self::Decals, Self::Standing, Self::Air];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpriteStyle {
    pub mirrored: bool,
    pub upside_down: bool,
    /// Draws the silhouette alone, glowing in this colour.
    pub flash: Option<Colour>,
}

impl SpriteStyle {
    /// Returns the frame's anchor after flipping, measured from its top left corner.
    #[inline]
    pub fn anchor_of(self, Frame { width, height, anchor: (x, y), .. }: &Frame) -> (i32, i32) {
        (if self.mirrored { width - x } else { *x }, if self.upside_down { height - y } else { *y })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    /// A sprite, with its anchor at the command's position.
    Sprite(FrameId, SpriteStyle),
    /// A tile, with its top left corner at the command's position.
    Tile(FrameId),
    /// A tile that telegraphs are not drawn on.
    Wall(FrameId),
    /// An oval shadow that extends `radius` pixels to each side.
    Shadow { radius: i32 },
    /// A rectangle that darkens what is under it.
    Shade { width: i32, height: i32 },
    /// An attack telegraph, which fills as `progress` goes from 0 to 1.
    Telegraph { shape: Shape, angle: Angle, progress: f32 },
    /// A glowing rectangle.
    Block { colour: Colour, width: i32, height: i32 },
}

/// A primitive to draw at a position in world pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpriteCommand {
    pub x: i32,
    pub y: i32,
    /// How many pixels above its position the primitive is drawn. This does not affect depth sorting.
    pub lift: i32,
    pub primitive: Primitive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Light {
    pub x: i32,
    pub y: i32,
    pub radius: i32,
    pub colour: [u8; 3],
}

/// The world's part of a draw list: sprites by layer, lights and fog.
#[derive(Debug, PartialEq)]
pub struct WorldDrawList {
    /// The top left of the view, in world pixels.
    pub camera: (i32, i32),
    /// The ambient light. `None` disables lighting and fog.
    pub ambient: Option<[u8; 3]>,
    layers: [Vec<SpriteCommand>; Layer::ALL.len()],
    pub lights: Vec<Light>,
    /// The fog at each tile corner in view, by rows: from 0 (hidden) to 255 (clear).
    pub fog: [[u8; VIEW_TILES.0 + 1]; VIEW_TILES.1 + 1],
    /// Whether the world is dimmed behind a menu.
    pub dimmed: bool,
}

/// Reserves capacity for the busiest frame, which costs no memory until it is used.
impl Default for WorldDrawList {
    fn default() -> Self {
        let (layers, lights) = (Layer::ALL.map(|_| Vec::with_capacity(2048)), Vec::with_capacity(256));
        Self { camera: (0, 0), ambient: None, layers, lights, fog: Default::default(), dimmed: false }
    }
}

impl WorldDrawList {
    pub fn clear(&mut self) {
        self.layers.iter_mut().for_each(Vec::clear);
        self.lights.clear();
        (self.camera, self.ambient, self.dimmed) = ((0, 0), None, false);
    }

    #[inline]
    pub fn push(&mut self, layer: Layer, at: (i32, i32), primitive: Primitive) {
        self.push_lifted(layer, at, 0, primitive);
    }

    /// Adds a primitive that is drawn `lift` pixels above its position.
    #[inline]
    pub fn push_lifted(&mut self, layer: Layer, (x, y): (i32, i32), lift: i32, primitive: Primitive) {
        self.layers[layer as usize].push(SpriteCommand { x, y, lift, primitive });
    }

    /// Returns a layer's commands, in the order in which they were added.
    pub fn layer(&self, layer: Layer) -> &[SpriteCommand] {
        &self.layers[layer as usize]
    }

    pub fn commands(&self) -> impl Iterator<Item = &SpriteCommand> {
        self.layers.iter().flatten()
    }

    /// Returns the tile under the top left of the view.
    pub fn first_tile(&self) -> (i32, i32) {
        (self.camera.0.div_euclid(TILE_PIXELS), self.camera.1.div_euclid(TILE_PIXELS))
    }
}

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
        let (ui_commands, text_buffer, strings) =
            (Vec::with_capacity(4096), String::with_capacity(8192), Vec::with_capacity(256));
        Self { world: WorldDrawList::default(), ui_commands, fade: 0, text_buffer, strings }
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
        (self.fade, &self.text_buffer, &self.ui_commands) == (other.fade, &other.text_buffer, &other.ui_commands)
    }

    /// Copies everything that the renderer reads from another draw list, reusing this one's buffers.
    pub fn copy_from(&mut self, Self { world: other, ui_commands, fade, text_buffer, .. }: &Self) {
        let world = &mut self.world;
        world.layers.iter_mut().zip(&other.layers).for_each(|(ours, theirs)| ours.clone_from(theirs));
        world.lights.clone_from(&other.lights);
        (world.camera, world.ambient, world.fog, world.dimmed) = (other.camera, other.ambient, other.fog, other.dimmed);
        self.ui_commands.clone_from(ui_commands);
        self.text_buffer.clone_from(text_buffer);
        self.fade = *fade;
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
        self.text_buffer.truncate(self.strings.pop().map_or(0, |last| last.start));
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.text_buffer[range.clone()]
    }

    /// Returns every string on the screen.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.strings.iter().map(|range| self.text(range)).filter(|text| !text.is_empty())
    }
}
