//! Pixel format conversion: writes a frame into one framebuffer page of any supported size, format and rotation.

use anyhow::{Result, ensure};

use crate::gfx::draw_list::VIEW;
use crate::gfx::render::{RenderedFrame, Scaler};

/// A colour channel's position in a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ColourChannel {
    /// The position of its lowest bit.
    shift: u32,
    bits: u32,
}

impl ColourChannel {
    pub const fn new(shift: u32, bits: u32) -> Self {
        Self { shift, bits }
    }
}

/// The handheld's channel layout (XRGB8888), which is also the renderer's.
pub(super) const NATIVE_CHANNELS: [ColourChannel; 3] =
    [ColourChannel::new(16, 8), ColourChannel::new(8, 8), ColourChannel::new(0, 8)];

/// The size, pixel format and rotation of a page: the part of video memory that holds one screen's pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PageFormat {
    pub width: usize,
    pub height: usize,
    /// Bytes from one row to the next.
    pub stride: usize,
    /// Bits per pixel: 16 or 32.
    pub bits_per_pixel: u32,
    /// The red, green and blue channels.
    pub channels: [ColourChannel; 3],
    pub rotated: bool,
}

impl PageFormat {
    pub fn validate(&self) -> Result<()> {
        let Self { width, height, stride, bits_per_pixel: bits, .. } = *self;
        let (min_width, min_height) = VIEW;
        ensure!(matches!(bits, 16 | 32), "the screen has {bits} bits per pixel; Blackthorn needs 16 or 32");
        ensure!(
            width >= min_width as usize && height >= min_height as usize,
            "the screen is {width}x{height}; Blackthorn needs at least {min_width}x{min_height}"
        );
        let size = bits as usize / 8;
        let fits = |channel: &ColourChannel| (1..=8).contains(&channel.bits) && channel.shift + channel.bits <= bits;
        ensure!(
            stride >= width * size && stride % size == 0 && self.channels.iter().all(fits),
            "the screen reports a format that makes no sense: {self:?}"
        );
        Ok(())
    }

    pub fn size_bytes(&self) -> usize {
        self.stride * self.height
    }

    /// Returns the scaler that fits a frame to a page of this format.
    pub fn scaler(&self) -> Scaler {
        Scaler::new((self.width, self.height), self.rotated)
    }

    /// Writes `frame` into `page`, centred if the picture is smaller. Every pixel is written once, in ascending order,
    /// and none is read, because the handheld's video memory is uncached.
    pub fn write(&self, frame: &RenderedFrame, scaler: &mut Scaler, page: &mut [u8]) {
        match (self.bits_per_pixel, self.channels) {
            (32, NATIVE_CHANNELS) => {
                self.write_as(frame, scaler, bytemuck::cast_slice_mut(page), kernels::OPAQUE, kernels::copy_line)
            }
            (32, _) => {
                let alpha = !self.pack(0xffffff);
                self.convert(frame, scaler, bytemuck::cast_slice_mut(page), |pixel| self.pack(pixel) | alpha);
            }
            _ => self.convert(frame, scaler, bytemuck::cast_slice_mut(page), |pixel| self.pack(pixel) as u16),
        }
    }

    /// Converts a pixel from the renderer's format to this one.
    fn pack(&self, pixel: u32) -> u32 {
        let channel = |which: usize| {
            let ColourChannel { shift, bits } = self.channels[which];
            (pixel >> NATIVE_CHANNELS[which].shift & 0xff) >> (8 - bits) << shift
        };
        channel(0) | channel(1) | channel(2)
    }

    fn convert<P: Copy>(&self, frame: &RenderedFrame, scaler: &mut Scaler, page: &mut [P], convert: impl Fn(u32) -> P) {
        self.write_as(frame, scaler, page, convert(0), |to, line| {
            for (to, &pixel) in to.iter_mut().zip(line) {
                *to = convert(pixel);
            }
        });
    }

    fn write_as<P: Copy>(
        &self,
        frame: &RenderedFrame,
        scaler: &mut Scaler,
        page: &mut [P],
        black: P,
        copy: impl Fn(&mut [P], &[u32]),
    ) {
        let (left, top) = ((self.width - scaler.size().0) / 2, (self.height - scaler.size().1) / 2);
        let mut rows = page.chunks_exact_mut(self.stride / size_of::<P>()).map(|row| &mut row[..self.width]);
        for row in rows.by_ref().take(top) {
            row.fill(black);
        }
        frame.for_each_line(scaler, |line| {
            let Some((margin, rest)) = rows.next().map(|row| row.split_at_mut(left)) else { return };
            let (middle, rest) = rest.split_at_mut(line.len());
            margin.fill(black);
            copy(middle, line);
            rest.fill(black);
        });
        for row in rows {
            row.fill(black);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gfx::atlas::Atlas;
    use crate::gfx::draw_list::{DrawList, Rect, UiCommand};
    use crate::gfx::render::Renderer;

    const DEFAULT_FORMAT: PageFormat = PageFormat {
        width: 640,
        height: 480,
        stride: 2560,
        bits_per_pixel: 32,
        channels: NATIVE_CHANNELS,
        rotated: false,
    };

    /// Draws an orange dot at (2, 4). Expects `bytes` in the 2×2 pixels at `position`, black elsewhere, and the row
    /// padding untouched.
    fn check(format: PageFormat, position: (usize, usize), bytes: &[u8]) {
        format.validate().unwrap();
        let mut draw_list = DrawList::default();
        draw_list.ui_commands.push((Rect::new(2, 4, 2, 2), UiCommand::Fill(0xff8010)));
        let mut page = vec![0x5555_5555u32; format.size_bytes() / 4];
        let page = bytemuck::cast_slice_mut(&mut page);
        format.write(&Renderer::new(Atlas::embedded().unwrap().into()).render(&draw_list), &mut format.scaler(), page);
        for (y, line) in page.chunks(format.stride).enumerate() {
            for (x, pixel) in line.chunks(bytes.len()).enumerate() {
                let blank = if x < format.width { [0, 0, 0, 0xff] } else { [0x55; 4] };
                assert_eq!(
                    pixel,
                    if (x & !1, y & !1) == position { bytes } else { &blank[..bytes.len()] },
                    "at {x}, {y}"
                );
            }
        }
    }

    #[test]
    fn every_pixel_format_and_rotation_is_written_correctly() {
        check(DEFAULT_FORMAT, (2, 4), &[0x10, 0x80, 0xff, 0xff]);
        check(PageFormat { rotated: true, ..DEFAULT_FORMAT }, (636, 474), &[0x10, 0x80, 0xff, 0xff]);
        check(
            PageFormat { width: 752, height: 500, stride: 3072, rotated: true, ..DEFAULT_FORMAT },
            (692, 484),
            &[0x10, 0x80, 0xff, 0xff],
        );
        check(
            PageFormat {
                channels: [ColourChannel::new(0, 8), ColourChannel::new(8, 8), ColourChannel::new(16, 8)],
                ..DEFAULT_FORMAT
            },
            (2, 4),
            &[0xff, 0x80, 0x10, 0xff],
        );
        check(
            PageFormat {
                bits_per_pixel: 16,
                stride: 1344,
                channels: [ColourChannel::new(11, 5), ColourChannel::new(5, 6), ColourChannel::new(0, 5)],
                ..DEFAULT_FORMAT
            },
            (2, 4),
            &[0x02, 0xfc],
        );
    }

    #[test]
    fn the_picture_reaches_every_pixel_of_a_752_by_560_screen() {
        let format = PageFormat { width: 752, height: 560, stride: 4 * 752, rotated: true, ..DEFAULT_FORMAT };
        let mut draw_list = DrawList::default();
        draw_list.ui_commands.push((Rect::SCREEN, UiCommand::Fill(0xff8010)));
        let mut page = vec![0u32; 752 * 560];
        let mut renderer = Renderer::new(Atlas::embedded().unwrap().into());
        format.write(&renderer.render(&draw_list), &mut format.scaler(), bytemuck::cast_slice_mut(&mut page));
        assert!(page.iter().all(|&pixel| pixel == 0xffff_8010));
    }

    #[test]
    fn an_unsupported_format_is_named_in_the_error() {
        let error = |format: PageFormat| format.validate().unwrap_err().to_string();
        assert!(error(PageFormat { width: 240, height: 240, ..DEFAULT_FORMAT }).contains("240x240"));
        assert!(error(PageFormat { bits_per_pixel: 24, ..DEFAULT_FORMAT }).contains("24 bits"));
    }
}
