"""Benchmark: counts the instructions that the renderer and SDL2's software blitter use on the same scenes."""

import json
from pathlib import Path

from toolchain.cross.elf import Elf
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import CARD, boot
from toolchain.qemu.initramfs import LIBRARIES

SDL = Path(".tools/sdl")


def baseline(folder: Path, program: Path) -> None:
    # The files go on the card, since the guest's RAM disk cannot hold them all.
    files = {f"{CARD}/baseline": program.read_bytes()} | _extra_libraries(program)
    with boot(folder, files, count_instructions=True) as handheld:
        output = handheld.run(f"LD_LIBRARY_PATH={CARD} {CARD}/baseline", timeout=900)
    counts: dict[str, list[int]] = json.loads(output[-1])
    print(f"  {'median instructions':<22}{'ours':>10}{'SDL2':>10}")
    for workload, (ours, theirs) in counts.items():
        print(f"  {workload:<22}{ours / 1e6:>8.2f} M{theirs / 1e6:>8.2f} M")
    for workload, (ours, theirs) in counts.items():
        require(ours < theirs, f"SDL2 is the quicker at {workload}")


def _extra_libraries(program: Path) -> dict[str, bytes]:
    """Returns the program's transitive shared libraries, except those that every guest has."""
    found: dict[str, bytes] = {}
    unread = [program]
    while unread:
        for name in Elf.read(unread.pop()).libraries():
            if name not in LIBRARIES and f"{CARD}/{name}" not in found:
                unread.append(next(SDL.glob(f"**/{name}")))
                found[f"{CARD}/{name}"] = unread[-1].read_bytes()
    return found
