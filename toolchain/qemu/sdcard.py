"""Makes the guest's memory card: a FAT32 image, so that the game is paged in from it as on the device."""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain.qemu.files import write_files

SECTORS = 256 * 1024 * 1024 // 512


def write(image: Path, files: Mapping[str, bytes]) -> None:
    """Formats `image` and writes `files`, whose paths are relative to the card's root."""
    subprocess.run(["mformat", "-F", "-C", "-T", str(SECTORS), "-i", image, "::"], check=True)
    with TemporaryDirectory() as staging:
        write_files(Path(staging), files)
        for entry in Path(staging).iterdir():
            subprocess.run(["mcopy", "-s", "-i", image, entry, "::"], check=True)
