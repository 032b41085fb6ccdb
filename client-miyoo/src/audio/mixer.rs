//! The audio mixer: sums sound effects and music into 48 kHz stereo.

use rand::RngExt;

use super::clips::Clip;
use crate::gfx::rng::Rng;

pub const SAMPLE_RATE_HZ: u32 = 48_000;
/// The stereo sample frames in one mixed block. A block is 1,024 bytes, the size that Onion's sound server prefers.
pub const BLOCK_FRAMES: usize = kernels::SAMPLES;
pub type Block = [[i16; 2]; BLOCK_FRAMES];

const MAX_EFFECTS: usize = 10;
/// The maximum number of music tracks: two playing and two fading out.
const MAX_TRACKS: usize = 4;
/// A gain of 1.0, in fixed point.
const UNITY_GAIN: i32 = 1 << 12;
const _: () = assert!((MAX_EFFECTS + MAX_TRACKS) as i32 * UNITY_GAIN <= i32::MAX >> 15);
/// The change of gain per block, for a cross-fade of about one second.
const FADE_STEP: i32 = 20;
/// The peak level that the limiter holds the mix under.
const LIMITER_CEILING: i32 = 30_000;
/// How much the limiter's gain recovers per block after a peak.
const LIMITER_RELEASE_STEP: i32 = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum AudioCommand {
    /// Plays a sound effect, at a volume in percent.
    Play(Clip, u8),
    Stop(Clip),
    /// Cross-fades to these music layers.
    Music([Option<Clip>; 2]),
    /// Sets the volumes, each from 0 to 10.
    Volumes {
        music: u8,
        effects: u8,
    },
}

struct Voice {
    clip: Clip,
    /// The index of the next sample.
    index: usize,
    /// The playback position past sample `index`, in 65,536ths of a sample.
    fraction: u16,
    /// The advance per output sample, in 65,536ths of a clip sample.
    step: u32,
    gain: i32,
}

impl Voice {
    fn new(clip: Clip, pitch_percent: u32, gain: i32) -> Self {
        let step = (Clip::SAMPLE_RATE_HZ << 16) / SAMPLE_RATE_HZ * pitch_percent / 100;
        Self { clip, index: 0, fraction: 0, step, gain }
    }

    fn is_among(&self, clips: &[Option<Clip>; 2]) -> bool {
        clips.iter().flatten().any(|clip| *clip == self.clip)
    }

    /// Adds one block of the clip to `sum`, whose samples are multiplied by [`UNITY_GAIN`]. Returns whether the clip
    /// has more to play.
    fn mix(&mut self, sum: &mut [i32; BLOCK_FRAMES], volume: i32, loops: bool) -> bool {
        let end = u32::from(self.fraction) + BLOCK_FRAMES as u32 * self.step;
        let whole_samples = (end >> 16) as usize;
        let mut window = [0; _];
        self.clip.read(self.index, &mut window[..whole_samples + 2], loops);
        kernels::resample(sum, &window, self.fraction, self.step, (self.gain * volume / UNITY_GAIN) as i16);
        let next = self.index + whole_samples;
        let length = self.clip.length();
        self.index = next % length;
        self.fraction = end as u16;
        loops || next < length
    }
}

pub struct Mixer {
    effects: Vec<Voice>,
    tracks: Vec<Voice>,
    wanted_tracks: [Option<Clip>; 2],
    music_gain: i32,
    effects_gain: i32,
    limiter_gain: i32,
    rng: Rng,
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            effects: Vec::with_capacity(MAX_EFFECTS),
            tracks: Vec::with_capacity(MAX_TRACKS),
            wanted_tracks: [None, None],
            music_gain: UNITY_GAIN,
            effects_gain: UNITY_GAIN,
            limiter_gain: UNITY_GAIN,
            rng: Rng::new(0),
        }
    }
}

impl Mixer {
    pub fn apply(&mut self, command: AudioCommand) {
        match command {
            AudioCommand::Play(clip, loudness) => self.play(clip, UNITY_GAIN * i32::from(loudness) / 100),
            AudioCommand::Stop(clip) => self.effects.retain(|voice| voice.clip != clip),
            AudioCommand::Music(wanted_tracks) => {
                for clip in wanted_tracks.iter().flatten() {
                    if self.tracks.iter().all(|track| track.clip != *clip) {
                        if self.tracks.len() == MAX_TRACKS {
                            self.tracks.retain(|track| track.is_among(&wanted_tracks));
                        }
                        self.tracks.push(Voice::new(clip.clone(), 100, 0));
                    }
                }
                self.wanted_tracks = wanted_tracks;
            }
            AudioCommand::Volumes { music, effects } => {
                // The level is squared, so that the steps sound even.
                let gain = |level: u8| UNITY_GAIN * i32::from(level.min(10)).pow(2) / 100;
                self.music_gain = gain(music);
                self.effects_gain = gain(effects);
            }
        }
    }

    /// Returns each track that is playing or fading out, with the index of its next sample.
    pub fn tracks(&self) -> impl Iterator<Item = (&Clip, usize)> {
        self.tracks.iter().map(|track| (&track.clip, track.index))
    }

    pub fn mix(&mut self, block: &mut Block) {
        let mut sum = [0; BLOCK_FRAMES];
        self.effects.retain_mut(|voice| voice.mix(&mut sum, self.effects_gain, false));
        self.tracks.retain_mut(|track| {
            let step = if track.is_among(&self.wanted_tracks) { FADE_STEP } else { -FADE_STEP };
            track.gain = (track.gain + step).min(UNITY_GAIN);
            track.gain > 0 && track.mix(&mut sum, self.music_gain, true)
        });
        let peak = (sum.iter().fold(0, |peak, sample| sample.abs().max(peak)) / UNITY_GAIN).max(LIMITER_CEILING);
        self.limiter_gain = (self.limiter_gain + LIMITER_RELEASE_STEP).min(UNITY_GAIN * LIMITER_CEILING / peak);
        for (frame, sample) in block.iter_mut().zip(sum) {
            *frame = [(((sample >> 12) * self.limiter_gain) >> 12) as i16; 2];
        }
    }

    fn play(&mut self, clip: Clip, gain: i32) {
        // Starting a sound twice in one block would only make it louder, so the two are merged.
        if let Some(duplicate) = self.effects.iter_mut().find(|voice| voice.clip == clip && voice.index == 0) {
            duplicate.gain = duplicate.gain.max(gain);
            return;
        }
        if self.effects.len() == MAX_EFFECTS {
            let left = |voice: &Voice| voice.clip.length().saturating_sub(voice.index);
            self.effects.swap_remove((0..MAX_EFFECTS).min_by_key(|&slot| left(&self.effects[slot])).unwrap_or(0));
        }
        // A clip longer than one second is a melody, so its pitch is not randomised.
        let is_melody = clip.length() > Clip::SAMPLE_RATE_HZ as usize;
        let pitch_percent = if is_melody { 100 } else { self.rng.random_range(94..=106) };
        self.effects.push(Voice::new(clip, pitch_percent, gain));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mix_seconds(mixer: &mut Mixer, seconds: usize) -> Vec<i32> {
        let mut block = [[0; 2]; BLOCK_FRAMES];
        let blocks = (0..seconds * SAMPLE_RATE_HZ as usize / BLOCK_FRAMES).flat_map(|_| {
            mixer.mix(&mut block);
            block
        });
        blocks.map(|frame| i32::from(frame[0]).abs()).collect()
    }

    #[test]
    fn the_loudest_mix_of_effects_does_not_clip_and_then_ends() {
        let mut mixer = Mixer::default();
        for name in
            ["hit", "crit", "bash", "burst", "hex", "hurt", "death", "alarm", "charge", "chest", "swing", "growl"]
        {
            mixer.apply(AudioCommand::Play(Clip::sound(name).unwrap(), 100));
        }
        assert!(
            (LIMITER_CEILING - 100..=LIMITER_CEILING + 1).contains(mix_seconds(&mut mixer, 4).iter().max().unwrap())
        );
        assert_eq!(mix_seconds(&mut mixer, 1).iter().max(), Some(&0));
    }

    #[test]
    fn music_fades_in_loops_follows_its_volume_and_fades_out() {
        let mut mixer = Mixer::default();
        let loudness = |samples: &[i32]| samples.iter().sum::<i32>() / samples.len() as i32;
        mixer.apply(AudioCommand::Music([Clip::music("collapse"), None]));
        assert!(loudness(&mix_seconds(&mut mixer, 30)[..2000]) < 200);
        assert!(loudness(&mix_seconds(&mut mixer, 1)) > 2000);
        mixer.apply(AudioCommand::Volumes { music: 3, effects: 10 });
        assert!((100..500).contains(&loudness(&mix_seconds(&mut mixer, 1))));
        mixer.apply(AudioCommand::Music([None, None]));
        assert!(loudness(&mix_seconds(&mut mixer, 2)[..9000]) > 100 && mixer.tracks.is_empty());
    }
}
