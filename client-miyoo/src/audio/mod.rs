//! Device-independent audio: the command queue, the mixer and the embedded clips.

mod clips;
mod mixer;
mod sound;

pub use self::clips::{Clip, MusicLoader, PackAudio};
pub use self::mixer::{AudioCommand, BLOCK_FRAMES, Block, Mixer, SAMPLE_RATE_HZ};
pub use self::sound::Sound;

/// Collects the sounds, music and rumble that screens ask for. An unknown clip name plays nothing.
pub struct AudioQueue {
    commands: Vec<AudioCommand>,
    pack: PackAudio,
    /// The wanted tracks, as embedded clips, even where a pack replaces them.
    music: [Option<Clip>; 2],
    /// The last volumes queued, of the music and of the effects.
    volumes: Option<(u8, u8)>,
    rumble_ms: u32,
}

impl Default for AudioQueue {
    fn default() -> Self {
        Self {
            commands: Vec::with_capacity(256),
            pack: PackAudio::default(),
            music: [None, None],
            volumes: None,
            rumble_ms: 0,
        }
    }
}

impl AudioQueue {
    /// Plays a pack's clips in place of the embedded ones, from now on.
    pub fn set_pack(&mut self, pack: PackAudio) {
        self.pack = pack;
        self.music = [None, None];
    }

    fn find_sound(&self, name: &str) -> Option<Clip> {
        self.pack.sounds.get(name).cloned().or_else(|| Clip::sound(name))
    }

    /// Plays a [`Sound`], or a sound that the server has named.
    pub fn play(&mut self, name: impl AsRef<str>) {
        self.play_at_volume(name, 100);
    }

    pub fn play_at_volume(&mut self, name: impl AsRef<str>, percent: u8) {
        if percent > 0
            && let Some(clip) = self.find_sound(name.as_ref())
        {
            self.commands.push(AudioCommand::Play(clip, percent));
        }
    }

    pub fn stop(&mut self, sound: Sound) {
        self.commands.extend(self.find_sound(sound.as_ref()).map(AudioCommand::Stop));
    }

    /// Cross-fades to the first two of these tracks, played together, unless they are playing already.
    pub fn set_music(&mut self, names: &[impl AsRef<str>]) {
        let music = [0, 1].map(|layer| Clip::music(names.get(layer)?.as_ref()));
        if self.music != music {
            let replacement = |layer: usize| Some(self.pack.music.get(names.get(layer)?.as_ref())?());
            let played = [0, 1].map(|layer| replacement(layer).or_else(|| music[layer].clone()));
            self.commands.push(AudioCommand::Music(played));
            self.music = music;
        }
    }

    pub fn set_volumes(&mut self, music: u8, effects: u8) {
        if self.volumes.replace((music, effects)) != Some((music, effects)) {
            self.commands.push(AudioCommand::Volumes { music, effects });
        }
    }

    /// Runs the rumble motor for at least `ms`.
    pub fn rumble(&mut self, ms: u32) {
        self.rumble_ms = self.rumble_ms.max(ms);
    }

    pub fn is_rumbling(&self) -> bool {
        self.rumble_ms > 0
    }

    pub fn update(&mut self, elapsed_ms: u32) {
        self.rumble_ms = self.rumble_ms.saturating_sub(elapsed_ms);
    }

    /// Drains the queued commands, for the mixer.
    pub fn drain_commands(&mut self) -> impl Iterator<Item = AudioCommand> {
        self.commands.drain(..)
    }
}
