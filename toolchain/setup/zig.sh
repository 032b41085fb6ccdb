#!/usr/bin/env bash
# Sets up cross linking: zig, and a libasound for the handheld to link against. The image for `cross` runs this too.
source "$(dirname "$0")/common.sh"

toolchain/setup/packages.sh build-essential pkg-config libasound2-dev
toolchain/setup/python.sh

if [[ toolchain/cross/alsa_stand_in.py -nt $TOOLS/alsa/alsa.pc ]]; then
    say "Generating the link-time stand-in for libasound"
    python -m toolchain.cross.alsa_stand_in "$TOOLS/alsa"
fi
