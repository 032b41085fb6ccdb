"""Test helpers: a virtual X display with a window manager, and the game in a real window on it."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict, TypeVar

GAME = Path(os.environ.get("BLACKTHORN_CLIENT", "target/debug/blackthorn")).resolve()
SCREEN = (1280, 900)
# Only a failing test waits this long.
TIMEOUT_SECONDS = 30

Value = TypeVar("Value")


class State(TypedDict):
    """The game's reply to the script line `state`."""

    screen: str
    position: list[float]
    text: list[str]


def wait_for(what: str, read: Callable[[], Value], condition: Callable[[Value], object] = bool) -> Value:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition(value := read()):
        if time.monotonic() > deadline:
            raise AssertionError(f"expected {what}, but found {value}")
        time.sleep(0.02)
    return value


@contextmanager
def running(command: list[str], **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Display:
    """An X display. Keys are X key codes (physical positions), pressed through XTEST."""

    def __init__(self, number: str, home: str) -> None:
        # Nothing of the real desktop is inherited: not its display, its bus or its input method.
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "DISPLAY": f":{number}",
            "LC_ALL": "C.UTF-8",
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
            "SDL_VIDEODRIVER": "x11",
            "SDL_RENDER_DRIVER": "software",
            "SDL_FRAMEBUFFER_ACCELERATION": "0",
        }

    def run(self, *command: object, check: bool = True) -> str:
        words = [str(word) for word in command]
        return subprocess.run(
            words, env=self.environment, capture_output=True, text=True, check=check, timeout=TIMEOUT_SECONDS
        ).stdout.strip()

    def tap(self, *keys: int) -> None:
        self.run("xdotool", "key", *keys)

    @contextmanager
    def holding(self, key: int) -> Iterator[None]:
        self.run("xdotool", "keydown", key)
        try:
            yield
        finally:
            self.run("xdotool", "keyup", key)

    def focused(self) -> str:
        return self.run("xdotool", "getactivewindow", check=False)

    @contextmanager
    def clipboard(self, text: str) -> Iterator[None]:
        command = ["xclip", "-quiet", "-selection", "clipboard"]
        with running(
            command, env=self.environment, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as owner:
            assert owner.stdin
            owner.stdin.write(text)
            owner.stdin.close()
            paste = ("xclip", "-out", "-selection", "clipboard")
            wait_for("the clipboard", lambda: self.run(*paste, check=False), lambda it: it == text.strip())
            yield


@contextmanager
def open_display() -> Iterator[Display]:
    with ExitStack() as stack:
        home = stack.enter_context(TemporaryDirectory())
        # Without -noreset the layout would be forgotten whenever no client is connected.
        size = "{}x{}x24".format(*SCREEN)
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", size]
        server = stack.enter_context(running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        assert server.stdout
        number = server.stdout.readline().strip()
        assert number, "Xvfb did not start"
        display, ready = Display(number, home), Path(home, "ready")
        manager = ["openbox", "--sm-disable", "--startup", f"touch {ready}"]
        stack.enter_context(
            running(manager, env=display.environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        )
        wait_for("the window manager", ready.exists)
        yield display


class Game:
    """A running game. Its script only sets up and reads state; the keys under test come from the display."""

    def __init__(self, display: Display, process: "subprocess.Popen[str]") -> None:
        self.display, self.process = display, process
        self.state("wait 1")
        search = ("xdotool", "search", "--all", "--onlyvisible", "--pid", process.pid, "--name", "Blackthorn")
        self.window = wait_for("a window", lambda: display.run(*search, check=False))
        self.focus()

    def focus(self) -> None:
        self.display.run("xdotool", "windowactivate", self.window)
        wait_for("the focus", self.display.focused, lambda window: window == self.window)
        self.state("wait 50")

    def state(self, *lines: str) -> State:
        """Runs the given script lines, and returns the game's state."""
        assert self.process.stdin and self.process.stdout
        print(*lines, "state", sep="\n", file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"the game has exited, at {lines}"
        state: State = json.loads(answer)
        return state

    def wait_for(self, what: str, condition: Callable[[State], object]) -> State:
        return wait_for(what, self.state, condition)

    def wait_for_text(self, text: str) -> State:
        return self.wait_for(f"the text {text!r}", lambda state: text in state["text"])

    def geometry(self) -> tuple[int, ...]:
        """Returns the window's x, y, width and height."""
        lines = self.display.run("xdotool", "getwindowgeometry", "--shell", self.window).splitlines()
        values = dict(line.split("=") for line in lines)
        return tuple(int(values[key]) for key in ("X", "Y", "WIDTH", "HEIGHT"))


@contextmanager
def launch(display: Display, folder: Path, *arguments: str) -> Iterator[Game]:
    command = [str(GAME), "--display", "sdl", "--audio", "none", "--script", "-", "--lan", "127.0.0.1:0"]
    command += ["--data-dir", str(folder), *arguments]
    with running(command, env=display.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Game(display, process)
