"""Packs the handheld's game into a zip to unpack on the root of a card, for Onion OS, MinUI or Allium."""

import argparse
import stat
import sys
import zipfile
from pathlib import Path, PurePosixPath

from toolchain.package.release_key import ReleaseKey
from toolchain.package.update import PRODUCT, Release

SOURCES = Path("toolchain/handheld")
GAME_FOLDERS = {
    "onion": "Roms/PORTS/Games/Blackthorn",
    "minui": "Tools/miyoomini/Blackthorn.pak",
    "allium": "Apps/Blackthorn.pak",
}
ONION_GAME = f"{GAME_FOLDERS['onion']}/{PRODUCT}"
ONION_APP = "App/Blackthorn"
ONION_LAUNCHER = f"{ONION_APP}/launch.sh"
ONION_SHORTCUT = "Roms/PORTS/Shortcuts/Action/Blackthorn.port"
EXECUTABLES = {PRODUCT, "launch.sh", "Blackthorn.port"}
SLOTS = ("slot-a", "slot-b")
# Unzipping overwrites both slots' markers with this, so the unzipped program is then the one that runs.
EMPTY_MARKER = b" " * 63 + b"\n"
MAX_ZIP_BYTES = 60_000_000


def contents(firmware: str, release: Release, public_keys: bytes) -> dict[str, bytes]:
    """Returns a package's files, keyed by their paths on the card."""

    def source(name: str) -> bytes:
        return (SOURCES / name).read_bytes()

    launcher = source("launch.sh").replace(b"\nFIRMWARE=onion\n", f"\nFIRMWARE={firmware}\n".encode())
    menu_entry = {"launch.sh": launcher, "config.json": source("config.json"), "icon.png": source("icon.png")}
    game_files = {
        **release.files,
        **(menu_entry if firmware == "allium" else {"launch.sh": launcher}),
        "LICENSE": Path("LICENSE").read_bytes(),
        "update.pub": public_keys,
        "serial.txt": f"{release.serial}\n".encode(),
        **{f"{slot}.txt": EMPTY_MARKER for slot in SLOTS},
        # The slots' folders come with the package, because a power cut while one is made can damage FAT32.
        **{f"{slot}/{PRODUCT}": b"" for slot in SLOTS},
    }
    files = {f"{GAME_FOLDERS[firmware]}/{name}": content for name, content in game_files.items()}
    if firmware == "onion":
        files |= {f"{ONION_APP}/{name}": content for name, content in menu_entry.items()}
        files[ONION_SHORTCUT] = source("Blackthorn.port")
        files["Roms/PORTS/Imgs/Blackthorn.png"] = source("boxart.png")
    return files


def pack(files: dict[str, bytes], output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            # The entry keeps its default date, so the same files always make the same zip.
            entry = zipfile.ZipInfo(name)
            mode = 0o755 if PurePosixPath(name).name in EXECUTABLES else 0o644
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def zip_path(firmware: str) -> Path:
    return Path(f"dist/blackthorn-{firmware}.zip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("firmware", choices=GAME_FOLDERS)
    parser.add_argument("binary", type=Path)
    args = parser.parse_args()

    output = zip_path(args.firmware)
    # A failed build must not leave an older zip to be mistaken for its result.
    output.unlink(missing_ok=True)
    public_keys = ReleaseKey.find_or_create().public_file.read_bytes()
    pack(contents(args.firmware, Release.of(args.binary), public_keys), output)
    size = output.stat().st_size
    print(f"{output}: {size / 1e6:.1f} MB")
    if size > MAX_ZIP_BYTES:
        sys.exit(f"error: the zip may be {MAX_ZIP_BYTES / 1e6:.0f} MB at most")


if __name__ == "__main__":
    main()
