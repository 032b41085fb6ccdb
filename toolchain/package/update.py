"""Makes the handheld's signed update, which servers offer: the program, its licences and a manifest."""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from toolchain.cross.elf import Elf
from toolchain.package import licences
from toolchain.package.abi import handheld_problems
from toolchain.package.release_key import ReleaseKey

PRODUCT = "blackthorn"
TARGET = "armv7-unknown-linux-gnueabihf"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Release:
    """One build of the handheld's game, as both its packages and its update hold it."""

    version: str
    serial: int
    files: Mapping[str, bytes]
    target: str = TARGET

    @classmethod
    def of(cls, binary: Path) -> Self:
        """Describes the checkout's build. Exits if the binary would not run on the handheld."""
        if problems := handheld_problems(Elf.read(binary)):
            sys.exit("\n  ".join([f"error: {binary} is not fit for the handheld:", *problems]))
        version = tomllib.loads(Path("Cargo.toml").read_text())["workspace"]["package"]["version"]
        listing = licences.listing(TARGET, "-p", PRODUCT, "--no-default-features")
        return cls(version, _serial(binary), {PRODUCT: binary.read_bytes(), licences.FILE: listing})


def _serial(binary: Path) -> int:
    """Returns the commit's time, so that a rebuild of an old commit cannot pass for a newer release.

    With uncommitted changes, or without git, it is the time of the build if that is later.
    """

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], text=True, stderr=subprocess.DEVNULL)

    built = int(binary.stat().st_mtime)
    try:
        committed = int(git("log", "-1", "--format=%ct"))
        return max(committed, built) if git("status", "--porcelain", "--untracked-files=no") else committed
    except (OSError, subprocess.CalledProcessError):
        return built


def write(release: Release, key: ReleaseKey, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, content in release.files.items():
        (folder / name).write_bytes(content)
    manifest = {
        "product": PRODUCT,
        "target": release.target,
        "version": release.version,
        "serial": release.serial,
        "files": [
            {"name": name, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
            for name, content in release.files.items()
        ],
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    key.sign(folder / MANIFEST)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    args = parser.parse_args()

    folder = Path("dist/updates")
    # A failed build must not leave an older update to be mistaken for its result.
    shutil.rmtree(folder, ignore_errors=True)
    release, key = Release.of(args.binary), ReleaseKey.find_or_create()
    write(release, key, folder)
    print(f"{folder}: version {release.version}, serial {release.serial}, signed with {key.secret_file}")


if __name__ == "__main__":
    main()
