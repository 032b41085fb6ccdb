"""Finds the recipes, and maps each to its WAV file."""

from dataclasses import dataclass
from pathlib import Path

from .instruments import read_instruments
from .recipe import Recipe, read_recipe
from .table import RecipeError, suggest

# Recipes are in these folders under `audio/`, and their WAV files in the same folders beside it.
FOLDERS = ("sounds", "music", "packs/*/sounds")


@dataclass(frozen=True)
class Entry:
    recipe: Recipe
    wav: Path


def read_entries(assets: Path, names: list[str]) -> list[Entry]:
    """Reads the recipes called `names`, or all of them if `names` is empty."""
    audio = assets / "audio"
    instruments = read_instruments(audio / "instruments.toml")
    paths = _find(audio, "toml")
    known = {path.stem for path in paths}
    for name in names:
        if name not in known:
            raise RecipeError(f"{audio}: no recipe is called '{name}'; {suggest(name, known)}")
    return [
        Entry(
            read_recipe(path, instruments, loops=path.parent.name == "music"),
            assets / path.relative_to(audio).with_suffix(".wav"),
        )
        for path in paths
        if not names or path.stem in names
    ]


def orphans(assets: Path) -> list[Path]:
    """Returns the WAV files that have no recipe."""
    return [
        path
        for path in _find(assets, "wav")
        if not (assets / "audio" / path.relative_to(assets).with_suffix(".toml")).exists()
    ]


def _find(root: Path, extension: str) -> list[Path]:
    return [path for folder in FOLDERS for path in sorted(root.glob(f"{folder}/*.{extension}"))]
