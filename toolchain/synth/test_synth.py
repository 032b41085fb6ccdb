"""Tests the synthesiser's command line on small recipes in a temporary folder."""

import contextlib
import io
import tempfile
import unittest
import wave
from pathlib import Path

import numpy as np

from . import wav
from .__main__ import main
from .samples import RATE, Samples

BEEP = 'loudness = -20\nlayers = [{ wave = "sine", pitch = 880, decay = 0.1 }]'
TUNE = """
loudness = -20
tempo = 120
steps_per_beat = 1
steps_per_bar = 2
form = ["a"]
chords = { Am = "A4 C5 E5" }
tracks = { lead = { instrument = "pipe", reverb = 0.3 } }
section.a = { chords = "Am | Am", lead = "1 3 | B4:2" }
"""


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.assets = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.tune = self.assets / "music/tune.wav"
        self.put("instruments", 'pipe = [{ wave = "triangle", attack = 0.02, release = 0.3 }]')
        self.put("sounds/beep", BEEP)
        self.put("music/tune", TUNE)
        self.assertEqual(self.command()[0], 0)

    def put(self, name: str, text: str) -> None:
        path = self.assets / "audio" / f"{name}.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def command(self, *arguments: str) -> tuple[int, str]:
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            return main(["--assets", str(self.assets), *arguments]), output.getvalue()

    def samples(self) -> Samples:
        sound = wav.decode(self.tune.read_bytes())
        assert sound is not None
        return sound

    def assert_problem(self, cause: str) -> str:
        status, output = self.command("--check")
        self.assertEqual(status, 1)
        self.assertIn(cause, output)
        return output

    def test_writes_a_plain_wav_of_the_score_in_tune(self) -> None:
        with wave.open(str(self.tune)) as file:
            self.assertEqual(file.getparams()[:4], (1, 2, RATE, 2 * RATE))
        self.assertEqual(self.tune.stat().st_size, 44 + 4 * RATE)
        self.assertEqual(np.abs(np.fft.rfft(self.samples()[RATE:])).argmax(), 494)

    def test_rounding_passes_and_is_not_rewritten(self) -> None:
        self.tune.write_bytes(wav.encode(self.samples() + 1 / wav.FULL_SCALE))
        self.assertEqual(self.command("--check")[0], 0)
        self.assertEqual(self.command(), (0, ""))

    def test_missing_and_orphaned_files(self) -> None:
        self.tune.rename(self.tune.with_stem("other"))
        self.assert_problem("tune.wav: is missing")
        self.assert_problem("other.wav: has no recipe")

    def test_stale_file(self) -> None:
        self.put("sounds/beep", BEEP.replace("880", "881"))
        self.assert_problem("beep.wav: differs")

    def test_a_packs_sound_is_rendered_into_the_pack(self) -> None:
        self.put("packs/mini/sounds/beep", BEEP.replace("880", "440"))
        self.assertEqual(self.command("beep"), (0, f"wrote {self.assets / 'packs/mini/sounds/beep.wav'}\n"))
        self.assertEqual(self.command("--check", "beep"), (0, "2 WAV files match their recipes\n"))
        self.assertIn("packs/mini/sounds/beep ", self.command("--report", "beep")[1])

    def test_a_packs_missing_stale_and_orphaned_files(self) -> None:
        self.put("packs/mini/sounds/beep", BEEP)
        self.assert_problem("mini/sounds/beep.wav: is missing")
        self.command()
        self.put("packs/mini/sounds/beep", BEEP.replace("880", "881"))
        self.assert_problem("mini/sounds/beep.wav: differs")
        (self.assets / "audio/packs/mini/sounds/beep.toml").unlink()
        self.assert_problem("mini/sounds/beep.wav: has no recipe")

    def test_truncated_file(self) -> None:
        self.tune.write_bytes(self.tune.read_bytes()[:100])
        self.assert_problem("44-byte header")

    def test_clipping(self) -> None:
        self.tune.write_bytes(wav.encode(self.samples() * 20))
        self.assert_problem("clips")

    def test_loop_click(self) -> None:
        self.tune.write_bytes(wav.encode(self.samples()[:-1234]))
        self.assert_problem("clicks at its loop point")

    def test_a_mistake_gets_one_line(self) -> None:
        for recipe, cause in [
            (BEEP.replace("sine", "sin"), "unknown wave 'sin'; did you mean 'sine'?"),
            (BEEP.replace("0.1", "0.1, atack = 1"), "unknown key 'atack'; did you mean 'attack'?"),
            (BEEP.replace("880", '"high"'), "'pitch' must be a number"),
            (BEEP.replace("]", ""), "Unclosed array"),
            (BEEP.replace("880", "9000, ratio = 4"), "renders to silence"),
            (TUNE.replace("B4:2", "B4:3"), "lead: bar 2: has 3 steps, not 2"),
            (TUNE.replace("B4", "H4"), "'H4' is not a note"),
            (TUNE.replace("1 3", "1 4"), "no note 4 in a chord of 3"),
            (TUNE.replace("| Am", "| Em"), "unknown chord 'Em'"),
            (TUNE.replace('["a"]', '["b"]'), "unknown section 'b'"),
        ]:
            with self.subTest(cause):
                self.put("sounds/beep", recipe)
                output = self.assert_problem(cause)
                self.assertIn("beep.toml: ", output)
                self.assertEqual(output.count("\n"), 1)
