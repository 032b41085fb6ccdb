"""Tests the packages' launcher with fake games, in a folder that simulates the card."""

import os
import signal
import subprocess
import unittest
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain.package import handheld
from toolchain.package.handheld import GAME_FOLDERS, ONION_GAME, ONION_LAUNCHER, ONION_SHORTCUT
from toolchain.package.update import Release

LOG = "Roms/PORTS/Games/Blackthorn/stderr.log"
# A fake of Onion's Ports launcher: it runs its third argument in the game's folder, and always succeeds.
PORTS_LAUNCHER = 'cd "$CARD/Roms/PORTS/Games/$2" && "$PWD/$3" $4\nexit 0'
ENTRIES = (ONION_LAUNCHER, ONION_SHORTCUT)
STARTS_WELL = 'echo "$BLACKTHORN_SLOT"; : >"$BLACKTHORN_STATUS_FILE"'


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class CardTest(unittest.TestCase):
    def install(self, game: str, firmware: str = "onion") -> None:
        self.card = Path(self.enterContext(TemporaryDirectory()))
        self.game_folder = self.card / GAME_FOLDERS[firmware]
        release = Release("1.0", 1, {"blackthorn": f"#!/bin/sh\n{game}\n".encode()})
        files = handheld.contents(firmware, release, b"")
        on_this_card = {name: text.replace(b"/mnt/SDCARD", bytes(self.card)) for name, text in files.items()}
        handheld.pack(on_this_card, self.card / "game.zip")
        self.unzip()
        write_script(self.card / "Emu/PORTS/launch_standalone.sh", PORTS_LAUNCHER)
        write_script(self.card / "bin/infoPanel", 'printf "%s" "$4" >"$CARD/panel"')
        for name in ("say.elf", "say"):
            write_script(self.card / "bin" / name, 'printf "%s" "$1" >"$CARD/panel"')
        for name in ("show", "overclock.elf"):
            write_script(self.card / "bin" / name, "")
        # The real `sync` would wait for every disk of the host.
        write_script(self.card / "bin/sync", "")

    def unzip(self) -> None:
        with zipfile.ZipFile(self.card / "game.zip") as archive:
            for entry in archive.infolist():
                Path(archive.extract(entry, self.card)).chmod(entry.external_attr >> 16 & 0o777)

    def speed_up_sleep(self) -> None:
        write_script(self.card / "bin/sleep", "exec /bin/sleep 0.001")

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


class LaunchTest(CardTest):
    def test_each_pak_names_its_firmware_and_shows_a_failure_in_its_message_box(self) -> None:
        for firmware in ("minui", "allium"):
            with self.subTest(firmware):
                self.install('echo "no screen on $BLACKTHORN_FIRMWARE" >&2; exit 1', firmware)
                self.speed_up_sleep()
                self.start(f"{GAME_FOLDERS[firmware]}/launch.sh").communicate()
                expected = f"no screen on {firmware} Exit status 1. See {GAME_FOLDERS[firmware]}/stderr.log"
                self.assertEqual(self.panel(), expected)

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
        self.start(ONION_LAUNCHER).communicate()
        self.assertRegex(self.panel(), "^It gave no reason. Exit status 139")

    def test_a_missing_game_is_reported(self) -> None:
        self.install("")
        (self.card / ONION_GAME).unlink()
        self.start(ONION_LAUNCHER).communicate()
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
        self.assertEqual(self.start(ONION_LAUNCHER).communicate()[0], "started\n")
        self.assertIn("no room", self.panel())

    def test_arguments_streams_and_the_exit_status_pass_through(self) -> None:
        self.install('read -r line; echo "$1|$2|$line"; echo oops >&2; exit 3')
        launcher = self.start(ONION_LAUNCHER, "--name", "Old Tom")
        output, errors = launcher.communicate("until title\n")
        self.assertEqual((output, launcher.returncode), ("--name|Old Tom|until title\n", 3))
        self.assertIn("oops", errors)

    def test_a_signal_reaches_the_game_and_the_script_waits_for_it_to_save(self) -> None:
        save = 'sleep 0.2; touch "$CARD/saved"; exit 0'
        self.install(f"trap '{save}' TERM; sleep 0.2; echo ready; for _ in $(seq 300); do sleep 0.1; done")
        with self.start(ONION_LAUNCHER) as launcher:
            assert launcher.stdout
            launcher.stdout.readline()
            launcher.terminate()
            self.assertEqual((launcher.wait(), (self.card / "saved").exists(), self.panel()), (0, True, ""))


class SlotTest(CardTest):
    def setUp(self) -> None:
        self.install(STARTS_WELL)

    def fill(self, slot: str, serial: int, state: str, game: str = STARTS_WELL) -> None:
        write_script(self.game_folder / slot / "blackthorn", game)
        (self.game_folder / f"{slot}.txt").write_text(f"{serial:020} {state} 0 2.0".ljust(63) + "\n")

    def launch(self) -> list[str]:
        """Returns what the games printed, which is their slots unless a test says otherwise."""
        return self.start(ONION_LAUNCHER).communicate()[0].split()

    def test_the_newest_installed_slot_runs_until_a_package_is_unzipped_over_it(self) -> None:
        for state_of_a, expected in [
            ("good", "a"),
            ("new", "a"),
            ("loading", "b"),
            ("failed", "b"),
            ("\0", "b"),
        ]:
            self.fill("slot-a", 10, state_of_a)
            self.fill("slot-b", 9, "good")
            self.assertEqual(self.launch(), [f"slot-{expected}"])
        self.unzip()
        self.assertEqual(self.launch(), ["."])

    def test_a_version_that_does_not_start_gives_way_to_the_one_before(self) -> None:
        self.fill("slot-a", 2, "good")
        self.fill("slot-b", 3, "new", "kill -SEGV $$")
        self.assertEqual((self.launch(), self.panel()), (["slot-a"], ""))
        self.assertIn("slot-b/blackthorn: exit status 139", (self.card / LOG).read_text())
        (self.game_folder / "slot-a/blackthorn").write_text("")
        self.assertEqual(self.launch(), ["."])

    def test_a_version_that_has_worked_is_given_up_only_after_three_crashes_at_start(self) -> None:
        self.fill("slot-a", 2, "good", "echo tried; exit 1")
        self.assertEqual([self.launch() for _ in range(4)], [["tried"]] * 4)
        self.fill("slot-a", 2, "good", "echo tried; kill -SEGV $$")
        self.assertEqual([self.launch() for _ in range(4)], [["tried"], ["tried"], ["tried"], ["."]])

    def test_a_signal_just_before_the_game_starts_is_not_lost(self) -> None:
        self.fill("slot-a", 2, "new", "sleep 5; echo played on")
        write_script(self.card / "bin/sync", "kill $PPID")
        self.assertEqual(self.launch(), [])

    def test_a_crash_after_a_good_start_is_reported_and_not_rolled_back(self) -> None:
        self.fill("slot-a", 2, "good", f"{STARTS_WELL}; exit 101")
        self.assertEqual(self.launch(), ["slot-a"])
        self.assertIn("Exit status 101", self.panel())

    def test_a_version_that_hangs_is_ended(self) -> None:
        self.fill("slot-a", 2, "new", "trap '' TERM; exec /bin/sleep 60")
        self.speed_up_sleep()
        self.assertEqual(self.launch(), ["."])
        self.assertIn("exit status 137", (self.card / LOG).read_text())

    def test_a_version_is_given_up_after_three_starts_that_never_finished(self) -> None:
        self.fill("slot-a", 2, "new", "echo tried; kill -TERM $$")
        self.assertEqual([self.launch() for _ in range(4)], [["tried"], ["tried"], ["tried"], ["."]])
        self.assertEqual((self.game_folder / "slot-a.txt").read_text(), f"{2:020} new 3 2.0".ljust(63) + "\n")

    def test_a_restart_runs_the_new_slot_and_tells_it_where_to_return_to(self) -> None:
        self.fill("slot-b", 3, "new", f'echo "$BLACKTHORN_REJOIN"; {STARTS_WELL}')
        (self.game_folder / "slot-b.txt").rename(self.game_folder / "ready")
        self.fill("slot-a", 2, "good", 'mv ready slot-b.txt; echo town >"$BLACKTHORN_STATUS_FILE"; exit 75')
        self.assertEqual((self.launch(), self.panel()), (["town", "slot-b"], ""))

    def test_switching_off_during_a_first_start_starts_nothing_else(self) -> None:
        self.fill("slot-a", 2, "new", "trap 'exit 1' TERM; echo ready; while :; do sleep 0.05; done")
        with self.start(ONION_LAUNCHER) as launcher:
            assert launcher.stdout
            launcher.stdout.readline()
            launcher.send_signal(signal.SIGTERM)
            self.assertEqual(launcher.communicate()[0], "")
