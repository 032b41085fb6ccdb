"""Oscillators and noise sources. Pitched ones are sums of sines, which avoids aliasing at this low rate."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .samples import RATE, Samples, decay_curve, noise, sample_times

MAX_HZ = 9000.0
OVERSAMPLING = 4


@dataclass(frozen=True)
class Tone:
    """The parameters passed to an oscillator or noise source."""

    hz: Samples
    seed: str
    width: float
    damping: float
    partials: tuple[float, ...]
    levels: tuple[float, ...]
    fm: tuple[float, float]


def _phase(hz: Samples) -> Samples:
    return 2 * np.pi * (np.cumsum(hz) - float(hz[0])) / RATE


def _sum(tone: Tone, partials: Iterable[tuple[float, float]], damping: float) -> Samples:
    phase, time = _phase(tone.hz), sample_times(tone.hz.size)
    total = np.zeros(phase.size)
    for ratio, level in partials:
        # Fade out a partial as it nears MAX_HZ. Dropping it abruptly would click during a glide.
        weight = level * np.clip((MAX_HZ - ratio * tone.hz) / 1000, 0, 1)
        if damping:
            weight *= np.exp(-damping * max(ratio - 1, 0) * time)
        total += weight * np.sin(ratio * phase)
    return total


def _harmonics(tone: Tone, level: Callable[[int], float], stride: int = 1) -> Samples:
    numbers = range(1, int(MAX_HZ / tone.hz.min()) + 1, stride)
    return _sum(tone, ((n, level(n)) for n in numbers), tone.damping)


def _sine(tone: Tone) -> Samples:
    return _sum(tone, [(1, 1)], 0)


def _triangle(tone: Tone) -> Samples:
    return _harmonics(tone, lambda n: (1 if n % 4 == 1 else -1) / n**2, stride=2)


def _saw(tone: Tone) -> Samples:
    return _harmonics(tone, lambda n: 1 / n)


def _pulse(tone: Tone) -> Samples:
    return _harmonics(tone, lambda n: float(np.sin(np.pi * n * tone.width)) / n)


def _pluck(tone: Tone) -> Samples:
    """A string's modes, plucked at `width` of its length. Unlike a delay line, this is always in tune."""
    return _harmonics(tone, lambda n: float(np.sin(np.pi * n * tone.width) / n**1.4))


def _partials(tone: Tone) -> Samples:
    return _sum(tone, zip(tone.partials, tone.levels, strict=True), tone.damping)


def _fm(tone: Tone) -> Samples:
    """Two-operator FM. Its sidebands are unbounded, so it is oversampled and then downsampled."""
    ratio, index = tone.fm
    phase = _phase(np.repeat(tone.hz, OVERSAMPLING)) / OVERSAMPLING
    depth = index * np.exp(-tone.damping * sample_times(phase.size) / OVERSAMPLING)
    spectrum = np.fft.rfft(np.sin(phase + depth * np.sin(ratio * phase)))
    return np.fft.irfft(spectrum[: tone.hz.size // 2 + 1], tone.hz.size) / OVERSAMPLING


def _noise(tone: Tone) -> Samples:
    return noise(tone.seed, tone.hz.size)


def _crackle(tone: Tone) -> Samples:
    """Random clicks, `hz` per second on average, a few of them much louder than the rest."""
    size = tone.hz.size
    snaps = np.abs(noise(tone.seed, size)) < tone.hz / RATE
    snaps[0] = True
    strength = 0.15 + noise(tone.seed + "strength", size) ** 4
    levels = np.convolve(snaps * strength, decay_curve(sample_times(200), 0.008))[:size]
    return np.asarray(levels * noise(tone.seed + "grain", size), dtype=np.float64)


WAVES: dict[str, Callable[[Tone], Samples]] = {
    "sine": _sine,
    "triangle": _triangle,
    "saw": _saw,
    "pulse": _pulse,
    "pluck": _pluck,
    "partials": _partials,
    "fm": _fm,
    "noise": _noise,
    "crackle": _crackle,
}
