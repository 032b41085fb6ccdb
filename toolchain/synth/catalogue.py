"""Finds the recipes, and maps each to its WAV file."""

from dataclasses import dataclass
from pathlib import Path

from .instruments import read_instruments
from .recipe import Recipe, read_recipe
from .table import RecipeError, suggest

LOOPS = {"sounds": False, "music": True}


@dataclass(frozen=True)
class Entry:
    recipe: Recipe
    wav: Path


def read_entries(assets: Path, names: list[str]) -> list[Entry]:
    """Reads the recipes called `names`, or all of them if `names` is empty."""
    instruments = read_instruments(assets / "audio" / "instruments.toml")
    paths = [path for kind in LOOPS for path in sorted((assets / "audio" / kind).glob("*.toml"))]
    known = {path.stem for path in paths}
    for name in names:
        if name not in known:
            raise RecipeError(f"{assets / 'audio'}: no recipe is called '{name}'; {suggest(name, known)}")
    return [
        Entry(
            read_recipe(path, instruments, loops=LOOPS[path.parent.name]),
            assets / path.parent.name / f"{path.stem}.wav",
        )
        for path in paths
        if not names or path.stem in names
    ]


def orphans(assets: Path) -> list[Path]:
    """Returns the WAV files that have no recipe."""
    return [
        path
        for kind in LOOPS
        for path in sorted((assets / kind).glob("*.wav"))
        if not (assets / "audio" / kind / f"{path.stem}.toml").exists()
    ]
