#!/bin/sh
# Starts the game from Onion's Apps menu as the Ports launcher would, for cards without the Ports Collection.
export HOME=/mnt/SDCARD/Roms/PORTS/Games/Blackthorn
cd "$HOME" || exit

# Onion preloads a bridge from OSS to the sound server. The game speaks to the server itself.
unset LD_PRELOAD

exec ./blackthorn "$@"
