//! The formats of embedded clips, which the build script shares. Each has one byte for each sample.

use audio_codec_algorithms::{decode_ulaw, encode_ulaw};

/// Differences start again from zero after this many samples, so that playing can begin anywhere.
const BLOCK_SAMPLES: usize = 256;

#[derive(Clone, Copy, Debug)]
pub enum Packing {
    /// µ-law codes. They are the quickest to decode, which suits sound effects, of which many play at once.
    Codes,
    /// The difference between each µ-law code and the one before. Music in this format zips an eighth smaller.
    Differences,
}

impl Packing {
    #[allow(dead_code, reason = "only the build script packs")]
    pub fn pack(self, samples: &[i16]) -> Vec<u8> {
        let codes: Vec<u8> = samples.iter().map(|&sample| encode_ulaw(sample)).collect();
        let previous = |index: usize| match self {
            Self::Differences if !index.is_multiple_of(BLOCK_SAMPLES) => codes[index - 1],
            _ => 0,
        };
        codes.iter().enumerate().map(|(index, code)| code.wrapping_sub(previous(index))).collect()
    }

    /// Decodes at least one sample into `samples`, from index `start` of `bytes`. Returns how many it wrote.
    pub fn unpack(self, bytes: &[u8], start: usize, samples: &mut [i16]) -> usize {
        match self {
            Self::Codes => decode_codes(&bytes[start..], samples),
            Self::Differences => {
                let first = start - start % BLOCK_SAMPLES;
                let (skipped, wanted) = bytes[first..bytes.len().min(first + BLOCK_SAMPLES)].split_at(start - first);
                let mut code = skipped.iter().fold(0, |code: u8, &difference| code.wrapping_add(difference));
                for (sample, &difference) in samples.iter_mut().zip(wanted) {
                    code = code.wrapping_add(difference);
                    *sample = decode_ulaw(code);
                }
                wanted.len().min(samples.len())
            }
        }
    }
}

/// Decodes eight codes for each turn of the loop, to spread the loop's own cost.
fn decode_codes(codes: &[u8], samples: &mut [i16]) -> usize {
    let count = codes.len().min(samples.len());
    let (code_groups, last_codes) = codes[..count].as_chunks::<8>();
    let (sample_groups, last_samples) = samples[..count].as_chunks_mut::<8>();
    for (samples, codes) in sample_groups.iter_mut().zip(code_groups) {
        *samples = codes.map(decode_ulaw);
    }
    for (sample, &code) in last_samples.iter_mut().zip(last_codes) {
        *sample = decode_ulaw(code);
    }
    count
}
