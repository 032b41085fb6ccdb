"""Reads and renders scores: tracks play the parts of each section, in the order that `form` gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from .instruments import Instrument, render_note
from .measure import playing_level
from .notation import Chord, NotationError, Note, read_key, read_part
from .samples import Samples, add_at, amplitude, noise, sample_count
from .table import Table, suggest

# Tracks are normalised to this level, which makes them comparable with layers, whose peaks are 1.
TRACK_DB = -12.0
VELOCITY_JITTER = 0.08


@dataclass(frozen=True)
class Track:
    name: str
    instrument: Instrument
    gain: float
    reverb: float
    transpose: int
    gate: float
    notes: list[Note] = field(default_factory=list)


@dataclass(frozen=True)
class Score:
    step_seconds: float
    steps: int
    tracks: tuple[Track, ...]

    @property
    def seconds(self) -> float:
        return self.steps * self.step_seconds

    @property
    def longest_note_seconds(self) -> float:
        """The longest that any note can sound, in seconds."""
        return max(
            (layer.length or note.steps * self.step_seconds * track.gate) + layer.release
            for track in self.tracks
            for layer in track.instrument
            for note in track.notes
        )


def read_score(file: Table, instruments: Mapping[str, Instrument]) -> Score:
    step_seconds = 60 / file.number("tempo", 30, 400) / file.integer("steps_per_beat", 1, 12)
    bar_steps = file.integer("steps_per_bar", 1, 64)
    chords = _read_chords(file.table("chords"))
    listed, sections = file.table("tracks"), file.table("section")
    tracks = tuple(_read_track(name, listed.table(name), instruments) for name in listed.names())
    form = file.texts("form")
    steps = 0
    for name in form:
        if not sections.has(name):
            raise file.error(f"'form' names the unknown section '{name}'; {suggest(name, sections.names())}")
        steps += _place_section(sections.table(name), steps, bar_steps, chords, tracks)
    for name in sections.names():
        if name not in form:
            raise file.error(f"section '{name}' is not in 'form'")
    for track in tracks:
        if not track.notes:
            raise file.error(f"track '{track.name}' has no notes")
    return Score(step_seconds, steps, tracks)


def _read_chords(table: Table) -> dict[str, Chord]:
    chords = {}
    for name in table.names():
        try:
            chords[name] = tuple(read_key(note) for note in table.text(name).split())
        except NotationError as error:
            raise table.error(f"{name}: {error}") from error
    return chords


def _read_track(name: str, table: Table, instruments: Mapping[str, Instrument]) -> Track:
    track = Track(
        name=name,
        instrument=instruments[table.choice("instrument", instruments)],
        gain=table.number("gain", -60, 20, 0),
        reverb=table.number("reverb", 0, 2, 0),
        transpose=table.integer("transpose", -36, 36, 0),
        gate=table.number("gate", 0.1, 8, 0.95),
    )
    table.finish()
    return track


def _place_section(
    section: Table, start: int, bar_steps: int, chords: Mapping[str, Chord], tracks: tuple[Track, ...]
) -> int:
    """Adds the section's notes to the tracks, and returns its length in steps."""
    bars = [bar.split() for bar in section.text("chords").split("|")]
    for number, bar in enumerate(bars, 1):
        if not bar:
            raise section.error(f"chords: bar {number} is empty")
        for name in bar:
            if name not in chords:
                raise section.error(f"chords: bar {number}: unknown chord '{name}'; {suggest(name, chords)}")
    harmony = [[chords[name] for name in bar] for bar in bars]
    for track in tracks:
        if section.has(track.name):
            try:
                notes = read_part(section.text(track.name), bar_steps, harmony)
            except NotationError as error:
                raise section.error(f"{track.name}: {error}") from error
            track.notes.extend(replace(note, step=note.step + start) for note in notes)
    section.finish()
    return len(bars) * bar_steps


def render_track(track: Track, step_seconds: float, size: int) -> Samples:
    mix = np.zeros(size)
    rendered: dict[tuple[int, int], Samples] = {}
    # Vary each note's velocity slightly, because identical notes sound mechanical.
    jitters = 1 + VELOCITY_JITTER * noise(track.name, len(track.notes))
    for note, jitter in zip(track.notes, jitters, strict=True):
        if (note.key, note.steps) not in rendered:
            held = note.steps * step_seconds * track.gate
            rendered[note.key, note.steps] = render_note(track.instrument, note.key + track.transpose, held)
        add_at(
            mix,
            sample_count(note.step * step_seconds),
            rendered[note.key, note.steps] * note.velocity * jitter,
        )
    # Normalising to the measured level keeps a score balanced when an instrument changes.
    return mix * amplitude(TRACK_DB + track.gain - playing_level(mix))
