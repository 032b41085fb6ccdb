"""Checks that a binary will start on the machines it is meant for, without running it."""

import numpy as np

from toolchain.cross.elf import Elf
from toolchain.cross.sdl_stand_in import SONAME as SDL_LIBRARY

MAX_GLIBC_VERSION = (2, 28)
GLIBC_LIBRARIES = {
    "ld-linux-aarch64.so.1",
    "ld-linux-armhf.so.3",
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
}
# NEON instructions are about 0.01 % of the code with NEON off, and 0.3 % or more with it on.
MIN_NEON_SHARE = 0.0005


def server_problems(binary: Elf) -> list[str]:
    return _library_problems(binary, GLIBC_LIBRARIES) + _glibc_problems(binary)


def handheld_problems(binary: Elf) -> list[str]:
    if binary.machine() != "ARM":
        return [f"it is for {binary.machine()}, not 32-bit ARM"]
    return server_problems(binary) + _neon_problems(binary)


def desktop_problems(binary: Elf) -> list[str]:
    return _library_problems(binary, GLIBC_LIBRARIES | {SDL_LIBRARY}) + _glibc_problems(binary)


def _library_problems(binary: Elf, allowed: set[str]) -> list[str]:
    return [f"it needs {library}, which may not be there" for library in sorted(binary.libraries() - allowed)]


def _glibc_problems(binary: Elf) -> list[str]:
    def too_new(version: str) -> bool:
        return tuple(map(int, version.removeprefix("GLIBC_").split("."))) > MAX_GLIBC_VERSION

    return [
        f"it needs {name} from {version}, which is too new"
        for name, version in binary.imports().items()
        if version and version.startswith("GLIBC_") and too_new(version)
    ]


def _neon_problems(binary: Elf) -> list[str]:
    share = neon_share(binary)
    return [f"NEON is off: it is {share:.2%} of the code"] if share < MIN_NEON_SHARE else []


def neon_share(binary: Elf) -> float:
    """Returns the share of the code that is NEON loads and stores (VLD1 and similar, in ARM encoding).

    The ELF attributes are unreliable for this: they may come from any one object that was linked in.
    """
    words = np.frombuffer(binary.code(), "<u4", len(binary.code()) // 4)
    return float(np.mean(words & 0xFF10_0000 == 0xF400_0000))
