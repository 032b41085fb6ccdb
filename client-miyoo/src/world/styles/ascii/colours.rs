//! Derives the ASCII style's colours from the art.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::gfx::atlas::{Atlas, FrameId, Sprite};
use crate::gfx::draw_list::{Colour, VIEW};
use crate::ui::colour::{SILVER, from_rgb};

pub(super) const CRACK: Colour = 0xa8623a;
/// The level of the strongest channel of a vivid colour.
const VIVID_LEVEL: u32 = 250;

pub(super) struct ArtColours {
    pub atlas: Rc<Atlas>,
    /// The vivid colour of each frame, or zero until it is first asked for.
    vivid: Vec<Cell<Colour>>,
    unpacked: RefCell<Vec<u32>>,
}

impl ArtColours {
    pub fn new(atlas: Rc<Atlas>) -> Self {
        let unpacked = Vec::with_capacity((VIEW.0 * VIEW.1) as usize).into();
        Self { vivid: vec![Cell::new(0); atlas.frame_count()], atlas, unpacked }
    }

    /// Returns the sprite that best shows an art name, whether that is an actor, directional art or a plain sprite.
    pub fn sprite(&self, art: &str) -> Option<Sprite> {
        let suffixed = ["idle", "idle.down", "e"].into_iter().find_map(|suffix| self.atlas.find_suffixed(art, suffix));
        suffixed.or_else(|| self.atlas.find(art))
    }

    /// Returns a bright colour for an art name.
    pub fn of_art(&self, art: &str) -> Colour {
        self.sprite(art).map_or(SILVER, |sprite| self.of_frame(sprite.frame_at(sprite.duration_ms() / 3)))
    }

    fn of_frame(&self, frame: FrameId) -> Colour {
        let known = &self.vivid[frame.index()];
        if known.get() == 0 {
            let mut pixels = self.unpacked.borrow_mut();
            self.atlas.frame(frame).unpack(&mut pixels);
            known.set(vivid(&pixels));
        }
        known.get()
    }
}

fn channels(colour: Colour) -> [u32; 3] {
    [colour >> 16 & 0xff, colour >> 8 & 0xff, colour & 0xff]
}

fn from_channels(channels: [u32; 3]) -> Colour {
    from_rgb(channels.map(|level| level.min(255) as u8))
}

/// Returns the average colour of the pixels that are not transparent, or `None` if there are none.
pub(super) fn mean(pixels: impl IntoIterator<Item = u32>) -> Option<Colour> {
    let (mut sums, mut count) = ([0; 3], 0);
    for levels in pixels.into_iter().filter(|&pixel| pixel != 0).map(channels) {
        sums = [0, 1, 2].map(|channel| sums[channel] + levels[channel]);
        count += 1;
    }
    (count > 0).then(|| from_channels(sums.map(|sum| sum / count)))
}

/// Returns the colour that a person would name for a picture, at full brightness. Pixels vote for their hue, the bright
/// and saturated ones most, and the winning hue's pixels are averaged. An average of all would be mud.
pub(super) fn vivid(pixels: &[u32]) -> Colour {
    // There is a bin for each order of the three channels, and one for greys.
    let mut bins = [[0_u32; 4]; 9];
    for levels @ [red, green, blue] in pixels.iter().filter(|&&pixel| pixel != 0).map(|&pixel| channels(pixel)) {
        let (strongest, weakest) = (red.max(green).max(blue), red.min(green).min(blue));
        let order = usize::from(red > green) + 2 * usize::from(green > blue) + 4 * usize::from(blue > red);
        let bin = &mut bins[if 4 * (strongest - weakest) < strongest { 8 } else { order }];
        let weight = (strongest * (strongest - weakest + 48)) >> 12;
        *bin = [bin[0] + weight * levels[0], bin[1] + weight * levels[1], bin[2] + weight * levels[2], bin[3] + weight];
    }
    // Skin, wood, leather and gold are all orange, and would name nearly everything, so orange needs a large majority.
    const ORANGE: usize = 3;
    match bins.into_iter().enumerate().max_by_key(|&(hue, bin)| bin[3] / if hue == ORANGE { 4 } else { 1 }) {
        Some((_, [red, green, blue, weight @ (1..)])) => {
            at_level(from_channels([red, green, blue].map(|sum| sum / weight)), VIVID_LEVEL)
        }
        _ => SILVER,
    }
}

/// Returns a colour brightened or darkened until its strongest channel is `level`.
pub(super) fn at_level(colour: Colour, level: u32) -> Colour {
    from_channels(channels(colour).map(|channel| channel * level / strength(colour).max(1)))
}

/// Returns the level of a colour's strongest channel.
pub(super) fn strength(colour: Colour) -> u32 {
    channels(colour).into_iter().fold(0, u32::max)
}

/// Returns the colour that is `share` 256ths of the way from `from` to `to`.
#[inline]
pub(super) fn blend(from: Colour, to: Colour, share: u32) -> Colour {
    let part = |mask: u32| (((from & mask) * (256 - share) + (to & mask) * share) >> 8) & mask;
    part(0xff00ff) | part(0xff00)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_is_named_by_its_strongest_hue_and_not_by_its_outline_or_its_average() {
        let [outline, red, green] = [0x010f_0b1a, 0x01c8_3232, 0x0132_c832];
        assert_eq!(vivid(&[0, outline, outline, outline, red, red, green]), 0xfa3e3e);
        assert_eq!(vivid(&[0, 0]), SILVER);
    }
}
