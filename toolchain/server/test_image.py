"""Plays a run on the server's container image, replaces the container, and finds the world again."""

import subprocess
import unittest
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain.qemu.failure import attempts
from toolchain.qemu.files import write_files
from toolchain.qemu.playthrough import saved_progress
from toolchain.qemu.server import free_port
from toolchain.qemu.short_content import short_content
from toolchain.qemu.update.rig import play_on_host

FIND_ENGINE = ["bash", "-c", "source toolchain/setup/common.sh && container_engine"]


class ImageTest(unittest.TestCase):
    def setUp(self) -> None:
        self.engine = subprocess.check_output(FIND_ENGINE, text=True).strip()
        self.name = f"blackthorn-test-{uuid.uuid4().hex}"
        self.address = f"127.0.0.1:{free_port()}"
        self.folder = Path(self.enterContext(TemporaryDirectory()))
        write_files(self.folder / "content", short_content())
        self.addCleanup(self.call, "volume", "rm", self.name)
        self.addCleanup(self.call, "rm", "--force", self.name)

    def call(self, *arguments: str) -> str:
        return subprocess.check_output([self.engine, *arguments], text=True, stderr=subprocess.STDOUT)

    def start(self) -> None:
        self.call(
            *("run", "--detach", "--name", self.name, "--network", "host", "--volume", f"{self.name}:/data"),
            *("--volume", f"{self.folder}/content:/content:ro,z", "--env", "BLACKTHORN_CONTENT=/content"),
            *("--env", f"BLACKTHORN_LISTEN={self.address}"),
            *("--env", f"BLACKTHORN_METRICS=127.0.0.1:{free_port()}"),
            "blackthorn-server",
        )
        self.assertTrue(any("Data folder" in self.call("logs", self.name) for _ in attempts(60)))

    def test_the_image_serves_a_run_and_its_volume_keeps_the_world(self) -> None:
        join = ["--server", self.address, "--name", "Wren"]
        self.start()
        self.assertRegex(self.call("logs", self.name), r"Handheld update: version \d")
        health_check = self.call("inspect", "--format", "{{json .Config.Healthcheck.Test}}", self.name)
        self.assertEqual(health_check.strip(), '["CMD","blackthorn-server","health"]')
        self.assertEqual(self.call("exec", self.name, "blackthorn-server", "health"), "ok\n")
        self.assertEqual(self.call("exec", self.name, "id", "--user", "--name"), "blackthorn\n")

        new = saved_progress(play_on_host(self.folder / "device", join, "until hub\nstate\n"))
        played = saved_progress(
            play_on_host(self.folder / "device", join, "autoplay result\nautoplay hub\nstate\n")
        )
        self.assertNotEqual(played, new)

        self.call("stop", self.name)
        self.assertEqual(self.call("inspect", "--format", "{{.State.ExitCode}}", self.name), "0\n")
        self.call("rm", self.name)
        self.start()
        self.assertEqual(
            saved_progress(play_on_host(self.folder / "device", join, "until hub\nstate\n")), played
        )
