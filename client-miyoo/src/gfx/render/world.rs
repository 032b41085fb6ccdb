//! Renders the world's part of a draw list: its layers, its lighting, and the warp of its ground.

use kernels::{BLOCK, Block, NOT_FLOOR, WIDTH};

use super::canvas::Canvas;
use super::lighting::Lighting;
use super::quad::{QuadRenderer, TextureArea};
use super::sprite_cache::{CachedSprite, SpriteCache, Transform};
use super::telegraph::TelegraphRenderer;
use crate::gfx::atlas::{Atlas, FrameId};
use crate::gfx::draw_list::{
    Colour, GroundLine, Layer, MAX_GROUND_SIDE, Placement, Primitive, Quad, QuadTexture, Scale, Shading, SpriteStyle,
    TILE_PIXELS, WorldCommand, WorldDrawList,
};

/// The buffers that the world is rendered with, reused from frame to frame.
pub(super) struct WorldRenderer {
    /// The ground, while it waits to be warped.
    ground: Canvas,
    lighting: Lighting,
    order: Vec<u32>,
    tools: Tools,
}

/// The renderers of the primitives that need buffers of their own.
struct Tools {
    telegraphs: TelegraphRenderer,
    quads: QuadRenderer,
    /// The lit texture of the wall's face that is being drawn.
    face: Canvas,
}

impl Default for WorldRenderer {
    fn default() -> Self {
        let face = Canvas::new((TILE_PIXELS, TILE_PIXELS));
        Self {
            ground: Canvas::new((MAX_GROUND_SIDE, MAX_GROUND_SIDE)),
            lighting: Lighting::default(),
            order: Vec::with_capacity(4096),
            tools: Tools { telegraphs: TelegraphRenderer::default(), quads: QuadRenderer::default(), face },
        }
    }
}

impl WorldRenderer {
    pub fn draw(&mut self, canvas: &mut Canvas, world: &WorldDrawList, atlas: &Atlas, cache: &mut SpriteCache) {
        let Self { ground, lighting, order, tools } = self;
        if world.shading != Shading::Unlit {
            lighting.build(world, atlas.picture().min_light);
        }
        let is_warped = world.shading == Shading::Warped;
        let first_canvas = if is_warped { &mut *ground } else { &mut *canvas };
        first_canvas.resize(world.ground_size);
        first_canvas.clear();
        let mut pass = Pass { canvas: first_canvas, ground: None, world, atlas, cache, lighting, tools };
        for layer in Layer::ALL.into_iter().filter(|layer| layer.is_on_ground() || !is_warped) {
            pass.draw_layer(layer, order);
        }
        if matches!(world.shading, Shading::PerPixel | Shading::Warped) {
            lighting.apply(first_canvas);
        }
        if is_warped {
            warp(canvas, ground, &world.ground_lines);
            let mut pass = Pass { canvas, ground: Some(ground), world, atlas, cache, lighting, tools };
            for layer in Layer::ALL.into_iter().filter(|layer| !layer.is_on_ground()) {
                pass.draw_layer(layer, order);
            }
        }
    }
}

/// Fills each row of the canvas from its line across the ground.
fn warp(canvas: &mut Canvas, ground: &Canvas, lines: &[Option<GroundLine>]) {
    let Some(texture) = ground.texture((0, 0), (ground.width(), ground.height())) else { return };
    let mut second = [0; WIDTH];
    for (y, &line) in (0..canvas.height()).zip(lines) {
        let Some(GroundLine { start, step, smoothing }) = line else {
            kernels::clear(canvas.runs_mut(y));
            continue;
        };
        let row = canvas.row_mut(y);
        let [dx, dy] = smoothing.unwrap_or_default();
        kernels::sample_span(row, texture, [start[0] - dx, start[1] - dy], step);
        if smoothing.is_some() {
            kernels::sample_span(&mut second, texture, [start[0] + dx, start[1] + dy], step);
            kernels::average(row.as_chunks_mut().0, second.as_chunks().0);
        }
    }
}

/// Draws layers on one canvas.
struct Pass<'a> {
    canvas: &'a mut Canvas,
    /// The lit ground, if it has been warped onto `canvas`. Positions are then the canvas's, and sprites are lit as
    /// they are drawn.
    ground: Option<&'a Canvas>,
    world: &'a WorldDrawList,
    atlas: &'a Atlas,
    cache: &'a mut SpriteCache,
    lighting: &'a Lighting,
    tools: &'a mut Tools,
}

impl Pass<'_> {
    fn draw_layer(&mut self, layer: Layer, order: &mut Vec<u32>) {
        let commands = self.world.layer(layer);
        let origin = if self.ground.is_some() { (0, 0) } else { self.world.camera };
        order.clear();
        if layer == Layer::Standing {
            // A sort key has the depth in its high 16 bits and the command's index in its low 16, so commands of equal
            // depth keep their order.
            let depth = |command: &WorldCommand| (command.at.depth + 0x8000) as u32;
            order.extend((0..=0xffff).zip(commands).map(|(index, command)| depth(command) << 16 | index));
            order.sort_unstable();
        }
        for (index, command) in commands.iter().enumerate() {
            let WorldCommand { at, primitive } =
                order.get(index).map_or(command, |&key| &commands[key as usize & 0xffff]);
            self.draw(at, (at.x - origin.0, at.y - origin.1), primitive);
        }
        if layer == Layer::Decals {
            self.tools.telegraphs.paint(self.canvas);
        }
    }

    #[inline(always)]
    fn draw(&mut self, at: &Placement, (x, y): (i32, i32), primitive: &Primitive) {
        let scale = at.scale;
        match *primitive {
            Primitive::Tile(frame) => {
                self.canvas.blit(self.cache.get(self.atlas, frame, Transform::Floor(scale)), x, y)
            }
            Primitive::Wall(frame) => self.canvas.blit(self.cache.get(self.atlas, frame, Transform::Wall(scale)), x, y),
            Primitive::Sprite(frame, style) => self.draw_sprite(at, (x, y), frame, style),
            Primitive::SlantedStrip { frame, strip } => self.draw_slanted_strip(at, frame, strip),
            Primitive::Cell { glyph, ink, paper, is_wall } => {
                self.draw_cell(at, (x, y), glyph, [ink, paper], if is_wall { NOT_FLOOR } else { 0 });
            }
            Primitive::Quad(index) => self.draw_quad(&self.world.quads[usize::from(index)]),
            Primitive::Shadow { radius } => {
                let (radius, half_height) = (scale.apply(radius), if scale > Scale::of_tile(20) { 2 } else { 1 });
                let (top, bottom) = (y - half_height, y + half_height);
                for (rows, half) in
                    [(top - 1..top, radius - 2), (top..bottom, radius), (bottom..bottom + 1, radius - 2)]
                {
                    self.canvas.darken(x - half..x + half, rows);
                }
            }
            Primitive::Shade { width, height } => self.canvas.darken(x..x + width, y..y + height),
            Primitive::Telegraph { shape, angle, progress } => {
                self.tools.telegraphs.add(self.canvas, (x, y), (shape, scale), angle, progress);
            }
            Primitive::Particle { colour, is_large } => self.canvas.plot(x, y, is_large, colour),
            Primitive::Fill { colour, width, height } => self.canvas.fill(x..x + width, y..y + height, colour),
        }
    }

    #[inline(always)]
    fn draw_sprite(&mut self, at: &Placement, (x, y): (i32, i32), id: FrameId, style: SpriteStyle) {
        let frame = self.atlas.frame(id);
        let (mut anchor, mut size, mut scale) = (style.anchor_of(frame), (frame.width, frame.height), at.scale);
        if scale != Scale::ONE {
            scale = round_scale(scale, size.0.max(size.1));
            anchor = (scale.apply(anchor.0), scale.apply(anchor.1));
            size = (scale.apply(size.0), scale.apply(size.1));
        }
        let (x, y) = (x - anchor.0, y - anchor.1);
        if x >= self.canvas.width() || y >= self.canvas.height() || x + size.0 <= 0 || y + size.1 <= 0 {
            return;
        }
        let transform = Transform::Sprite { mirrored: style.mirrored, upside_down: style.upside_down, scale };
        let sprite = self.cache.get(self.atlas, id, transform);
        match style.silhouette {
            Some(colour) => self.canvas.blit_silhouette(sprite, x, y, colour),
            None if self.ground.is_some() => self.canvas.blit_lit(sprite, x, y, &even_light(self.lighting, at)),
            None => self.canvas.blit(sprite, x, y),
        }
    }

    #[inline(never)]
    fn draw_slanted_strip(&mut self, at: &Placement, id: FrameId, strip: u8) {
        let anchor = self.atlas.frame(id).anchor;
        let (left, top) = (at.scale.apply(anchor.0), at.scale.apply(anchor.1));
        let sprite = self.cache.get(self.atlas, id, Transform::Slanted(at.scale)).strip(strip.into());
        self.canvas.blit_lit(sprite, at.x - left, at.y - top - left / 2, &even_light(self.lighting, at));
    }

    #[inline(never)]
    fn draw_cell(
        &mut self,
        at: &Placement,
        (x, y): (i32, i32),
        glyph: Option<FrameId>,
        colours: [Colour; 2],
        flags: u32,
    ) {
        let light = self.lighting.light_at((at.foot.0.into(), at.foot.1.into()));
        let [ink, paper] = colours.map(|colour| lit(colour, light) | flags);
        let side = self.world.tile_pixels;
        self.canvas.fill(x..x + side, y..y + side, paper);
        if let Some(glyph) = glyph {
            self.canvas.blit_silhouette(self.cache.get(self.atlas, glyph, Transform::IDENTITY), x, y, ink);
        }
    }

    #[inline(never)]
    fn draw_quad(&mut self, Quad { corners, texture }: &Quad) {
        let Tools { quads, face, .. } = self.tools;
        let (texture, side, [top, bottom]) = match *texture {
            QuadTexture::Ground((x, y)) => {
                let (side, (left, top)) = (self.world.tile_pixels, self.world.camera);
                (self.ground.and_then(|ground| ground.texture((x - left, y - top), (side, side))), side, [0.0, 1.0])
            }
            QuadTexture::Face { frame, rows, lit_from, brightness } => {
                let lights = lit_from.map(|point| self.lighting.fogged_light_at(point));
                light_face(face, self.cache.get(self.atlas, frame, Transform::IDENTITY), lights, brightness);
                (face.texture((0, 0), (TILE_PIXELS, TILE_PIXELS)), TILE_PIXELS, rows)
            }
        };
        if let Some(texture) = texture {
            let side = side as f32;
            quads.draw(
                self.canvas,
                corners,
                texture,
                TextureArea { width: side, top: top * side, bottom: bottom * side },
            );
        }
    }
}

/// Rounds a scale to steps that change a sprite of this `size` by a pixel or two, so that the cache holds few sizes.
fn round_scale(Scale(scale): Scale, size: i32) -> Scale {
    let step = if size <= 40 { 4 } else { 2 };
    Scale(scale.saturating_add(step / 2) & !(step - 1))
}

/// Returns the light at a placement's foot, for every column of a strip.
#[inline]
fn even_light(lighting: &Lighting, at: &Placement) -> Block {
    let [red, green, blue] = lighting.fogged_light_at((at.foot.0.into(), at.foot.1.into()));
    [u32::from_be_bytes([kernels::NEUTRAL_LIGHT, red, green, blue]); BLOCK]
}

/// Draws a wall's face on `face`, under light that changes evenly from its left edge to its right.
fn light_face(face: &mut Canvas, sprite: CachedSprite, lights: [[u8; 3]; 2], brightness: u8) {
    // Red and blue share one word, and green has another, so that a sum of 16 levels fits beside the next channel.
    let [left, right] = lights.map(|light| {
        let [red, green, blue] = light.map(|level| (u32::from(level) * u32::from(brightness)) >> 8);
        [red << 16 | blue, green << 8]
    });
    face.fill(0..TILE_PIXELS, 0..TILE_PIXELS, 0);
    for strip in 0..TILE_PIXELS as usize / BLOCK {
        let lights = std::array::from_fn(|column| {
            let weight = (strip * BLOCK + column) as u32;
            let [red_and_blue, green] = [0, 1].map(|word| (left[word] * (16 - weight) + right[word] * weight) >> 4);
            u32::from(kernels::NEUTRAL_LIGHT) << 24 | red_and_blue & 0xff_00ff | green & 0xff00
        });
        face.blit_lit(sprite.strip(strip), 0, 0, &lights);
    }
}

/// Returns a colour multiplied by a light.
#[inline]
fn lit(colour: Colour, [red, green, blue]: [u8; 3]) -> Colour {
    let channel = |shift: u32, light: u8| (((colour >> shift & 0xff) * u32::from(light)) >> 7).min(255) << shift;
    channel(16, red) | channel(8, green) | channel(0, blue)
}
