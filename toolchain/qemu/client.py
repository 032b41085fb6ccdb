"""Drives the game in the guest, with script lines over a serial port and real key events."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TypedDict

from toolchain.qemu import picture
from toolchain.qemu.failure import Failure, attempts, require
from toolchain.qemu.handheld import CARD, LAUNCHER, TIMEOUT_SECONDS, Button, Handheld

DATA_DIR = f"{CARD}/Saves/CurrentProfile/saves/Blackthorn"
# Long enough for a screen to fade in and start accepting input.
SETTLE_MS = 700
EXITED = "@exited "


class State(TypedDict):
    """The game's reply to the script line `state`."""

    screen: str
    name: str
    crux: int
    items: list[int]
    position: list[float]
    text: list[str]


class Client:
    """A running game, from `launch`."""

    def __init__(self, handheld: Handheld) -> None:
        self.handheld = handheld

    def state(self, after: str | None = None, timeout: float = TIMEOUT_SECONDS) -> State:
        """Runs a script line, if given one, and returns the state once that line is done."""
        lines = [after, "state"] if after else ["state"]
        # If the game has exited this write fails, and the answer below says how it exited.
        self.handheld.run(f"printf '%s\\n' {shlex.join(lines)} >&3 || true")
        answer = self._read_answer(timeout)
        require(
            not answer.startswith(EXITED),
            f"the game exited with {answer.removeprefix(EXITED)} during `{lines[0]}`",
        )
        state: State = json.loads(answer)
        return state

    def settle(self) -> State:
        return self.state(after=f"wait {SETTLE_MS}")

    def wait_for(self, screen: str) -> State:
        for _ in attempts(TIMEOUT_SECONDS):
            if (state := self.state())["screen"] == screen:
                return self.settle()
        raise Failure(f"the {screen} screen did not come; the game is at {describe(state)}")

    def press(self, button: Button, to_reach: str) -> State:
        """Taps a real button to reach a screen. Retries, since a newly opened screen ignores input."""
        origin = self.state()["screen"]
        for _ in range(3):
            self.handheld.tap(button)
            for _ in attempts(10):
                if (state := self.state())["screen"] != origin:
                    return self.wait_for(to_reach)
        raise Failure(f"{button.name} did not lead to the {to_reach} screen from {describe(state)}")

    def shot(self, name: str) -> picture.Picture:
        """Returns the game's own screenshot, and saves it as NAME.png."""
        self.state(after="shot /tmp/shot.png")
        return picture.load(self.handheld.fetch("/tmp/shot.png", f"{name}.png"))

    def end_script(self) -> None:
        self.handheld.run("exec 3>&-")
        answer = self._read_answer(TIMEOUT_SECONDS)
        require(answer == f"{EXITED}0", f"at the end of its script the game should exit with 0: {answer}")

    def _read_answer(self, timeout: float) -> str:
        """Returns the next state or exit status. All of the game's output is logged to stdout.log."""
        while True:
            line = self.handheld.game.receive(timeout)
            with (self.handheld.folder / "stdout.log").open("a") as log:
                print(line, file=log)
            if line.startswith(("{", EXITED)):
                return line


def describe(state: State) -> str:
    return f"{state['screen']}, which reads {state['text']}"


def start(handheld: Handheld, *arguments: str) -> Client:
    """Starts the game as Onion's Apps menu does."""
    return start_command(handheld, [LAUNCHER, *arguments, "--data-dir", DATA_DIR])


def start_command(handheld: Handheld, command: list[str]) -> Client:
    game = shlex.join([*command, "--script", "-"])
    # The script goes through a FIFO that the guest's shell holds as file 3, so that it can be closed.
    handheld.run("trap '' PIPE; rm -f /tmp/script; mkfifo /tmp/script")
    handheld.run(f'({game} </tmp/script; echo "{EXITED}$?") >/dev/game &')
    handheld.run("exec 3>/tmp/script")
    return Client(handheld)


@contextmanager
def launch(handheld: Handheld, *arguments: str) -> Iterator[Client]:
    """Starts the game, and checks at the end of the block that it exits cleanly."""
    client = start(handheld, *arguments)
    try:
        yield client
        client.end_script()
    except Failure:
        with suppress(Failure):
            handheld.screendump("failure")
        raise
    finally:
        with suppress(Failure):
            earlier_launches = len(list(handheld.folder.glob("blackthorn-*.log")))
            handheld.fetch(f"{DATA_DIR}/blackthorn.log", f"blackthorn-{earlier_launches + 1}.log")
