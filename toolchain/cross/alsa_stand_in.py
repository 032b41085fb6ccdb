"""Generates a stub armv7 libasound to link against: the real name, symbols and versions, and no code.

Debian's armhf libasound needs a newer glibc than the handheld has, so the linker refuses it. ALSA's symbols
and headers are the same on every architecture, so the stub is generated from this machine's own library.
"""

import argparse
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from toolchain.cross.elf import Elf

SONAME = "libasound.so.2"


def pkg_config(option: str) -> str:
    return subprocess.check_output(["pkg-config", option, "alsa"], text=True).strip()


def version_script(functions: dict[str, str]) -> str:
    """Returns a linker script of default versions. An unversioned call binds to ALSA's oldest interface."""
    by_version = defaultdict(list)
    for name, version in functions.items():
        by_version[version].append(name)
    return "".join(f"{version} {{ global: {'; '.join(names)}; }};\n" for version, names in by_version.items())


def generate(folder: Path) -> None:
    functions = Elf.read(Path(pkg_config("--variable=libdir")) / SONAME).exported_functions()

    # Only alsa/ is copied: the rest of the host's include folder is for the wrong processor.
    headers = Path(pkg_config("--variable=includedir")) / "alsa"
    shutil.copytree(headers, folder / "include/alsa", dirs_exist_ok=True)

    (folder / "stand-in.c").write_text("".join(f"void {name}(void) {{}}\n" for name in functions))
    (folder / "stand-in.map").write_text(version_script(functions))
    # Without -O, zig first builds debug versions of its runtime libraries, which is slow.
    compiler = [sys.executable, "-m", "ziglang", "cc", "-Oz", "-g0", "-target", "arm-linux-gnueabihf"]
    options = ["-shared", "-nostdlib", f"-Wl,-soname,{SONAME}", "-Wl,--version-script,stand-in.map"]
    subprocess.run([*compiler, *options, "stand-in.c", "-o", "libasound.so"], cwd=folder, check=True)

    # alsa.pc is written last, because the set-up script treats it as proof that the stub is complete.
    (folder / "alsa.pc").write_text(
        "Name: alsa\n"
        "Description: A link-time stand-in for libasound\n"
        f"Version: {pkg_config('--modversion')}\n"
        "Libs: -L${pcfiledir} -lasound\n"
        "Cflags: -I${pcfiledir}/include\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="receives libasound.so, alsa.pc and the headers")
    generate(parser.parse_args().folder)
