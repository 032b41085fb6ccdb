"""Checks the desktop's binary, and packs it with an icon and a menu entry, to unpack into ~/.local."""

import argparse
import io
import sys
from pathlib import Path

from PIL import Image, ImageOps

from toolchain.cross.elf import Elf
from toolchain.package import licences, tarball
from toolchain.package.abi import desktop_problems

TARGET = "x86_64-unknown-linux-gnu"
OUTPUT = Path("dist/blackthorn-desktop-x86_64.tar.gz")
PROGRAM = "bin/blackthorn"
ICON_PIXELS = 256


def icon() -> bytes:
    """Returns the handheld's icon as a PNG, enlarged by a whole factor so that its pixels stay square."""
    with Image.open("toolchain/handheld/icon.png") as small:
        large = ImageOps.scale(small, ICON_PIXELS // small.width, Image.Resampling.NEAREST)
    png = io.BytesIO()
    ImageOps.expand(large, (ICON_PIXELS - large.width) // 2).save(png, "PNG")
    return png.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    args = parser.parse_args()

    OUTPUT.unlink(missing_ok=True)
    if problems := desktop_problems(Elf.read(args.binary)):
        sys.exit("\n  ".join([f"error: {args.binary} is not portable:", *problems]))
    files = {
        PROGRAM: args.binary.read_bytes(),
        "share/applications/blackthorn.desktop": Path("toolchain/desktop/blackthorn.desktop").read_bytes(),
        f"share/icons/hicolor/{ICON_PIXELS}x{ICON_PIXELS}/apps/blackthorn.png": icon(),
        "share/doc/blackthorn/playing.md": Path("docs/playing.md").read_bytes(),
        "share/doc/blackthorn/LICENSE": Path("LICENSE").read_bytes(),
        f"share/doc/blackthorn/{licences.FILE}": licences.listing(TARGET, "-p", "blackthorn"),
    }
    tarball.pack(files, PROGRAM, OUTPUT)


if __name__ == "__main__":
    main()
