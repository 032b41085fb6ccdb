"""The minisign key that signs updates. It is kept outside the checkout, so that it cannot be committed."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class ReleaseKey:
    secret_file: Path

    @classmethod
    def find_or_create(cls) -> Self:
        """Returns the key that RELEASE_KEY names, or else the user's own, which is made on first use."""
        named = os.environ.get("RELEASE_KEY")
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        key = cls(Path(named).expanduser() if named else config / "blackthorn/release.key")
        if key.secret_file.resolve().is_relative_to(Path.cwd().resolve()):
            sys.exit(f"error: the release key {key.secret_file} must be outside the checkout")
        if not named and not key.secret_file.exists() and not key.public_file.exists():
            key.create()
            print(f"Made the release key {key.secret_file}. Keep it secret, and back it up:")
            print("handhelds with these packages accept only the updates that it signs.")
        if not key.public_file.is_file():
            sys.exit(
                f"error: {key.public_file} is missing; it must be beside the release key {key.secret_file}"
            )
        return key

    @property
    def public_file(self) -> Path:
        """The file that packages ship as update.pub. Further public keys may follow the first."""
        return self.secret_file.with_suffix(".pub")

    def create(self) -> None:
        self.secret_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _minisign("-G", "-W", "-s", self.secret_file, "-p", self.public_file)

    def sign(self, file: Path) -> None:
        """Writes FILE.minisig, and checks that the public key verifies it."""
        _minisign("-S", "-s", self.secret_file, "-m", file)
        _minisign("-V", "-q", "-p", self.public_file, "-m", file)


def _minisign(*arguments: str | Path) -> None:
    # Standard output is hidden only while making a key, since signing may ask for a password.
    output = subprocess.DEVNULL if arguments[0] == "-G" else None
    if subprocess.run(["minisign", *arguments], stdout=output, check=False).returncode != 0:
        sys.exit(f"error: `minisign {' '.join(map(str, arguments))}` failed")
