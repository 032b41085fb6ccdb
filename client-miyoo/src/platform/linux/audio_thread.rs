//! The audio thread, which runs the mixer and writes to the first audio output that works.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hound::{SampleFormat, WavSpec, WavWriter};

use super::alsa::Alsa;
use super::asset_paging::read_music_ahead;
use crate::audio::{AudioCommand, BLOCK_FRAMES, Block, Mixer, SAMPLE_RATE_HZ};
use crate::platform::miyoo::audioserver::{self, AudioServer};

const COMMAND_QUEUE_CAPACITY: usize = 256;
const BLOCKS_PER_SECOND: usize = SAMPLE_RATE_HZ as usize / BLOCK_FRAMES;
/// The longest wait for the audio thread on exit. The game must exit within a second even if the device hangs.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(300);

/// The audio backend, as chosen by `--audio`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum AudioBackend {
    Auto,
    Alsa,
    /// The Miyoo's sound server, under any firmware
    Onion,
    None,
}

#[derive(strum::IntoStaticStr)]
enum AudioOutput {
    SoundServer(AudioServer),
    Alsa(Alsa),
    /// No device: blocks are discarded in real time. The value is the time at which the next block is due.
    Silence(Instant),
}

impl AudioOutput {
    fn open(backend: AudioBackend) -> Result<Self> {
        let onion = || {
            AudioServer::open(Path::new(audioserver::FIFO_FOLDER))
                .map(Self::SoundServer)
                .context("the Miyoo's sound server")
        };
        let alsa = || Alsa::open().map(Self::Alsa).context("ALSA");
        match backend {
            AudioBackend::Auto => {
                onion().or_else(|first| alsa().map_err(|second| anyhow::anyhow!("{first:#}; {second:#}")))
            }
            AudioBackend::Onion => onion(),
            AudioBackend::Alsa => alsa(),
            AudioBackend::None => Ok(Self::Silence(Instant::now())),
        }
    }

    fn play(&mut self, block: &Block) -> Result<()> {
        match self {
            Self::SoundServer(server) => server.play(block),
            Self::Alsa(device) => device.play(block),
            Self::Silence(due) => {
                // Do not catch up on time spent suspended.
                if due.elapsed() > Duration::from_millis(100) {
                    *due = Instant::now();
                }
                *due += Duration::from_secs(BLOCK_FRAMES as u64) / SAMPLE_RATE_HZ;
                thread::sleep(due.saturating_duration_since(Instant::now()));
                Ok(())
            }
        }
    }
}

/// A handle to the audio thread. Dropping it stops the thread.
pub struct AudioThread {
    commands: Option<SyncSender<AudioCommand>>,
    thread: JoinHandle<()>,
    has_failed: Arc<AtomicBool>,
}

impl AudioThread {
    /// Spawns the audio thread, which also writes a WAV file to `recording` if one is given. The output is opened on
    /// that thread, because opening it can take a second.
    pub fn start(backend: AudioBackend, recording: Option<&Path>) -> Result<Self> {
        let format =
            WavSpec { channels: 2, sample_rate: SAMPLE_RATE_HZ, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let create = |path: &Path| {
            WavWriter::create(path, format).with_context(|| format!("cannot record to {}", path.display()))
        };
        let recording = recording.map(create).transpose()?;
        let (commands, receiver) = mpsc::sync_channel(COMMAND_QUEUE_CAPACITY);
        let has_failed = Arc::<AtomicBool>::default();
        let failure = has_failed.clone();
        let thread = thread::Builder::new()
            .name("sound".into())
            .spawn(move || run_mixer(backend, &receiver, recording, &failure))?;
        Ok(Self { commands: Some(commands), thread, has_failed })
    }

    /// Returns whether the output has failed since the last call.
    pub fn take_failure(&self) -> bool {
        self.has_failed.swap(false, Ordering::Relaxed)
    }

    pub fn send(&self, command: AudioCommand) {
        // Drop the command if the queue is full: a late sound is worse than none.
        let _ = self.commands.as_ref().map(|commands| commands.try_send(command));
    }
}

impl Drop for AudioThread {
    fn drop(&mut self) {
        self.commands = None;
        let since = Instant::now();
        while !self.thread.is_finished() && since.elapsed() < SHUTDOWN_TIMEOUT {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Applies commands and mixes blocks until the channel closes, or until there is neither a device nor a recording.
fn run_mixer(
    backend: AudioBackend,
    commands: &Receiver<AudioCommand>,
    mut recording: Option<WavWriter<BufWriter<File>>>,
    has_failed: &AtomicBool,
) {
    let fall_back_to_silence = |error: anyhow::Error| {
        tracing::warn!("no sound device works, so the game will be silent ({error:#})");
        has_failed.store(true, Ordering::Relaxed);
        AudioOutput::Silence(Instant::now())
    };
    let mut output = AudioOutput::open(backend).unwrap_or_else(fall_back_to_silence);
    tracing::info!("sound output: {}", <&str>::from(&output));
    let mut mixer = Mixer::default();
    let mut blocks_until_read_ahead = 0;
    let mut block = [[0; 2]; BLOCK_FRAMES];
    while recording.is_some() || !matches!(output, AudioOutput::Silence(_)) {
        match commands.try_recv() {
            Ok(command) => {
                if let AudioCommand::Music(_) = command {
                    blocks_until_read_ahead = 0;
                }
                mixer.apply(command);
            }
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => {
                if blocks_until_read_ahead == 0 {
                    read_music_ahead(&mixer);
                    blocks_until_read_ahead = BLOCKS_PER_SECOND;
                }
                blocks_until_read_ahead -= 1;
                mixer.mix(&mut block);
                let recorded = recording
                    .as_mut()
                    .map(|wav| block.as_flattened().iter().try_for_each(|&sample| wav.write_sample(sample)));
                if let Some(Err(error)) = recorded {
                    tracing::warn!("the recording has stopped: {error}");
                    recording = None;
                }
                if let Err(error) = output.play(&block) {
                    output = fall_back_to_silence(error);
                }
            }
        }
    }
}
