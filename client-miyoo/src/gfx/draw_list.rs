//! The draw list: one frame as data, without pixels. Screens fill it, and the renderer turns it into pixels.

use std::fmt::{Display, Write};
use std::ops::Range;

use protocol::{Angle, PIXEL, Point, Shape};
use strum::VariantArray;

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

/// Converts a position from world units to world pixels.
pub fn to_pixels(point: Point) -> (i32, i32) {
    (point.x.div_euclid(PIXEL), point.y.div_euclid(PIXEL))
}

/// Converts a position from world pixels to world units.
pub fn from_pixels((x, y): (i32, i32)) -> Point {
    Point::new(x * PIXEL, y * PIXEL)
}

/// Returns the screen position of a point that is `height` world units above the ground, in a top-down view with north
/// at the top. `camera` is the view's top left, in world pixels.
pub fn to_screen(point: Point, height: i32, camera: (i32, i32)) -> (i32, i32) {
    let (x, y) = to_pixels(point - Point::new(0, height));
    (2 * (x - camera.0), 2 * (y - camera.1))
}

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
    pub const fn inset_top(self, by: i32) -> Self {
        Self::new(self.x, self.y + by, self.width, self.height - by)
    }

    pub const fn inset(self, by: i32) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)
    }
}

/// The world's draw layers, from bottom to top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub enum Layer {
    Ground,
    /// Flat objects: rugs, bones and exits.
    Floor,
    /// Shadows, telegraphs (floor marks where an attack will land) and other marks on the floor.
    Decals,
    /// Upright objects, depth-sorted from north to south.
    Standing,
    Air,
}

impl Layer {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpriteStyle {
    pub mirrored: bool,
    pub upside_down: bool,
    /// If set, only the sprite's silhouette is drawn, in this colour and unaffected by lighting.
    pub silhouette: Option<Colour>,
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
    /// A filled rectangle that is unaffected by lighting.
    Fill { colour: Colour, width: i32, height: i32 },
}

impl Primitive {
    /// Returns a sprite that is neither flipped nor flashing.
    pub fn sprite(frame: FrameId) -> Self {
        Self::Sprite(frame, SpriteStyle::default())
    }
}

/// A primitive to draw at a position in world pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldCommand {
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
    layers: [Vec<WorldCommand>; Layer::ALL.len()],
    pub lights: Vec<Light>,
    /// The fog at each tile corner in view, by rows: from 0 (hidden) to 255 (clear).
    pub fog: [[u8; VIEW_TILES.0 + 1]; VIEW_TILES.1 + 1],
    /// Whether the world is dimmed behind a menu.
    pub dimmed: bool,
}

/// Reserves enough capacity for the busiest frame. The operating system provides that memory only when it is first
/// written to.
impl Default for WorldDrawList {
    fn default() -> Self {
        Self {
            camera: (0, 0),
            ambient: None,
            layers: std::array::from_fn(|_| Vec::with_capacity(2048)),
            lights: Vec::with_capacity(256),
            fog: Default::default(),
            dimmed: false,
        }
    }
}

impl WorldDrawList {
    pub fn clear(&mut self) {
        for layer in &mut self.layers {
            layer.clear();
        }
        self.lights.clear();
        self.camera = (0, 0);
        self.ambient = None;
        self.dimmed = false;
    }

    #[inline]
    pub fn push(&mut self, layer: Layer, at: (i32, i32), primitive: Primitive) {
        self.push_lifted(layer, at, 0, primitive);
    }

    /// Adds a primitive that is drawn `lift` pixels above its position.
    #[inline]
    pub fn push_lifted(&mut self, layer: Layer, (x, y): (i32, i32), lift: i32, primitive: Primitive) {
        self.layers[layer as usize].push(WorldCommand { x, y, lift, primitive });
    }

    /// Adds a one-pixel outline for a standing sprite, in the colour of `style.silhouette`. Add the sprite itself after it.
    pub fn push_outline(&mut self, (x, y): (i32, i32), lift: i32, frame: FrameId, style: SpriteStyle) {
        for (dx, dy) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
            self.push_lifted(Layer::Standing, (x + dx, y), lift + dy, Primitive::Sprite(frame, style));
        }
    }

    /// Returns a layer's commands, in the order in which they were added.
    pub fn layer(&self, layer: Layer) -> &[WorldCommand] {
        &self.layers[layer as usize]
    }

    pub fn commands(&self) -> impl Iterator<Item = &WorldCommand> {
        self.layers.iter().flatten()
    }

    /// Returns the tile under the top left of the view.
    pub fn top_left_tile(&self) -> (i32, i32) {
        (self.camera.0.div_euclid(TILE_PIXELS), self.camera.1.div_euclid(TILE_PIXELS))
    }

    fn copy_from(&mut self, other: &Self) {
        for (ours, theirs) in self.layers.iter_mut().zip(&other.layers) {
            ours.clone_from(theirs);
        }
        self.lights.clone_from(&other.lights);
        self.camera = other.camera;
        self.ambient = other.ambient;
        self.fog = other.fog;
        self.dimmed = other.dimmed;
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
