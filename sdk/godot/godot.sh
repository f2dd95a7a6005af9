#!/usr/bin/env bash
# Runs $GODOT, or else the Godot of deploy/toolchains, which is fetched the first time.
set -euo pipefail
[[ -n ${GODOT:-} ]] || GODOT=$("$(dirname "${BASH_SOURCE[0]}")/../../deploy/toolchain.sh" godot)/bin/godot
exec "$GODOT" "$@"
