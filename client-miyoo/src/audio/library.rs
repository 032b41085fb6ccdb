//! The sounds and the music. They are played from where they lie in the program's file, which the kernel pages in as
//! it is read, so no track is ever loaded.

use std::collections::BTreeMap;
use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};

static SOUNDS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../assets/sounds");
static MUSIC: Dir = include_dir!("$CARGO_MANIFEST_DIR/../assets/music");

/// Mono 16-bit samples.
#[derive(Clone, Copy, Debug)]
pub struct Clip {
    pub(super) samples: &'static [[u8; 2]],
    pub(super) rate: u32,
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.samples, other.samples)
    }
}

impl Clip {
    fn parse(wav: &'static [u8]) -> Result<Self> {
        let reader = hound::WavReader::new(Cursor::new(wav))?;
        let (format, length) = (reader.spec(), reader.len() as usize);
        ensure!((format.channels, format.bits_per_sample) == (1, 16) && length > 1, "it must be 16-bit mono PCM");
        let samples = wav[reader.into_inner().position() as usize..].as_chunks().0;
        Ok(Self { samples: samples.get(..length).context("it is cut short")?, rate: format.sample_rate })
    }
}

pub struct Library {
    sounds: BTreeMap<&'static str, Clip>,
    music: BTreeMap<&'static str, Clip>,
}

impl Library {
    pub fn embedded() -> Result<Self> {
        let load = |folder: &'static Dir| {
            let clip = |file: &'static include_dir::File| {
                let name = file.path().file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
                Ok((name, Clip::parse(file.contents()).with_context(|| format!("the sound {name}"))?))
            };
            folder.files().map(clip).collect::<Result<_>>()
        };
        Ok(Self { sounds: load(&SOUNDS)?, music: load(&MUSIC)? })
    }

    pub fn sound(&self, name: &str) -> Option<Clip> {
        self.sounds.get(name).copied()
    }

    pub fn music(&self, name: &str) -> Option<Clip> {
        self.music.get(name).copied()
    }
}
