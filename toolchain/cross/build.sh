#!/usr/bin/env bash
# Usage: [BUILDER=zig|cross] build.sh TARGET CARGO_ARGUMENT...
# Makes a release build for TARGET that runs on glibc 2.28, in $CARGO_TARGET_DIR/TARGET/release.
source "$(dirname "$0")/../setup/common.sh"

target=$1
arguments=(--release --locked "${@:2}")

# Either variable would override the flags below, and the host's flags do not suit the target.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
# Naming the processor does not turn NEON on. rustc warns that the feature is unstable.
export CARGO_TARGET_ARMV7_UNKNOWN_LINUX_GNUEABIHF_RUSTFLAGS="-C target-cpu=cortex-a7 -C target-feature=+neon"
# SQLite gains nothing from NEON. With it off for C, any NEON that the package check finds comes from Rust.
export CFLAGS_armv7_unknown_linux_gnueabihf="-Xclang -target-feature -Xclang -neon -g0"

build_with_zig() {
    toolchain/setup/python.sh
    toolchain/setup/rust-target.sh "$target"
    if ! has_prebuilt_std "$target"; then
        RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$(rust_source)/library
        export RUSTC_BOOTSTRAP __CARGO_TESTS_ONLY_SRC_ROOT
        arguments+=(-Zbuild-std)
    fi
    export CC_armv7_unknown_linux_gnueabihf=$PWD/toolchain/cross/cc.sh ZIG_TARGET=arm-linux-gnueabihf.2.28 ZIG_CPU=cortex_a7
    export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUSTFLAGS="-L native=.tools/sdl-stand-in"
    cargo zigbuild --target "$target.2.28" "${arguments[@]}"
}

build_with_cross() {
    [[ $(rustc --print host-tuple) == x86_64-unknown-linux-gnu ]] ||
        die "BUILDER=cross runs this machine's Rust in its container, so it needs x86-64 Linux; use the default builder"
    CROSS_CONTAINER_ENGINE=$(container_engine)
    export CROSS_CONTAINER_ENGINE
    has_prebuilt_std "$target" || rustup target add "$target" ||
        die "BUILDER=cross needs Rust's standard library for $target; the default builder can do without"
    [[ -x $TOOLS/bin/cross ]] || cargo install cross --version 0.2.5 --locked --root "$TOOLS"
    # With a custom toolchain, cross installs no component. The shim keeps it from installing a toolchain.
    CROSS_CUSTOM_TOOLCHAIN=1 CROSS_TARGET=$target CROSS_CONFIG=$PWD/cross.toml PATH=$PWD/toolchain/cross/shim:$PATH \
        cross build --target "$target" "${arguments[@]}"
}

case ${BUILDER:-zig} in
    zig) build_with_zig ;;
    cross) build_with_cross ;;
    *) die "there is no builder called $BUILDER; use zig or cross" ;;
esac
