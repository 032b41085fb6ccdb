"""The instruments that every score shares."""

from pathlib import Path

import numpy as np

from .layer import Layer, read_layer, render_layer
from .samples import Samples, add_at
from .table import Table

Instrument = tuple[Layer, ...]


def read_instruments(path: Path) -> dict[str, Instrument]:
    file = Table.load(path)
    return {name: tuple(_read(table) for table in file.tables(name)) for name in file.names()}


def _read(table: Table) -> Layer:
    layer = read_layer(table, in_instrument=True)
    table.finish()
    return layer


def render_note(instrument: Instrument, key: int, held: float) -> Samples:
    """Renders one note. `key` is a MIDI note number, and `held` is in seconds."""
    hz = 440 * 2 ** ((key - 69) / 12)
    sounds = [render_layer(layer, f"{key}/{n}", hz=hz, held=held) for n, layer in enumerate(instrument)]
    mix = np.zeros(max(sound.size for sound in sounds))
    for sound in sounds:
        add_at(mix, 0, sound)
    return mix
