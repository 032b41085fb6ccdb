"""Checks a server binary, and packs it with the handheld's update and what an owner installs it with."""

import argparse
import sys
from pathlib import Path

from toolchain.cross.elf import Elf
from toolchain.package import licences, tarball
from toolchain.package.abi import server_problems

PROGRAM = "blackthorn-server"
EXTRA_FILES = (
    "toolchain/server/blackthorn.service",
    "toolchain/server/blackthorn.toml",
    "toolchain/server/Containerfile",
    "docs/hosting.md",
    "docs/services.md",
    "LICENSE",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", help="the Rust target that the binary was built for")
    parser.add_argument("binary", type=Path)
    parser.add_argument("output", type=Path, help="NAME.tar.gz, which unpacks to the folder NAME")
    args = parser.parse_args()

    args.output.unlink(missing_ok=True)
    if problems := server_problems(Elf.read(args.binary)):
        sys.exit("\n  ".join([f"error: {args.binary} is not portable:", *problems]))
    files = {
        PROGRAM: args.binary.read_bytes(),
        **{path.name: path.read_bytes() for path in map(Path, EXTRA_FILES)},
        licences.FILE: licences.listing(args.target, "-p", PROGRAM),
        **{f"updates/{path.name}": path.read_bytes() for path in sorted(Path("dist/updates").iterdir())},
    }
    tarball.pack(files, PROGRAM, args.output)


if __name__ == "__main__":
    main()
