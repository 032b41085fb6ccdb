#!/usr/bin/env bash
# CI compiles the workspace's crates through this script, which turns optimisation off for test programs.
# A Cargo profile cannot do that: it gives a library and its tests the same level.
case "$CARGO_PKG_NAME $* " in
    # The rules' unit tests would lose more time running than they would save compiling.
    "blackthorn-game "*" game/src/lib.rs "*) exec "$@" ;;
    *" --test "* | *" --crate-name bandwidth "*) exec "$@" -C opt-level=0 ;;
    *) exec "$@" ;;
esac
