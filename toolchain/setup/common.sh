# shellcheck shell=bash
# Sourced by every script: strict mode, the repository as the current folder, and the project's tools on PATH.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

TOOLS=$PWD/.tools
export PATH=$TOOLS/venv/bin:$TOOLS/bin:${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
export ZIG_GLOBAL_CACHE_DIR=$TOOLS/cache/zig CARGO_ZIGBUILD_CACHE_DIR=$TOOLS/cache/zigbuild

say() { echo "==> $*" >&2; }
die() { echo "error: $*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

rust_version() { rustc --version | cut -d ' ' -f 2; }

# Prints the folder where rust-target.sh puts the standard library's source if rustup cannot supply a target.
rust_source() { echo "$TOOLS/rust-src-$(rust_version)"; }
has_prebuilt_std() { [[ -d $(rustc --print target-libdir --target "$1") ]]; }

# Prints the first container engine that works. Docker's client is often installed without its daemon.
container_engine() {
    local engine
    for engine in ${CROSS_CONTAINER_ENGINE:-docker podman}; do
        "$engine" info &>/dev/null && echo "$engine" && return
    done
    die "neither Docker nor Podman is running; only BUILDER=cross and the server's image need one"
}
