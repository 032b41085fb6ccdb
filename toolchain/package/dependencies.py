"""Checks that the handheld's binary links none of the crates that only the server's outside services need."""

import subprocess
import sys

SERVER_ONLY = {"http-auth", "nostr", "qrcodegen", "rustls", "secp256k1", "tungstenite", "ureq"}


def linked_crates(*selection: str) -> set[str]:
    command = ["cargo", "tree", "--locked", "--edges", "normal", "--prefix", "none", *selection]
    return {line.split()[0] for line in subprocess.check_output(command, encoding="utf-8").splitlines()}


def main() -> None:
    if unused := SERVER_ONLY - linked_crates("-p", "blackthorn-server"):
        sys.exit(f"error: the server no longer links {', '.join(sorted(unused))}; update SERVER_ONLY")
    if linked := SERVER_ONLY & linked_crates("-p", "blackthorn", "--no-default-features"):
        sys.exit(f"error: the handheld's binary links {', '.join(sorted(linked))}")


if __name__ == "__main__":
    main()
