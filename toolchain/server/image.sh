#!/usr/bin/env bash
# Usage: image.sh PACKAGE.tar.gz
# Builds the container image blackthorn-server from a server package.
source "$(dirname "$0")/../setup/common.sh"

engine=$(container_engine)
context=$(mktemp -d)
trap 'rm -rf "$context"' EXIT
tar -xf "$1" -C "$context" --strip-components=1
# Podman's own image format has no health checks.
BUILDAH_FORMAT=docker "$engine" build --tag blackthorn-server --file "$context/Containerfile" "$context"
