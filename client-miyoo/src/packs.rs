//! Packs: sets of art and sound that replace the game's own. The platform finds and loads them.

use anyhow::{Result, bail};

use crate::audio::PackAudio;
use crate::gfx::atlas::Atlas;

/// The id of the game's own art and sound.
pub const DEFAULT_PACK: &str = "";

pub struct Pack {
    pub atlas: Atlas,
    pub audio: PackAudio,
}

/// A pack that the player can choose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackListing {
    pub id: String,
    pub name: String,
}

pub trait PackLibrary {
    /// Lists every pack but the default, broken ones too.
    fn list(&self) -> Vec<PackListing>;

    /// Loads a pack, or [`DEFAULT_PACK`]. An error names the file and the cause.
    fn load(&self, id: &str) -> Result<Pack>;
}

/// A library that is empty.
pub struct NoPacks;

impl PackLibrary for NoPacks {
    fn list(&self) -> Vec<PackListing> {
        Vec::new()
    }

    fn load(&self, id: &str) -> Result<Pack> {
        match id {
            DEFAULT_PACK => Ok(Pack { atlas: Atlas::embedded()?, audio: PackAudio::default() }),
            _ => bail!("there is no pack \"{id}\""),
        }
    }
}
