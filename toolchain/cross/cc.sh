#!/bin/sh
# The C compiler for armv7, and the C compiler and linker in the image for `cross`, which does not run `cargo zigbuild`.
# build.sh and cross.toml set ZIG_TARGET and ZIG_CPU.

# Without -c, cargo-zigbuild makes this query link a program, for which zig first builds its runtime libraries.
[ "$1" = --version ] && set -- -c --version
exec cargo-zigbuild zig cc -- -g -fno-sanitize=all -target "$ZIG_TARGET" -mcpu="$ZIG_CPU" "$@"
