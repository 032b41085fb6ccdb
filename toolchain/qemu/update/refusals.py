"""Offers the older game bad updates. Each must be refused with its cause, and must install nothing."""

import dataclasses
import socketserver
import struct
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from toolchain.qemu.client import Client, describe, launch
from toolchain.qemu.failure import attempts, require
from toolchain.qemu.handheld import CARD, SERVER_ADDRESS, Button, boot
from toolchain.qemu.playthrough import log_progress
from toolchain.qemu.server import free_port, serve
from toolchain.qemu.update import rig

DOWNLOAD_GREETING = b"\x08\0BLKT\0\0\0\0"
SERVER_GREETING = b"\x08\0BLKT\x02\0\x02\0"


def update_refusals(folder: Path) -> None:
    signer, stranger = rig.Signer(folder), rig.Signer(folder)
    port = free_port()

    def server(update: Path) -> AbstractContextManager[object]:
        return serve(rig.HOST_SERVER, folder, {}, rig.offering(update), port)

    changed_file = signer.sign("changed-file")
    program = bytearray((changed_file / "blackthorn").read_bytes())
    program[len(program) // 2] ^= 1
    (changed_file / "blackthorn").write_bytes(program)
    changed_manifest = signer.sign("changed-manifest")
    with (changed_manifest / "manifest.json").open("a") as manifest:
        manifest.write(" ")
    wrong_target = signer.sign(
        "target", lambda it: dataclasses.replace(it, target="aarch64-unknown-linux-gnu")
    )
    older = signer.sign(
        "older", lambda it: dataclasses.replace(it, version="0.0.0", serial=rig.OLDER_SERIAL - 1)
    )
    good = signer.sign("good")

    refusals = [
        ("a changed manifest", server(changed_manifest), "changed since it was signed"),
        ("a wrong key", server(stranger.sign("wrong-key")), "a key that this game does not know"),
        ("a wrong target", server(wrong_target), "another program or kind of device"),
        ("an older serial", server(older), "The server is too old: its update, version 0.0.0"),
        ("a changed file", server(changed_file), "its file blackthorn is not the one that was signed"),
        ("an endless stream", endless_server(good, port, admits_it=True), "bytes for blackthorn, where"),
        (
            "an endless stream in disguise",
            endless_server(good, port, admits_it=False),
            "not the one that was signed",
        ),
    ]
    with (
        boot(folder, rig.older_card(signer), server_port=port) as handheld,
        launch(handheld, "--server", SERVER_ADDRESS, "--audio", "none") as client,
    ):
        client.wait_for("error")
        for name, running_server, cause in refusals:
            with running_server:
                require_refusal(client, name, cause)

        handheld.run(f"rm {rig.GAME_FOLDER}/slot-a/*")
        free_kb = int(handheld.run(f"df -k {CARD}")[-1].split()[3])
        handheld.run(f"fallocate -l {free_kb - 10_000}k {CARD}/filler && sync")
        with server(good):
            require_refusal(client, "a full card", "The card is too full for the update")


def require_refusal(client: Client, name: str, cause: str) -> None:
    """Chooses Try again on the error screen, and accepts any offer."""
    handheld = client.handheld
    client.state(after="tap A")
    for _ in attempts(rig.DOWNLOAD_TIMEOUT_SECONDS):
        if (state := client.settle())["screen"] == "error":
            break
        if rig.shows(state, "A new version"):
            handheld.tap(Button.A)
    state = client.settle()
    handheld.screendump(name.replace(" ", "-"))
    require(rig.shows(state, cause), f"{name} led to {describe(state)}")
    states = [rig.marker(handheld, slot)[1:2] for slot in ("slot-a", "slot-b")]
    require(all(state in ([], ["loading"]) for state in states), f"{name} left the slots {states}")
    limit = len(rig.dist_release().files["blackthorn"])
    require(
        not handheld.run(f"find {rig.GAME_FOLDER} -path '*/slot-?/*' -size +{limit}c"), "a file is too long"
    )
    log_progress(f"{name}: {cause}")


@contextmanager
def endless_server(update: Path, port: int, admits_it: bool) -> Iterator[None]:
    """Serves the true manifest, and then zeros for the program until the client hangs up.

    If it `admits_it`, it announces a huge size. Otherwise it announces the signed one.
    """

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            self.wfile.write(SERVER_GREETING)
            if self.rfile.read(len(DOWNLOAD_GREETING)) != DOWNLOAD_GREETING:
                return
            with suppress(ConnectionError):
                while header := self.rfile.read(2):
                    name = self.rfile.read(int.from_bytes(header, "little"))[8:].decode()
                    self.send(name, (update / name).read_bytes())

        def send(self, name: str, content: bytes) -> None:
            is_endless = name == "blackthorn"
            self.wfile.write(struct.pack("<HQ", 8, 2**62 if is_endless and admits_it else len(content)))
            while is_endless:
                self.wfile.write(bytes(65536))
            self.wfile.write(content)

    class Server(socketserver.ThreadingTCPServer):
        allow_reuse_address = True
        daemon_threads = True

    with Server(("127.0.0.1", port), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield
        finally:
            server.shutdown()
