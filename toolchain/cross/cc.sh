#!/bin/sh
# The C compiler and linker in the image for `cross`, which runs plain `cargo build` and not `cargo zigbuild`.
# cross.toml sets ZIG_TARGET and ZIG_CPU for each target.
exec cargo-zigbuild zig cc -- -g -fno-sanitize=all -target "$ZIG_TARGET" -mcpu="$ZIG_CPU" "$@"
