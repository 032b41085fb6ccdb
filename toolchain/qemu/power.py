"""Power-loss test: stops the guest during offline play, losing every write that has not reached the card."""

import random
import time
from pathlib import Path
from tempfile import NamedTemporaryFile

from toolchain.qemu.client import DATA_DIR, Client, describe, start
from toolchain.qemu.failure import require
from toolchain.qemu.handheld import CARD, TIMEOUT_SECONDS, Handheld, boot, card_files
from toolchain.qemu.playthrough import RUN_TIMEOUT_MS, log_progress, saved_progress

ARGUMENTS = ("--offline", "--name", "Wren")
# A file written just before each cut and never synced, to prove that the cut loses unsynced writes.
CANARY = f"{CARD}/canary"
CUTS_IN_A_RUN = 4


def power(folder: Path) -> None:
    rng = random.Random(1)
    with NamedTemporaryFile(suffix=".img") as image:
        files, disk = card_files(), Path(image.name)

        with boot(folder, files, disk=disk) as handheld:
            before = saved_progress(start_after_boot(handheld, is_first=True).state(after="until hub"))
            cut_power(handheld)

        for earlier_cuts in range(CUTS_IN_A_RUN):
            with boot(folder, files, disk=disk) as handheld:
                require(bool(handheld.run(f"find {CARD} -name blackthorn.db-wal")), "the log is gone")
                client = start_after_boot(handheld)
                state = client.state(after="wait 5000")
                # Start-up audits the database and replays the saved run, which is slow on a busy host.
                for _ in range(10):
                    if state["screen"] == "connecting":
                        state = client.state(after="wait 3000")
                screens = ("dungeon", "pause", "result") if earlier_cuts else ("hub",)
                require(state["screen"] in screens, describe(state))
                require(saved_progress(state)["name"] == before["name"], f"{before} is gone")
                log_progress(f"after a cut, the game is at the {state['screen']} screen")
                if state["screen"] != "result":
                    client.state(
                        after=f"autoplay dungeon {RUN_TIMEOUT_MS}",
                        timeout=RUN_TIMEOUT_MS / 1000 + TIMEOUT_SECONDS,
                    )
                handheld.run(f"echo 'autoplay result {RUN_TIMEOUT_MS}' >&3")
                time.sleep(rng.uniform(8, 20))
                cut_power(handheld)

        with boot(folder, files, disk=disk) as handheld:
            client = start_after_boot(handheld)
            client.state(
                after=f"autoplay result {RUN_TIMEOUT_MS}", timeout=RUN_TIMEOUT_MS / 1000 + TIMEOUT_SECONDS
            )
            reported = client.state()
            cut_power(handheld)

        # Cut the power during start-up too, when the offline server updates its backups.
        for _ in range(2):
            with boot(folder, files, disk=disk) as handheld:
                start(handheld, *ARGUMENTS)
                time.sleep(rng.uniform(1, 4))
                cut_power(handheld)

        with boot(folder, files, disk=disk) as handheld:
            kept = start_after_boot(handheld).state(after="until result")
            require(saved_progress(kept) == saved_progress(reported), f"{reported} has become {kept}")
            require(not handheld.run(f"find {DATA_DIR} -name 'damaged-*'"), "a file was found damaged")
            log_progress(f"the result stands: {saved_progress(kept)}")


def start_after_boot(handheld: Handheld, *, is_first: bool = False) -> Client:
    require(not handheld.run(f"cat {CANARY} 2>/dev/null || true"), "the cut lost no unsynced write")
    if not is_first:
        # Without its database the game would create a new world and Wren that look like the old ones.
        require(bool(handheld.run(f"find {CARD} -name blackthorn.db")), "the world is gone")
    return start(handheld, *ARGUMENTS)


def cut_power(handheld: Handheld) -> None:
    handheld.run(f"echo alive >{CANARY}")
    handheld.run_qmp("stop")
