#!/usr/bin/env bash
# Usage: rust.sh [COMPONENT...]
# Installs, if missing, the Rust version that Cargo.toml requires and the named components (rustfmt, clippy).
source "$(dirname "$0")/common.sh"

wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

new_enough() {
    have cargo && printf '%s\n' "$wanted" "$(rust_version 2>/dev/null)" | sort --version-sort --check=quiet
}

if ! new_enough; then
    say "Installing Rust $wanted"
    if have rustup; then
        # Override the toolchain for this folder only, leaving the user's default unchanged.
        rustup toolchain install "$wanted" --profile minimal --no-self-update
        rustup override set "$wanted"
    else
        toolchain/setup/packages.sh curl ca-certificates
        curl --proto '=https' --tlsv1.2 --silent --show-error --fail https://sh.rustup.rs |
            sh -s -- -y --no-modify-path --profile minimal --default-toolchain "$wanted"
    fi
fi

for component in "$@"; do
    cargo "${component#rust}" --version &>/dev/null && continue
    have rustup || die "install $component for Rust $(rust_version)"
    rustup component add "$component"
done
