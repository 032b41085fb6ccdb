"""Benchmark: counts the ARM instructions per frame in each of the game's scenes, and during start-up."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path

from toolchain.package import onion
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import CARD, LAUNCHER, Handheld, boot, card_files

MAX_WORST_FRAME_INSTRUCTIONS = 3_000_000
MIN_WORST_SCENE_COUNTS = {"heroes": 8, "enemies": 40, "bosses": 1, "particles": 200, "lights": 12}
COLUMNS = ("mean_ns", "median_ns", "p99_ns", "own_p99_ns")
MAX_MENU_FRAME_INSTRUCTIONS = 600_000
MAX_STARTUP_INSTRUCTIONS = 300_000_000
# The guest's `time` has a resolution of 10 ms, so a mean of ten runs is accurate to a million instructions.
STARTUP_RUNS = 10
HOST_CLIENT = Path("target/debug/blackthorn")


def bench(folder: Path) -> None:
    with boot(folder, card_files(), count_instructions=True) as handheld:
        start = _measure_startup(handheld)
        # Load the binary into the page cache, so that no frame's time includes reading the card.
        handheld.run(f"cat {CARD}/{onion.GAME} >/dev/null")
        output = handheld.run(f"{LAUNCHER} --bench --display fb --rotate 180 --audio none", timeout=600)
    (folder / "stdout.log").write_text("".join(f"{line}\n" for line in output))
    scenes = _parse_scenes(output)

    print(f"  {'instructions a frame':<22}{'mean':>10}{'median':>10}{'p99':>10}{'own p99':>10}")
    for name, scene in scenes.items():
        columns = "".join(f"{scene[key] / 1e6:>8.2f} M" for key in COLUMNS)
        print(f"  {name:<22}{columns}")
    worst = scenes["worst"]
    print(f"  the worst scene shows {', '.join(f'{worst[kind]} {kind}' for kind in MIN_WORST_SCENE_COUNTS)}")
    print(f"  start to title screen: {start / 1e6:.0f} M")

    for kind, minimum in MIN_WORST_SCENE_COUNTS.items():
        require(worst[kind] >= minimum, f"the worst scene has fewer than {minimum} {kind} on the screen")
    for what, count, limit in (
        ("the worst scene, at p99,", worst["p99_ns"], MAX_WORST_FRAME_INSTRUCTIONS),
        ("a still menu's mean frame", scenes["menu"]["mean_ns"], MAX_MENU_FRAME_INSTRUCTIONS),
        ("the start", start, MAX_STARTUP_INSTRUCTIONS),
    ):
        require(count <= limit, f"{what} takes {count:,} instructions; the limit is {limit:,}")

    on_host = subprocess.run(
        [HOST_CLIENT, "--bench", "--display", "headless"], stdout=subprocess.PIPE, text=True, check=True
    )
    for name, scene in _parse_scenes(on_host.stdout.splitlines()).items():
        require(
            scenes[name]["checksum"] == scene["checksum"],
            f"the scene {name} looks different with NEON on armv7 and without it on the host",
        )
    print("  the pictures are the same as the host's")


def _measure_startup(handheld: Handheld) -> int:
    """Returns the instructions from the launcher until the title has faded in, with a cold page cache."""
    launch = f"echo 3 >/proc/sys/vm/drop_caches; echo until title | {LAUNCHER} --script - || exit"
    times = handheld.run(f"time -f '%U %S' sh -c 'for _ in $(seq {STARTUP_RUNS}); do {launch}; done' 2>&1")
    return round(sum(map(float, times[-1].split())) * 1e9 / STARTUP_RUNS)


def _parse_scenes(output: Iterable[str]) -> dict[str, dict[str, int]]:
    return {scene["scene"]: scene for scene in (json.loads(line) for line in output if line.startswith("{"))}
