"""Checks that the handheld's binary links none of the crates that only the server's outside services need."""

import sys

from toolchain.package.licences import linked_crates

SERVER_ONLY = {"http-auth", "nostr", "qrcodegen", "rustls", "secp256k1", "tungstenite", "ureq"}


def crate_names(*selection: str) -> set[str]:
    return {name for name, _ in linked_crates(*selection)}


def main() -> None:
    if unused := SERVER_ONLY - crate_names("-p", "blackthorn-server"):
        sys.exit(f"error: the server no longer links {', '.join(sorted(unused))}; update SERVER_ONLY")
    if linked := SERVER_ONLY & crate_names("-p", "blackthorn", "--no-default-features"):
        sys.exit(f"error: the handheld's binary links {', '.join(sorted(linked))}")


if __name__ == "__main__":
    main()
