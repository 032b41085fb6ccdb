//! Sound and music clips. An embedded one is read from the executable a few samples at a time as it plays.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Each clip's name and the range of its samples in `WAV_FILES`, sorted by name. The build script generates these
/// tables.
type ClipTable = &'static [(&'static str, Range<usize>)];

/// The WAV files of the sounds and the music, one after another.
static WAV_FILES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/wav_files.bin"));
static SOUNDS: ClipTable = include!(concat!(env!("OUT_DIR"), "/sounds.rs"));
static MUSIC: ClipTable = include!(concat!(env!("OUT_DIR"), "/music.rs"));

/// Mono samples. A clip is never empty, and cloning one copies no samples.
#[derive(Clone, Debug)]
pub struct Clip(Samples);

#[derive(Clone, Debug)]
enum Samples {
    /// Little-endian samples in the executable.
    Embedded(&'static [[u8; 2]]),
    /// A pack's clip, which is silent until its samples have been read.
    Loaded { length: usize, samples: Arc<OnceLock<Box<[i16]>>> },
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Samples::Embedded(ours), Samples::Embedded(theirs)) => std::ptr::eq(*ours, *theirs),
            (Samples::Loaded { samples: ours, .. }, Samples::Loaded { samples: theirs, .. }) => {
                Arc::ptr_eq(ours, theirs)
            }
            _ => false,
        }
    }
}

impl Clip {
    pub const SAMPLE_RATE_HZ: u32 = 22_050;

    pub fn sound(name: &str) -> Option<Self> {
        Self::find(SOUNDS, name)
    }

    pub fn music(name: &str) -> Option<Self> {
        Self::find(MUSIC, name)
    }

    /// Creates a clip of `length` samples, which another thread may still be reading.
    pub fn loaded(length: usize, samples: Arc<OnceLock<Box<[i16]>>>) -> Self {
        Self(Samples::Loaded { length: length.max(1), samples })
    }

    /// Returns the number of samples.
    pub fn length(&self) -> usize {
        match self.0 {
            Samples::Embedded(samples) => samples.len(),
            Samples::Loaded { length, .. } => length,
        }
    }

    /// Returns the part of the executable that holds every embedded clip.
    pub fn embedded_files() -> &'static [u8] {
        WAV_FILES
    }

    /// Returns the part of the executable that holds this range of samples, cut at the clip's end. It is empty for a
    /// pack's clip.
    pub fn embedded_bytes(&self, range: Range<usize>) -> &'static [u8] {
        let Samples::Embedded(samples) = self.0 else { return &[] };
        samples.get(range.start..range.end.min(samples.len())).unwrap_or_default().as_flattened()
    }

    /// Copies into `samples`, from index `start`. Past the clip's end it wraps if `loops`, and otherwise writes
    /// silence.
    pub fn read(&self, mut start: usize, mut samples: &mut [i16], loops: bool) {
        while !samples.is_empty() {
            if start >= self.length() {
                if !loops {
                    return samples.fill(0);
                }
                start = 0;
            }
            let count = match &self.0 {
                Samples::Embedded(embedded) => {
                    for (sample, &bytes) in samples.iter_mut().zip(&embedded[start..]) {
                        *sample = i16::from_le_bytes(bytes);
                    }
                    samples.len().min(embedded.len() - start)
                }
                Samples::Loaded { samples: loaded, .. } => {
                    let Some(rest @ [_, ..]) = loaded.get().and_then(|all| all.get(start..)) else {
                        return samples.fill(0);
                    };
                    let count = rest.len().min(samples.len());
                    samples[..count].copy_from_slice(&rest[..count]);
                    count
                }
            };
            start += count;
            samples = &mut samples[count..];
        }
    }

    fn find(table: ClipTable, name: &str) -> Option<Self> {
        let index = table.binary_search_by_key(&name, |(name, _)| name).ok()?;
        Some(Self(Samples::Embedded(WAV_FILES[table[index].1.clone()].as_chunks().0)))
    }
}

/// Starts reading a track, and returns its clip.
pub type MusicLoader = Box<dyn Fn() -> Clip>;

/// A pack's replacements for the embedded clips, by name.
#[derive(Default)]
pub struct PackAudio {
    pub sounds: BTreeMap<String, Clip>,
    pub music: BTreeMap<String, MusicLoader>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_clip_has_exactly_the_samples_of_its_wav_file() {
        for (folder, table) in [("sounds", SOUNDS), ("music", MUSIC)] {
            for (name, _) in table {
                let wav = hound::WavReader::open(format!("../assets/{folder}/{name}.wav")).unwrap();
                let clip = Clip::find(table, name).unwrap();
                let mut played = vec![0; clip.length()];
                clip.read(0, &mut played, false);
                assert!(wav.into_samples::<i16>().map(Result::unwrap).eq(played), "{name}");
            }
        }
    }

    #[test]
    fn reading_past_the_end_gives_the_start_again_or_silence() {
        let clip = Clip(Samples::Embedded(&[[8, 0], [16, 0], [24, 0]]));
        let mut samples = [9; 6];
        clip.read(2, &mut samples, true);
        assert_eq!(samples, [24, 8, 16, 24, 8, 16]);
        clip.read(2, &mut samples, false);
        assert_eq!(samples, [24, 0, 0, 0, 0, 0]);
    }
}
