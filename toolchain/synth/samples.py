"""The sample rate, the sample buffer, and the arithmetic that every stage shares."""

import math
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RATE = 22_050
Samples = NDArray[np.float64]


def sample_count(seconds: float) -> int:
    return round(seconds * RATE)


def sample_times(size: int) -> Samples:
    """Returns the time of each sample, in seconds."""
    return np.arange(size, dtype=np.float64) / RATE


def amplitude(db: float) -> float:
    return float(10 ** (db / 20))


def decibels(level: float) -> float:
    return float(20 * np.log10(max(level, 1e-9)))


def decay_curve(time: Samples, decay: float) -> Samples:
    """Returns an exponential envelope that drops by 40 dB in `decay` seconds."""
    return np.exp(-math.log(100) * time / decay)


def glide(points: Sequence[float], size: int) -> Samples:
    """Interpolates evenly spaced frequencies geometrically, so that the pitch changes linearly."""
    return np.exp(np.interp(np.linspace(0, len(points) - 1, size), np.arange(len(points)), np.log(points)))


def noise(seed: str, size: int) -> Samples:
    """Returns uniform noise in -1..1. It uses raw PCG64 bits, since only those are stable across numpy."""
    bits = np.random.PCG64(zlib.crc32(seed.encode())).random_raw(size)
    return np.asarray(bits, dtype=np.float64) / 2.0**63 - 1


def add_at(mix: Samples, start: int, sound: Samples) -> None:
    """Adds `sound` to `mix` at `start`, wrapping around at the end as a loop requires."""
    while sound.size:
        start %= mix.size
        space = min(mix.size - start, sound.size)
        mix[start : start + space] += sound[:space]
        start, sound = 0, sound[space:]
