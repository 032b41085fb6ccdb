#!/bin/sh
# Starts the game from Onion's Apps menu, and, as a copy beside the binary, from its Ports launcher.
# Onion discards standard error and the exit status, so this logs errors to the card and shows failures.
GAME_FOLDER=Roms/PORTS/Games/Blackthorn
MAX_LOG_BYTES=65536

report() {
    echo "$1" >&2
    command -v infoPanel >/dev/null || return
    # infoPanel is Onion's message box. It does not wrap, and breaks a line at the two characters \n.
    infoPanel --title "Blackthorn stopped" --message "$(echo "$1" | awk '{
        for (i = 1; i <= NF; i++) {
            if (line != "" && length(line " " $i) > 38) { printf "%s\\n", line; line = "" }
            line = (line == "" ? $i : line " " $i)
        }
        printf "%s\\n", line; line = ""
    }')"
}

cd "$(dirname "$0")" || exit
if [ ! -e blackthorn ] && ! { cd "../../$GAME_FOLDER" 2>/dev/null && [ -e blackthorn ]; }; then
    report "The game is missing from $GAME_FOLDER. Unzip it onto the card again."
    exit 127
fi
export HOME="$PWD"

# The log is copied to the card only on exit: a power cut after an unsynced append can leave FAT32 read-only.
temp_log=${TMPDIR:-/tmp}/blackthorn-stderr.log

# The game runs in the background, so that a signal to this script can be passed on for it to save and exit.
# A background command gets no standard input unless it is given a copy.
exec 9<&0
(
    # Onion preloads a bridge from OSS to its sound server. The game talks to that server directly.
    unset LD_PRELOAD
    exec ./blackthorn "$@"
) <&9 9<&- 2>"$temp_log" &
game=$!
is_stopping=false
trap 'is_stopping=true; kill "$game" 2>/dev/null' HUP INT TERM
wait "$game"
status=$?
# A signal interrupts `wait` while the game is still exiting, so wait again.
while $is_stopping && kill -0 "$game" 2>/dev/null; do
    wait "$game"
    status=$?
done

errors=$(tail -c "$MAX_LOG_BYTES" "$temp_log")
[ -z "$errors" ] || printf '%s\n' "$errors" >&2
[ "$status" -eq 0 ] || echo "$(date): exit status $status" >>"$temp_log"
log_path=$GAME_FOLDER/stderr.log
if [ -s "$temp_log" ]; then
    if [ -f stderr.log ] && [ "$(wc -c <stderr.log)" -gt "$MAX_LOG_BYTES" ]; then
        # On FAT32, sync the removal of the old directory entry before any other write records its space as
        # free.
        mv -f stderr.log stderr.old.log && sync
    fi
    tail -c "$MAX_LOG_BYTES" "$temp_log" 2>/dev/null >>stderr.log || log_path=$temp_log
    sync
fi
if [ "$status" -ne 0 ]; then
    # The whole message must stay within infoPanel's 255 bytes.
    cause=$(printf '%s\n' "$errors" | tail -n 1 | cut -c 1-150)
    $is_stopping || report "${cause:-It gave no reason.}
Exit status $status. See
$log_path"
fi
exit "$status"
