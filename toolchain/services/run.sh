#!/usr/bin/env bash
# Usage: run.sh [TEST...]
# Runs the tests against real daemons and relays, or only the named ones, such as test_quick. They run in a new network
# namespace that has only loopback, so no daemon can reach the network or be reached from it.
source "$(dirname "$0")/../setup/common.sh"

toolchain/setup/packages.sh monero iproute2
if [[ $* != test_quick ]]; then
    toolchain/setup/packages.sh litecoind openssl strace
    quietly pip install --no-compile --requirement toolchain/services/requirements.txt
fi

tests=("$@")
((${#tests[@]})) || mapfile -t tests < <(basename --suffix .py toolchain/services/test_*.py)
# shellcheck disable=SC2016 # The inner shell expands it.
exec unshare --map-root-user --net bash -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec python -m unittest --verbose "$@"' \
    - "${tests[@]/#/toolchain.services.}"
