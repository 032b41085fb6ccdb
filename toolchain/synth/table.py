"""Typed access to TOML tables. Every error is one line that gives its location and cause."""

import difflib
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path


class RecipeError(Exception):
    """An error in a recipe, with a message for its author."""


def suggest(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word, list(known), n=1)
    return f"did you mean '{close[0]}'?" if close else f"known: {', '.join(sorted(known)) or 'none'}"


class Table:
    """A TOML table that records which keys were requested, so that `finish` can reject unknown ones."""

    def __init__(self, values: Mapping[str, object], location: str) -> None:
        self.location = location
        self._values = values
        self._requested: set[str] = set()

    @classmethod
    def load(cls, path: Path) -> "Table":
        try:
            return cls(tomllib.loads(path.read_text(encoding="utf-8")), str(path))
        except OSError as error:
            raise RecipeError(f"{path}: {error.strerror}") from error
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise RecipeError(f"{path}: {error}") from error

    def error(self, cause: str) -> RecipeError:
        return RecipeError(f"{self.location}: {cause}")

    def names(self) -> list[str]:
        return list(self._values)

    def has(self, key: str) -> bool:
        self._requested.add(key)
        return key in self._values

    def finish(self) -> None:
        for key in self._values:
            if key not in self._requested:
                raise self.error(f"unknown key '{key}'; {suggest(key, self._requested)}")

    def text(self, key: str) -> str:
        return self._text(key, self._get(key))

    def texts(self, key: str) -> list[str]:
        return [self._text(key, item) for item in self._list(key)]

    def choice(self, key: str, known: Collection[str]) -> str:
        word = self.text(key)
        if word not in known:
            raise self.error(f"unknown {key} '{word}'; {suggest(word, known)}")
        return word

    def number(self, key: str, low: float, high: float, default: float | None = None) -> float:
        if not self.has(key) and default is not None:
            return default
        return self._number(key, self._get(key), low, high)

    def optional(self, key: str, low: float, high: float) -> float | None:
        return self.number(key, low, high) if self.has(key) else None

    def integer(self, key: str, low: int, high: int, default: int | None = None) -> int:
        value = self.number(key, low, high, default)
        if value != int(value):
            raise self.error(f"'{key}' must be a whole number, not {value}")
        return int(value)

    def numbers(self, key: str, low: float, high: float) -> tuple[float, ...]:
        """Reads one number or a list of them. Returns an empty tuple if the key is absent."""
        if not self.has(key):
            return ()
        return tuple(self._number(key, item, low, high) for item in self._list(key))

    def pair(self, key: str, first: float, second: float) -> tuple[float, float]:
        """Reads two numbers, each from zero to its given limit. Returns zeros if the key is absent."""
        if not self.has(key):
            return 0, 0
        items = self._list(key)
        if len(items) != 2:
            raise self.error(f"'{key}' must be a list of two numbers")
        return self._number(key, items[0], 0, first), self._number(key, items[1], 0, second)

    def table(self, key: str) -> "Table":
        return self._table(key, self._get(key) if self.has(key) else {})

    def tables(self, key: str) -> list["Table"]:
        items = self._list(key) if self.has(key) else []
        return [self._table(f"{key} #{index}", item) for index, item in enumerate(items, 1)]

    def _get(self, key: str) -> object:
        if not self.has(key):
            raise self.error(f"'{key}' is missing")
        return self._values[key]

    def _list(self, key: str) -> list[object]:
        value = self._get(key)
        if value == []:
            raise self.error(f"'{key}' is empty")
        return value if isinstance(value, list) else [value]

    def _text(self, key: str, value: object) -> str:
        if not isinstance(value, str):
            raise self.error(f"'{key}' must be text, not {value!r}")
        return value

    def _number(self, key: str, value: object, low: float, high: float) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
            raise self.error(f"'{key}' must be a number from {low:g} to {high:g}, not {value!r}")
        return float(value)

    def _table(self, name: str, value: object) -> "Table":
        if not isinstance(value, dict):
            raise self.error(f"'{name}' must be a table, not {value!r}")
        return Table(value, f"{self.location}: {name}")
