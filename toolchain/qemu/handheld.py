"""Emulates the handheld in QEMU: the same processor and memory, a screen, buttons and sound."""

import base64
import json
import shlex
import subprocess
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from enum import Enum
from pathlib import Path
from tempfile import NamedTemporaryFile

from toolchain.package.handheld import ONION_LAUNCHER, zip_path
from toolchain.qemu import initramfs, picture, sdcard
from toolchain.qemu.channel import Channel
from toolchain.qemu.failure import require

CARD = "/mnt/SDCARD"
LAUNCHER = f"{CARD}/{ONION_LAUNCHER}"
# This address exists only inside QEMU, which relays it to one port on the host's loopback.
SERVER_ADDRESS = "10.0.2.100"
# The timeout for operations that should be quick. It is generous because the host may be busy.
TIMEOUT_SECONDS = 120


class Button(Enum):
    """QEMU's names for the keys that the handheld's buttons report."""

    UP = "up"
    DOWN = "down"
    LEFT = "left"
    RIGHT = "right"
    A = "spc"
    B = "ctrl"
    L2 = "tab"


def card_files(firmware: str = "onion") -> dict[str, bytes]:
    """Returns the files of a firmware's zip, keyed by their paths on the guest's card."""
    package = zip_path(firmware)
    require(package.is_file(), f"there is no {package}; run `make {firmware}`")
    with zipfile.ZipFile(package) as archive:
        return {f"{CARD}/{name}": archive.read(name) for name in archive.namelist()}


class Handheld:
    """A running guest, from `boot`. Its logs, screenshots and recording are written to `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.recording = folder / "sound.wav"
        self.monitor = Channel("monitor")
        self.shell = Channel("shell")
        # Receives what the guest writes to /dev/game.
        self.game = Channel("game")

    def run(self, command: str, timeout: float = TIMEOUT_SECONDS) -> list[str]:
        """Runs a shell command in the guest, and returns its output. Its errors go to console.log."""
        marker = "@status "
        self.shell.send(f'{{ {command}\n}} </dev/null; echo "{marker}$?"')
        output = []
        while marker not in (line := self.shell.receive(timeout)):
            output.append(line)
        unfinished_line, status = line.split(marker)
        require(status == "0", f"`{command}` exited with {status} in the guest")
        return [*output, unfinished_line] if unfinished_line else output

    def fetch(self, path: str, name: str) -> Path:
        """Copies a file out of the guest."""
        copy = self.folder / name
        copy.write_bytes(base64.b64decode("".join(self.run(f"base64 {shlex.quote(path)}"))))
        return copy

    def screendump(self, name: str) -> picture.Picture:
        """Returns the guest's screen as QEMU displays it, and saves it as NAME.png."""
        with NamedTemporaryFile(suffix=".ppm") as dump:
            self.run_qmp("screendump", filename=dump.name)
            pixels = picture.load(Path(dump.name))
        picture.save(pixels, self.folder / f"{name}.png")
        return pixels

    @contextmanager
    def holding(self, button: Button) -> Iterator[None]:
        def send_key(down: bool) -> None:
            event = {"type": "key", "data": {"down": down, "key": {"type": "qcode", "data": button.value}}}
            self.run_qmp("input-send-event", events=[event])

        send_key(down=True)
        yield
        send_key(down=False)

    def tap(self, button: Button) -> None:
        with self.holding(button):
            time.sleep(0.1)

    def run_qmp(self, command: str, **arguments: object) -> None:
        """Runs a QMP command, skipping the greeting and any events that come before its answer."""
        self.monitor.send(json.dumps({"execute": command, "arguments": arguments}))
        while "return" not in (reply := json.loads(self.monitor.receive(TIMEOUT_SECONDS))):
            require("error" not in reply, f"QEMU refused {command}: {reply}")


@contextmanager
def boot(
    folder: Path,
    files: Mapping[str, bytes],
    *,
    sound: bool = False,
    server_port: int | None = None,
    count_instructions: bool = False,
    disk: Path | None = None,
    write_log: Path | None = None,
    screen: tuple[int, int] = (640, 480),
    has_alsa: bool = True,
) -> Iterator[Handheld]:
    """Boots a guest that holds `files`. Without `server_port` it has no network device at all.

    `disk` is a card image that persists across boots. The files are written to it only if it is empty.
    `write_log` receives every write to the card.
    """
    handheld = Handheld(folder)
    channels = (handheld.monitor, handheld.shell, handheld.game)
    with ExitStack() as stack:
        image = stack.enter_context(NamedTemporaryFile(suffix=".cpio"))
        on_card = {name: content for name, content in files.items() if name.startswith(f"{CARD}/")}
        image.write(initramfs.build({name: files[name] for name in files if name not in on_card}, has_alsa))
        image.flush()
        disk = disk or Path(stack.enter_context(NamedTemporaryFile(suffix=".img")).name)
        if not disk.stat().st_size:
            sdcard.write(disk, {name.removeprefix(f"{CARD}/"): content for name, content in on_card.items()})

        command = [
            *("qemu-system-arm", "-nodefaults", "-no-reboot", "-display", "none"),
            *("-machine", "virt,highmem=off", "-cpu", "cortex-a7", "-m", "128"),
            *("-kernel", str(initramfs.kernel()), "-initrd", image.name),
            *("-append", f"console=ttyAMA0 quiet panic=-1 cma=0 cryptomgr.notests await_sound={sound:d}"),
            *("-serial", "stdio", "-mon", "chardev=monitor,mode=control"),
            *("-device", "virtio-serial-pci"),
            *("-device", "virtserialport,chardev=shell,nr=1", "-device", "virtserialport,chardev=game,nr=2"),
            *("-device", f"virtio-gpu-pci,xres={screen[0]},yres={screen[1]}"),
            *("-device", "virtio-keyboard-pci"),
            *_card_arguments(disk, write_log),
            *_cpu_arguments(count_instructions),
            *(_sound_arguments(handheld.recording) if sound else []),
            *(_network_arguments(server_port) if server_port else []),
        ]
        for channel in channels:
            command += stack.enter_context(closing(channel)).qemu_arguments()

        console = stack.enter_context((folder / "console.log").open("w"))
        qemu_fds = [channel.qemu_end.fileno() for channel in channels]
        qemu = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=console, stderr=console, pass_fds=qemu_fds
        )
        stack.callback(qemu.wait)
        # On SIGTERM, QEMU finishes the WAV file before it exits.
        stack.callback(qemu.terminate)
        for channel in channels:
            channel.qemu_end.close()

        handheld.run_qmp("qmp_capabilities")
        require(handheld.shell.receive(TIMEOUT_SECONDS) == "ready", "the guest did not boot")
        yield handheld


def _card_arguments(disk: Path, write_log: Path | None) -> list[str]:
    drive = f"file={disk},format=raw"
    if write_log:
        write_log.touch()
        drive = (
            f"driver=blklogwrites,file.filename={disk},log.filename={write_log},log-super-update-interval=1"
        )
    return ["-drive", f"{drive},if=none,id=card,cache=unsafe", "-device", "virtio-blk-pci,drive=card"]


def _cpu_arguments(count_instructions: bool) -> list[str]:
    if count_instructions:
        # One nanosecond on the guest's clock is then one instruction, however busy the host is.
        return ["-smp", "1", "-icount", "shift=0,sleep=off"]
    return ["-smp", "2"]


def _sound_arguments(recording: Path) -> list[str]:
    backend = f"wav,id=sound,path={recording},out.frequency=48000"
    return ["-audiodev", backend, "-device", "qemu-xhci", "-device", "usb-audio,audiodev=sound"]


def _network_arguments(server_port: int) -> list[str]:
    # With restrict=on, this relay is all that the guest can reach.
    relay = f"tcp:{SERVER_ADDRESS}:7420-cmd:socat - TCP:127.0.0.1:{server_port},,nodelay"
    backend = f"user,id=net,restrict=on,guestfwd={relay}"
    return ["-netdev", backend, "-device", "virtio-net-pci,netdev=net,romfile="]
