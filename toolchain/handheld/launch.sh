#!/bin/sh
# Starts the game: the newest update that works, or else the program that was unzipped.
# The firmware discards standard error and the exit status, so this logs errors to the card and shows failures.
#
# No update replaces this script. client-miyoo/src/platform/update/launcher.rs is the game's side of their contract.

# Packaging sets this to onion, minui or allium.
FIRMWARE=onion
# Onion's Apps menu starts a copy of this script, from outside the game's folder.
ONION_GAME_FOLDER=Roms/PORTS/Games/Blackthorn
MAX_LOG_BYTES=65536
RESTART_STATUS=75
# A slot is given up after this many bad starts in a row.
MAX_ATTEMPTS=3
FIRST_START_TIMEOUT_SECONDS=60

# The log is copied to the card only when the game exits: a power cut after an unsynced append can leave FAT32 read-only.
temp_log=${TMPDIR:-/tmp}/blackthorn-stderr.log
# The game creates this file once it has started well.
status_file=${TMPDIR:-/tmp}/blackthorn-status

# No firmware's message box wraps its text.
wrap() {
    echo "$1" | awk -v line_break="$2" '{
        for (i = 1; i <= NF; i++) {
            if (line != "" && length(line " " $i) > 38) { printf "%s%s", line, line_break; line = "" }
            line = (line == "" ? $i : line " " $i)
        }
        printf "%s%s", line, line_break; line = ""
    }'
}

report() {
    echo "$1" >&2
    case $FIRMWARE in
        # infoPanel breaks a line at the two characters \n.
        onion) infoPanel --title "Blackthorn stopped" --message "$(wrap "$1" '\\n')" ;;
        minui) say.elf "$(wrap "$1" '\n')" ;;
        # Allium's `say` draws and returns at once.
        allium) show -c && say "$(wrap "$1" '\n')" && sleep 8 ;;
    esac 2>/dev/null
}

# Prints the slots that hold an update to try, newest first. A marker is "SERIAL STATE ATTEMPTS VERSION".
installed_slots() {
    for slot in slot-a slot-b; do
        read -r serial state attempts _ <"$slot.txt" || continue
        case $state in
            new | good) [ "$attempts" -lt "$MAX_ATTEMPTS" ] && [ -s "$slot/blackthorn" ] && echo "$serial $slot" ;;
        esac
    done 2>/dev/null | sort -r | cut -d ' ' -f 2
}

# Usage: count_attempt FOLDER STATE
# Adds one to a slot's attempts, which the game resets after a good start. Fails unless the slot is in that state.
count_attempt() {
    [ "$1" != . ] && read -r serial state attempts version <"$1.txt" && [ "$state" = "$2" ] || return
    # The marker is overwritten in place, at the same length, so that a power cut cannot damage the card.
    printf '%-63s\n' "$serial $state $((attempts + 1)) $version" 1<>"$1.txt"
    sync
    return 0
}

is_suspended() {
    read -r _ _ process_state _ <"/proc/$$/stat" || exit
    [ "$process_state" = T ]
}

kill_game_unless_it_starts() {
    seconds=0
    while [ "$seconds" -lt "$FIRST_START_TIMEOUT_SECONDS" ]; do
        sleep 1
        [ -e "$status_file" ] && return
        is_suspended || seconds=$((seconds + 1))
    done
    kill -KILL "$game"
}

# To sleep, Allium stops only the process that it started, which is this script. The game would play on in the dark.
forward_suspension() {
    while sleep 0.25; do
        is_suspended || continue
        kill -STOP "$game"
        while is_suspended; do sleep 0.25; done
        kill -CONT "$game"
    done
}

# Usage: run_game FOLDER ARGUMENT...
# Runs the program in FOLDER, which is a slot or ".", and sets `status`.
run_game() {
    folder=$1
    shift
    rm -f "$status_file"
    is_first_start=false
    # A first start is counted beforehand, in case it freezes the device.
    count_attempt "$folder" new && is_first_start=true
    $is_stopping && exit 0
    # The game runs in the background, so that a signal to this script can be passed on for it to save and exit.
    (
        # The firmware preloads a bridge from OSS to its sound server. The game talks to that server directly.
        unset LD_PRELOAD
        export BLACKTHORN_GAME_FOLDER="$PWD" BLACKTHORN_SLOT="$folder"
        export BLACKTHORN_STATUS_FILE="$status_file" BLACKTHORN_REJOIN="$rejoin"
        exec "$folder/blackthorn" "$@"
    ) <&9 9<&- 2>"$temp_log" &
    game=$!
    helpers=
    if $is_first_start; then
        kill_game_unless_it_starts >/dev/null 2>&1 &
        helpers=$!
    fi
    if [ "$FIRMWARE" = allium ]; then
        forward_suspension >/dev/null 2>&1 &
        helpers="$helpers $!"
    fi

    wait "$game"
    status=$?
    # A signal interrupts `wait` while the game is still exiting, so wait again.
    while $is_stopping && kill -0 "$game" 2>/dev/null; do
        wait "$game"
        status=$?
    done
    for helper in $helpers; do
        kill "$helper" 2>/dev/null
    done
    game=
    # These statuses mean that SIGHUP, SIGINT or SIGTERM came before the game was ready for them.
    case $status in 129 | 130 | 143) is_stopping=true ;; esac
}

# Appends the last run's standard error to the log on the card, and sets `errors` and `log_path`.
save_log() {
    errors=$(tail -c "$MAX_LOG_BYTES" "$temp_log")
    [ -z "$errors" ] || printf '%s\n' "$errors" >&2
    case $status in
        0 | "$RESTART_STATUS") ;;
        *) echo "$(date): $folder/blackthorn: exit status $status" >>"$temp_log" ;;
    esac
    log_path=${PWD#/mnt/SDCARD/}/stderr.log
    [ -s "$temp_log" ] || return
    if [ -f stderr.log ] && [ "$(wc -c <stderr.log)" -gt "$MAX_LOG_BYTES" ]; then
        # On FAT32, sync the removal of the old directory entry before any other write records its space as free.
        mv -f stderr.log stderr.old.log && sync
    fi
    tail -c "$MAX_LOG_BYTES" "$temp_log" 2>/dev/null >>stderr.log || log_path=$temp_log
    sync
}

# Runs the newest version. If that is a new one and it does not start, runs the one before.
run_newest() {
    for candidate in $(installed_slots) .; do
        run_game "$candidate" "$@"
        save_log
        if $is_stopping || [ "$status" -eq 0 ] || [ -e "$status_file" ]; then
            return
        elif ! $is_first_start; then
            # This version may have migrated the saves, so it is given up only if it keeps crashing. It exits with
            # 1 or 2 for an error that it can name.
            [ "$status" -le 2 ] || count_attempt "$candidate" good
            return
        fi
    done
}

cd "$(dirname "$0")" || exit
if [ ! -e blackthorn ] && ! { cd "../../$ONION_GAME_FOLDER" 2>/dev/null && [ -e blackthorn ]; }; then
    report "The game's program is missing. Unzip it onto the card again."
    exit 127
fi
export HOME="$PWD"
# The game recognises Onion by itself.
[ "$FIRMWARE" = onion ] || export BLACKTHORN_FIRMWARE="$FIRMWARE"
# MinUI leaves the processor at its menu's speed, which is 504 MHz.
[ "$FIRMWARE" != minui ] || overclock.elf "${CPU_SPEED_GAME:-1296000}"

# A background command gets no standard input unless it is given a copy.
exec 9<&0
game=
rejoin=
is_stopping=false
# A suspended game must be woken to exit.
trap 'is_stopping=true; { kill "$game" && kill -CONT "$game"; } 2>/dev/null' HUP INT TERM

run_newest "$@"
while [ "$status" -eq "$RESTART_STATUS" ] && [ -e "$status_file" ] && ! $is_stopping; do
    rejoin=$(cat "$status_file")
    run_newest "$@"
done

if [ "$status" -ne 0 ] && ! $is_stopping; then
    # The whole message must stay within infoPanel's 255 bytes.
    cause=$(printf '%s\n' "$errors" | tail -n 1 | cut -c 1-150)
    report "${cause:-It gave no reason.}
Exit status $status. See
$log_path"
fi
exit "$status"
