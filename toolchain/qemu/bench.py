"""Counts the ARM instructions in a frame of each of the game's benchmark scenes."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path

from toolchain.package import onion
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import CARD, LAUNCHER, boot, card

# Half of what a Cortex-A7 at 1.2 GHz has at 60 Hz, if it manages half an instruction a cycle.
BUSY_LIMIT = 5_000_000
BUSY_ENEMIES = 40
HOST_CLIENT = Path("target/debug/blackthorn")


def bench(folder: Path) -> None:
    with boot(folder, card(), count_instructions=True) as handheld:
        # Into the page cache, so that no frame is timed waiting for the card.
        handheld.run(f"cat {CARD}/{onion.GAME} >/dev/null")
        output = handheld.run(f"{LAUNCHER} --bench --display fb --rotate 180 --audio none", timeout=600)
    (folder / "stdout.log").write_text("".join(f"{line}\n" for line in output))
    scenes = _scenes(output)

    print(f"  {'instructions a frame':<22}{'median':>10}{'p99':>10}")
    for name, scene in scenes.items():
        print(f"  {name:<22}{scene['median_ns'] / 1e6:>8.2f} M{scene['p99_ns'] / 1e6:>8.2f} M")

    require("busy" in scenes, "there is no scene called busy")
    require(scenes["busy"]["enemies"] >= BUSY_ENEMIES, "the busy scene has too few enemies on the screen")
    busy = scenes["busy"]["p99_ns"]
    require(
        busy <= BUSY_LIMIT, f"a busy frame takes {busy:,} instructions at p99; the limit is {BUSY_LIMIT:,}"
    )

    on_host = subprocess.run(
        [HOST_CLIENT, "--bench", "--display", "headless"], stdout=subprocess.PIPE, text=True, check=True
    )
    for name, scene in _scenes(on_host.stdout.splitlines()).items():
        require(
            scenes[name]["checksum"] == scene["checksum"],
            f"the scene {name} looks different with NEON on armv7 and without it on the host",
        )
    print("  the pictures are the same as the host's")


def _scenes(output: Iterable[str]) -> dict[str, dict[str, int]]:
    return {scene["scene"]: scene for scene in (json.loads(line) for line in output if line.startswith("{"))}
