"""Cuts the power at many points of an update. The game must start each time, with its saves whole.

One whole update is recorded as the writes that reach the card. The card after the first N writes is the card
that a power cut at that moment leaves, so every cut can be inspected, and any can be booted.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain.qemu.client import DATA_DIR, describe, launch, start
from toolchain.qemu.failure import attempts, require
from toolchain.qemu.handheld import CARD, SERVER_ADDRESS, TIMEOUT_SECONDS, Button, Handheld, boot
from toolchain.qemu.playthrough import log_progress, saved_progress
from toolchain.qemu.server import serve
from toolchain.qemu.update import rig, write_log

# Besides these evenly spaced cuts, the first cut that leaves each kind of card is booted.
SPACED_CUTS = 12
MIN_BOOTED_CUTS = 20
QUIET = ("--audio", "none")
SETTINGS = {f"{DATA_DIR}/settings.toml": b"battery_saver = true\nmusic = 3\n"}
# The faults in fsck.vfat's report. Any fault of a file follows its path, on an indented line.
FAULT = re.compile(r"^(?:FATs differ|Reclaimed)|^/.*/(?P<name>.*\n  .*)", re.MULTILINE)


@dataclass(frozen=True)
class CardState:
    """What a cut has left, in enough detail to tell apart the cuts that the game must handle differently."""

    slot: str
    slot_files: tuple[str, ...]
    faults: frozenset[str]


@dataclass(frozen=True)
class Saves:
    progress: dict[str, object]
    device_key: list[str]


def update_power(folder: Path) -> None:
    with (
        TemporaryDirectory() as scratch,
        serve(rig.HOST_SERVER, folder, {}, rig.offering(rig.DIST_UPDATE)) as port,
    ):
        before_update, card, log = (Path(scratch, name) for name in ("before.img", "card.img", "writes"))
        saves = prepare_card(folder, before_update)
        shutil.copy(before_update, card)
        with boot(folder, {}, disk=card, write_log=log, server_port=port) as handheld:
            install_update(handheld)
        writes = list(write_log.read(log))

        states = [inspect(card) for _ in replay(writes, before_update, card)]
        first_of_each_kind = {states.index(state) for state in states}
        cuts = first_of_each_kind | {
            (len(writes) - 1) * step // SPACED_CUTS for step in range(1, SPACED_CUTS + 1)
        }
        require(len(cuts) >= MIN_BOOTED_CUTS, f"only {len(cuts)} cuts were found")
        log_progress(
            f"the update is {len(writes)} writes, which leave {len(first_of_each_kind)} kinds of card"
        )

        cut_card = Path(scratch, "cut.img")
        for index in replay(writes, before_update, card):
            if index in cuts:
                shutil.copy(card, cut_card)
                with boot(folder, {}, disk=cut_card, server_port=port) as handheld:
                    outcome = check_after_cut(handheld, saves, should_finish=index in first_of_each_kind)
                log_progress(
                    f"cut after write {index + 1}, with the slot {summarise(states[index])}: {outcome}"
                )
        log_progress(f"the game has started after each of {len(cuts)} cuts")


def prepare_card(folder: Path, card: Path) -> Saves:
    """Makes a card with the older game, a device key, a character and a saved run."""
    card.touch()
    key_files = Path("client-miyoo/tests/release-1").glob("device.key*")
    key = {f"{DATA_DIR}/{file.name}": file.read_bytes() for file in key_files}
    with boot(folder, rig.older_card() | SETTINGS | key, disk=card) as handheld:
        with launch(handheld, "--offline", "--name", "Wren", *QUIET) as client:
            client.state(after="autoplay dungeon 120000")
            progress = saved_progress(client.settle())
        saves = Saves(progress, handheld.run(f"cat {DATA_DIR}/device.key"))
        handheld.run(f"umount {CARD}")
    return saves


def install_update(handheld: Handheld) -> None:
    """Joins the server, and says yes to every question until the new version has started."""
    with launch(handheld, "--server", SERVER_ADDRESS, *QUIET) as client:
        rig.wait_for_text(client, "A new version")
        handheld.tap(Button.A)
        for _ in attempts(TIMEOUT_SECONDS):
            state = client.settle()
            if rig.shows(state, "You have a saved"):
                handheld.screendump("saved-run")
                rig.choose_second_answer(client)
                break
            if rig.shows(state, "Downloading") or rig.shows(state, "Checking"):
                break
        rig.wait_for_slot(handheld, "slot-a", "good")
        client.wait_for("create")


def replay(writes: list[write_log.Write], start_image: Path, image: Path) -> Iterator[int]:
    """Applies the writes to a copy of `start_image`, and yields after each."""
    shutil.copy(start_image, image)
    with image.open("r+b", buffering=0) as file:
        for index, write in enumerate(writes):
            file.seek(write.offset)
            file.write(write.data)
            yield index


def inspect(card: Path) -> CardState:
    def output(*command: str | Path) -> str:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False).stdout

    game = rig.GAME_FOLDER.replace(CARD, "::")
    marker = output("mtype", "-i", card, f"{game}/slot-a.txt").split()
    # A new slot's count is its attempts to start, which matter. A loading one's is its bytes.
    slot = " ".join(marker[1:3] if marker[1:2] == ["new"] else marker[1:2]) or "empty"
    files = tuple(Path(line).name for line in output("mdir", "-b", "-i", card, f"{game}/slot-a").splitlines())
    fsck = shutil.which("fsck.vfat") or "/usr/sbin/fsck.vfat"
    faults = (re.sub(r"[\d\s]+", " ", it["name"] or it[0]) for it in FAULT.finditer(output(fsck, "-n", card)))
    return CardState(slot, files, frozenset(faults))


def summarise(state: CardState) -> str:
    return f"{state.slot} {list(state.slot_files)} and the faults {sorted(state.faults)}"


def check_after_cut(handheld: Handheld, saves: Saves, should_finish: bool) -> str:
    """Checks that the game starts with its saves. With `should_finish`, it also completes the update."""
    version, run = check_saves(handheld, saves)
    is_old = version == rig.OLDER_VERSION
    require(run == "extracted" or (run == "saved" and is_old), f"version {version} finds the run {run}")
    outcome = f"version {version} starts, with the run {run}"
    if is_old and should_finish:
        install_update(handheld)
        after = check_saves(handheld, saves)
        expected = (rig.dist_release().version, "extracted" if run == "saved" else "over")
        require(after == expected, f"completing the update gave {after}, and not {expected}")
        outcome += ", and completes the update"
    # Linux makes a FAT32 card read-only when it finds it inconsistent.
    handheld.run(f"echo writable >{CARD}/probe && sync")
    return outcome


def check_saves(handheld: Handheld, saves: Saves) -> tuple[str, str]:
    """Starts the game, and checks its offline character and its files.

    Returns the game's version, and whether the run is "saved", has just been "extracted", or is "over".
    """
    client = start(handheld, "--name", "Wren", *QUIET)
    title = client.wait_for("title")
    client.state(after="tap A")
    for _ in attempts(TIMEOUT_SECONDS):
        if client.state()["screen"] not in ("title", "connecting"):
            break
    state = client.settle()
    run = (
        "extracted"
        if rig.shows(state, "Extracted")
        else {"dungeon": "saved", "hub": "over"}.get(state["screen"])
    )
    require(run is not None, describe(state))
    require(saved_progress(state) == saves.progress, f"{saves.progress} has become {saved_progress(state)}")
    if run == "extracted":
        client.state(after="autoplay hub")
    client.end_script()

    require(handheld.run(f"cat {DATA_DIR}/device.key") == saves.device_key, "the device key has changed")
    require("music = 3" in handheld.run(f"cat {DATA_DIR}/settings.toml"), "the settings are lost")
    damaged = handheld.run(f"find {DATA_DIR} -name '*damaged*'")
    require(not damaged, f"{damaged} were found damaged")
    return next(text for text in title["text"] if re.fullmatch(r"\d+\.\d+\.\d+", text)), str(run)
