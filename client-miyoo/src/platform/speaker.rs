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
use super::paging::Pager;
use super::sound_server::{self, SoundServer};
use crate::audio::{BLOCK_FRAMES, Block, Mixer, Order, RATE};

const WAITING_ORDERS: usize = 256;
/// The longest wait for the audio thread on exit. The game must exit within a second even if the device hangs.
const PATIENCE_ON_EXIT: Duration = Duration::from_millis(300);

/// The audio backend, as chosen by `--audio`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Audio {
    Auto,
    Alsa,
    Onion,
    None,
}

enum Output {
    Onion(SoundServer),
    Alsa(Alsa),
    /// No device: blocks are discarded in real time. Holds the time at which the next block is due.
    Silence(Instant),
}

impl Output {
    fn open(wish: Audio) -> Result<Self> {
        let onion =
            || SoundServer::open(Path::new(sound_server::FOLDER)).map(Self::Onion).context("Onion's sound server");
        let alsa = || Alsa::open().map(Self::Alsa).context("ALSA");
        match wish {
            Audio::Auto => onion().or_else(|first| alsa().map_err(|second| anyhow::anyhow!("{first:#}; {second:#}"))),
            Audio::Onion => onion(),
            Audio::Alsa => alsa(),
            Audio::None => Ok(Self::Silence(Instant::now())),
        }
    }

    fn play(&mut self, block: &Block) -> Result<()> {
        match self {
            Self::Onion(server) => server.play(block),
            Self::Alsa(device) => device.play(block),
            Self::Silence(due) => {
                // Do not catch up on time spent suspended.
                if due.elapsed() > Duration::from_millis(100) {
                    *due = Instant::now();
                }
                *due += Duration::from_secs(BLOCK_FRAMES as u64) / RATE;
                thread::sleep(due.saturating_duration_since(Instant::now()));
                Ok(())
            }
        }
    }
}

/// A handle to the audio thread. Dropping it stops the thread.
pub struct Speaker {
    orders: Option<SyncSender<Order>>,
    thread: JoinHandle<()>,
    has_failed: Arc<AtomicBool>,
}

impl Speaker {
    /// Spawns the audio thread, which also writes a WAV file to `recording` if one is given. The output is opened on
    /// that thread, because opening it can take a second.
    pub fn start(wish: Audio, recording: Option<&Path>) -> Result<Self> {
        let format = WavSpec { channels: 2, sample_rate: RATE, bits_per_sample: 16, sample_format: SampleFormat::Int };
        let create = |path: &Path| {
            WavWriter::create(path, format).with_context(|| format!("cannot record to {}", path.display()))
        };
        let recording = recording.map(create).transpose()?;
        let (orders, inbox) = mpsc::sync_channel(WAITING_ORDERS);
        let has_failed = Arc::<AtomicBool>::default();
        let failure = has_failed.clone();
        let thread =
            thread::Builder::new().name("sound".into()).spawn(move || feed(wish, &inbox, recording, &failure))?;
        Ok(Self { orders: Some(orders), thread, has_failed })
    }

    /// Returns whether the output has failed since the last call.
    pub fn has_just_failed(&self) -> bool {
        self.has_failed.swap(false, Ordering::Relaxed)
    }

    pub fn send(&self, order: Order) {
        // Drop the command if the queue is full: a late sound is worse than none.
        let _ = self.orders.as_ref().map(|orders| orders.try_send(order));
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.orders = None;
        let since = Instant::now();
        while !self.thread.is_finished() && since.elapsed() < PATIENCE_ON_EXIT {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Applies commands and mixes blocks until the channel closes, or until there is neither a device nor a recording.
fn feed(
    wish: Audio,
    orders: &Receiver<Order>,
    mut recording: Option<WavWriter<BufWriter<File>>>,
    has_failed: &AtomicBool,
) {
    let give_up = |error: anyhow::Error| {
        tracing::warn!("no sound device works, so the game will be silent ({error:#})");
        has_failed.store(true, Ordering::Relaxed);
        Output::Silence(Instant::now())
    };
    let mut output = Output::open(wish).unwrap_or_else(give_up);
    let (mut mixer, mut pager, mut block) = (Mixer::default(), Pager::default(), [[0; 2]; BLOCK_FRAMES]);
    while recording.is_some() || !matches!(output, Output::Silence(_)) {
        match orders.try_recv() {
            Ok(order) => {
                if let Order::Music(wanted) = order {
                    pager.turn_to(wanted);
                }
                mixer.obey(order);
            }
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => {
                mixer.mix(&mut block);
                let recorded = recording
                    .as_mut()
                    .map(|wav| block.as_flattened().iter().try_for_each(|&sample| wav.write_sample(sample)));
                if let Some(Err(error)) = recorded {
                    tracing::warn!("the recording has stopped: {error}");
                    recording = None;
                }
                if let Err(error) = output.play(&block) {
                    output = give_up(error);
                }
            }
        }
    }
}
