#!/usr/bin/env bash
# Builds the handheld's game as version 0.0.1 of protocol 1, into target/older/, for the update tests to start from.
source "$(dirname "$0")/../setup/common.sh"

copy=target/older/source
rm -rf "$copy"
mkdir -p "$copy"
# The files keep their dates, so that an unchanged checkout is not compiled again.
cp -a .cargo Cargo.* assets client-miyoo game protocol server tests toolchain "$copy"
ln -s "$TOOLS" "$copy/.tools"

# Usage: edit FILE SED_SCRIPT
edit() {
    sed "$2" "$1" >"$copy/$1"
    cmp --silent "$1" "$copy/$1" && die "$1 no longer matches $2"
    touch --reference "$1" "$copy/$1"
}
edit Cargo.toml 's/^version = .*/version = "0.0.1"/'
edit Cargo.lock '/^name = "blackthorn/ { n; s/".*"/"0.0.1"/ }'
edit protocol/src/net/link/version.rs '/const OURS/ s/{.*}/{ oldest: 1, newest: 1 }/'

export BUILDER=zig CARGO_TARGET_DIR=$PWD/target/older CARGO_PROFILE_RELEASE_LTO=off
"$copy/toolchain/cross/build.sh" armv7-unknown-linux-gnueabihf -p blackthorn --no-default-features
