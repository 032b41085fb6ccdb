"""End-to-end test: plays a first run, restarts to check that it was saved, and fights in the Tower."""

import math
from collections.abc import Sequence

from toolchain.qemu import picture, sound
from toolchain.qemu.client import Client, State, describe, launch
from toolchain.qemu.failure import Failure, attempts, require
from toolchain.qemu.handheld import TIMEOUT_SECONDS, Button, Handheld

RUN_TIMEOUT_MS = 600_000
LISTEN_SECONDS = 12
OUTCOMES = ("Extracted", "You died")


def play(handheld: Handheld, arguments: Sequence[str], *, rotated: bool, listens: bool, climbs: bool) -> None:
    """`listens` adds the checks of the sound, and `climbs` adds the fight in the Tower."""
    with launch(handheld, *arguments) as client:
        client.wait_for("create")
        name = client.press(Button.A, to_reach="hub")["name"]
        log_progress(f"{name} is in the hub")
        client.state(after="tap B")  # This closes the prologue.
        client.state(after="wait 300")
        hub = capture_screen(handheld, "hub")
        if listens:
            check_music_plays(client)

        walk_to_portal(client)
        client.press(Button.A, to_reach="portal")
        handheld.screendump("portal")
        client.press(Button.A, to_reach="entry")
        client.press(Button.A, to_reach="dungeon")
        picture.check_different(hub, capture_screen(handheld, "dungeon"), "the hub and the dungeon")
        check_dpad(client)
        check_map(client, rotated)
        check_attack(client)

        finish_run(client)
        before = saved_progress(client.press(Button.A, to_reach="hub"))

    with launch(handheld, *arguments) as client:
        client.wait_for("characters")
        after = saved_progress(client.press(Button.A, to_reach="hub"))
        require(after == before, f"the game closed with {before}, and opened with {after}")
        log_progress(f"after a restart: {after}")
        if climbs:
            check_tower_battle(client)

    if listens:
        sound.check_level(sound.load(handheld.recording))


def log_progress(progress: str) -> None:
    print(f"  {progress}", flush=True)


def capture_screen(handheld: Handheld, name: str) -> picture.Picture:
    screen = handheld.screendump(name)
    picture.check_not_blank(screen, name)
    return screen


def check_music_plays(client: Client) -> None:
    """Checks the music. The hero stands still, so that no sound effect is mistaken for it."""
    recording = client.handheld.recording
    start = sound.frames_in(recording)
    for _ in attempts(TIMEOUT_SECONDS / 2):
        client.settle()
        if sound.frames_in(recording) - start >= LISTEN_SECONDS * sound.RATE:
            break
    pitches = sound.check_music(sound.load(recording)[start:])
    log_progress(f"the music plays, with {pitches} pitches")


def moved(before: State, after: State) -> bool:
    return math.dist(before["position"], after["position"]) > 0.05


def walk_to_portal(client: Client) -> None:
    """Holds Up until the hero stops against the portal, which is directly north."""
    start = previous = client.state()
    with client.handheld.holding(Button.UP):
        for _ in attempts(TIMEOUT_SECONDS / 2):
            current = client.settle()
            if moved(start, current) and not moved(previous, current):
                require(current["position"][1] < start["position"][1], "Up did not lead north")
                return
            previous = current
    raise Failure(f"holding Up led from {start['position']} to {previous['position']}, and to no portal")


def check_dpad(client: Client) -> None:
    start = client.state()
    # Any one direction may be blocked by a wall.
    for button in (Button.UP, Button.RIGHT, Button.DOWN, Button.LEFT):
        with client.handheld.holding(button):
            if moved(start, client.state(after="wait 400")):
                return
    raise Failure("the D-pad does not move the player in the dungeon")


def check_map(client: Client, rotated: bool) -> None:
    """Compares the screen with the game's own screenshot, on the map because it is not animated."""
    client.press(Button.L2, to_reach="map")
    screen = client.handheld.screendump("map")
    shot = client.shot("map-shot")
    shared = picture.check_shows(screen, picture.upside_down(shot) if rotated else shot)
    log_progress(
        f"the map is on the screen {'upside down' if rotated else 'upright'}: {shared:.1%} of pixels match"
    )
    client.press(Button.B, to_reach="dungeon")


def check_attack(client: Client) -> None:
    with client.handheld.holding(Button.A):
        state = client.state(after="wait 150")
        client.handheld.screendump("swing")
    require(state["screen"] == "dungeon", f"a swing led to {describe(state)}")


def finish_run(client: Client) -> None:
    # The game's own timeout expires first. This one catches a game that hangs.
    client.state(after=f"autoplay result {RUN_TIMEOUT_MS}", timeout=RUN_TIMEOUT_MS / 1000 + TIMEOUT_SECONDS)
    state = client.settle()
    client.handheld.screendump("result")
    outcomes = [outcome for outcome in OUTCOMES if any(outcome in text for text in state["text"])]
    require(state["screen"] == "result" and len(outcomes) == 1, f"the run ended at {describe(state)}")
    log_progress(f"the run is over: {outcomes[0]}")


def check_tower_battle(client: Client) -> None:
    client.state(after=f"autoplay battle {RUN_TIMEOUT_MS}", timeout=RUN_TIMEOUT_MS / 1000 + TIMEOUT_SECONDS)
    client.state(after="wait 1000")
    capture_screen(client.handheld, "battle")
    client.state(after=f"autoplay landing {RUN_TIMEOUT_MS}", timeout=RUN_TIMEOUT_MS / 1000 + TIMEOUT_SECONDS)
    state = client.settle()
    is_won = "Floor 2 cleared" in state["text"] and "+90" in state["text"]
    require(is_won, f"the Tower's first fight ended at {describe(state)}")
    log_progress("the Tower's second floor is won")


def saved_progress(state: State) -> dict[str, object]:
    return {"name": state["name"], "crux": state["crux"], "items": sorted(state["items"])}
