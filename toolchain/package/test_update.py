"""Tests the signing of updates, the release key, and what the packages hold."""

import hashlib
import io
import json
import os
import subprocess
import unittest
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from toolchain.package import handheld, licences, update
from toolchain.package.release_key import ReleaseKey

RELEASE = update.Release("1.2.3", 77, {"blackthorn": b"a program", licences.FILE: b"licences"})


class UpdateTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(TemporaryDirectory()))
        self.enterContext(mock.patch.dict(os.environ, XDG_CONFIG_HOME=str(self.folder), RELEASE_KEY=""))
        self.output = self.enterContext(redirect_stdout(io.StringIO()))

    def test_minisign_verifies_the_manifest_with_each_packages_key_until_it_is_changed(self) -> None:
        key = ReleaseKey.find_or_create()
        update.write(RELEASE, key, self.folder / "updates")
        manifest = self.folder / "updates/manifest.json"
        program = {"name": "blackthorn", "size": 9, "sha256": hashlib.sha256(b"a program").hexdigest()}
        self.assertEqual(json.loads(manifest.read_text())["files"][0], program)

        secret = key.secret_file.read_bytes().splitlines()[1]
        verify = ["minisign", "-V", "-p", str(self.folder / "update.pub"), "-m", str(manifest)]
        for firmware, game_folder in handheld.GAME_FOLDERS.items():
            files = handheld.contents(firmware, RELEASE, key.public_file.read_bytes())
            (self.folder / "update.pub").write_bytes(files[f"{game_folder}/update.pub"])
            self.assertEqual(subprocess.run(verify, capture_output=True).returncode, 0)
            self.assertFalse([name for name, content in files.items() if secret in content])
        manifest.write_text(manifest.read_text().replace("77", "78"))
        self.assertEqual(subprocess.run(verify, capture_output=True).returncode, 1)

    def test_a_key_is_made_once_and_only_its_owner_can_read_it(self) -> None:
        secret_file = ReleaseKey.find_or_create().secret_file
        secret = secret_file.read_bytes()
        self.assertEqual(ReleaseKey.find_or_create().secret_file.read_bytes(), secret)
        self.assertEqual(self.output.getvalue().count("back it up"), 1)
        self.assertEqual(secret_file.stat().st_mode & 0o077, 0)

    def test_a_named_key_must_exist_and_be_outside_the_checkout(self) -> None:
        for path, cause in [
            (self.folder / "typo.key", "typo.pub is missing"),
            ("a.key", "outside the checkout"),
        ]:
            os.environ["RELEASE_KEY"] = str(path)
            with self.assertRaisesRegex(SystemExit, cause):
                ReleaseKey.find_or_create()

    def test_a_public_key_that_is_not_the_secret_keys_own_is_refused(self) -> None:
        key, other = ReleaseKey.find_or_create(), ReleaseKey(self.folder / "other.key")
        other.create()
        other.public_file.replace(key.public_file)
        with self.assertRaisesRegex(SystemExit, "minisign -V"):
            update.write(RELEASE, key, self.folder / "updates")

    def test_the_checkout_holds_no_secret_key(self) -> None:
        # Every minisign secret key begins with one of these, for a key with or without a password.
        search = ["git", "grep", "--untracked", "-lE", "^(RWRTY0Iy|RWQAAEIy)"]
        self.assertEqual(subprocess.run(search, capture_output=True, text=True).stdout, "")
        self.assertRegex(ReleaseKey.find_or_create().secret_file.read_text(), "\n(RWRTY0Iy|RWQAAEIy)")
