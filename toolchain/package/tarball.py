"""Writes a package as a tarball that unpacks into one folder."""

import io
import tarfile
import time
from collections.abc import Mapping
from pathlib import Path


def pack(files: Mapping[str, bytes], program: str, output: Path) -> None:
    """Writes `files` into NAME.tar.gz, under the folder NAME. Only `program` is executable."""
    folder = output.name.removesuffix(".tar.gz")
    output.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(output, "w:gz", compresslevel=6) as archive:
        for name, content in files.items():
            # An entry belongs to root, so that root does not unpack it with the builder's user id.
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size = len(content)
            entry.mode = 0o755 if name == program else 0o644
            entry.mtime = int(time.time())
            archive.addfile(entry, io.BytesIO(content))
    print(f"{output}: {output.stat().st_size / 1e6:.1f} MB")
