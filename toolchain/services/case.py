"""The base class of the service tests, and helpers for the processes and sockets that they start."""

import socket
import socketserver
import subprocess
import threading
import time
import unittest
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

# Only a failing test waits this long.
TIMEOUT_SECONDS = 120

Value = TypeVar("Value")


class ServiceTest(unittest.TestCase):
    """Gives each test a folder, and its class another. It refuses to run where there is a real network."""

    shared: Path

    @classmethod
    def setUpClass(cls) -> None:
        interfaces = [line.split()[0] for line in Path("/proc/net/route").read_text().splitlines()[1:]]
        assert not interfaces, f"run this with `make services`: it has routes through {interfaces}"
        cls.shared = Path(cls.enterClassContext(TemporaryDirectory()))

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(TemporaryDirectory()))


def wait_for(what: str, read: Callable[[], Value], condition: Callable[[Value], object] = bool) -> Value:
    """Polls `read` until its value meets the condition. A refused connection counts as not yet."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        try:
            if condition(value := read()):
                return value
            found = repr(value)
        except OSError as error:
            found = repr(error)
        assert time.monotonic() < deadline, f"expected {what}, but found {found}"
        time.sleep(0.2)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Process:
    """A program that a test starts, and may kill and start again. Its output goes to a log."""

    def __init__(self, command: Sequence[object], log: Path, **options: Any) -> None:
        self.command, self.log, self.options = [str(word) for word in command], log, options
        log.parent.mkdir(parents=True, exist_ok=True)

    def start(self) -> None:
        with self.log.open("w") as log:
            streams: dict[str, Any] = {
                "stdin": subprocess.DEVNULL,
                "stdout": log,
                "stderr": log,
            } | self.options
            self.process = subprocess.Popen(self.command, encoding="utf-8", **streams)
        self.wait_until_ready()

    def wait_until_ready(self) -> None:
        pass

    def kill(self) -> None:
        # Leaving the block closes the pipes, and waits for the process.
        with self.process:
            self.process.kill()

    def stop(self) -> None:
        self.process.terminate()
        self.process.communicate(timeout=TIMEOUT_SECONDS)

    def __enter__(self: "Started") -> "Started":
        try:
            self.start()
        except BaseException:
            self.kill()
            print(self.log.read_text()[-2000:])
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


Started = TypeVar("Started", bound=Process)
Served = TypeVar("Served", bound=socketserver.BaseServer)


@contextmanager
def serving(server: Served) -> Iterator[Served]:
    """Runs a socket server on a thread."""
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
