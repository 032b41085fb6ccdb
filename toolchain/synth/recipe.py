"""Reads a recipe file: timed layers, a score, or both, and a target loudness."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from .instruments import Instrument
from .layer import MAX_SECONDS, Layer, read_layer
from .score import Score, read_score
from .table import Table


@dataclass(frozen=True)
class LayerEvent:
    """One playback of a layer: its start in seconds, shift in semitones and gain in dB."""

    layer: Layer
    at: float
    shift: float
    gain: float


@dataclass(frozen=True)
class Recipe:
    path: Path
    loops: bool
    loudness: float
    length: float | None
    room: float
    reverb: float
    events: tuple[LayerEvent, ...]
    score: Score | None


def read_recipe(path: Path, instruments: Mapping[str, Instrument], *, loops: bool) -> Recipe:
    file = Table.load(path)
    recipe = Recipe(
        path=path,
        loops=loops,
        loudness=file.number("loudness", -60, -6),
        length=file.optional("length", 0.1, MAX_SECONDS),
        room=file.number("room", 0.1, 8, 0.5),
        reverb=file.number("reverb", 0, 2, 0),
        events=tuple(event for table in file.tables("layers") for event in _read_events(table)),
        score=read_score(file, instruments) if file.has("tempo") or file.has("tracks") else None,
    )
    file.finish()
    if not recipe.events and not recipe.score:
        raise file.error("there is nothing to play: add 'layers' or a score")
    if loops and (recipe.length is None) == (recipe.score is None):
        raise file.error("music takes its length from either a score or 'length'")
    return recipe


def _read_events(table: Table) -> list[LayerEvent]:
    layer = read_layer(table, in_instrument=False)
    starts = table.numbers("at", 0, MAX_SECONDS) or (0,)
    repeat = table.integer("repeat", 1, 500, 1)
    every = table.number("every", 0.001, MAX_SECONDS) if repeat > 1 else 0
    shifts = table.numbers("shift", -48, 48) or (0,)
    fade = table.number("fade", -30, 6, 0)
    table.finish()
    times = sorted(start + n * every for start in starts for n in range(repeat))
    return [LayerEvent(layer, at, shifts[n % len(shifts)], fade * n) for n, at in enumerate(times)]
