"""Parses the notation of a score's parts: `A4:2 D5:3 E5 F5:2 | 1 2+3 r x!`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

Chord = tuple[int, ...]

SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
ACCIDENTALS = {"": 0, "#": 1, "b": -1}
ACCENTS = {"": 1.0, "!": 1.35, "?": 0.55}
DRUM_KEY = 69
TOKEN = re.compile(r"([^:!?]+)(?::([1-9][0-9]*))?([!?]?)")
NOTE = re.compile(r"([A-G])([#b]?)([1-7])")


class NotationError(Exception):
    """An error in a part. The score's reader adds the file and the section to the message."""


@dataclass(frozen=True)
class Note:
    step: int
    steps: int
    key: int
    velocity: float


def read_key(name: str) -> int:
    """Returns the MIDI number of a note such as `F#4`."""
    match = NOTE.fullmatch(name)
    if not match:
        raise NotationError(f"'{name}' is not a note such as C4, F#5 or Bb3")
    return 12 * (int(match[3]) + 1) + SEMITONES[match[1]] + ACCIDENTALS[match[2]]


def read_part(text: str, bar_steps: int, harmony: Sequence[Sequence[Chord]]) -> list[Note]:
    """Parses a part, repeating its bars over `harmony`, which holds the chords of each bar of the section."""
    bars = text.split("|")
    if len(harmony) % len(bars):
        raise NotationError(f"{len(bars)} bars do not divide the section's {len(harmony)}")
    notes: list[Note] = []
    for index, chords in enumerate(harmony):
        try:
            bar = _read_bar(bars[index % len(bars)], bar_steps, chords)
        except NotationError as error:
            raise NotationError(f"bar {index % len(bars) + 1}: {error}") from error
        notes += (replace(note, step=note.step + index * bar_steps) for note in bar)
    return notes


def _read_bar(text: str, bar_steps: int, chords: Sequence[Chord]) -> list[Note]:
    notes: list[Note] = []
    step = 0
    for token in text.split():
        match = TOKEN.fullmatch(token)
        if not match:
            raise NotationError(f"'{token}' is not written like C5, C5:2 or C5:2!")
        steps = int(match[2] or 1)
        chord = chords[step * len(chords) // bar_steps % len(chords)]
        if match[1] != "r":
            notes += (Note(step, steps, _key(name, chord), ACCENTS[match[3]]) for name in match[1].split("+"))
        step += steps
    if step != bar_steps:
        raise NotationError(f"has {step} steps, not {bar_steps}")
    return notes


def _key(name: str, chord: Chord) -> int:
    if name == "x":
        return DRUM_KEY
    if not name.isdecimal():
        return read_key(name)
    if not 1 <= int(name) <= len(chord):
        raise NotationError(f"there is no note {name} in a chord of {len(chord)}")
    return chord[int(name) - 1]
