"""Reads the most memory that the game holds while it plays every mode, online and offline."""

from pathlib import Path

from toolchain.qemu.client import Client, describe, launch
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import PATIENCE, SERVER_ADDRESS, boot, card
from toolchain.qemu.playthrough import RUN_MS, note
from toolchain.qemu.server import serve

ONLINE_LIMIT = 24_000_000
OFFLINE_LIMIT = 40_000_000
BOTS = 7


def memory(folder: Path, server: Path) -> None:
    with serve(server, folder) as port, boot(folder, card(), sound=True, server_port=port) as handheld:
        with launch(handheld, "--server", SERVER_ADDRESS, "--name", "Wren") as client:
            _judge("online", _play(client), ONLINE_LIMIT)
        with launch(handheld, "--offline", "--name", "Wren") as client:
            _judge(f"offline, with {BOTS} bots", _play(client), OFFLINE_LIMIT)


def _play(client: Client) -> int:
    """A run, a match in a dungeon, one of Candy Cannon and a Tower battle. Returns the peak in bytes."""
    _fly(client, "result", "hub", "lobby")
    _fill_with_bots(client)
    _fly(client, "result", "lobby")
    # Two turns lead from Candy Cannon to Last Alive.
    _tap(client, "Right", "Right")
    _fill_with_bots(client)
    _fly(client, "dungeon", "result", "hub", "battle")
    client.state(after="wait 5000")
    (line,) = client.handheld.run("grep VmHWM /proc/$(pidof blackthorn)/status")
    return int(line.split()[1]) * 1024


def _fill_with_bots(client: Client) -> None:
    _tap(client, "Up", "Up")
    for _ in range(BOTS):
        if client.settle()["text"].count("Bot") < BOTS:
            _tap(client, "Right")
    _tap(client, "Down", "Down")
    state = client.settle()
    require(state["text"].count("Bot") == BOTS, f"there are not {BOTS} bots in {describe(state)}")


def _tap(client: Client, *buttons: str) -> None:
    for button in buttons:
        client.settle()
        client.state(after=f"tap {button}")


def _fly(client: Client, *screens: str) -> None:
    for screen in screens:
        client.state(after=f"autoplay {screen} {RUN_MS}", timeout=RUN_MS / 1000 + PATIENCE)


def _judge(way: str, peak: int, limit: int) -> None:
    note(f"{way}: at most {peak / 1e6:.1f} MB resident")
    require(peak <= limit, f"{way}, the limit is {limit / 1e6:.0f} MB")
