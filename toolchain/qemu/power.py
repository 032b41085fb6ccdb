"""Cuts the power while the offline world is in use. What is not yet on the card is lost."""

import random
import time
from pathlib import Path
from tempfile import NamedTemporaryFile

from toolchain.qemu.client import DATA_DIR, Client, describe, start
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import CARD, PATIENCE, Handheld, boot, card
from toolchain.qemu.playthrough import RUN_MS, note, possessions

ARGUMENTS = ("--offline", "--name", "Wren")
# Written just before each cut and never synced, to show that the cut does lose such writes.
CANARY = f"{CARD}/canary"
CUTS_IN_A_RUN = 4


def power(folder: Path) -> None:
    chance = random.Random(1)
    with NamedTemporaryFile(suffix=".img") as image:
        files, disk = card(), Path(image.name)

        with boot(folder, files, disk=disk) as handheld:
            before = possessions(arrive(handheld, is_first=True).state(after="until hub"))
            cut(handheld)

        for earlier_cuts in range(CUTS_IN_A_RUN):
            with boot(folder, files, disk=disk) as handheld:
                require(bool(handheld.run(f"find {CARD} -name blackthorn.db-wal")), "the log is gone")
                client = arrive(handheld)
                state = client.state(after="wait 5000")
                # Opening audits the world and plays the saved run again, which takes longer on a busy host.
                for _ in range(10):
                    if state["screen"] == "connecting":
                        state = client.state(after="wait 3000")
                screens = ("dungeon", "pause", "result") if earlier_cuts else ("hub",)
                require(state["screen"] in screens, describe(state))
                require(possessions(state)["name"] == before["name"], f"{before} is gone")
                note(f"after a cut, the game is at the {state['screen']} screen")
                if state["screen"] != "result":
                    client.state(after=f"autoplay dungeon {RUN_MS}", timeout=RUN_MS / 1000 + PATIENCE)
                handheld.run(f"echo 'autoplay result {RUN_MS}' >&3")
                time.sleep(chance.uniform(8, 20))
                cut(handheld)

        with boot(folder, files, disk=disk) as handheld:
            client = arrive(handheld)
            client.state(after=f"autoplay result {RUN_MS}", timeout=RUN_MS / 1000 + PATIENCE)
            announced = client.state()
            cut(handheld)

        # As it starts, the world brings its backups up to date.
        for _ in range(2):
            with boot(folder, files, disk=disk) as handheld:
                start(handheld, *ARGUMENTS)
                time.sleep(chance.uniform(1, 4))
                cut(handheld)

        with boot(folder, files, disk=disk) as handheld:
            kept = arrive(handheld).state(after="until result")
            require(possessions(kept) == possessions(announced), f"{announced} has become {kept}")
            require(not handheld.run(f"find {DATA_DIR} -name 'damaged-*'"), "a file was found damaged")
            note(f"the result stands: {possessions(kept)}")


def arrive(handheld: Handheld, *, is_first: bool = False) -> Client:
    require(not handheld.run(f"cat {CANARY} 2>/dev/null || true"), "the cut lost no unsynced write")
    if not is_first:
        # The game would make a new world and a new Wren, who look just like the old.
        require(bool(handheld.run(f"find {CARD} -name blackthorn.db")), "the world is gone")
    return start(handheld, *ARGUMENTS)


def cut(handheld: Handheld) -> None:
    handheld.run(f"echo alive >{CANARY}")
    handheld.ask_qemu("stop")
