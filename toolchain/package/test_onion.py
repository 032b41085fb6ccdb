"""Tests the zip's two launchers (Apps and Ports) with a fake game, in a folder that simulates the card."""

import os
import subprocess
import unittest
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain.package import onion

LOG = "Roms/PORTS/Games/Blackthorn/stderr.log"
# A fake of Onion's Ports launcher: it runs its third argument in the game's folder, and always succeeds.
PORTS_LAUNCHER = 'cd "$CARD/Roms/PORTS/Games/$2" && "$PWD/$3" $4\nexit 0'
ENTRIES = (onion.LAUNCHER, onion.SHORTCUT)


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class LaunchTest(unittest.TestCase):
    def install(self, game: str) -> None:
        self.card = Path(self.enterContext(TemporaryDirectory()))
        write_script(self.card / "game", game)
        onion.pack(self.card / "game", self.card / "game.zip")
        with zipfile.ZipFile(self.card / "game.zip") as archive:
            for entry in archive.infolist():
                Path(archive.extract(entry, self.card)).chmod(entry.external_attr >> 16 & 0o777)
        for script in (self.card / entry for entry in ENTRIES):
            script.write_text(script.read_text().replace("/mnt/SDCARD", str(self.card)))
        write_script(self.card / "Emu/PORTS/launch_standalone.sh", PORTS_LAUNCHER)
        write_script(self.card / "bin/infoPanel", 'printf "%s" "$4" >"$CARD/panel"')
        # The real `sync` would wait for every disk of the host.
        write_script(self.card / "bin/sync", "")

    def start(self, entry: str, *arguments: str) -> "subprocess.Popen[str]":
        environment = {
            "PATH": f"{self.card}/bin:{os.environ['PATH']}",
            "CARD": str(self.card),
            "LD_PRELOAD": "",
        }
        environment["TMPDIR"] = str(self.card)
        pipe = subprocess.PIPE
        command = [str(self.card / entry), *arguments]
        return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, text=True)

    def panel(self) -> str:
        """Returns the text that Onion's message box showed, on one line."""
        panel = self.card / "panel"
        text = panel.read_text() if panel.exists() else ""
        self.assertLess(len(text.encode()), 256)
        return " ".join(text.replace("\\n", " ").split())

    def test_a_failed_start_is_kept_on_the_card_and_shown(self) -> None:
        cause = "error while loading shared libraries: libasound.so.2"
        for entry in ENTRIES:
            with self.subTest(entry):
                self.install(f"echo '{cause} {'and so on ' * 40}' >&2; exit 127")
                self.start(entry).communicate()
                self.assertRegex(self.panel(), f"{cause}.*127.*stderr.log")
                self.assertRegex((self.card / LOG).read_text(), f"{cause}.*\n.*exit status 127")

    def test_a_crash_is_not_blamed_on_an_earlier_error(self) -> None:
        self.install("exit 139")
        (self.card / LOG).write_text("an old error\n")
        self.start(onion.LAUNCHER).communicate()
        self.assertRegex(self.panel(), "^It gave no reason. Exit status 139")

    def test_a_missing_game_is_reported(self) -> None:
        self.install("")
        (self.card / onion.GAME).unlink()
        self.start(onion.LAUNCHER).communicate()
        self.assertIn("Unzip it", self.panel())

    def test_a_clean_exit_shows_nothing_and_keeps_warnings_within_a_bound(self) -> None:
        for entry in ENTRIES:
            with self.subTest(entry):
                self.install('echo "a warning ${LD_PRELOAD-alone}" >&2')
                (self.card / LOG).write_text("x" * 100_000)
                self.start(entry).communicate()
                self.assertEqual((self.panel(), (self.card / LOG).read_text()), ("", "a warning alone\n"))

    def test_the_game_starts_though_its_log_cannot_be_written(self) -> None:
        self.install("echo started; echo 'no room' >&2; exit 1")
        (self.card / LOG).mkdir()
        self.assertEqual(self.start(onion.LAUNCHER).communicate()[0], "started\n")
        self.assertIn("no room", self.panel())

    def test_arguments_streams_and_the_exit_status_pass_through(self) -> None:
        self.install('read -r line; echo "$1|$2|$line"; echo oops >&2; exit 3')
        launcher = self.start(onion.LAUNCHER, "--name", "Old Tom")
        output, errors = launcher.communicate("until title\n")
        self.assertEqual((output, launcher.returncode), ("--name|Old Tom|until title\n", 3))
        self.assertIn("oops", errors)

    def test_a_signal_reaches_the_game_and_the_script_waits_for_it_to_save(self) -> None:
        save = 'sleep 0.2; touch "$CARD/saved"; exit 0'
        self.install(f"trap '{save}' TERM; sleep 0.2; echo ready; for _ in $(seq 300); do sleep 0.1; done")
        with self.start(onion.LAUNCHER) as launcher:
            assert launcher.stdout
            launcher.stdout.readline()
            launcher.terminate()
            self.assertEqual((launcher.wait(), (self.card / "saved").exists(), self.panel()), (0, True, ""))
