"""End-to-end test of self-update: a required update, one that crashes, an optional one, and unzipping."""

from pathlib import Path

from toolchain.package.handheld import zip_path
from toolchain.qemu.client import DATA_DIR, Client, describe, launch
from toolchain.qemu.failure import attempts, require
from toolchain.qemu.handheld import CARD, SERVER_ADDRESS, Button, Handheld, boot
from toolchain.qemu.playthrough import log_progress, saved_progress
from toolchain.qemu.server import free_port, serve
from toolchain.qemu.update import rig

JOIN_AS_WREN = ("--server", SERVER_ADDRESS, "--name", "Wren")


def update(folder: Path) -> None:
    signer = rig.Signer(folder)
    port = free_port()
    device = folder / "device"
    with serve(rig.HOST_SERVER, folder, {}, port=port):
        arguments = ["--server", f"127.0.0.1:{port}", "--name", "Wren"]
        before = saved_progress(rig.play_on_host(device, arguments, "until hub\nstate\n"))
    # The card gets that character's device key, and remembers its server.
    settings = (device / "settings.toml").read_text().replace(f"127.0.0.1:{port}", SERVER_ADDRESS)
    files = rig.older_card(signer) | {
        f"{DATA_DIR}/device.key": (device / "device.key").read_bytes(),
        f"{DATA_DIR}/settings.toml": settings.encode(),
        f"{CARD}/package.zip": zip_path("onion").read_bytes(),
    }
    program = rig.dist_release().files["blackthorn"]
    crashing = signer.sign_newer("9.0.0", steps=1, program=program[: len(program) // 4])
    working = signer.sign_newer("9.0.1", steps=2)

    with boot(folder, files, sound=True, server_port=port) as handheld:
        with (
            serve(rig.HOST_SERVER, folder, {}, rig.offering(rig.DIST_UPDATE, kb_per_second=1000), port),
            launch(handheld) as client,
        ):
            update_to_join(client)
            after = saved_progress(client.press(Button.A, to_reach="hub"))
            require(after == before, f"the character had {before}, and has {after}")
            log_progress(f"the new version has found its character: {after}")

        with (
            serve(rig.HOST_SERVER, folder, {}, rig.offering(crashing), port),
            launch(handheld, *JOIN_AS_WREN) as client,
        ):
            roll_back(client)
            require(
                saved_progress(client.press(Button.A, to_reach="hub")) == before, "the character has changed"
            )

        with (
            serve(rig.HOST_SERVER, folder, {}, rig.offering(working), port),
            launch(handheld, *JOIN_AS_WREN) as client,
        ):
            accept_offer(client)
            rig.wait_for_slot(handheld, "slot-b", "good")
            require(saved_progress(client.wait_for("hub")) == before, "the character has changed")
            rig.require_running(handheld, "slot-b/blackthorn")
            log_progress("an optional update has gone into the other slot, and Wren is back in town")

        unzip_over_the_slots(handheld)


def update_to_join(client: Client) -> None:
    handheld = client.handheld
    title = client.wait_for("title")
    require(rig.OLDER_VERSION in title["text"], f"the older game is not running: {describe(title)}")
    rig.choose_second_answer(client)
    rig.wait_for_text(client, "This server needs version")
    handheld.screendump("offer")
    handheld.tap(Button.A)

    rig.wait_for_slot(handheld, "slot-a", "loading", min_count=8_000_000)
    handheld.screendump("download")
    handheld.run("ip link set eth0 down")
    rig.wait_for_text(client, "Reconnecting")
    handheld.screendump("interrupted")
    kept = int(rig.marker(handheld, "slot-a")[2])
    handheld.run("ip link set eth0 up")
    rig.wait_for_text(client, "Downloading")
    counts = (int(rig.marker(handheld, "slot-a")[2]) for _ in attempts(rig.DOWNLOAD_TIMEOUT_SECONDS))
    require(next((count for count in counts if count != kept), 0) > kept, "the download began again")
    log_progress(f"after the network was lost, the download has resumed from {kept / 1e6:.1f} MB")

    rig.wait_for_slot(handheld, "slot-a", "good")
    client.wait_for("characters")
    rig.require_running(handheld, "slot-a/blackthorn")


def accept_offer(client: Client) -> None:
    rig.wait_for_text(client, "This server offers version")
    client.handheld.screendump("optional-offer")
    rig.choose_second_answer(client)


def roll_back(client: Client) -> None:
    accept_offer(client)
    rig.wait_for_slot(client.handheld, "slot-b", "failed")
    state = client.wait_for("rollback")
    client.handheld.screendump("rollback")
    require(rig.shows(state, "Version 9.0.0 failed"), describe(state))
    rig.require_running(client.handheld, "slot-a/blackthorn")
    cause = client.handheld.run(f"tail -n 1 {rig.GAME_FOLDER}/stderr.log")[0]
    log_progress(f"a version that crashes is rolled back: {cause}")


def unzip_over_the_slots(handheld: Handheld) -> None:
    handheld.run(f"unzip -o -q {CARD}/package.zip -d {CARD}")
    with launch(handheld) as client:
        client.wait_for("title")
        rig.require_running(handheld, "blackthorn")
    log_progress("after unzipping a package by hand, its program runs")
