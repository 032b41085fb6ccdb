"""A layer is one source, shaped by filters and an envelope. Effects and instruments are stacks of them."""

from dataclasses import dataclass

import numpy as np

from . import filters
from .samples import Samples, amplitude, decay_curve, glide, sample_count, sample_times
from .table import Table
from .waves import MAX_HZ, WAVES, Tone

MAX_SECONDS = 120.0
MIN_HZ = 20.0
CHORUS_SECONDS = 0.011


@dataclass(frozen=True)
class Layer:
    wave: str
    pitch: tuple[float, ...]
    ratio: tuple[float, ...]
    width: float
    damping: float
    partials: tuple[float, ...]
    levels: tuple[float, ...]
    fm: tuple[float, float]
    detune: float
    vibrato: tuple[float, float]
    tremolo: tuple[float, float]
    cutoffs: tuple[tuple[str, tuple[float, ...]], ...]
    q: float
    drive: float
    length: float | None
    attack: float
    decay: float | None
    sustain: float
    release: float
    gain: float


def read_layer(table: Table, *, in_instrument: bool) -> Layer:
    """Reads a layer. In an instrument, pitch and length are optional because the note supplies them."""
    layer = Layer(
        wave=table.choice("wave", WAVES),
        pitch=table.numbers("pitch", 1, MAX_HZ),
        ratio=table.numbers("ratio", 0.1, 32) or (1,),
        width=table.number("width", 0.02, 0.5, 0.5),
        damping=table.number("damping", 0, 200, 0),
        partials=table.numbers("partials", 0.1, 64),
        levels=table.numbers("levels", 0, 10),
        fm=table.pair("fm", 16, 12),
        detune=table.number("detune", 0, 200, 0),
        vibrato=table.pair("vibrato", 200, 12),
        tremolo=table.pair("tremolo", 200, 1),
        cutoffs=tuple((kind, table.numbers(kind, 20, 10_000)) for kind in filters.KINDS if table.has(kind)),
        q=table.number("q", 0.3, 30, 0.707),
        drive=table.number("drive", 0, 20, 0),
        length=table.optional("length", 0.001, MAX_SECONDS),
        attack=table.number("attack", 0.0005, MAX_SECONDS, 0.002),
        decay=table.optional("decay", 0.001, MAX_SECONDS),
        sustain=table.number("sustain", 0, 1, 0),
        release=table.number("release", 0.001, MAX_SECONDS, 0.02),
        gain=table.number("gain", -60, 20, 0),
    )
    if len(layer.partials) != len(layer.levels) or (layer.wave == "partials") != bool(layer.partials):
        raise table.error("the wave 'partials', and no other, takes 'partials' and as many 'levels'")
    if (layer.wave == "fm") != table.has("fm"):
        raise table.error("the wave 'fm', and no other, takes 'fm = [ratio, index]'")
    if not in_instrument and not layer.pitch and layer.wave != "noise":
        raise table.error("'pitch' is missing")
    if not in_instrument and layer.length is None and layer.decay is None:
        raise table.error("a layer needs a 'length' or a 'decay'")
    return layer


def render_layer(layer: Layer, seed: str, *, hz: float = 440, held: float = 0, shift: float = 0) -> Samples:
    """Renders `layer` for a note of `hz` that is `held` for some seconds, transposed by `shift` semitones."""
    held = layer.length or held or layer.attack + (layer.decay or 0)
    time = sample_times(sample_count(held + layer.release))
    pitch = glide(layer.pitch or (hz,), time.size) * glide(layer.ratio, time.size) * 2 ** (shift / 12)
    sound = _source(layer, pitch * _vibrato(layer, time), seed)
    if layer.drive:
        sound = np.tanh(layer.drive * _normalised(sound))
    for kind, cutoff in layer.cutoffs:
        sound = filters.sweep(sound, kind, glide(cutoff, time.size), layer.q)
    # Normalising last makes `gain` independent of the source's level and the filters' attenuation.
    return _normalised(sound * _envelope(layer, time, held)) * amplitude(layer.gain)


def _source(layer: Layer, pitch: Samples, seed: str) -> Samples:
    def play(cents: float) -> Samples:
        hz = pitch * 2 ** (cents / 1200)
        if layer.wave != "crackle":
            hz = np.maximum(hz, MIN_HZ)
        return WAVES[layer.wave](
            Tone(hz, seed, layer.width, layer.damping, layer.partials, layer.levels, layer.fm)
        )

    sound = play(0)
    if layer.detune:
        # The chorus voices are delayed, quieter and unevenly detuned, so the three never fully cancel.
        for voice, cents in enumerate((layer.detune, -0.7 * layer.detune), 1):
            delay = min(sample_count(CHORUS_SECONDS * voice), sound.size)
            sound[delay:] += 0.4 * play(cents)[: sound.size - delay]
    return sound


def _vibrato(layer: Layer, time: Samples) -> Samples:
    rate, semitones = layer.vibrato
    # The vibrato fades in over two cycles, like a musician's, so short notes have little.
    depth = semitones * np.minimum(time * rate / 2, 1)
    return np.exp2(depth * np.sin(2 * np.pi * rate * time) / 12)


def _envelope(layer: Layer, time: Samples, held: float) -> Samples:
    level = np.minimum(time / layer.attack, 1)
    if layer.decay is not None:
        level *= layer.sustain + (1 - layer.sustain) * decay_curve(
            np.maximum(time - layer.attack, 0), layer.decay
        )
    level *= np.clip(1 - (time - held) / layer.release, 0, 1) ** 2
    rate, depth = layer.tremolo
    return np.asarray(level * (1 - depth * np.sin(np.pi * rate * time) ** 2), dtype=np.float64)


def _normalised(sound: Samples) -> Samples:
    return sound / max(float(np.abs(sound).max()), 1e-9)
