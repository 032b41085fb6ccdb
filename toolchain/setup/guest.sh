#!/usr/bin/env bash
# Installs QEMU, and unpacks the Debian armhf packages that its guest is made of into .tools/guest.
# With the argument `sdl` it unpacks SDL2, and all that it needs, into .tools/sdl instead.
source "$(dirname "$0")/common.sh"

toolchain/setup/packages.sh qemu-system-arm socat mtools
part=${1:-guest}
[[ -d $TOOLS/$part ]] && exit 0
have apt-get || die "the QEMU handheld is made of Debian packages; run this on Debian or Ubuntu"

say "Fetching Debian's armhf packages for .tools/$part"
work=$TOOLS/$part.partial
rm -rf "$work"
mkdir -p "$work/lists/partial" "$work/root"
cd "$work"
touch status

# With its own lists and status file, apt needs no root and armhf is not added to the system.
apt=(
    -o APT::Architecture=armhf -o APT::Architectures=armhf
    -o "Dir::State::Lists=$work/lists" -o "Dir::State::Status=$work/status" -o "Dir::Cache=$work"
)
if [[ -n ${DEBIAN_MIRROR:-} ]]; then
    "$OLDPWD/toolchain/setup/packages.sh" debian-archive-keyring
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $DEBIAN_MIRROR bookworm main" >sources.list
    apt+=(-o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-)
fi
# Third-party sources may have nothing for armhf, so errors are ignored. The kernel lookup below is the real
# check.
apt-get "${apt[@]}" update &>update.log || true

kernel=$(apt-cache "${apt[@]}" depends linux-image-armmp 2>/dev/null | awk '/Depends: linux-image/ { print $2 }') || true
[[ -n $kernel ]] ||
    die "apt's sources have no Debian kernel for armhf (see $work/update.log); set DEBIAN_MIRROR to a mirror's URL"
# Debian 13 renamed the package.
alsa=$(apt-cache "${apt[@]}" search --names-only '^libasound2(t64)?$' | awk 'NR == 1 { print $1 }')

packages=("$kernel" busybox-static libc6 libgcc-s1 "$alsa" libasound2-data)
if [[ $part == sdl ]]; then
    mapfile -t packages < <(
        apt-get "${apt[@]}" install --simulate --no-install-recommends libsdl2-2.0-0 | awk '/^Inst/ { print $2 }'
    )
    mkdir root/link
    ln -s ../usr/lib/arm-linux-gnueabihf/libSDL2-2.0.so.0 root/link/libSDL2.so
fi
quietly apt-get "${apt[@]}" download "${packages[@]}"
for package in *.deb; do
    dpkg-deb --extract "$package" root
done
mv root "$TOOLS/$part"
rm -rf "$work"
