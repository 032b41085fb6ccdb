//! Reads a pack's WAV files. Sounds are read with the pack, and a track only while it plays.

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use hound::{SampleFormat, WavReader, WavSpec};

use super::files::PackFiles;
use crate::audio::{Clip, MusicLoader};

/// The limit on one track, which is about three minutes.
const MAX_TRACK_BYTES: u64 = 8_000_000;
/// How much of a track is read to check its format. Editors put tags before the samples.
const HEADER_BYTES: u64 = 64_000;

pub(super) fn read_sound(files: &PackFiles, path: &str, size: u64) -> Result<Clip> {
    let samples = read_samples(files, path, size).with_context(|| path.to_owned())?;
    Ok(Clip::loaded(samples.len(), Arc::new(samples.into())))
}

/// Checks a track. The loader reads it on a thread of its own, so that a slow card never holds up a frame.
pub(super) fn open_music(files: &PackFiles, path: &str, size: u64) -> Result<MusicLoader> {
    ensure!(size <= MAX_TRACK_BYTES, "{path}: a track is at most 8 MB");
    let header = files.read_start(path, HEADER_BYTES).and_then(|bytes| open(bytes, size));
    let length = header.with_context(|| path.to_owned())?.len() as usize;
    let (files, path) = (files.clone(), path.to_owned());
    Ok(Box::new(move || {
        let samples = Arc::new(OnceLock::new());
        let (files, path, filled) = (files.clone(), path.clone(), samples.clone());
        std::thread::spawn(move || match read_samples(&files, &path, size) {
            Ok(read) => _ = filled.set(read),
            Err(error) => tracing::warn!("the pack's {path} is silent: {error:#}"),
        });
        Clip::loaded(length, samples)
    }))
}

fn read_samples(files: &PackFiles, path: &str, size: u64) -> Result<Box<[i16]>> {
    Ok(open(files.read(path, size)?, size)?.into_samples().collect::<Result<_, _>>()?)
}

/// Opens the start of a WAV file that is `size` bytes long, and checks its format.
fn open(bytes: Vec<u8>, size: u64) -> Result<WavReader<Cursor<Vec<u8>>>> {
    let reader = WavReader::new(Cursor::new(bytes)).context("it is not a WAV of PCM samples")?;
    let WavSpec { channels, sample_rate, bits_per_sample, sample_format } = reader.spec();
    ensure!(
        (channels, bits_per_sample, sample_rate, sample_format) == (1, 16, Clip::SAMPLE_RATE_HZ, SampleFormat::Int),
        "save it as 16-bit mono at 22050 Hz; it is {bits_per_sample}-bit, in {channels} channels at {sample_rate} Hz"
    );
    ensure!(reader.len() > 0, "it is empty");
    ensure!(2 * u64::from(reader.len()) < size, "it is cut short");
    Ok(reader)
}
