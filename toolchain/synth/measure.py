"""Measurements of a sound. Levels are in dB relative to full scale."""

import numpy as np

from .samples import RATE, Samples, decibels, sample_count

SPEAKER_HZ = (300, 6000)
# Roughly the ear's integration time for short sounds.
LOUDNESS_WINDOW_SECONDS = 0.1
PREDICTOR_ORDER = 12
CLICK_RATIO = 2.0


def peak(sound: Samples) -> float:
    return decibels(float(np.abs(sound).max()))


def loudness(sound: Samples, *, loops: bool) -> float:
    """Returns the RMS level of a whole loop, or of an effect's loudest window."""
    return decibels(float(np.sqrt(np.mean(sound**2) if loops else _windowed_power(sound).max())))


def playing_level(sound: Samples) -> float:
    """Returns a track's RMS level while it plays, ignoring rests and tails."""
    power = _windowed_power(sound)
    return decibels(float(np.sqrt(power[power >= power.max() / 30].mean())))


def speaker_share(sound: Samples) -> float:
    """Returns the share of the energy that lies in the speaker's frequency range."""
    power = np.abs(np.fft.rfft(sound)) ** 2
    hz = np.fft.rfftfreq(sound.size, 1 / RATE)
    return float(power[(hz >= SPEAKER_HZ[0]) & (hz <= SPEAKER_HZ[1])].sum() / max(power.sum(), 1e-18))


def clicks_at_loop(sound: Samples) -> bool:
    """Returns whether the loop point clicks: its linear prediction error far exceeds that of nearby samples.

    The size of the step alone is no test, because bright music has large steps everywhere.
    """
    radius = min(sample_count(0.02), sound.size)
    if radius <= 4 * PREDICTOR_ORDER:
        return False
    joined = np.concatenate([sound[-radius:], sound[:radius]])
    rows = np.lib.stride_tricks.sliding_window_view(joined, PREDICTOR_ORDER + 1)
    across = np.zeros(len(rows), dtype=bool)
    across[radius - PREDICTOR_ORDER : radius] = True
    weights = np.linalg.lstsq(rows[~across, :-1], rows[~across, -1], rcond=None)[0]
    residual = np.abs(rows[:, -1] - rows[:, :-1] @ weights)
    return bool(residual[across].max() > CLICK_RATIO * max(residual[~across].max(), 1e-4))


def _windowed_power(sound: Samples) -> Samples:
    width = sample_count(LOUDNESS_WINDOW_SECONDS)
    energy = np.cumsum(np.pad(sound**2, width))
    return (energy[width:] - energy[:-width]) / width
