//! The embedded sound and music clips. They are decoded from the executable a few samples at a time as they play, so no
//! clip is ever copied or decoded whole.

use audio_codec_algorithms::decode_ulaw;

/// Clip names and their samples, sorted by name. The build script generates these tables.
type ClipTable = &'static [(&'static str, &'static [u8])];

static SOUNDS: ClipTable = include!(concat!(env!("OUT_DIR"), "/sounds.rs"));
static MUSIC: ClipTable = include!(concat!(env!("OUT_DIR"), "/music.rs"));

/// Mono µ-law samples. A clip is never empty.
#[derive(Clone, Copy, Debug)]
pub struct Clip(&'static [u8]);

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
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

    /// Returns the encoded samples, one byte each.
    pub fn bytes(self) -> &'static [u8] {
        self.0
    }

    /// Decodes into `samples`, from index `start`. Past the clip's end it wraps if `loops`, and otherwise writes
    /// silence.
    pub fn read(self, mut start: usize, mut samples: &mut [i16], loops: bool) {
        while !samples.is_empty() {
            let source = self.0.get(start..).unwrap_or_default();
            let (head, tail) = samples.split_at_mut(source.len().min(samples.len()));
            for (sample, &byte) in head.iter_mut().zip(source) {
                *sample = decode_ulaw(byte);
            }
            if !loops {
                return tail.fill(0);
            }
            start = 0;
            samples = tail;
        }
    }

    fn find(table: ClipTable, name: &str) -> Option<Self> {
        table.binary_search_by_key(&name, |(name, _)| name).ok().map(|index| Self(table[index].1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packing_leaves_every_clip_33_decibels_over_its_noise() {
        for (folder, table) in [("sounds", SOUNDS), ("music", MUSIC)] {
            for (name, _) in table {
                let wav = hound::WavReader::open(format!("../assets/{folder}/{name}.wav")).unwrap();
                let mut packed = vec![0; wav.len() as usize];
                Clip::find(table, name).unwrap().read(0, &mut packed, false);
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
        let clip = Clip(&[1, 2, 3]);
        let mut samples = [9; 6];
        clip.read(2, &mut samples, true);
        assert_eq!(samples, [3, 1, 2, 3, 1, 2].map(decode_ulaw));
        clip.read(2, &mut samples, false);
        assert_eq!(samples, [decode_ulaw(3), 0, 0, 0, 0, 0]);
    }
}
