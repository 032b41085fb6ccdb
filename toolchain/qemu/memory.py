"""Measures the game's peak resident memory while it plays every mode, online and offline."""

from pathlib import Path

from toolchain.qemu.client import Client, describe, launch
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import SERVER_ADDRESS, TIMEOUT_SECONDS, boot, card_files
from toolchain.qemu.playthrough import RUN_TIMEOUT_MS, log_progress
from toolchain.qemu.server import serve

MAX_ONLINE_BYTES = 14_000_000
MAX_OFFLINE_BYTES = 22_000_000
BOTS = 7


def memory(folder: Path, server: Path) -> None:
    with (
        serve(server, folder, {}) as port,
        boot(folder, card_files(), sound=True, server_port=port) as handheld,
    ):
        with launch(handheld, "--server", SERVER_ADDRESS, "--name", "Wren") as client:
            _check_peak("online", _play_every_mode(client), MAX_ONLINE_BYTES)
        with launch(handheld, "--offline", "--name", "Wren") as client:
            _check_peak(f"offline, with {BOTS} bots", _play_every_mode(client), MAX_OFFLINE_BYTES)


def _play_every_mode(client: Client) -> int:
    """Plays a run, Candy Cannon, a dungeon match and a Tower battle. Returns the peak memory in bytes."""
    _autoplay(client, "result", "hub", "lobby")
    _fill_with_bots(client)
    _autoplay(client, "result", "lobby")
    # Two presses of Right change the mode from Candy Cannon to Last Alive.
    _tap(client, "Right", "Right")
    _fill_with_bots(client)
    _autoplay(client, "dungeon", "result", "hub", "battle")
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


def _autoplay(client: Client, *screens: str) -> None:
    for screen in screens:
        client.state(
            after=f"autoplay {screen} {RUN_TIMEOUT_MS}", timeout=RUN_TIMEOUT_MS / 1000 + TIMEOUT_SECONDS
        )


def _check_peak(label: str, peak: int, limit: int) -> None:
    log_progress(f"{label}: at most {peak / 1e6:.1f} MB resident")
    require(peak <= limit, f"{label}, the limit is {limit / 1e6:.0f} MB")
