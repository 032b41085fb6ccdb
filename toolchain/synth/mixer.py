"""Renders a recipe to samples: mixing, reverb, band limiting, loudness normalisation and a limiter."""

import numpy as np

from .filters import band_limit, reverb
from .layer import render_layer
from .measure import loudness, peak
from .recipe import Recipe
from .samples import Samples, add_at, amplitude, sample_count
from .score import render_track
from .table import RecipeError

CEILING_DB = -3.1
# The speaker cannot play lower frequencies, which would only waste headroom and rattle it.
LOW_HZ = 220.0
HIGH_HZ = 6500.0
LIMITER_SECONDS = 0.004
SILENCE_DB = -42.0


def render(recipe: Recipe) -> Samples:
    """Renders a recipe. Every stage wraps around, so music loops seamlessly; effects are padded instead."""
    events = [
        (
            sample_count(s.at),
            render_layer(s.layer, f"{recipe.path.stem}/{n}", shift=s.shift) * amplitude(s.gain),
        )
        for n, s in enumerate(recipe.events)
    ]
    size = _size(recipe, max((start + sound.size for start, sound in events), default=0))
    dry = np.zeros(size)
    for start, sound in events:
        add_at(dry, start, sound)
    send = dry * recipe.reverb
    if recipe.score:
        for track in recipe.score.tracks:
            sound = render_track(track, recipe.score.step_seconds, size)
            dry += sound
            send += sound * track.reverb
    mix = band_limit(dry + reverb(send, recipe.room), LOW_HZ, HIGH_HZ)
    if peak(mix) < -120:
        raise RecipeError(f"{recipe.path}: renders to silence")
    if not recipe.loops:
        mix = _trim(mix, recipe.length)
    # Limiting reduces loudness, so normalise and limit a few times to converge on the target.
    for _ in range(3):
        mix = _limit(mix * amplitude(recipe.loudness - loudness(mix, loops=recipe.loops)))
    return mix


def _size(recipe: Recipe, events_end: int) -> int:
    score_seconds = recipe.score.seconds if recipe.score else 0
    if recipe.loops:
        return sample_count(recipe.length or score_seconds)
    longest_note_seconds = recipe.score.longest_note_seconds if recipe.score else 0
    dry_end = max(events_end, sample_count(score_seconds + longest_note_seconds))
    return dry_end + sample_count(1.3 * recipe.room + 0.1)


def _trim(sound: Samples, length: float | None) -> Samples:
    """Cuts an effect where it becomes inaudible, or at `length`, and fades it out to avoid a click."""
    audible = np.flatnonzero(np.abs(sound) > amplitude(peak(sound) + SILENCE_DB))
    sound = sound[: sample_count(length) if length else audible[-1] + sample_count(0.005)].copy()
    fade = max(sound.size // 8, 2)
    sound[-fade:] *= np.linspace(1, 0, fade)
    return sound


def _limit(sound: Samples) -> Samples:
    """Limits peaks. The gain is a moving mean of moving minima, so it never exceeds what a peak allows."""
    needed = amplitude(CEILING_DB) / np.maximum(np.abs(sound), amplitude(CEILING_DB))
    if needed.min() == 1:
        return sound
    radius = sample_count(LIMITER_SECONDS)
    width = 2 * radius + 1
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(needed, 2 * radius, mode="wrap"), width)
    gain = np.convolve(windows.min(axis=1), np.full(width, 1 / width), mode="valid")
    return np.asarray(sound * gain, dtype=np.float64)
