#!/usr/bin/env bash
# Creates .tools/venv, or rebuilds it when requirements.txt changes.
source "$(dirname "$0")/common.sh"

venv=$TOOLS/venv
requirements=toolchain/setup/requirements.txt

# A venv holds absolute paths, so it is also stale once the checkout has moved.
stamp() { realpath "$venv" && cat "$requirements"; }
[[ -x $venv/bin/python ]] && stamp | cmp --silent - "$venv/stamp" && exit 0

rm -rf "$venv"
toolchain/setup/packages.sh python3-venv ca-certificates
python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    die "python3 is $(python3 --version); put 3.11 or later first on PATH"

say "Installing the Python tools in .tools/venv"
python3 -m venv "$venv"
quietly "$venv/bin/pip" install --no-compile --requirement "$requirements"
stamp >"$venv/stamp"
