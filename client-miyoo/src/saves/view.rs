//! The settings that choose how the world is drawn: the style and the zoom.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString, VariantArray, VariantNames};

/// A drawing style, by the name that the settings, the command line and the catalogue give it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, AsRefStr, EnumString, VariantArray, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum StyleId {
    #[default]
    Tiled,
    Ascii,
    Iso,
    #[serde(rename = "3d")]
    #[strum(serialize = "3d")]
    ThreeD,
}

impl StyleId {
    pub fn label(self) -> &'static str {
        match self {
            Self::Tiled => "Tiled",
            Self::Ascii => "ASCII",
            Self::Iso => "Isometric",
            Self::ThreeD => "3D",
        }
    }
}

/// A step of zoom. It is saved as a number from 1 (far) to 3 (near).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, VariantArray)]
#[serde(try_from = "u8", into = "u8")]
pub enum Zoom {
    Far,
    #[default]
    Middle,
    Near,
}

impl Zoom {
    /// Returns this step's one of three values, which run from far to near.
    pub fn pick<T: Copy>(self, values: [T; 3]) -> T {
        values[self as usize]
    }
}

impl TryFrom<u8> for Zoom {
    type Error = &'static str;

    fn try_from(step: u8) -> Result<Self, Self::Error> {
        Self::VARIANTS.get(usize::from(step).wrapping_sub(1)).copied().ok_or("the zoom is 1, 2 or 3")
    }
}

impl From<Zoom> for u8 {
    fn from(zoom: Zoom) -> Self {
        zoom as Self + 1
    }
}
