"""Checks on the audio recorded from the guest's sound card."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from toolchain.qemu.failure import require

# Indexed by frame and channel (left, right). Samples are from -1 to 1.
Sound = NDArray[np.float64]

RATE = 48_000
HEADER_BYTES = 44
FRAME_BYTES = 4

SILENCE_RMS = 0.002  # RMS: -54 dB
# QEMU's sound card scales its input by 240/255.
FULL_SCALE = 0.99 * 240 / 255
MAX_CLIPPED_SHARE = 0.001

WINDOW_FRAMES = 8192  # 170 ms, which resolves 6 Hz
MIN_MUSIC_SECONDS = 2
MAX_FLATNESS = 0.2
MIN_PITCHES = 3


def frames_in(recording: Path) -> int:
    """Returns the number of frames recorded so far."""
    return max(0, recording.stat().st_size - HEADER_BYTES) // FRAME_BYTES


def load(recording: Path) -> Sound:
    # The header is skipped, not parsed: its sizes are zero for as long as QEMU is writing.
    samples = np.fromfile(recording, "<i2", count=2 * frames_in(recording), offset=HEADER_BYTES)
    return np.asarray(samples.reshape(-1, 2) / 32768, np.float64)


def check_level(sound: Sound) -> None:
    require(len(sound) > 0, "nothing was played")
    for side, samples in zip(("left", "right"), sound.T, strict=True):
        require(float(samples.std()) > SILENCE_RMS, f"the {side} channel is silent")
    clipped = float(np.mean(np.abs(sound) >= FULL_SCALE))
    require(clipped <= MAX_CLIPPED_SHARE, f"{clipped:.2%} of the samples are clipped")


def check_music(sound: Sound) -> int:
    """Checks that the sound is tonal (not noise) and changes pitch (not a hum). Returns the pitch count.

    Each window is analysed separately, because a slow guest underruns and leaves gaps.
    """
    mono = sound.mean(axis=1)
    windows = mono[: len(mono) // WINDOW_FRAMES * WINDOW_FRAMES].reshape(-1, WINDOW_FRAMES)
    windows = windows[windows.std(axis=1) > SILENCE_RMS]
    seconds = windows.size / RATE
    require(seconds >= MIN_MUSIC_SECONDS, f"only {seconds:.1f} s of the music can be heard")

    frequencies = np.fft.rfftfreq(WINDOW_FRAMES, 1 / RATE)
    band = (frequencies > 150) & (frequencies < 5000)
    power = np.abs(np.fft.rfft(windows * np.hanning(WINDOW_FRAMES))[:, band]) ** 2 + 1e-12

    # Spectral flatness is the geometric mean over the arithmetic: 0.56 for white noise, near 0 for notes.
    flatness = float(np.median(np.exp(np.log(power).mean(axis=1)) / power.mean(axis=1)))
    require(flatness <= MAX_FLATNESS, f"the music is noise: its spectral flatness is {flatness:.2f}")

    semitones = np.round(12 * np.log2(frequencies[band][power.argmax(axis=1)] / 440))
    # A pitch counts only if it lasts two windows, so that underrun clicks are not mistaken for notes.
    pitches = len(set(semitones[1:][semitones[1:] == semitones[:-1]]))
    require(pitches >= MIN_PITCHES, f"the music has no tune: it holds {pitches} pitch(es)")
    return pitches
