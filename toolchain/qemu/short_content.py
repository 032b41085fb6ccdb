"""Content under which a dungeon run takes seconds, for playthroughs that run in real time."""

import re
from pathlib import Path

from toolchain.qemu.failure import require

# For each file under assets/, the keys that are given new values wherever they occur.
EDITS = {
    "content/portals.toml": {"rooms": "[3, 2]", "packs": "[1, 2]"},
    "content/rulesets/pve.toml": {"exits_open": "10000", "extraction": "1000"},
}


def short_content() -> dict[str, bytes]:
    """Returns the files of a folder for `--content`, by their paths within it."""
    files = {}
    for name, values in EDITS.items():
        text = Path("assets", name).read_text()
        for key, value in values.items():
            text, count = re.subn(rf"^{key} = .*", f"{key} = {value}", text, flags=re.MULTILINE)
            require(count > 0, f"assets/{name} has no key {key}")
        files[name] = text.encode()
    return files
