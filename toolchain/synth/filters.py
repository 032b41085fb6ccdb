"""Filters: a sweepable one for layers, and circular ones for whole mixes, which leave a loop seamless."""

import numpy as np

from .samples import RATE, Samples, decay_curve, noise, sample_count, sample_times

KINDS = ("highpass", "bandpass", "lowpass")


def sweep(sound: Samples, kind: str, cutoff: Samples, q: float) -> Samples:
    """A trapezoidal state-variable filter, chosen because it stays stable however fast it is swept."""
    slopes = np.tan(np.pi * cutoff / RATE)
    scales = 1 / (1 + slopes * (slopes + 1 / q))
    band_state = low_state = 0.0
    bands, lows = [], []
    for sample, slope, scale in zip(sound.tolist(), slopes.tolist(), scales.tolist(), strict=True):
        band = scale * (band_state + slope * (sample - low_state))
        low = low_state + slope * band
        band_state, low_state = 2 * band - band_state, 2 * low - low_state
        bands.append(band)
        lows.append(low)
    if kind == "lowpass":
        return np.array(lows)
    if kind == "bandpass":
        return np.array(bands)
    return np.asarray(sound - np.array(bands) / q - np.array(lows), dtype=np.float64)


def band_limit(sound: Samples, low_hz: float, high_hz: float) -> Samples:
    """Third-order Butterworth slopes on both sides. They are causal, so nothing rings before an attack."""
    s = 1j * np.maximum(np.fft.rfftfreq(sound.size, 1 / RATE), 1e-6)
    spectrum = np.fft.rfft(sound)
    for x in (low_hz / s, s / high_hz):
        spectrum /= (1 + x) * (1 + x + x * x)
    return np.fft.irfft(spectrum, sound.size)


def reverb(sound: Samples, seconds: float) -> Samples:
    """Returns the wet signal of a reverb that decays in `seconds`, about as loud as `sound`."""
    time = sample_times(sample_count(seconds * 1.3))
    white_noise = noise("room", time.size)
    # High frequencies decay faster, as in a stone room.
    room = band_limit(white_noise, 300, 1800) * decay_curve(time, seconds)
    room += 0.6 * band_limit(white_noise[::-1], 1800, 5000) * decay_curve(time, seconds / 2)
    # A short pre-delay keeps attacks clear.
    room *= np.clip((time - 0.015) / 0.02, 0, 1)
    response = np.fft.rfft(room, sound.size)
    response /= np.sqrt(np.mean(np.abs(response[: response.size // 4]) ** 2))
    return np.fft.irfft(np.fft.rfft(sound) * response, sound.size)
