"""The game's real server and client, as the service tests drive them."""

import json
import os
import re
import shutil
import subprocess
import urllib.request
from pathlib import Path
from typing import Any

import zxingcpp
from PIL import Image

from toolchain.services.case import Process, free_port, wait_for

SERVER = Path(os.environ.get("BLACKTHORN_SERVER_BINARY", "target/debug/blackthorn-server")).resolve()
CLIENT = Path(os.environ.get("BLACKTHORN_CLIENT", "target/debug/blackthorn")).resolve()
SCREENSHOTS = Path("target/services").resolve()

PACKAGES = """
[[package]]
id = "small"
credits = 100
bonus = 10
price = { XMR = "0.01", WOW = "0.1", BTC = "0.0001", LTC = "0.05" }

[[package]]
id = "large"
credits = 500
bonus = 100
price = { XMR = "0.045", BTC = "0.00045" }
"""
SMALL_CREDITS = 110
# The price of `small` in XMR's smallest unit, and also in WOW's.
SMALL_PRICE = 10**10


class Server(Process):
    def __init__(self, folder: Path, *flags: object, prefix: tuple[object, ...] = ()) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.port, self.metrics_port = folder, free_port(), free_port()
        (folder / "catalogue.toml").write_text(PACKAGES)
        self.base = [str(SERVER), "--data-dir", str(folder / "data")]
        addresses = ["--listen", f"127.0.0.1:{self.port}", "--metrics", f"127.0.0.1:{self.metrics_port}"]
        command = [*prefix, *self.base, *addresses, "--catalogue", folder / "catalogue.toml", *flags]
        super().__init__(command, folder / "server.log")

    def wait_until_ready(self) -> None:
        wait_for("the server", lambda: self.process.poll() or "Data folder" in self.log.read_text())
        assert self.process.poll() is None, "the server has exited"

    def run(self, *arguments: object) -> str:
        """Runs a subcommand, and returns its output. A failure raises `RuntimeError` with the cause."""
        done = subprocess.run([*self.base, *map(str, arguments)], capture_output=True, encoding="utf-8")
        if done.returncode:
            raise RuntimeError(done.stdout + done.stderr)
        return done.stdout

    def admin(self, *arguments: object) -> Any:
        return json.loads(self.run("admin", "--json", *arguments))

    def credits(self, name: str) -> int:
        return int(self.admin("credits", name)["credits"])

    def invoice(self, number: int) -> Any:
        return next((row for row in self.admin("invoices") if row["id"] == number), {})

    def wait_for_invoice(self, number: int, **expected: object) -> None:
        wait_for(f"{expected}", lambda: self.invoice(number), lambda row: expected.items() <= row.items())

    def get(self, path: str) -> str:
        with urllib.request.urlopen(f"http://127.0.0.1:{self.metrics_port}{path}") as reply:
            return str(reply.read().decode())

    def metrics(self) -> dict[str, float]:
        samples = re.findall(r"^(\w.*) (\S+)$", self.get("/metrics"), re.MULTILINE)
        return {name: float(value) for name, value in samples}

    def world_lines(self, outcome: str) -> float:
        return self.metrics().get(f'blackthorn_world_lines_total{{outcome="{outcome}"}}', 0)

    def wait_until_healthy(self) -> None:
        wait_for("every service", lambda: self.get("/health"), lambda text: text == "ok\n")

    def wait_for_failure(self, pattern: str) -> None:
        wait_for(pattern, lambda: self.get("/health"), lambda text: re.search(pattern, text))

    def create_characters(self, *names: str) -> None:
        for name in names:
            with Client(self, name):
                pass


class Client(Process):
    """A headless client that is in town, and takes script lines."""

    def __init__(self, server: Server, name: str, *flags: object) -> None:
        self.folder = server.folder / "clients" / name
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / "settings.toml").exists():
            (self.folder / "settings.toml").write_text("battery_saver = true\nmusic = 0\n")
        command: list[object] = [CLIENT, "--display", "headless", "--audio", "none", "--script", "-"]
        command += ["--server", f"127.0.0.1:{server.port}", "--name", name, "--data-dir", self.folder, *flags]
        super().__init__(command, self.folder / "client.log", stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def wait_until_ready(self) -> None:
        self.play("until hub 120000")

    def play(self, script: str = "") -> Any:
        """Runs script lines that are separated by semicolons, and returns the client's state."""
        assert self.process.stdin and self.process.stdout
        print(script.replace(";", "\n"), "state", sep="\n", file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        assert answer, f"the client has exited, at {script!r}: {self.log.read_text()}"
        return json.loads(answer)

    def text(self, script: str = "") -> str:
        return "\n".join(self.play(script)["text"])

    def wait_for_text(self, needle: str) -> str:
        return wait_for(repr(needle), self.text, lambda text: needle in text)

    def screenshot(self, name: str) -> Path:
        """Saves the screen, and keeps a copy in target/services/ to look at."""
        SCREENSHOTS.mkdir(parents=True, exist_ok=True)
        self.play(f"wait 100; shot {self.folder / name}.png")
        return Path(shutil.copy(self.folder / f"{name}.png", SCREENSHOTS))

    def scan_code(self, name: str) -> str:
        """Returns the text of the QR code on the screen, as ZXing reads it."""
        with Image.open(self.screenshot(name)) as image:
            [code] = zxingcpp.read_barcodes(image.convert("RGB"))
        return str(code.text)

    def open_world_chat(self) -> None:
        assert "Public" in self.text("tap R2; until chat; tap L1; tap L1; wait 100")

    def say(self, text: str) -> None:
        self.play(f"tap X; type {text}; tap Start; wait 100")
