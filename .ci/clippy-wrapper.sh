#!/usr/bin/env bash
# CI compiles the workspace for the host through this script. Clippy is the compiler, so one pass both lints and builds.
#
# Tests and examples are not optimised. A Cargo profile cannot set that, since it gives them their library's level.
case "$CARGO_PKG_NAME $* " in
    # The rules' unit tests would lose more time running than they would save compiling.
    "blackthorn-game "*" game/src/lib.rs "*) ;;
    *" --test "* | */examples/*) set -- "$@" -C opt-level=0 ;;
esac
exec clippy-driver "$@" --deny warnings
