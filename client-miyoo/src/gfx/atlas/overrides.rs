//! Art overrides: text sheets and PNGs that replace the embedded sprites.

use std::collections::BTreeMap;

use anyhow::Result;

use super::picture::PictureOptions;
use super::strip::FrameStrip;

/// Reads and decodes one PNG. The atlas calls these one at a time, so that only one image is in memory.
pub(crate) type StripLoader = Box<dyn FnOnce() -> Result<FrameStrip>>;

/// The player's own art files.
#[derive(Default)]
pub(crate) struct Overrides {
    /// The file name and text of each sheet.
    pub sheets: Vec<(String, String)>,
    /// The PNG files, by sprite name.
    pub strips: BTreeMap<String, StripLoader>,
}

impl Overrides {
    pub(super) fn count(&self) -> usize {
        self.sheets.len() + self.strips.len()
    }
}

/// A pack's changes to the art.
#[derive(Default)]
pub(crate) struct PackArt {
    /// The text of a palette file, which may list only some keys.
    pub palette: String,
    pub sprites: Overrides,
    pub picture: PictureOptions,
}
