#!/usr/bin/env bash
# Usage: rust-target.sh TARGET
# Gets the standard library for a target: prebuilt from rustup, or else its source, for cargo to build.
source "$(dirname "$0")/common.sh"

target=$1
source_folder=$(rust_source)

# The source serves every target, and its presence records that rustup was tried and failed.
if has_prebuilt_std "$target" || [[ -d $source_folder ]]; then
    exit 0
fi

say "Adding the Rust target $target"
if ! have micromamba; then
    rustup target add "$target" ||
        die "rustup could not add $target; install micromamba, and the standard library is built from source"
    exit 0
fi

# Behind a firewall rustup hangs instead of failing.
timeout 30 rustup target add "$target" && exit 0

say "rustup did not deliver; fetching the standard library's source from conda-forge"
trap 'rm -rf "$TOOLS/conda"' EXIT
quietly micromamba create --yes --root-prefix "$TOOLS/conda" --name rust --no-deps \
    --override-channels --channel conda-forge "rust-src=$(rust_version)"
mv "$TOOLS/conda/envs/rust/lib/rustlib/src/rust" "$source_folder"
