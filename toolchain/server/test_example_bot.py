"""Plays a run with the protocol crate's example bot, on a real server."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from toolchain.qemu.server import serve
from toolchain.qemu.short_content import short_content

BUILD = Path("target/debug")


class ExampleBotTest(unittest.TestCase):
    def test_it_plays_a_run_to_its_end(self) -> None:
        with (
            tempfile.TemporaryDirectory() as folder,
            serve(BUILD / "blackthorn-server", Path(folder), short_content()) as port,
        ):
            command = [f"{BUILD}/examples/bot", f"127.0.0.1:{port}"]
            played = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
        self.assertEqual((played.returncode, played.stderr), (0, ""))
        self.assertRegex(played.stdout, "^(Extracted|Died)")
