"""Generates a stub x86-64 libSDL2 to link against: the real name and symbols, and no code.

This machine's own library may need a newer glibc than the desktop package targets, and the linker would then
refuse it.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from toolchain.cross.elf import Elf

SONAME = "libSDL2-2.0.so.0"


def generate(folder: Path) -> None:
    library_folder = subprocess.check_output(["pkg-config", "--variable=libdir", "sdl2"], text=True).strip()
    functions = Elf.read(Path(library_folder) / SONAME).exported_functions()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "stand-in.c").write_text("".join(f"void {name}(void) {{}}\n" for name in functions))
    # Without -O, zig first builds debug versions of its runtime libraries, which is slow.
    compiler = [sys.executable, "-m", "ziglang", "cc", "-Oz", "-g0", "-target", "x86_64-linux-gnu"]
    options = ["-shared", "-nostdlib", f"-Wl,-soname,{SONAME}"]
    subprocess.run([*compiler, *options, "stand-in.c", "-o", "libSDL2.so"], cwd=folder, check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="receives libSDL2.so")
    generate(parser.parse_args().folder)
