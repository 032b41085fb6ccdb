#!/usr/bin/env bash
# Installs QEMU, and unpacks the Debian armhf packages that its guest is made of into .tools/guest.
source "$(dirname "$0")/common.sh"

toolchain/setup/packages.sh qemu-system-arm socat mtools
[[ -d $TOOLS/guest ]] && exit 0
have apt-get || die "the QEMU handheld is made of Debian packages; run this on Debian or Ubuntu"

say "Fetching the QEMU handheld's kernel and libraries"
work=$TOOLS/guest.partial
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/root"
cd "$work"
touch status

# With lists and a status file of its own, apt needs no root and the system never learns of armhf.
apt=(
    -o APT::Architecture=armhf -o APT::Architectures=armhf
    -o "Dir::State::Lists=$work/lists" -o "Dir::State::Status=$work/status" -o "Dir::Cache=$work"
)
if [[ -n ${DEBIAN_MIRROR:-} ]]; then
    "$OLDPWD/toolchain/setup/packages.sh" debian-archive-keyring
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $DEBIAN_MIRROR bookworm main" >sources.list
    apt+=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-)
fi
# Third-party sources may have nothing for armhf. What matters is whether the kernel is found.
apt-get "${apt[@]}" update &>update.log || true

kernel=$(apt-cache "${apt[@]}" depends linux-image-armmp 2>/dev/null | awk '/Depends: linux-image/ { print $2 }') || true
[[ -n $kernel ]] ||
    die "apt's sources have no Debian kernel for armhf (see $work/update.log); set DEBIAN_MIRROR to a mirror's URL"
# Debian 13 renamed the package.
alsa=$(apt-cache "${apt[@]}" search --names-only '^libasound2(t64)?$' | awk 'NR == 1 { print $1 }')

quietly apt-get "${apt[@]}" download "$kernel" busybox-static libc6 libgcc-s1 "$alsa" libasound2-data
for package in *.deb; do
    dpkg-deb --extract "$package" root
done
mv root "$TOOLS/guest"
rm -rf "$work"
