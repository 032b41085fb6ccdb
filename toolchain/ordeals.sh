#!/usr/bin/env bash
# Runs the stress tests that need a real server process. `make ordeals` builds what they need first.
source "$(dirname "$0")/setup/common.sh"

ordeal=target/debug/ordeal
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for name in kills lock backup; do
    say "$name"
    $ordeal "$name"
done

say "full"
mkdir "$work/blackthorn-data"
# The small disk is mounted in a private namespace, so it disappears when the test ends.
# shellcheck disable=SC2016
unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size=16m none "$1/blackthorn-data" && "$2" full --folder "$1"' \
    sh "$work" "$ordeal"

toolchain/setup/packages.sh qemu-user libc6-arm64-cross libc6-armhf-cross
for machine in aarch64:aarch64:aarch64-linux-gnu armv7:arm:arm-linux-gnueabihf; do
    IFS=: read -r package qemu libraries <<<"$machine"
    say "backup, on the $package package"
    tar -xf "dist/blackthorn-server-$package.tar.gz" -C "$work"
    $ordeal backup --server "$work/blackthorn-server-$package/blackthorn-server" --emulator "qemu-$qemu -L /usr/$libraries"
done
