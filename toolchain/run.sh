#!/usr/bin/env bash
# Usage: run.sh CLIENT_ARGUMENT...
# Opens the game in a window. With no display, a bot plays one run and leaves screenshots instead.
source "$(dirname "$0")/setup/common.sh"

root=$PWD
client=$root/target/release/blackthorn
if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    exec "$client" "$@"
fi

say "There is no display (neither DISPLAY nor WAYLAND_DISPLAY is set), so a bot will play one run"
rm -rf target/demo target/demo-data
mkdir -p target/demo
cd target/demo
"$client" --display headless --offline --name Wanderer --data-dir "$root/target/demo-data" \
    --script "$root/toolchain/scripts/demo.txt"
say "The screenshots are in target/demo/"
