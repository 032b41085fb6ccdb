//! Audio output through ALSA.

use alsa::pcm::{Access, Format, HwParams, PCM};
use alsa::{Direction, ValueOr};
use anyhow::Result;

use crate::audio::{Block, SAMPLE_RATE_HZ};

/// The buffer size, about 43 ms: short enough for low latency, and long enough to outlast a slow frame.
const BUFFER_FRAMES: i32 = 2048;

pub(crate) struct Alsa(PCM);

impl Alsa {
    pub fn open() -> Result<Self> {
        // Capture ALSA's error output. With no sound card it would print a page about its configuration.
        let _quiet_errors = alsa::Output::local_error_handler();
        let pcm = PCM::new("default", Direction::Playback, false)?;
        let hardware = HwParams::any(&pcm)?;
        hardware.set_access(Access::RWInterleaved)?;
        hardware.set_format(Format::s16())?;
        hardware.set_channels(2)?;
        hardware.set_rate(SAMPLE_RATE_HZ, ValueOr::Nearest)?;
        let buffer = hardware.set_buffer_size_near(BUFFER_FRAMES.into())?;
        hardware.set_period_size_near(buffer / 4, ValueOr::Nearest)?;
        pcm.hw_params(&hardware)?;
        drop(hardware);
        // Starting on a nearly full buffer keeps one underrun from causing the next.
        let software = pcm.sw_params_current()?;
        software.set_start_threshold(buffer * 3 / 4)?;
        pcm.sw_params(&software)?;
        drop(software);
        Ok(Self(pcm))
    }

    /// Writes one block, waiting until the buffer has room. Recovers from underruns.
    pub fn play(&mut self, block: &Block) -> Result<()> {
        let mut rest = &block[..];
        while !rest.is_empty() {
            match self.0.io_i16()?.writei(rest.as_flattened()) {
                Ok(frames) => rest = &rest[frames..],
                Err(underrun) => self.0.try_recover(underrun, true)?,
            }
        }
        Ok(())
    }
}
