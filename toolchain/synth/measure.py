"""Measurements of a sound. Levels are in dB relative to full scale."""

import numpy as np

from .samples import RATE, Samples, count, decibels

SPEAKER_HZ = (300, 6000)
# About the time over which the ear sums a short sound.
MOMENT_SECONDS = 0.1
PREDICTOR_ORDER = 12
CLICK_RATIO = 2.0


def peak(sound: Samples) -> float:
    return decibels(float(np.abs(sound).max()))


def loudness(sound: Samples, *, loops: bool) -> float:
    """The RMS of all of a loop, or of an effect's loudest moment."""
    return decibels(float(np.sqrt(np.mean(sound**2) if loops else _moments(sound).max())))


def playing_level(sound: Samples) -> float:
    """The RMS of a track while it plays, so that rests and tails do not make it count as quiet."""
    power = _moments(sound)
    return decibels(float(np.sqrt(power[power >= power.max() / 30].mean())))


def speaker_share(sound: Samples) -> float:
    """The share of the energy that the speaker can play."""
    power = np.abs(np.fft.rfft(sound)) ** 2
    hz = np.fft.rfftfreq(sound.size, 1 / RATE)
    return float(power[(hz >= SPEAKER_HZ[0]) & (hz <= SPEAKER_HZ[1])].sum() / max(power.sum(), 1e-18))


def clicks_at_loop(sound: Samples) -> bool:
    """Whether the samples at the loop point are much harder to predict than any near them.

    The size of the step alone would not do: bright music takes large steps everywhere.
    """
    reach = min(count(0.02), sound.size)
    if reach <= 4 * PREDICTOR_ORDER:
        return False
    joined = np.concatenate([sound[-reach:], sound[:reach]])
    rows = np.lib.stride_tricks.sliding_window_view(joined, PREDICTOR_ORDER + 1)
    across = np.zeros(len(rows), dtype=bool)
    across[reach - PREDICTOR_ORDER : reach] = True
    weights = np.linalg.lstsq(rows[~across, :-1], rows[~across, -1], rcond=None)[0]
    surprise = np.abs(rows[:, -1] - rows[:, :-1] @ weights)
    return bool(surprise[across].max() > CLICK_RATIO * max(surprise[~across].max(), 1e-4))


def _moments(sound: Samples) -> Samples:
    width = count(MOMENT_SECONDS)
    energy = np.cumsum(np.pad(sound**2, width))
    return (energy[width:] - energy[:-width]) / width
