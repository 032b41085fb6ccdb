"""Tests the game's SDL window with real X key events. `make test-window` runs it."""

import unittest
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain.desktop.x11 import SCREEN, Display, Game, launch, open_display, wait_for

# X key codes, named as on a US keyboard.
W, A, S, D, J, K, L, Z, X, C, V, Q, E, T = 25, 38, 39, 40, 44, 45, 46, 52, 53, 54, 55, 24, 26, 28
EQUALS, BACKSPACE, BRACKET, ENTER, CTRL, SHIFT, ALT, SPACE = 21, 22, 34, 36, 37, 50, 64, 65
TWO, F11, ALT_GR, RIGHT, INSERT = 11, 95, 108, 114, 118

# Arguments that start the game in town, hosting on loopback so that chat is available.
HOSTING = ("--host", "--name", "Wren")
OPEN_CHAT_FIELD = ("until hub", "tap R2", "until chat", "tap X")


class WindowTest(unittest.TestCase):
    display: Display

    @classmethod
    def setUpClass(cls) -> None:
        cls.display = cls.enterClassContext(open_display())

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(TemporaryDirectory()))
        self.display.run("setxkbmap", "us")

    def launch(self, *arguments: str) -> AbstractContextManager[Game]:
        return launch(self.display, self.folder, *arguments)

    def walk(self, game: Game, key: int, axis: int, sign: int) -> None:
        start = game.state()["position"][axis]
        with self.display.holding(key):
            game.wait_for(
                f"a step from {start}", lambda state: (state["position"][axis] - start) * sign > 0.3
            )

    def check_layout(self, layout: str, hints: str, accent: list[int], typed: str) -> None:
        """`hints` are the letters at Z, T, Q and E. `typed` is what the keys below and `accent` write."""
        self.display.run("setxkbmap", layout)
        with self.launch(*HOSTING) as game:
            game.state("until hub")
            for key, axis, sign in ((S, 1, 1), (W, 1, -1), (A, 0, -1), (D, 0, 1)):
                self.walk(game, key, axis, sign)
            text = game.state()["text"]
            self.assertEqual(text[text.index("Chat") - 1], hints[1])

            self.display.tap(T)
            self.assertLessEqual(set(hints[0] + hints[2:]), set(game.state("until chat")["text"]))
            # The key that opens the field types nothing, even when it is held until it repeats.
            with self.display.holding(C):
                game.wait_for_text("To everyone")
                game.state("wait 800")
            # Outside a text field these keys are buttons, which would move the cursor, type or erase.
            self.display.tap(W, A, S, D, J, K, L, SPACE, Z, X, *accent)
            game.wait_for_text(typed)

            with self.display.clipboard(" pasted\n"), self.display.holding(CTRL):
                self.display.tap(V)
                game.wait_for_text(f"{typed}pasted")
            self.display.tap(ENTER)
            game.wait_for("the line", lambda state: {"Wren", f"{typed}pasted"} <= set(state["text"]))
            self.display.tap(X)
            game.state("until hub")

    def test_us(self) -> None:
        self.check_layout("us", "ZTQE", [], "wasdjkl zx")

    def test_french(self) -> None:
        self.check_layout("fr", "WTAE", [BRACKET, E], "zqsdjkl wxê")

    def test_german(self) -> None:
        self.check_layout("de", "YTQE", [EQUALS, E], "wasdjkl yxé")

    def test_russian(self) -> None:
        self.check_layout("ru", "ЯЕЙУ", [], "цфыволд яч")

    def test_a_field_repeats_held_keys_and_takes_alt_gr_and_shift_insert(self) -> None:
        self.display.run("setxkbmap", "de")
        with self.launch(*HOSTING) as game:
            empty = game.state(*OPEN_CHAT_FIELD)["text"]
            with self.display.holding(K):
                game.wait_for("repeats", lambda state: any("kkkk" in text for text in state["text"]))
            with self.display.holding(BACKSPACE):
                game.wait_for("an empty field", lambda state: state["text"] == empty)
            with self.display.holding(ALT_GR):
                self.display.tap(Q)
            with self.display.clipboard("two\nlines"), self.display.holding(SHIFT):
                self.display.tap(INSERT)
                game.wait_for_text("@two lines")

    def test_hints_follow_a_change_of_layout(self) -> None:
        with self.launch() as game:
            game.wait_for_text("Z")
            self.display.run("setxkbmap", "fr")
            self.display.tap(TWO)
            game.wait_for_text("W")

    def test_a_button_is_held_until_its_last_key_is_released_or_focus_is_lost(self) -> None:
        def looks() -> set[str]:
            """Samples the screen's text. While Right is held, the new character's look keeps changing."""
            return {str(game.state("wait 50")["text"]) for _ in range(8)}

        with self.launch("--offline") as game:
            game.state("until create")
            with self.display.holding(RIGHT):
                self.display.tap(D)
                game.state("wait 200")
                wait_for("the look to keep changing", looks, lambda seen: len(seen) > 2)
                self.display.run("xdotool", "windowminimize", game.window)
                wait_for("the look to stay", looks, lambda seen: len(seen) == 1)

    def test_minimising_pauses_an_offline_match(self) -> None:
        with self.launch("--offline", "--name", "Wren") as game:
            game.state("autoplay dungeon", "tap L2", "until map")
            self.display.run("xdotool", "windowminimize", game.window)
            game.wait_for_text("Paused")
            game.focus()
            self.display.tap(X)
            game.state("until map")

    def test_size_position_and_full_screen_are_remembered(self) -> None:
        with self.launch() as game:
            first = game.geometry()
            self.display.run(
                "xdotool", "windowsize", game.window, 800, 600, "windowmove", game.window, 90, 70
            )
            chosen = wait_for("a move", game.geometry, lambda it: it[2:] == (800, 600) and it[0] != first[0])
            game.state("wait 200")
            self.display.tap(F11)
            wait_for("full screen", game.geometry, lambda it: it[2:] == SCREEN)
            game.state("wait 200")
        with self.launch() as game:
            wait_for("full screen", game.geometry, lambda it: it[2:] == SCREEN)
            with self.display.holding(ALT):
                self.display.tap(ENTER)
            wait_for(f"the window at {chosen}", game.geometry, lambda it: it == chosen)
            self.assertEqual(game.state("wait 200")["screen"], "title")
        with self.launch() as game:
            wait_for(f"the window at {chosen}", game.geometry, lambda it: it == chosen)

    def test_a_corrupt_or_off_screen_saved_position_is_ignored(self) -> None:
        far_away = "position = [9000, 9000]\nsize = [640, 480]\nmaximised = false\nfullscreen = false"
        for text in ("size = = 1", far_away):
            (self.folder / "window.toml").write_text(text)
            with self.launch() as game:
                x, y, width, height = game.geometry()
                self.assertTrue(0 <= x <= SCREEN[0] - width and 0 <= y <= SCREEN[1] - height, (x, y))
