//! The world's part of a draw list: commands by layer, lights and fog.
//!
//! The *ground* is the world seen from straight above. A flat style draws everything on it. A raised style draws only
//! the lower layers on it, and has it warped onto the canvas before the upper layers are drawn there.

use std::ops::Range;

use protocol::{Angle, Shape};
use strum::VariantArray;

use super::geometry::{Colour, Scale, VIEW};
use crate::gfx::atlas::{Frame, FrameId};

/// The maximum width and height of the ground that one frame draws, in pixels.
pub const MAX_GROUND_SIDE: i32 = kernels::MAX_WIDTH as i32;
/// The maximum number of tile columns or rows that the ground can overlap.
pub const MAX_GROUND_TILES: usize = 44;

/// The world's draw layers, from bottom to top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, VariantArray)]
pub enum Layer {
    Ground,
    /// Flat objects: rugs, bones and exits.
    Floor,
    /// Telegraphs (floor marks where an attack will land) and areas that a spell covers.
    Decals,
    /// Shadows and rings under an actor's feet. This is the lowest layer that is not warped with the ground.
    Underfoot,
    /// Upright objects, sorted by depth.
    Standing,
    Air,
}

impl Layer {
    pub const ALL: [Self; Self::VARIANTS.len()] = *Self::VARIANTS.first_chunk().unwrap();

    pub fn is_on_ground(self) -> bool {
        self < Self::Underfoot
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpriteStyle {
    pub mirrored: bool,
    pub upside_down: bool,
    /// If set, only the sprite's silhouette is drawn, in this colour and unaffected by lighting.
    pub silhouette: Option<Colour>,
}

impl SpriteStyle {
    pub fn silhouette(colour: Colour) -> Self {
        Self { silhouette: Some(colour), ..Self::default() }
    }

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
    /// One vertical strip of a sprite that slants down to the right by one pixel in two, as the south side of an
    /// isometric wall does. A wide sprite is drawn in strips so that each has its own depth.
    SlantedStrip { frame: FrameId, strip: u8 },
    /// A tile, with its top left corner at the command's position.
    Tile(FrameId),
    /// A tile that telegraphs are not drawn on.
    Wall(FrameId),
    /// A square of `paper` with a glyph of its size in `ink`. Its top left corner is at the command's position, and
    /// telegraphs are drawn on it unless it is a wall.
    Cell { glyph: Option<FrameId>, ink: Colour, paper: Colour, is_wall: bool },
    /// The quad at this index in [`WorldDrawList::quads`].
    Quad(u16),
    /// An oval shadow that extends `radius` pixels to each side.
    Shadow { radius: i32 },
    /// A rectangle that darkens what is under it. Its size is not scaled.
    Shade { width: i32, height: i32 },
    /// An attack telegraph, which fills as `progress` goes from 0 to 1.
    Telegraph { shape: Shape, angle: Angle, progress: f32 },
    /// A square of one pixel, or of two if it is large, that is unaffected by lighting.
    Particle { colour: Colour, is_large: bool },
    /// A filled rectangle that is unaffected by lighting. Its size is not scaled.
    Fill { colour: Colour, width: i32, height: i32 },
}

impl Primitive {
    /// Returns a sprite that is neither flipped nor flashing.
    pub fn sprite(frame: FrameId) -> Self {
        Self::Sprite(frame, SpriteStyle::default())
    }
}

/// A textured, convex quadrilateral: one side of a raised wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    /// The corners on the canvas, clockwise from the texture's top left. A quad that faces away is not drawn.
    pub corners: [(f32, f32); 4],
    pub texture: QuadTexture,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QuadTexture {
    /// The tile of the lit ground that has its top left corner here.
    Ground((i32, i32)),
    /// A wall's face.
    Face {
        frame: FrameId,
        /// The shares of the frame's height, from its top, at which the quad begins and ends.
        rows: [f32; 2],
        /// The points of the ground whose light falls on the left and right edges.
        lit_from: [(i32, i32); 2],
        /// The share of that light that the face reflects, out of 256.
        brightness: u8,
    },
}

/// Where a primitive is drawn, and how large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    /// The position in pixels: of the ground, or of the canvas if the layer is drawn after a warp.
    pub x: i32,
    pub y: i32,
    /// The order on the standing layer, which is drawn from the lowest depth up.
    pub depth: i32,
    /// The pixel of the ground under the primitive, whose light falls on it unless lighting is per pixel.
    pub foot: (i16, i16),
    pub scale: Scale,
}

impl Placement {
    /// Returns the placement at a pixel of the ground.
    #[inline]
    pub fn on_ground((x, y): (i32, i32), scale: Scale) -> Self {
        Self { x, y, depth: y, foot: (x as i16, y as i16), scale }
    }

    /// Moves the placement right and down by pixels of art, which are scaled. Its depth stays the same.
    #[inline]
    pub fn moved(self, dx: i32, dy: i32) -> Self {
        self.nudged(self.scale.apply(dx), self.scale.apply(dy))
    }

    /// Moves the placement up by pixels of art.
    #[inline]
    pub fn lifted(self, height: i32) -> Self {
        Self { y: self.y - self.scale.apply(height), ..self }
    }

    /// Moves the placement right and down by pixels of the canvas.
    #[inline]
    pub fn nudged(self, dx: i32, dy: i32) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldCommand {
    pub at: Placement,
    pub primitive: Primitive,
}

/// A light on the ground. Its position and radius are in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Light {
    pub x: i32,
    pub y: i32,
    pub radius: i32,
    pub colour: [u8; 3],
}

/// The line across the ground that one row of the canvas shows. Each pair is an x and a y, in 65,536ths of a pixel from
/// the ground's top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroundLine {
    /// The position under the centre of the row's first pixel.
    pub start: [i32; 2],
    /// The change of position from one pixel to the next.
    pub step: [i32; 2],
    /// If set, each pixel is the average of the ground at this offset before and after its position.
    pub smoothing: Option<[i32; 2]>,
}

/// How a frame is lit and put together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shading {
    Unlit,
    /// Everything is drawn on the ground, and then each pixel is lit and fogged.
    PerPixel,
    /// Each [`Primitive::Cell`] is lit as a whole. Nothing else is lit, and there is no fog.
    PerCell,
    /// The ground is lit per pixel, and warped by [`WorldDrawList::ground_lines`]. Each primitive on the upper layers
    /// is lit as a whole.
    Warped,
}

#[derive(Debug, PartialEq)]
pub struct WorldDrawList {
    /// The top left of the ground that is drawn, in pixels.
    pub camera: (i32, i32),
    /// The width and height of the ground that is drawn. The width is a multiple of [`kernels::RUN`].
    pub ground_size: (i32, i32),
    /// The side of a tile on the ground, in pixels. It is a multiple of [`kernels::SPACING`].
    pub tile_pixels: i32,
    pub shading: Shading,
    pub ambient: [u8; 3],
    layers: [Vec<WorldCommand>; Layer::ALL.len()],
    pub quads: Vec<Quad>,
    pub lights: Vec<Light>,
    /// The fog at each tile corner of the ground, by rows: from 0 (hidden) to 255 (clear).
    pub fog: [[u8; MAX_GROUND_TILES + 1]; MAX_GROUND_TILES + 1],
    /// One line for each row of the canvas, if the ground is warped. A row without one is black.
    pub ground_lines: Vec<Option<GroundLine>>,
    /// For each row of tiles of a warped ground, the columns of tiles that reach the screen. The rest need no light.
    pub columns_in_view: Vec<Range<i32>>,
    /// Whether the world is dimmed behind a menu.
    pub dimmed: bool,
}

/// Reserves enough capacity for the busiest frame. The operating system provides that memory only when it is first
/// written to.
impl Default for WorldDrawList {
    fn default() -> Self {
        Self {
            camera: (0, 0),
            ground_size: VIEW,
            tile_pixels: Scale::ONE.tile_pixels(),
            shading: Shading::Unlit,
            ambient: [0; 3],
            layers: std::array::from_fn(|_| Vec::with_capacity(4096)),
            quads: Vec::with_capacity(2048),
            lights: Vec::with_capacity(256),
            fog: [[0; _]; _],
            ground_lines: Vec::with_capacity(VIEW.1 as usize),
            columns_in_view: Vec::with_capacity(MAX_GROUND_TILES),
            dimmed: false,
        }
    }
}

impl WorldDrawList {
    pub fn clear(&mut self) {
        for layer in &mut self.layers {
            layer.clear();
        }
        self.quads.clear();
        self.lights.clear();
        self.ground_lines.clear();
        self.columns_in_view.clear();
        self.camera = (0, 0);
        self.ground_size = VIEW;
        self.shading = Shading::Unlit;
        self.dimmed = false;
    }

    #[inline]
    pub fn place(&mut self, layer: Layer, at: Placement, primitive: Primitive) {
        self.layers[layer as usize].push(WorldCommand { at, primitive });
    }

    /// Adds a primitive at a pixel of the ground, at its art's own size.
    #[inline]
    pub fn push(&mut self, layer: Layer, at: (i32, i32), primitive: Primitive) {
        self.push_lifted(layer, at, 0, primitive);
    }

    /// Adds a primitive as [`Self::push`] does, but drawn `lift` pixels above its position.
    #[inline]
    pub fn push_lifted(&mut self, layer: Layer, at: (i32, i32), lift: i32, primitive: Primitive) {
        self.place(layer, Placement::on_ground(at, Scale::ONE).lifted(lift), primitive);
    }

    /// Adds a one-pixel outline for a standing sprite, in the colour of `style.silhouette`. Add the sprite itself after
    /// it.
    pub fn place_outline(&mut self, at: Placement, frame: FrameId, style: SpriteStyle) {
        for (dx, dy) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
            self.place(Layer::Standing, at.nudged(dx, dy), Primitive::Sprite(frame, style));
        }
    }

    /// Adds a quad to the standing layer.
    pub fn place_quad(&mut self, depth: i32, quad: Quad) {
        let at = Placement { depth, ..Placement::on_ground((0, 0), Scale::ONE) };
        self.place(Layer::Standing, at, Primitive::Quad(self.quads.len() as u16));
        self.quads.push(quad);
    }

    /// Returns a layer's commands, in the order in which they were added.
    pub fn layer(&self, layer: Layer) -> &[WorldCommand] {
        &self.layers[layer as usize]
    }

    pub fn commands(&self) -> impl Iterator<Item = &WorldCommand> {
        self.layers.iter().flatten()
    }

    /// Returns the tile under the ground's top left.
    pub fn top_left_tile(&self) -> (i32, i32) {
        (self.camera.0.div_euclid(self.tile_pixels), self.camera.1.div_euclid(self.tile_pixels))
    }

    /// Returns the number of tile columns and rows that the ground can overlap.
    pub fn ground_tiles(&self) -> (usize, usize) {
        let count = |length: i32| ((length + 2 * self.tile_pixels - 2) / self.tile_pixels) as usize;
        (count(self.ground_size.0), count(self.ground_size.1))
    }

    pub(super) fn copy_from(&mut self, other: &Self) {
        for (ours, theirs) in self.layers.iter_mut().zip(&other.layers) {
            ours.clone_from(theirs);
        }
        self.quads.clone_from(&other.quads);
        self.lights.clone_from(&other.lights);
        self.ground_lines.clone_from(&other.ground_lines);
        self.columns_in_view.clone_from(&other.columns_in_view);
        self.camera = other.camera;
        self.ground_size = other.ground_size;
        self.tile_pixels = other.tile_pixels;
        self.shading = other.shading;
        self.ambient = other.ambient;
        self.fog = other.fog;
        self.dimmed = other.dimmed;
    }
}
