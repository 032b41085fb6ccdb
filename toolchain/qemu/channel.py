"""A line-based text channel to a QEMU character device."""

import socket

from toolchain.qemu.failure import Failure


class Channel:
    """One end of a socket pair. QEMU inherits the other, so there is no path or port to agree on."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._socket, self.qemu_end = socket.socketpair()
        self._reader = self._socket.makefile(encoding="utf-8", errors="replace")

    def qemu_arguments(self) -> list[str]:
        return ["-chardev", f"socket,id={self.name},fd={self.qemu_end.fileno()}"]

    def send(self, line: str) -> None:
        try:
            self._socket.sendall(f"{line}\n".encode())
        except ConnectionError:
            raise Failure("QEMU has exited") from None

    def receive(self, timeout: float) -> str:
        self._socket.settimeout(timeout)
        try:
            line = self._reader.readline()
        except TimeoutError:
            # A reader that has timed out cannot be used again.
            self._reader = self._socket.makefile(encoding="utf-8", errors="replace")
            raise Failure(f"the {self.name} channel was silent for {timeout:.0f} s") from None
        except ConnectionError:
            line = ""
        if not line:
            raise Failure("QEMU has exited")
        return line.rstrip("\r\n")

    def close(self) -> None:
        self._reader.close()
        self._socket.close()
