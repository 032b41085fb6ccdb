//! What to draw this frame, with no pixels in it. Screens fill a scene, and the renderer alone reads it.

use std::fmt::{Display, Write};
use std::ops::Range;

use protocol::{Angle, Shape};

use crate::art::{Frame, FrameId};

/// The screen, on which the interface is laid out.
pub const WIDTH: i32 = 640;
pub const HEIGHT: i32 = 480;
/// The world is drawn at half that, and doubled.
pub const VIEW: (i32, i32) = (WIDTH / 2, HEIGHT / 2);
/// The side of a tile, in pixels of the world.
pub const TILE_PIXELS: i32 = 16;
/// The most tiles that the view can touch.
pub const VIEW_TILES: (usize, usize) = ((VIEW.0 / TILE_PIXELS) as usize + 1, (VIEW.1 / TILE_PIXELS) as usize + 1);

/// `0xRRGGBB`.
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

    /// Centred between the sides of the screen.
    pub const fn centred(y: i32, width: i32, height: i32) -> Self {
        Self::new((WIDTH - width) / 2, y, width, height)
    }

    pub const fn right(self) -> i32 {
        self.x + self.width
    }

    pub const fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub const fn middle(self) -> i32 {
        self.x + self.width / 2
    }

    pub const fn meets(self, other: Self) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub const fn holds(self, inner: Self) -> bool {
        self.x <= inner.x && inner.right() <= self.right() && self.y <= inner.y && inner.bottom() <= self.bottom()
    }

    /// What is left without the top `by` rows.
    pub const fn below(self, by: i32) -> Self {
        Self::new(self.x, self.y + by, self.width, self.height - by)
    }

    pub const fn inset(self, by: i32) -> Self {
        Self::new(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)
    }
}

/// From the bottom up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Ground,
    /// Rugs, bones and exits.
    Litter,
    /// Shadows and warnings.
    Markings,
    /// Sorted from north to south.
    Standing,
    Air,
}

impl Layer {
    pub const ALL: [Self; 5] = [Self::Ground, Self::Litter, Self::Markings, Self::Standing, Self::Air];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub mirrored: bool,
    pub upside_down: bool,
    /// Draws the silhouette alone, glowing in this colour.
    pub flash: Option<Colour>,
}

impl Style {
    /// From the top left corner of the frame as it is drawn.
    #[inline]
    pub fn anchor_of(self, Frame { width, height, anchor: (x, y), .. }: &Frame) -> (i32, i32) {
        (if self.mirrored { width - x } else { *x }, if self.upside_down { height - y } else { *y })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    /// With its anchor on the stamp's position.
    Sprite(FrameId, Style),
    /// With its top left corner there.
    Tile(FrameId),
    /// A tile that no warning is drawn on.
    Wall(FrameId),
    /// An oval under something `radius` wide.
    Shadow { radius: i32 },
    /// A darker rectangle.
    Shade { width: i32, height: i32 },
    /// Fills as `progress` goes from 0 to 1.
    Warning { shape: Shape, angle: Angle, progress: f32 },
    /// A glowing rectangle.
    Block { colour: Colour, width: i32, height: i32 },
}

/// Something in the world, at a position in its pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub x: i32,
    pub y: i32,
    /// How far above its position it is drawn.
    pub lift: i32,
    pub look: Look,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Light {
    pub x: i32,
    pub y: i32,
    pub radius: i32,
    pub colour: [u8; 3],
}

#[derive(Debug, PartialEq)]
pub struct World {
    /// The top left of the view.
    pub camera: (i32, i32),
    /// `None` shows the art as drawn, with no lights and no fog.
    pub ambient: Option<[u8; 3]>,
    layers: [Vec<Stamp>; Layer::ALL.len()],
    pub lights: Vec<Light>,
    /// How much of the light is seen at each corner of the tiles in view, by rows, out of 255.
    pub clarity: [[u8; VIEW_TILES.0 + 1]; VIEW_TILES.1 + 1],
    /// Whether a menu has pushed it into the background.
    pub dimmed: bool,
}

/// With room for the fullest of scenes, which costs no memory until it is used.
impl Default for World {
    fn default() -> Self {
        let (layers, lights) = (Layer::ALL.map(|_| Vec::with_capacity(2048)), Vec::with_capacity(256));
        Self { camera: (0, 0), ambient: None, layers, lights, clarity: Default::default(), dimmed: false }
    }
}

impl World {
    pub fn clear(&mut self) {
        self.layers.iter_mut().for_each(Vec::clear);
        self.lights.clear();
        (self.camera, self.ambient, self.dimmed) = ((0, 0), None, false);
    }

    #[inline]
    pub fn stamp(&mut self, layer: Layer, at: (i32, i32), look: Look) {
        self.raise(layer, at, 0, look);
    }

    /// Stamps something `lift` pixels above its position.
    #[inline]
    pub fn raise(&mut self, layer: Layer, (x, y): (i32, i32), lift: i32, look: Look) {
        self.layers[layer as usize].push(Stamp { x, y, lift, look });
    }

    /// In the order that they were made.
    pub fn layer(&self, layer: Layer) -> &[Stamp] {
        &self.layers[layer as usize]
    }

    pub fn stamps(&self) -> impl Iterator<Item = &Stamp> {
        self.layers.iter().flatten()
    }

    /// The tile under the top left of the view.
    pub fn first_tile(&self) -> (i32, i32) {
        (self.camera.0.div_euclid(TILE_PIXELS), self.camera.1.div_euclid(TILE_PIXELS))
    }
}

/// A piece of the interface, filling a rectangle of the screen. Like the world it is made of 2×2 pixels, so a `scale`
/// is even, and an odd place or size is rounded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    Fill(Colour),
    /// Lets a quarter of what is beneath show through.
    Veil(Colour),
    Picture {
        frame: FrameId,
        scale: i32,
    },
    /// A picture's outline, filled with one colour.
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
pub struct Scene {
    pub world: World,
    pub marks: Vec<(Rect, Mark)>,
    /// How far the whole screen has gone to black, out of 255.
    pub fade: u8,
    letters: String,
    strings: Vec<Range<usize>>,
}

impl Default for Scene {
    fn default() -> Self {
        let (marks, letters, strings) =
            (Vec::with_capacity(4096), String::with_capacity(8192), Vec::with_capacity(256));
        Self { world: World::default(), marks, fade: 0, letters, strings }
    }
}

impl Scene {
    /// Keeps the memory, so that a warm frame allocates none.
    pub fn clear_interface(&mut self) {
        self.marks.clear();
        self.letters.clear();
        self.strings.clear();
    }

    pub fn has_the_interface_of(&self, other: &Self) -> bool {
        (self.fade, &self.letters, &self.marks) == (other.fade, &other.letters, &other.marks)
    }

    /// Takes all that the renderer reads, into the memory that it has.
    pub fn copy_from(&mut self, Self { world: other, marks, fade, letters, .. }: &Self) {
        let world = &mut self.world;
        world.layers.iter_mut().zip(&other.layers).for_each(|(ours, theirs)| ours.clone_from(theirs));
        world.lights.clone_from(&other.lights);
        (world.camera, world.ambient, world.clarity, world.dimmed) =
            (other.camera, other.ambient, other.clarity, other.dimmed);
        self.marks.clone_from(marks);
        self.letters.clone_from(letters);
        self.fade = *fade;
    }

    /// Stores a string for [`Mark::Text`] to refer to, in whole or line by line.
    pub fn write(&mut self, text: impl Display) -> Range<usize> {
        let start = self.letters.len();
        // Writing to a `String` cannot fail.
        let _ = write!(self.letters, "{text}");
        self.strings.push(start..self.letters.len());
        start..self.letters.len()
    }

    /// Takes back the last string, and the last mark, which showed it.
    pub fn unwrite(&mut self) {
        self.marks.pop();
        self.letters.truncate(self.strings.pop().map_or(0, |last| last.start));
    }

    pub fn text(&self, range: &Range<usize>) -> &str {
        &self.letters[range.clone()]
    }

    /// Every string on the screen.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.strings.iter().map(|range| self.text(range)).filter(|text| !text.is_empty())
    }
}
