//! Device-independent audio: the command queue, the mixer and the embedded clips.

mod clips;
mod mixer;
mod packing;
mod sound;

pub use self::clips::Clip;
pub use self::mixer::{AudioCommand, BLOCK_FRAMES, Block, Mixer, SAMPLE_RATE_HZ};
pub use self::sound::Sound;

/// Collects the sounds, music and rumble that screens ask for. An unknown clip name plays nothing.
pub struct AudioQueue {
    commands: Vec<AudioCommand>,
    music: [Option<Clip>; 2],
    /// The last `Volumes` command queued.
    volumes: Option<AudioCommand>,
    rumble_ms: u32,
}

impl Default for AudioQueue {
    fn default() -> Self {
        Self { commands: Vec::with_capacity(256), music: [None; 2], volumes: None, rumble_ms: 0 }
    }
}

impl AudioQueue {
    /// Plays a [`Sound`], or a sound that the server has named.
    pub fn play(&mut self, name: impl AsRef<str>) {
        self.play_at_volume(name, 100);
    }

    pub fn play_at_volume(&mut self, name: impl AsRef<str>, percent: u8) {
        if percent > 0
            && let Some(clip) = Clip::sound(name.as_ref())
        {
            self.commands.push(AudioCommand::Play(clip, percent));
        }
    }

    pub fn stop(&mut self, sound: Sound) {
        self.commands.extend(Clip::sound(sound.as_ref()).map(AudioCommand::Stop));
    }

    /// Cross-fades to the first two of these tracks, played together, unless they are playing already.
    pub fn set_music(&mut self, names: &[impl AsRef<str>]) {
        let music = [0, 1].map(|layer| Clip::music(names.get(layer)?.as_ref()));
        if self.music != music {
            self.music = music;
            self.commands.push(AudioCommand::Music(music));
        }
    }

    pub fn set_volumes(&mut self, music: u8, effects: u8) {
        let command = AudioCommand::Volumes { music, effects };
        if self.volumes != Some(command) {
            self.volumes = Some(command);
            self.commands.push(command);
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
