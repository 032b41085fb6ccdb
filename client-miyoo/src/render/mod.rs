//! Turns a scene into pixels.
//!
//! The world is drawn and lit at half size. The full-size picture never exists whole: a display asks for it a band at
//! a time, and each band is doubled, given its interface and written out while it is still in the cache.

mod light;
mod marks;
#[cfg_attr(neon, path = "neon.rs")]
mod passes;
mod pixels;
mod stamps;
mod warning;

use std::path::Path;

use anyhow::{Context, Result};

use self::light::Lighting;
use self::pixels::Canvas;
use crate::art::Atlas;
use crate::scene::{HEIGHT, Scene, VIEW, WIDTH};

const BAND_ROWS: usize = 32;
/// How bright the world is behind a menu, out of 256.
const DIMMED: u8 = 110;

/// A row of the screen, as `0x??RRGGBB`.
pub type Row = [u32; WIDTH as usize];

pub struct Renderer {
    world: Vec<u32>,
    band: Vec<Row>,
    order: Vec<u64>,
    lighting: Lighting,
}

impl Default for Renderer {
    fn default() -> Self {
        let (world, band) = (vec![0; (VIEW.0 * VIEW.1) as usize], vec![[0; WIDTH as usize]; BAND_ROWS]);
        Self { world, band, order: Vec::new(), lighting: Lighting::default() }
    }
}

impl Renderer {
    pub fn render<'a>(&'a mut self, scene: &'a Scene, atlas: &'a Atlas) -> Picture<'a> {
        self.world.fill(0);
        stamps::draw(
            &mut Canvas { pixels: &mut self.world, width: VIEW.0, rows: 0..VIEW.1 },
            &scene.world,
            atlas,
            &mut self.order,
        );
        if let Some(ambient) = scene.world.ambient {
            self.lighting.apply(&mut self.world, &scene.world, ambient);
        }
        if scene.world.dimmed {
            pixels::dim(&mut self.world, DIMMED);
        }
        Picture { world: &self.world, band: &mut self.band, scene, atlas }
    }
}

/// A finished frame, to be read by a display.
pub struct Picture<'a> {
    world: &'a [u32],
    band: &'a mut [Row],
    scene: &'a Scene,
    atlas: &'a Atlas,
}

impl Picture<'_> {
    /// Hands over every row, from the top or from the bottom.
    pub fn rows(&mut self, bottom_first: bool, mut take: impl FnMut(&Row)) {
        let bands = HEIGHT as usize / BAND_ROWS;
        for band in 0..bands {
            if bottom_first {
                self.compose(bands - 1 - band);
                self.band.iter().rev().for_each(&mut take);
            } else {
                self.compose(band);
                self.band.iter().for_each(&mut take);
            }
        }
    }

    pub fn save(&mut self, path: &Path) -> Result<()> {
        let mut bytes = Vec::with_capacity((3 * WIDTH * HEIGHT) as usize);
        self.rows(false, |row| row.iter().for_each(|pixel| bytes.extend(&pixel.to_be_bytes()[1..])));
        let write = || -> Result<()> {
            let mut encoder = png::Encoder::new(std::fs::File::create(path)?, WIDTH as u32, HEIGHT as u32);
            encoder.set_color(png::ColorType::Rgb);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&bytes)?;
            Ok(writer.finish()?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn compose(&mut self, band: usize) {
        let top = band * BAND_ROWS;
        for (rows, source) in self.band.as_chunks_mut().0.iter_mut().zip(&self.world.as_chunks().0[top / 2..]) {
            passes::double(rows, source);
        }
        let mut canvas =
            Canvas { pixels: self.band.as_flattened_mut(), width: WIDTH, rows: top as i32..(top + BAND_ROWS) as i32 };
        marks::draw(&mut canvas, self.scene, self.atlas);
        if self.scene.fade > 0 {
            pixels::dim(canvas.pixels, u8::MAX - self.scene.fade);
        }
    }
}
