"""Starts the MinUI and Allium packages as those firmwares do: in their environment, with no libasound."""

import shlex
import struct
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from toolchain.package.handheld import GAME_FOLDERS
from toolchain.qemu import sound
from toolchain.qemu.client import Client, start_command
from toolchain.qemu.failure import attempts, require
from toolchain.qemu.handheld import CARD, TIMEOUT_SECONDS, Button, Handheld, boot, card_files
from toolchain.qemu.playthrough import check_map, log_progress

# The OSS requests for signed 16-bit samples, two channels and 48 kHz.
AUDIO_SETTINGS = [(0xC0045005, 0x10), (0xC0045006, 2), (0xC0045002, 48_000)]


@dataclass(frozen=True)
class Firmware:
    """What a firmware's start-up script gives a program. The facts come from its source."""

    environment: Mapping[str, str]
    files: Mapping[str, bytes]
    saves: str


FIRMWARES = {
    "minui": Firmware(
        environment={
            "LD_LIBRARY_PATH": f"{CARD}/.system/miyoomini/lib:/lib:/config/lib:/customer/lib",
            "LD_PRELOAD": "/customer/lib/libpadsp.so",
            "PATH": f"{CARD}/.system/miyoomini/bin:/bin",
            "CPU_SPEED_GAME": "1296000",
        },
        files={
            f"{CARD}/.system/miyoomini/bin/overclock.elf": b'#!/bin/sh\necho "$1" >/tmp/cpu-khz\n',
            "/tmp/battery": b"73",
        },
        saves="Saves/Blackthorn",
    ),
    "allium": Firmware(
        environment={
            "LD_LIBRARY_PATH": f"/lib:/config/lib:/customer/lib:{CARD}/miyoo:{CARD}/.tmp_update/lib",
            "PATH": f"{CARD}/.tmp_update/bin:/bin",
        },
        files={},
        saves="Saves/CurrentProfile/saves/Blackthorn",
    ),
}


def pak(folder: Path, name: str) -> None:
    firmware = FIRMWARES[name]
    audioserver = {"/bin/audioserver": Path(__file__).with_name("audioserver.sh").read_bytes()}
    with boot(folder, {**card_files(name), **firmware.files, **audioserver}, has_alsa=False) as handheld:
        leftovers = handheld.run("find /lib /tmp /mnt -name 'libasound*' -o -name deviceModel")
        require(not leftovers, f"the guest has {leftovers}, which {name} lacks")
        handheld.run("audioserver >/dev/null")
        variables = [f"{key}={value}" for key, value in firmware.environment.items()]
        client = start_command(handheld, ["env", *variables, f"{CARD}/{GAME_FOLDERS[name]}/launch.sh"])

        title = client.wait_for("title")
        check_sound(handheld)
        enter_dungeon(client)
        check_map(client, rotated=True)
        if name == "minui":
            require(any("73" in text for text in title["text"]), f"no battery is shown in {title['text']}")
            require(
                handheld.run("cat /tmp/cpu-khz") == ["1296000"], "the processor is left at the menu's speed"
            )
        else:
            check_suspension(handheld)
        check_report(client, name)
        client.end_script()
        require(bool(handheld.run(f"find {CARD}/{firmware.saves} -name blackthorn.db")), "no world was saved")


def check_sound(handheld: Handheld) -> None:
    handheld.run("until [ -e /tmp/audio-recorded ]; do sleep 1; done")
    requests = handheld.fetch("/tmp/audio-requests", "audio-requests").read_bytes()
    settings = list(struct.iter_unpack("<II16x", requests))
    require(settings == AUDIO_SETTINGS, f"the sound server was asked for {settings}")
    samples = sound.load(handheld.fetch("/tmp/audio-samples", "sound.raw"))
    sound.check_level(samples)
    log_progress(f"the sound server is sent music, with {sound.check_music(samples)} pitches")


def enter_dungeon(client: Client) -> None:
    client.press(Button.A, to_reach="create")
    client.press(Button.A, to_reach="hub")
    client.state(after="autoplay dungeon 120000")
    client.settle()


def check_suspension(handheld: Handheld) -> None:
    """Allium suspends only the launcher, which is the game's parent."""
    game = handheld.run("pidof blackthorn")[0]
    launcher = handheld.run(f"cut -d ' ' -f 4 /proc/{game}/stat")[0]
    for signal, should_be_stopped in (("STOP", True), ("CONT", False)):
        handheld.run(f"kill -{signal} {launcher}")
        states = (handheld.run(f"cut -d ' ' -f 3 /proc/{game}/stat") for _ in attempts(TIMEOUT_SECONDS / 4))
        require(
            any((state == ["T"]) == should_be_stopped for state in states), f"the game missed SIG{signal}"
        )
        time.sleep(1)
    log_progress("the game sleeps and wakes with its launcher")


def check_report(client: Client, name: str) -> None:
    for line in ("tap Start", "until pause", "tap Down", "tap A", "until settings", "tap X", "wait 300"):
        client.state(after=line)
    client.shot("report-saved")
    path = f"{CARD}/blackthorn-report.txt"
    report = client.handheld.fetch(path, "report.txt").read_text()
    for expected in (f"Firmware: {name}", "640x480", "sound output: SoundServer", " ms: ", "ARMv7"):
        require(expected in report, f"the report lacks {shlex.quote(expected)}")
    log_progress(f"{path} has {len(report.splitlines())} lines")
