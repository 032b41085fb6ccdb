"""Checks a server binary, and packs it into a tarball with its systemd unit, its manual and the licence."""

import argparse
import sys
import tarfile
from pathlib import Path

from toolchain.cross.elf import Elf
from toolchain.package.abi import server_problems

EXTRA_FILES = (
    "toolchain/server/blackthorn.service",
    "toolchain/server/blackthorn.toml",
    "docs/hosting.md",
    "docs/services.md",
    "LICENSE",
)


def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Makes root the owner. Otherwise root would unpack the files with the builder's user id."""
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    return entry


def pack(binary: Path, output: Path) -> None:
    folder = output.name.removesuffix(".tar.gz")
    output.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(output, "w:gz") as archive:
        for source in (binary, *map(Path, EXTRA_FILES)):
            archive.add(source, f"{folder}/{source.name}", filter=owned_by_root)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("output", type=Path, help="NAME.tar.gz, which unpacks to the folder NAME")
    args = parser.parse_args()

    args.output.unlink(missing_ok=True)
    if problems := server_problems(Elf.read(args.binary)):
        sys.exit("\n  ".join([f"error: {args.binary} is not portable:", *problems]))
    pack(args.binary, args.output)
    print(f"{args.output}: {args.output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
