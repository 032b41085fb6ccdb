"""Checks the handheld's binary, and packs it into a zip to unpack on the root of an Onion OS card."""

import argparse
import stat
import sys
import zipfile
from pathlib import Path

from toolchain.cross.elf import Elf
from toolchain.package.abi import handheld_problems

SOURCES = Path("toolchain/onion")
GAME = "Roms/PORTS/Games/Blackthorn/blackthorn"
LAUNCHER = "App/Blackthorn/launch.sh"
PORT_LAUNCHER = "Roms/PORTS/Games/Blackthorn/launch.sh"
SHORTCUT = "Roms/PORTS/Shortcuts/Action/Blackthorn.port"
MAX_ZIP_BYTES = 20_000_000


def pack(binary: Path, output: Path) -> None:
    contents = {
        GAME: binary,
        PORT_LAUNCHER: SOURCES / "launch.sh",
        "Roms/PORTS/Games/Blackthorn/LICENSE": Path("LICENSE"),
        SHORTCUT: SOURCES / "Blackthorn.port",
        "Roms/PORTS/Imgs/Blackthorn.png": SOURCES / "boxart.png",
        LAUNCHER: SOURCES / "launch.sh",
        "App/Blackthorn/config.json": SOURCES / "config.json",
        "App/Blackthorn/icon.png": SOURCES / "icon.png",
    }
    if missing := [str(source) for source in contents.values() if not source.is_file()]:
        sys.exit(f"error: the zip needs {', '.join(missing)}")

    output.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(output, "w") as archive:
        for name, source in contents.items():
            # The entry keeps its default date, so the same files always make the same zip.
            entry = zipfile.ZipInfo(name)
            mode = 0o755 if name in (GAME, LAUNCHER, PORT_LAUNCHER, SHORTCUT) else 0o644
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, source.read_bytes(), zipfile.ZIP_DEFLATED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()

    # A failed build must not leave an older zip to be mistaken for its result.
    args.output.unlink(missing_ok=True)
    if problems := handheld_problems(Elf.read(args.binary)):
        sys.exit("\n  ".join([f"error: {args.binary} is not fit for the handheld:", *problems]))
    pack(args.binary, args.output)
    size = args.output.stat().st_size
    print(f"{args.output}: {size / 1e6:.1f} MB")
    if size > MAX_ZIP_BYTES:
        sys.exit(f"error: the zip may be {MAX_ZIP_BYTES / 1e6:.0f} MB at most")


if __name__ == "__main__":
    main()
