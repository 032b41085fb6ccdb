"""Reads the log of QEMU's blklogwrites driver: every write that has reached the card, in order."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SECTOR_BYTES = 512
DISCARD_FLAG = 4


@dataclass(frozen=True)
class Write:
    offset: int
    data: bytes


def read(log: Path) -> Iterator[Write]:
    with log.open("rb") as file:
        _magic, _version, entry_count = struct.unpack_from("<QQQ", file.read(SECTOR_BYTES))
        for _ in range(entry_count):
            sector, sector_count, flags = struct.unpack_from("<QQQ", file.read(SECTOR_BYTES))
            # A flush has no sectors, and a discard has no data.
            if sector_count and not flags & DISCARD_FLAG:
                yield Write(sector * SECTOR_BYTES, file.read(sector_count * SECTOR_BYTES))
