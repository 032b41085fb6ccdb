"""Checks a committed WAV file: its format, its match with the recipe, clipping and loop clicks."""

import numpy as np

from . import measure, wav
from .catalogue import Entry
from .samples import Samples

# Sines and FFTs differ in their last bits between processors, which can tip a sample's rounding.
TOLERANCE = 1.5 / wav.FULL_SCALE
RENDER_HINT = "run python3 -m toolchain.synth"


def stored(entry: Entry) -> Samples | None:
    return wav.decode(entry.wav.read_bytes()) if entry.wav.exists() else None


def matches(found: Samples | None, rendered: Samples) -> bool:
    if found is None or found.size != rendered.size:
        return False
    return bool(np.abs(found - rendered).max() <= TOLERANCE)


def problems(entry: Entry, rendered: Samples) -> list[str]:
    if not entry.wav.exists():
        return [f"is missing; {RENDER_HINT}"]
    found = stored(entry)
    if found is None:
        return [f"is not 16-bit mono 22,050 Hz PCM with a 44-byte header; {RENDER_HINT}"]
    causes = []
    if not matches(found, rendered):
        causes.append(f"differs from {entry.recipe.path}; {RENDER_HINT}")
    if np.abs(found).max() >= 1:
        causes.append("clips")
    if entry.recipe.loops and measure.clicks_at_loop(found):
        causes.append("clicks at its loop point")
    return causes
