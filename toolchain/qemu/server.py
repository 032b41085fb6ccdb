"""Runs the game's server on the host's loopback, for the guest to play against."""

import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from toolchain.qemu.failure import Failure, attempts, require
from toolchain.qemu.files import write_files


@contextmanager
def serve(
    binary: Path,
    folder: Path,
    content: Mapping[str, bytes],
    flags: Sequence[str] = (),
    port: int | None = None,
) -> Iterator[int]:
    """Yields the port once the server is listening, and checks at the end that it stops on SIGTERM.

    `content` holds any files that replace the built-in content.
    """
    port = port or free_port()
    log = folder / "server.log"
    command = [str(binary), "--listen", f"127.0.0.1:{port}", "--data-dir", str(folder / "server-data")]
    command += flags
    write_files(folder / "server-content", content)
    if content:
        command += ["--content", str(folder / "server-content")]
    with log.open("w") as output:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        _wait_until_listening(server, log)
        yield port
        require(server.poll() is None, f"the server exited by itself, with {server.returncode}")
        server.terminate()
        require(any(server.poll() is not None for _ in attempts(30)), "the server did not stop on SIGTERM")
    finally:
        server.kill()
        server.wait()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _wait_until_listening(server: subprocess.Popen[bytes], log: Path) -> None:
    for _ in attempts(60):
        if b"Listening on" in log.read_bytes():
            return
        require(server.poll() is None, f"the server exited with {server.returncode} before it listened")
    raise Failure("the server never said that it was listening")
