//! Sound and music clips. An embedded one is decoded from the executable a few samples at a time as it plays, so it is
//! never copied or decoded whole.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::packing::Packing;

/// Clip names and their samples, sorted by name. The build script generates these tables.
type ClipTable = &'static [(&'static str, &'static [u8])];

static SOUNDS: ClipTable = include!(concat!(env!("OUT_DIR"), "/sounds.rs"));
static MUSIC: ClipTable = include!(concat!(env!("OUT_DIR"), "/music.rs"));

/// Mono samples. A clip is never empty, and cloning one copies no samples.
#[derive(Clone, Debug)]
pub struct Clip(Samples);

#[derive(Clone, Debug)]
enum Samples {
    Embedded(&'static [u8], Packing),
    /// A pack's clip, which is silent until its samples have been read.
    Loaded {
        length: usize,
        samples: Arc<OnceLock<Box<[i16]>>>,
    },
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Samples::Embedded(ours, _), Samples::Embedded(theirs, _)) => std::ptr::eq(*ours, *theirs),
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
        Self::find(SOUNDS, name, Packing::Codes)
    }

    pub fn music(name: &str) -> Option<Self> {
        Self::find(MUSIC, name, Packing::Differences)
    }

    /// Creates a clip of `length` samples, which another thread may still be reading.
    pub fn loaded(length: usize, samples: Arc<OnceLock<Box<[i16]>>>) -> Self {
        Self(Samples::Loaded { length: length.max(1), samples })
    }

    /// Returns the number of samples.
    pub fn length(&self) -> usize {
        match self.0 {
            Samples::Embedded(bytes, _) => bytes.len(),
            Samples::Loaded { length, .. } => length,
        }
    }

    /// Returns the encoded samples, if the clip is part of the executable.
    pub fn embedded_bytes(&self) -> Option<&'static [u8]> {
        if let Samples::Embedded(bytes, _) = self.0 { Some(bytes) } else { None }
    }

    /// Decodes into `samples`, from index `start`. Past the clip's end it wraps if `loops`, and otherwise writes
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
                Samples::Embedded(bytes, packing) => packing.unpack(bytes, start, samples),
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

    fn find(table: ClipTable, name: &str, packing: Packing) -> Option<Self> {
        let index = table.binary_search_by_key(&name, |(name, _)| name).ok()?;
        Some(Self(Samples::Embedded(table[index].1, packing)))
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
    fn packing_leaves_every_clip_33_decibels_over_its_noise() {
        for (folder, table, packing) in [("sounds", SOUNDS, Packing::Codes), ("music", MUSIC, Packing::Differences)] {
            for (name, _) in table {
                let wav = hound::WavReader::open(format!("../assets/{folder}/{name}.wav")).unwrap();
                let mut packed = vec![0; wav.len() as usize];
                Clip::find(table, name, packing).unwrap().read(0, &mut packed, false);
                let pairs = wav.into_samples::<i16>().map(|sample| f64::from(sample.unwrap())).zip(packed);
                let (signal, noise) = pairs.fold((0.0, 0.0), |sum, (original, decoded)| {
                    (sum.0 + original * original, sum.1 + (original - f64::from(decoded)).powi(2))
                });
                let decibels = 10.0 * f64::log10(signal / noise);
                assert!(decibels > 33.0, "{name} is {decibels:.1} dB over its noise");
            }
        }
    }

    #[test]
    fn reading_past_the_end_gives_the_start_again_or_silence() {
        let clip = Clip(Samples::Embedded(Packing::Differences.pack(&[8, 16, 24]).leak(), Packing::Differences));
        let mut samples = [9; 6];
        clip.read(2, &mut samples, true);
        assert_eq!(samples, [24, 8, 16, 24, 8, 16]);
        clip.read(2, &mut samples, false);
        assert_eq!(samples, [24, 0, 0, 0, 0, 0]);
    }

    #[test]
    fn reading_from_any_sample_gives_what_reading_from_the_first_does() {
        let clip = Clip::music("title").unwrap();
        let (mut whole, mut part) = ([0; 400], [0; 150]);
        clip.read(0, &mut whole, true);
        for start in 0..250 {
            clip.read(start, &mut part, true);
            assert_eq!(part, whole[start..start + 150]);
        }
    }
}
