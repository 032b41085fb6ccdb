"""Render the game's sounds and music from their recipes."""

import argparse
import sys
from pathlib import Path

from . import measure, verify, wav
from .catalogue import Entry, orphans, read_entries
from .mixer import render
from .samples import RATE
from .table import RecipeError


def write(entries: list[Entry]) -> None:
    for entry in entries:
        sound = render(entry.recipe)
        # Keep a file that differs only by rounding, or each machine would add megabytes to git.
        if not verify.matches(verify.stored(entry), sound):
            entry.wav.parent.mkdir(parents=True, exist_ok=True)
            entry.wav.write_bytes(wav.encode(sound))
            print(f"wrote {entry.wav}")


def check(entries: list[Entry], assets: Path) -> bool:
    lines = [f"{path}: has no recipe; write one or delete the file" for path in orphans(assets)]
    for entry in entries:
        lines += (f"{entry.wav}: {cause}" for cause in verify.problems(entry, render(entry.recipe)))
    for line in lines:
        print(line, file=sys.stderr)
    if not lines:
        print(f"{len(entries)} WAV files match their recipes")
    return not lines


def report(entries: list[Entry], assets: Path) -> None:
    print(f"{'name':<36}{'seconds':>8}{'peak dBFS':>11}{'loudness':>10}{'300 Hz-6 kHz':>14}")
    for entry in entries:
        sound = render(entry.recipe)
        name = entry.wav.relative_to(assets).with_suffix("").as_posix()
        loudness = measure.loudness(sound, loops=entry.recipe.loops)
        print(
            f"{name:<36}{sound.size / RATE:>8.2f}{measure.peak(sound):>11.1f}"
            f"{loudness:>10.1f}{measure.speaker_share(sound):>14.0%}"
        )


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python3 -m toolchain.synth", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these recipes (default: all)")
    parser.add_argument("--assets", type=Path, default=Path("assets"), help="the folder that holds audio/")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing; fail if a WAV file is wrong")
    mode.add_argument("--report", action="store_true", help="write nothing; print each recipe's levels")
    options = parser.parse_args(arguments)
    try:
        entries = read_entries(options.assets, options.names)
        if options.check:
            return 0 if check(entries, options.assets) else 1
        if options.report:
            report(entries, options.assets)
        else:
            write(entries)
    except (RecipeError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
