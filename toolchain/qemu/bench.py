"""Benchmark: counts the ARM instructions per frame in each of the game's scenes, and during start-up."""

import json
import subprocess
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from toolchain.package.handheld import ONION_GAME
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import CARD, LAUNCHER, Handheld, boot, card_files

MAX_WORST_FRAME_INSTRUCTIONS = {
    "worst": 3_000_000,
    "worst-ascii": 3_000_000,
    "worst-iso": 4_500_000,
    "worst-3d": 7_000_000,
}
# The flags of each run. The first times every scene, the worst ones at zoom 3.
RUNS: tuple[list[str], ...] = ([], ["--zoom", "1"], ["--zoom", "2"])
MIN_WORST_SCENE_COUNTS = {"heroes": 8, "enemies": 40, "bosses": 1, "particles": 200, "lights": 12}
COLUMNS = ("mean_ns", "median_ns", "p99_ns", "own_p99_ns")
# The goal is 2 M, which the game misses. This limit only keeps it from getting slower.
MAX_TILED_OWN_P99_INSTRUCTIONS = 2_600_000
MAX_MENU_FRAME_INSTRUCTIONS = 600_000
MAX_STARTUP_INSTRUCTIONS = 300_000_000
# The guest's `time` has a resolution of 10 ms, so a mean of ten runs is accurate to a million instructions.
STARTUP_RUNS = 10
HOST_CLIENT = Path("target/debug/blackthorn")


def bench(folder: Path) -> None:
    with boot(folder, card_files(), count_instructions=True) as handheld:
        start = _measure_startup(handheld)
        output = [line for flags in RUNS for line in _run_scenes(handheld, flags)]
    with boot(folder, card_files(), count_instructions=True, screen=(752, 560)) as handheld:
        larger = _parse_scenes(_run_scenes(handheld, ["--style", "tiled", "--zoom", "3"]))["worst", 3]
    (folder / "stdout.log").write_text("".join(f"{line}\n" for line in output))
    scenes = _parse_scenes(output)

    print(f"  {'instructions a frame':<22}{'mean':>10}{'median':>10}{'p99':>10}{'own p99':>10}")
    rows = {f"{name}, zoom {zoom}": scene for (name, zoom), scene in scenes.items()}
    for name, scene in (rows | {"worst, at 752x560": larger}).items():
        columns = "".join(f"{scene[key] / 1e6:>8.2f} M" for key in COLUMNS)
        print(f"  {name:<22}{columns}")
    worst = scenes["worst", 3]
    print(f"  the worst scene shows {', '.join(f'{worst[kind]} {kind}' for kind in MIN_WORST_SCENE_COUNTS)}")
    print(f"  start to title screen: {start / 1e6:.0f} M")

    _require_within("a still menu's mean frame", scenes["menu", 2]["mean_ns"], MAX_MENU_FRAME_INSTRUCTIONS)
    _require_within("the worst tiled frame's own p99", worst["own_p99_ns"], MAX_TILED_OWN_P99_INSTRUCTIONS)
    _require_within("the start", start, MAX_STARTUP_INSTRUCTIONS)
    for (name, limit), zoom in product(MAX_WORST_FRAME_INSTRUCTIONS.items(), (1, 2, 3)):
        _require_within(f"{name} at zoom {zoom}, at p99,", scenes[name, zoom]["p99_ns"], limit)
        for kind, minimum in MIN_WORST_SCENE_COUNTS.items():
            require(scenes[name, zoom][kind] >= minimum, f"{name} at zoom {zoom} has under {minimum} {kind}")

    for flags in RUNS:
        on_host = subprocess.run(
            [HOST_CLIENT, "--bench", "--display", "headless", *flags],
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        for (name, zoom), scene in _parse_scenes(on_host.stdout.splitlines()).items():
            require(
                scenes[name, zoom]["checksum"] == scene["checksum"],
                f"{name} at zoom {zoom} looks different with NEON on armv7 and without it on the host",
            )
    print("  the pictures are the same as the host's")


def _run_scenes(handheld: Handheld, flags: list[str]) -> list[str]:
    # Load the binary into the page cache, so that no frame's time includes reading the card.
    handheld.run(f"cat {CARD}/{ONION_GAME} >/dev/null")
    command = f"{LAUNCHER} --bench --display fb --rotate 180 --audio none {' '.join(flags)}"
    return handheld.run(command, timeout=600)


def _require_within(what: str, count: int, limit: int) -> None:
    require(count <= limit, f"{what} takes {count:,} instructions; the limit is {limit:,}")


def _measure_startup(handheld: Handheld) -> int:
    """Returns the instructions from the launcher until the title has faded in, with a cold page cache."""
    launch = f"echo 3 >/proc/sys/vm/drop_caches; echo until title | {LAUNCHER} --script - || exit"
    times = handheld.run(f"time -f '%U %S' sh -c 'for _ in $(seq {STARTUP_RUNS}); do {launch}; done' 2>&1")
    return round(sum(map(float, times[-1].split())) * 1e9 / STARTUP_RUNS)


def _parse_scenes(output: Iterable[str]) -> dict[tuple[str, int], dict[str, int]]:
    """Returns each scene's report, by its name and zoom."""
    reports = (json.loads(line) for line in output if line.startswith("{"))
    return {(report["scene"], report["zoom"]): report for report in reports}
