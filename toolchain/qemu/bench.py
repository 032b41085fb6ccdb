"""Counts the ARM instructions in a frame of each of the game's benchmark scenes."""

import argparse
import json
from pathlib import Path

from toolchain.qemu import runner
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import LAUNCHER, boot, card

# Half of what a Cortex-A7 at 1.2 GHz has at 60 Hz, if it manages half an instruction a cycle.
BUSY_LIMIT = 5_000_000


def bench(folder: Path) -> None:
    with boot(folder, card(), count_instructions=True) as handheld:
        output = handheld.run(f"{LAUNCHER} --bench --display fb --rotate 180 --audio none", timeout=600)
    (folder / "stdout.log").write_text("".join(f"{line}\n" for line in output))
    scenes = {
        scene["scene"]: scene for scene in (json.loads(line) for line in output if line.startswith("{"))
    }

    print(f"  {'instructions a frame':<22}{'median':>10}{'p99':>10}")
    for name, scene in scenes.items():
        print(f"  {name:<22}{scene['median_ns'] / 1e6:>8.2f} M{scene['p99_ns'] / 1e6:>8.2f} M")

    require("busy" in scenes, "there is no scene called busy")
    busy = scenes["busy"]["p99_ns"]
    require(
        busy <= BUSY_LIMIT, f"a busy frame takes {busy:,} instructions at p99; the limit is {BUSY_LIMIT:,}"
    )


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    runner.run({"bench": bench})
