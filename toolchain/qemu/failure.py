"""Assertion and polling helpers for the QEMU tests."""

import time
from collections.abc import Iterator


class Failure(Exception):
    """A failed check. It is reported by its message, without a traceback."""


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Failure(message)


def attempts(seconds: float) -> Iterator[None]:
    """Yields at least once, and then every 0.1 s until `seconds` have passed."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(0.1)
        yield
