//! The audio mixer: sums sound effects and music into 48 kHz stereo.

use super::library::Clip;

pub const RATE: u32 = 48_000;
/// The frames per block. A block is 1,024 bytes, the size that Onion's sound server prefers.
pub const BLOCK_FRAMES: usize = kernels::SAMPLES;
pub type Block = [[i16; 2]; BLOCK_FRAMES];

const MOST_EFFECTS: usize = 10;
/// The maximum number of music tracks: two playing and two fading out.
const MOST_TRACKS: usize = 4;
/// A gain of 1.0, in fixed point.
const FULL: i32 = 1 << 12;
const _: () = assert!((MOST_EFFECTS + MOST_TRACKS) as i32 * FULL <= i32::MAX >> 15);
/// The change of gain per block, for a cross-fade of about one second.
const FADE_STEP: i32 = 20;
/// The peak level that the limiter holds the mix under. Its gain recovers by `LIMITER_RELEASE_STEP` per block.
const CEILING: i32 = 30_000;
const RELEASE_STEP: i32 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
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
    /// The index of the next sample, and the fraction past it in 65,536ths.
    position: (usize, u16),
    step: u32,
    gain: i32,
}

impl Voice {
    fn new(clip: Clip, pitch_percent: u32, gain: i32) -> Self {
        Self { clip, position: (0, 0), step: (Clip::RATE << 16) / RATE * pitch_percent / 100, gain }
    }

    /// Adds one block to `sum`, scaled by [`UNITY_GAIN`]. Returns whether the clip has more to play.
    fn mix(&mut self, sum: &mut [i32; BLOCK_FRAMES], volume: i32, loops: bool) -> bool {
        let ((index, part), length) = (self.position, self.clip.bytes().len());
        let (end, mut window) = (u32::from(part) + BLOCK_FRAMES as u32 * self.step, [0; _]);
        self.clip.read(index, &mut window[..(end >> 16) as usize + 2], loops);
        kernels::resample(sum, &window, part, self.step, (self.gain * volume / FULL) as i16);
        let next = index + (end >> 16) as usize;
        self.position = (next % length, end as u16);
        loops || next < length
    }
}

pub struct Mixer {
    effects: Vec<Voice>,
    tracks: Vec<Voice>,
    wanted: [Option<Clip>; 2],
    /// The gains of the music and of the effects.
    volumes: (i32, i32),
    limit: i32,
    dice: fastrand::Rng,
}

impl Default for Mixer {
    fn default() -> Self {
        Self {
            effects: Vec::with_capacity(MOST_EFFECTS),
            tracks: Vec::with_capacity(MOST_TRACKS),
            wanted: [None; 2],
            volumes: (FULL, FULL),
            limit: FULL,
            dice: fastrand::Rng::with_seed(0),
        }
    }
}

impl Mixer {
    pub fn obey(&mut self, order: Order) {
        match order {
            Order::Play(clip, loudness) => self.play(clip, FULL * i32::from(loudness) / 100),
            Order::Stop(clip) => self.effects.retain(|voice| voice.clip != clip),
            Order::Music(wanted) => {
                self.wanted = wanted;
                for clip in wanted.into_iter().flatten() {
                    if self.tracks.iter().all(|track| track.clip != clip) {
                        if self.tracks.len() == MOST_TRACKS {
                            self.tracks.retain(|track| wanted.contains(&Some(track.clip)));
                        }
                        self.tracks.push(Voice::new(clip, 100, 0));
                    }
                }
            }
            Order::Volumes { music, effects } => {
                // The level is squared, so that the steps sound even.
                let gain = |level: u8| FULL * i32::from(level.min(10)).pow(2) / 100;
                self.volumes = (gain(music), gain(effects));
            }
        }
    }

    pub fn mix(&mut self, block: &mut Block) {
        let mut sum = [0; BLOCK_FRAMES];
        self.effects.retain_mut(|voice| voice.mix(&mut sum, self.volumes.1, false));
        self.tracks.retain_mut(|track| {
            let step = if self.wanted.contains(&Some(track.clip)) { FADE_STEP } else { -FADE_STEP };
            track.gain = (track.gain + step).min(FULL);
            track.gain > 0 && track.mix(&mut sum, self.volumes.0, true)
        });
        let peak = (sum.iter().fold(0, |peak, sample| sample.abs().max(peak)) / FULL).max(CEILING);
        self.limit = (self.limit + RELEASE_STEP).min(FULL * CEILING / peak);
        for (frame, sample) in block.iter_mut().zip(sum) {
            *frame = [(((sample >> 12) * self.limit) >> 12) as i16; 2];
        }
    }

    fn play(&mut self, clip: Clip, gain: i32) {
        // Starting a sound twice in one block would only make it louder, so the two are merged.
        if let Some(twin) = self.effects.iter_mut().find(|voice| voice.clip == clip && voice.position.0 == 0) {
            twin.gain = twin.gain.max(gain);
            return;
        }
        if self.effects.len() == MOST_EFFECTS {
            let left = |voice: &Voice| voice.clip.bytes().len().saturating_sub(voice.position.0);
            self.effects.swap_remove((0..MOST_EFFECTS).min_by_key(|&place| left(&self.effects[place])).unwrap_or(0));
        }
        // A clip longer than one second is a melody, so its pitch is not randomised.
        let is_tune = clip.bytes().len() > Clip::RATE as usize;
        self.effects.push(Voice::new(clip, if is_tune { 100 } else { self.dice.u32(94..=106) }, gain));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listen(mixer: &mut Mixer, seconds: usize) -> Vec<i32> {
        let mut block = [[0; 2]; BLOCK_FRAMES];
        let blocks = (0..seconds * RATE as usize / BLOCK_FRAMES).flat_map(|_| {
            mixer.mix(&mut block);
            block
        });
        blocks.map(|frame| i32::from(frame[0]).abs()).collect()
    }

    #[test]
    fn the_loudest_pile_of_effects_does_not_clip_and_then_ends() {
        let mut mixer = Mixer::default();
        for name in
            ["hit", "crit", "bash", "burst", "hex", "hurt", "death", "alarm", "charge", "chest", "swing", "growl"]
        {
            mixer.obey(Order::Play(Clip::sound(name).unwrap(), 100));
        }
        assert!((CEILING - 100..=CEILING + 1).contains(listen(&mut mixer, 4).iter().max().unwrap()));
        assert_eq!(listen(&mut mixer, 1).iter().max(), Some(&0));
    }

    #[test]
    fn music_fades_in_loops_obeys_its_volume_and_fades_out() {
        let mut mixer = Mixer::default();
        let loudness = |samples: &[i32]| samples.iter().sum::<i32>() / samples.len() as i32;
        mixer.obey(Order::Music([Clip::music("collapse"), None]));
        assert!(loudness(&listen(&mut mixer, 30)[..2000]) < 200);
        assert!(loudness(&listen(&mut mixer, 1)) > 2000);
        mixer.obey(Order::Volumes { music: 3, effects: 10 });
        assert!((100..500).contains(&loudness(&listen(&mut mixer, 1))));
        mixer.obey(Order::Music([None; 2]));
        assert!(loudness(&listen(&mut mixer, 2)[..9000]) > 100 && mixer.tracks.is_empty());
    }
}
