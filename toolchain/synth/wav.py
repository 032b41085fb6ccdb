"""Encodes and decodes the only WAV layout that the game reads: a 44-byte header, then 16-bit mono PCM."""

import struct

import numpy as np

from .samples import RATE, Samples

FULL_SCALE = 32767
HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")


def _header(size: int) -> bytes:
    return HEADER.pack(b"RIFF", 36 + size, b"WAVE", b"fmt ", 16, 1, 1, RATE, 2 * RATE, 2, 16, b"data", size)


def encode(sound: Samples) -> bytes:
    data = np.round(np.clip(sound, -1, 1) * FULL_SCALE).astype("<i2").tobytes()
    return _header(len(data)) + data


def decode(file: bytes) -> Samples | None:
    """Returns the samples, or None if the file is empty or has any other layout."""
    data = file[HEADER.size :]
    if not data or len(data) % 2 or file[: HEADER.size] != _header(len(data)):
        return None
    return np.frombuffer(data, dtype="<i2").astype(np.float64) / FULL_SCALE
