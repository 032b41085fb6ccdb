"""How a check on the QEMU handheld fails, and how it waits."""

import time
from collections.abc import Iterator


class Failure(Exception):
    """A check did not hold. The message is for a person, and no traceback goes with it."""


def require(condition: bool, message: str) -> None:
    if not condition:
        raise Failure(message)


def attempts(seconds: float) -> Iterator[None]:
    """Goes round a loop until the time is up, and at least once."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(0.1)
        yield
