//! The SDL2 side of the benchmark, set up for SDL2's best speed: one pixel format throughout, direct copies for opaque
//! sprites, and run-length encoded colour keys for the rest. Flipping, sorting and positioning are not timed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use anyhow::{Error, Result};
use blackthorn::gfx::atlas::{Atlas, Frame, FrameId};
use blackthorn::gfx::draw_list::{HEIGHT, Layer, Primitive, SpriteStyle, VIEW, WIDTH, WorldDrawList};
use sdl2::pixels::{Color, PixelFormatEnum};
use sdl2::rect::Rect;
use sdl2::surface::Surface;

/// The transparent colour key, which is not in the palette.
const COLOUR_KEY: u32 = 0xff00ff;
const RGB_MASK: u32 = 0xffffff;

pub struct Blitter {
    atlas: Rc<Atlas>,
    /// The index in `sprites` for each combination of frame, horizontal flip and vertical flip.
    sprite_indices: HashMap<(FrameId, bool, bool), usize>,
    sprites: Vec<Surface<'static>>,
    blits: Vec<(usize, Rect)>,
    canvas: Surface<'static>,
    screen: Surface<'static>,
}

impl Blitter {
    pub fn new(atlas: Rc<Atlas>) -> Result<Self> {
        let (sprite_indices, sprites, blits) = Default::default();
        Ok(Self {
            atlas,
            sprite_indices,
            sprites,
            blits,
            canvas: surface(VIEW.0, VIEW.1)?,
            screen: surface(WIDTH, HEIGHT)?,
        })
    }

    pub fn prepare(&mut self, world: &WorldDrawList) -> Result<()> {
        self.blits.clear();
        for layer in Layer::ALL {
            let mut commands = world.layer(layer).to_vec();
            if layer == Layer::Standing {
                commands.sort_by_key(|command| command.at.depth);
            }
            for command in commands {
                let (id, style, (left, top)) = match command.primitive {
                    Primitive::Tile(id) => (id, SpriteStyle::default(), (0, 0)),
                    Primitive::Sprite(id, style) => (id, style, style.anchor_of(self.atlas.frame(id))),
                    _ => continue,
                };
                let index = match self.sprite_indices.entry((id, style.mirrored, style.upside_down)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        self.sprites.push(sprite(self.atlas.frame(id), style)?);
                        *new.insert(self.sprites.len() - 1)
                    }
                };
                let (x, y) = (command.at.x - world.camera.0 - left, command.at.y - world.camera.1 - top);
                self.blits.push((index, Rect::new(x, y, 1, 1)));
            }
        }
        Ok(())
    }

    pub fn draw(&mut self) -> Result<()> {
        self.canvas.fill_rect(None, Color::BLACK).map_err(Error::msg)?;
        for &(index, at) in &self.blits {
            self.sprites[index].blit(None, &mut self.canvas, at).map_err(Error::msg)?;
        }
        Ok(())
    }

    pub fn double(&mut self) -> Result<()> {
        self.canvas.blit_scaled(None, &mut self.screen, None).map(drop).map_err(Error::msg)
    }

    pub fn matches(&self, screen: &[u32]) -> bool {
        let colours = |pixels: &[u32]| pixels.iter().map(|pixel| pixel & RGB_MASK).collect::<Vec<_>>();
        self.screen.with_lock(|bytes| colours(bytemuck::cast_slice(bytes))) == colours(screen)
    }
}

fn surface(width: i32, height: i32) -> Result<Surface<'static>> {
    Surface::new(width as u32, height as u32, PixelFormatEnum::RGB888).map_err(Error::msg)
}

fn sprite(frame: &Frame, style: SpriteStyle) -> Result<Surface<'static>> {
    let pixels = frame.pixels();
    let mut sprite = surface(frame.width, frame.height)?;
    sprite.with_lock_mut(|bytes| {
        for (at, pixel) in (0..).zip(bytemuck::cast_slice_mut::<u8, u32>(bytes)) {
            let (x, y) = (at % frame.width, at / frame.width);
            let x = if style.mirrored { frame.width - 1 - x } else { x };
            let y = if style.upside_down { frame.height - 1 - y } else { y };
            *pixel = Some(pixels[(y * frame.width + x) as usize])
                .filter(|&it| it != 0)
                .map_or(COLOUR_KEY, |it| it & RGB_MASK);
        }
    });
    if pixels.contains(&0) {
        let key = Color::from_u32(&sprite.pixel_format(), COLOUR_KEY);
        sprite.set_color_key(true, key).map_err(Error::msg)?;
        sprite.enable_RLE();
    }
    Ok(sprite)
}
