"""Lists the libraries that a program links, with the text of their licences."""

import json
import re
import subprocess
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

FILE = "LICENSES.txt"
LICENCE_NAME = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# The folders in which a crate keeps others' code that it compiles in.
VENDORED_FOLDERS = ("depend", "third_party")
INTRODUCTION = """\
Blackthorn's own licence is in the file LICENSE. The program also contains the libraries below.
The texts of their licences follow the list. A library that ships no text is under the standard
text of the licence that it names."""


@dataclass(frozen=True)
class Library:
    name: str
    licence: str
    authors: list[str]
    licence_files: list[Path]


def linked_crates(*selection: str) -> set[tuple[str, str]]:
    """Returns the name and version of each crate in the program that these cargo arguments select."""
    command = ["cargo", "tree", "--locked", "--edges", "normal,no-proc-macro", "--prefix", "none", *selection]
    lines = (line.split() for line in subprocess.check_output(command, encoding="utf-8").splitlines())
    return {(name, version.removeprefix("v")) for name, version, *_ in lines}


def listing(target: str, *selection: str) -> bytes:
    libraries = [*_runtime_libraries(), *_crates(target, selection)]
    lines = [INTRODUCTION, ""]
    users_by_text = defaultdict(list)
    for library in libraries:
        authors = f" ({', '.join(library.authors)})" if library.authors else ""
        lines.append(f"{library.name}: {library.licence}{authors}")
        for file in library.licence_files:
            users_by_text[file.read_text(encoding="utf-8", errors="replace").strip()].append(library.name)
    for text, users in users_by_text.items():
        lines += ["", "=" * 100, textwrap.fill(", ".join(dict.fromkeys(users)), 100), "=" * 100, "", text]
    return "\n".join([*lines, ""]).encode()


def _runtime_libraries() -> list[Library]:
    """Returns what is linked in without being a crate of the workspace's lock file."""
    zig = Path(str(files("ziglang")))
    return [
        Library("Rust's standard library", "MIT OR Apache-2.0", ["The Rust Project Contributors"], []),
        Library("SQLite", "public domain", [], []),
        Library("Zig's runtime", "MIT", [], [zig / "LICENSE"]),
        Library("libunwind", "Apache-2.0 WITH LLVM-exception", [], [zig / "lib/libunwind/LICENSE.TXT"]),
    ]


def _crates(target: str, selection: tuple[str, ...]) -> Iterator[Library]:
    linked = linked_crates("--target", target, *selection)
    command = ["cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target]
    for crate in json.loads(subprocess.check_output(command))["packages"]:
        # The workspace's own crates have no source.
        if crate["source"] and (crate["name"], crate["version"]) in linked:
            folder = Path(crate["manifest_path"]).parent
            vendored = (path for name in VENDORED_FOLDERS for path in (folder / name).rglob("*"))
            paths = [*folder.iterdir(), *vendored]
            yield Library(
                name=f"{crate['name']} {crate['version']}",
                licence=crate["license"] or "see its text",
                authors=[author.split(" <")[0] for author in crate["authors"]],
                licence_files=sorted(
                    path for path in paths if path.is_file() and LICENCE_NAME.match(path.name)
                ),
            )
