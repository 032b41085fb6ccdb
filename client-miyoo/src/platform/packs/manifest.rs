//! A pack's manifest, `pack.toml`.

use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;

use crate::gfx::atlas::PictureOptions;
use crate::saves::parse_toml;

/// The longest name that fits the settings' row.
const MAX_NAME_CHARS: usize = 20;

pub(super) struct Manifest {
    pub name: String,
    pub picture: PictureOptions,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    name: String,
    /// Credit for whoever reads the file.
    #[serde(rename = "author")]
    _author: Option<String>,
    #[serde(default)]
    shades: Vec<String>,
    #[serde(default)]
    min_light: u8,
    floor_brightness: Option<u8>,
    #[serde(default)]
    outlines: bool,
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Self> {
        let keys: Keys = parse_toml(text).map_err(Error::msg)?;
        let Keys { name, shades, min_light, floor_brightness, outlines, .. } = keys;
        let floor_brightness = floor_brightness.unwrap_or(100);
        ensure!(
            (1..=MAX_NAME_CHARS).contains(&name.trim().chars().count()),
            "name has from 1 to {MAX_NAME_CHARS} characters"
        );
        ensure!(matches!(shades.len(), 0 | 2..=16), "shades has from 2 to 16 colours");
        ensure!(min_light <= kernels::MAX_LIGHT, "min_light is at most {}", kernels::MAX_LIGHT);
        ensure!(floor_brightness <= 100, "floor_brightness is at most 100");
        let colour = |text: &String| {
            let [red, green, blue] = hex::FromHex::from_hex(text.trim_start_matches('#'))
                .ok()
                .with_context(|| format!("the shade \"{text}\" is not six hex digits"))?;
            Ok(u32::from_be_bytes([0, red, green, blue]))
        };
        let shades = shades.iter().map(colour).collect::<Result<_>>()?;
        Ok(Self { name: name.trim().into(), picture: PictureOptions { shades, min_light, floor_brightness, outlines } })
    }
}
