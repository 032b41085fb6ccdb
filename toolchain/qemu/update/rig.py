"""What the update tests share: a card with an older game on it, signed offers, and driving an update."""

import dataclasses
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain.package import update
from toolchain.package.handheld import GAME_FOLDERS
from toolchain.package.release_key import ReleaseKey
from toolchain.qemu.client import Client, State, describe
from toolchain.qemu.failure import Failure, attempts, require
from toolchain.qemu.handheld import CARD, Button, Handheld, card_files

GAME_FOLDER = f"{CARD}/{GAME_FOLDERS['onion']}"
HOST_CLIENT = Path("target/debug/blackthorn")
HOST_SERVER = Path("target/debug/blackthorn-server")
# The update that `make dist` has signed.
DIST_UPDATE = Path("dist/updates")
# toolchain/qemu/older_build.sh builds it.
OLDER_PROGRAM = Path("target/older", update.TARGET, "release/blackthorn")
OLDER_VERSION = "0.0.1"
OLDER_SERIAL = 1000
FULL_SPEED_KB_PER_SECOND = 100_000
DOWNLOAD_TIMEOUT_SECONDS = 600


def dist_release() -> update.Release:
    manifest = json.loads((DIST_UPDATE / update.MANIFEST).read_text())
    files = {file["name"]: (DIST_UPDATE / file["name"]).read_bytes() for file in manifest["files"]}
    return update.Release(manifest["version"], manifest["serial"], files)


class Signer:
    """Signs variants of the real update with a key of its own, whose secret half is deleted with it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._secrets = TemporaryDirectory()
        self.key = ReleaseKey(Path(self._secrets.name, "test.key"))
        self.key.create()

    def sign(self, name: str, change: Callable[[update.Release], update.Release] = lambda same: same) -> Path:
        update.write(change(dist_release()), self.key, self._folder / name)
        return self._folder / name

    def sign_newer(self, name: str, steps: int, program: bytes | None = None) -> Path:
        """Signs the real update as the version `name`, with a higher serial, and with `program` if given."""

        def change(release: update.Release) -> update.Release:
            files = {**release.files, update.PRODUCT: program or release.files[update.PRODUCT]}
            return dataclasses.replace(release, version=name, serial=release.serial + steps, files=files)

        return self.sign(name, change)


def older_card(also_trusted: Signer | None = None) -> dict[str, bytes]:
    """Returns the Onion package with the older program in it."""
    files = card_files()
    files[f"{GAME_FOLDER}/blackthorn"] = OLDER_PROGRAM.read_bytes()
    files[f"{GAME_FOLDER}/serial.txt"] = f"{OLDER_SERIAL}\n".encode()
    if also_trusted:
        files[f"{GAME_FOLDER}/update.pub"] += also_trusted.key.public_file.read_bytes()
    return files


def offering(folder: Path, kb_per_second: int = FULL_SPEED_KB_PER_SECOND) -> list[str]:
    """Returns the server's flags to offer the update in `folder`."""
    return ["--updates", str(folder), "--update-kb-per-second", str(kb_per_second)]


def play_on_host(data_folder: Path, arguments: list[str], script: str) -> State:
    """Runs the host's client, and returns the state that its script prints last."""
    command = [str(HOST_CLIENT), "--display", "headless", "--audio", "none", "--data-dir", str(data_folder)]
    output = subprocess.check_output([*command, *arguments, "--script", "-"], input=script, text=True)
    state: State = json.loads(output.splitlines()[-1])
    return state


def shows(state: State, words: str) -> bool:
    return words in " ".join(" ".join(state["text"]).split())


def wait_for_text(client: Client, words: str, seconds: float = 120) -> State:
    for _ in attempts(seconds):
        if shows(state := client.state(), words):
            return client.settle()
    raise Failure(f"{words!r} was not shown; the game is at {describe(state)}")


def choose_second_answer(client: Client) -> None:
    client.handheld.tap(Button.DOWN)
    client.settle()
    client.handheld.tap(Button.A)


def marker(handheld: Handheld, slot: str) -> list[str]:
    """Returns a slot's serial, state, count and version, or nothing if it is empty."""
    return "".join(handheld.run(f"cat {GAME_FOLDER}/{slot}.txt")).split()


def wait_for_slot(handheld: Handheld, slot: str, state: str, min_count: int = 0) -> None:
    """Waits without the script, because a line that is sent just before a restart would be lost."""
    for _ in attempts(DOWNLOAD_TIMEOUT_SECONDS):
        words = marker(handheld, slot)
        if words[1:2] == [state] and int(words[2]) >= min_count:
            return
    handheld.screendump("failure")
    raise Failure(f"{slot} did not become {state}; its marker reads {words}")


def require_running(handheld: Handheld, program: str) -> None:
    running = handheld.run("readlink /proc/$(pidof blackthorn)/exe")
    require(running == [f"{GAME_FOLDER}/{program}"], f"{running} is running, and not {program}")
