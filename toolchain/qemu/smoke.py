"""Smoke tests of the packages on the QEMU handheld. `make smoke` builds what they need, then runs this."""

import argparse
import re
import subprocess
from functools import partial
from pathlib import Path

from toolchain.package.handheld import ONION_GAME
from toolchain.qemu import runner
from toolchain.qemu.baseline import baseline
from toolchain.qemu.bench import bench
from toolchain.qemu.client import DATA_DIR
from toolchain.qemu.failure import Failure, require
from toolchain.qemu.firmware import pak
from toolchain.qemu.handheld import CARD, SERVER_ADDRESS, boot, card_files
from toolchain.qemu.memory import memory
from toolchain.qemu.playthrough import play
from toolchain.qemu.power import power
from toolchain.qemu.server import serve
from toolchain.qemu.short_content import short_content
from toolchain.qemu.update.playthrough import update
from toolchain.qemu.update.power_cuts import update_power
from toolchain.qemu.update.refusals import update_refusals

HOST_BUILD = Path("target/debug")
# A short playthrough turns the battery saver on, which halves the frames that the guest must emulate.
SHORT_SETTINGS = {f"{DATA_DIR}/settings.toml": b"battery_saver = true\n"}


def online(folder: Path, is_short: bool) -> None:
    files = card_files() | (SHORT_SETTINGS if is_short else {})
    arguments = ["--server", SERVER_ADDRESS, *(("--audio", "none") if is_short else ())]
    content = short_content() if is_short else {}
    with (
        serve(_require_built(HOST_BUILD / "blackthorn-server"), folder, content) as port,
        boot(folder, files, sound=not is_short, server_port=port) as handheld,
    ):
        play(handheld, arguments, rotated=False, listens=not is_short, climbs=True)


def offline(folder: Path, is_short: bool) -> None:
    # Onion's model id for a Miyoo Mini, which has no Wi-Fi and whose panel is mounted upside down.
    files = card_files() | {"/tmp/deviceModel": b"283"}
    if is_short:
        files |= SHORT_SETTINGS | {
            f"{DATA_DIR}/custom/{name}": text for name, text in short_content().items()
        }
    with boot(folder, files, sound=True) as handheld:
        play(handheld, ["--offline"], rotated=True, listens=True, climbs=not is_short)


def determinism(folder: Path) -> None:
    command: list[str | Path] = [_require_built(HOST_BUILD / "blackthorn"), "--determinism"]
    host = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    require(host.returncode == 0, f"--determinism exited with {host.returncode} on the host")
    on_host = host.stdout.splitlines()
    with boot(folder, card_files()) as handheld:
        on_armv7 = handheld.run(f"{CARD}/{ONION_GAME} --determinism", timeout=600)

    for name, lines in (("host", on_host), ("armv7", on_armv7)):
        (folder / f"{name}.log").write_text("".join(f"{line}\n" for line in lines))
    require(any(on_host), "--determinism printed nothing")
    require(on_armv7 == on_host, "the same seeds and inputs gave different worlds on the host and on armv7")
    print(f"  {len(on_host)} lines are the same on the host and on armv7")

    replays: dict[str, bytes] = {}
    for _, name, part in (line.split() for line in on_armv7 if line.startswith("replay ")):
        replays[name] = replays.get(name, b"") + bytes.fromhex(part)
    require(bool(replays), "--determinism printed no replay")
    for name, replay in replays.items():
        file = folder / f"{name}.replay"
        file.write_bytes(replay)
        command = [_require_built(HOST_BUILD / "blackthorn-server"), "verify", file]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        require(result.returncode == 0, result.stderr)
    print(f"  replays from armv7 that the host verifies: {', '.join(replays)}")


def kernels(folder: Path, armv7_build: Path) -> None:
    built = [path for path in armv7_build.glob("deps/blackthorn_kernels-*") if not path.suffix]
    require(bool(built), "the kernels' tests are not built; `make smoke` builds them")
    newest = max(built, key=lambda path: path.stat().st_mtime)
    with boot(folder, {"/bin/tests": newest.read_bytes()}) as handheld:
        output = handheld.run("tests 2>&1 || true", timeout=600)
    (folder / "stdout.log").write_text("".join(f"{line}\n" for line in output))
    passed = re.search(r"test result: ok\. ([1-9]\d*) passed", "\n".join(output))
    if not passed:
        raise Failure("the NEON loops were not found equal to the plain ones")
    print(f"  {passed[1]} tests find the NEON loops equal to the plain ones")


def _require_built(program: Path) -> Path:
    require(program.is_file(), f"there is no {program}; `make smoke` builds it")
    return program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="the cases to run (default: all); see docs/handheld.md")
    parser.add_argument(
        "--armv7-build",
        type=Path,
        default=Path("target/armv7-unknown-linux-gnueabihf/release"),
        metavar="FOLDER",
        help="the folder that holds the armv7 build",
    )
    parser.add_argument(
        "--length",
        choices=("full", "short"),
        default="full",
        help="whether the playthroughs use the game's own content, or a short run at 30 fps",
    )
    args = parser.parse_args()

    cases: dict[str, runner.Case] = {
        "determinism": determinism,
        "kernels": partial(kernels, armv7_build=args.armv7_build),
        "bench": bench,
        "baseline": lambda folder: baseline(
            folder, _require_built(args.armv7_build / "blackthorn-bench-sdl2")
        ),
        "memory": lambda folder: memory(folder, _require_built(HOST_BUILD / "blackthorn-server")),
        "online": partial(online, is_short=args.length == "short"),
        "offline": partial(offline, is_short=args.length == "short"),
        "minui": partial(pak, name="minui"),
        "allium": partial(pak, name="allium"),
        "power": power,
        "update": update,
        "update-refusals": update_refusals,
        "update-power": update_power,
    }
    if unknown := [name for name in args.cases if name not in cases]:
        parser.error(f"there is no case called {unknown[0]}; choose from {', '.join(cases)}")
    runner.run({name: cases[name] for name in args.cases or cases})


if __name__ == "__main__":
    main()
