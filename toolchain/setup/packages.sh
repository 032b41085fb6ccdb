#!/usr/bin/env bash
# Usage: packages.sh PACKAGE...
# Installs any of the named Debian packages that are missing. Without apt, it lists them and fails.
source "$(dirname "$0")/common.sh"

# Tests for what a package provides instead of asking dpkg, so that it also works on other distributions.
present() {
    case $1 in
        build-essential) have cc && echo '#include <stdio.h>' | cc -E - ;;
        ca-certificates) [[ -s /etc/ssl/certs/ca-certificates.crt || -s /etc/ssl/cert.pem ]] ;;
        debian-archive-keyring) [[ -e /usr/share/keyrings/$1.gpg ]] ;;
        dosfstools) PATH=$PATH:/usr/sbin have fsck.vfat ;;
        iproute2) PATH=$PATH:/usr/sbin have ip ;;
        libc6-arm64-cross) [[ -e /usr/aarch64-linux-gnu/lib/libc.so.6 ]] ;;
        libc6-armhf-cross) [[ -e /usr/arm-linux-gnueabihf/lib/libc.so.6 ]] ;;
        libsdl2-dev) pkg-config --exists sdl2 ;;
        monero) have monerod && have monero-wallet-rpc ;;
        python3-venv) python3 -c 'import ensurepip' ;;
        qemu-user) have qemu-aarch64 && have qemu-arm ;;
        x11-xkb-utils) have setxkbmap ;;
        xvfb) have Xvfb ;;
        *) have "$1" ;;
    esac &>/dev/null
}

missing=()
for package in "$@"; do
    present "$package" || missing+=("$package")
done
((${#missing[@]})) || exit 0

have apt-get || die "install your system's equivalent of these Debian packages: ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get)
if ((EUID != 0)); then
    have sudo || die "as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
fi

say "Installing ${missing[*]}"
# One unreachable third-party source fails the update, though the install may not need it.
quietly "${apt[@]}" update || true

install=(install --no-install-recommends "${missing[@]}")
removals=$(apt-get --simulate "${install[@]}" | awk '$1 == "Remv" { printf " %s", $2 }')
[[ -z $removals ]] || say "These conflict, and apt will remove them:$removals"
if [[ -n $removals && -t 0 ]]; then
    "${apt[@]}" "${install[@]}" # No --yes, so that apt asks the user to confirm.
else
    quietly "${apt[@]}" --yes "${install[@]}"
fi
